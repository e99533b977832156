// @ts-nocheck
// Plotly colours a heatmap cell by cell, which is most of a step on a large Z. A table of colours
// is several times as fast, so on screen a heatmap with no gaps is swapped for a picture of itself.

const LEVELS = 256;

/** A copy of a figure, changed in place. */
export function rasterise({ data: [trace], layout }) {
  if (!layout.meta || trace.type !== "heatmap") return;
  if (trace.xgap) return fillUnknownCells(trace);
  const [sizey, sizex] = [trace.z.length, trace.z[0].length];
  const place = { xref: "x", yref: "y", x: -0.5, y: -0.5, sizex, sizey, sizing: "stretch" };
  layout.images = [{ ...place, source: paint(trace), layer: "below" }];
  Object.assign(trace, { z: [[trace.zmin]], opacity: 0 }); // it still gives the colour bar
}

/** A cell with a question mark gets the colour of 0, or Plotly would not draw the mark legibly. */
function fillUnknownCells(trace) {
  trace.z = trace.z.map((row, i) => row.map((value, j) => (trace.text?.[i][j] === "?" ? 0 : value)));
}

function paint({ z, zmin, zmax, colorscale }) {
  const colours = table(colorscale);
  const image = new ImageData(z[0].length, z.length);
  const pixels = new Uint32Array(image.data.buffer);
  z.forEach((row, i) =>
    row.forEach((value, j) => {
      const level = Math.round(((LEVELS - 1) * (value - zmin)) / (zmax - zmin));
      pixels[i * row.length + j] = colours[Math.max(0, Math.min(LEVELS - 1, level))] ?? 0;
    }),
  );
  const context = contextOf(image.width, image.height);
  context.putImageData(image, 0, 0);
  return context.canvas.toDataURL();
}

function table(colorscale) {
  const context = contextOf(LEVELS, 1);
  context.fillStyle = context.createLinearGradient(0, 0, LEVELS, 0);
  colorscale.forEach(([stop, colour]) => context.fillStyle.addColorStop(stop, colour));
  context.fillRect(0, 0, LEVELS, 1);
  return new Uint32Array(context.getImageData(0, 0, LEVELS, 1).data.buffer);
}

function contextOf(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { willReadFrequently: true });
}
