// A matrix's cells, the gaps between them, their numbers, and the key to their colours.
import { boundsOf } from "../axis.js";
import { scaleOf } from "./axes.js";
import { colourScale, inkOn } from "./colours.js";
import { BASELINE, text } from "./lettering.js";

/**
 * Return the value that colours a cell. One with a question mark is yet to be filled in, and looks like 0.
 * @type {(matrix: any, i: number, j: number) => number}
 */
export const shadedValue = ({ z, text }, i, j) => (text?.[i][j] === "?" ? 0 : z[i][j]);

/** Return the edges of all the cells together, in whole pixels. @type {(matrix: any, layout: any) => DOMRect} */
function boxOf({ z }, layout) {
  const [across, down] = [scaleOf(layout, "x"), scaleOf(layout, "y")];
  const edges = [across(-0.5), down(-0.5), across(z[0].length - 0.5), down(z.length - 0.5)];
  const [left, top, right, bottom] = edges.map(Math.round);
  return new DOMRect(left, top, right - left, bottom - top);
}

/**
 * Paint one pixel for each cell, and stretch the canvas over the cells' place.
 * @type {(canvas: HTMLCanvasElement, matrix: any, layout: any) => void}
 */
export function paintCells(canvas, matrix, layout) {
  const [height, width] = [matrix.z.length, matrix.z[0].length];
  const [image, colourOf] = [new ImageData(width, height), colourScale(matrix)];
  const pixels = new Int32Array(image.data.buffer);
  for (let i = 0; i < height; i++) {
    for (let j = 0; j < width; j++) pixels[i * width + j] = colourOf(shadedValue(matrix, i, j));
  }
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
  const box = boxOf(matrix, layout);
  canvas.style.cssText = `left:${box.x}px; top:${box.y}px; width:${box.width}px; height:${box.height}px`;
}

/** @type {(matrix: any, layout: any, paper: string) => psr.Tree[]} */
export function gaps(matrix, layout, paper) {
  if (!matrix.xgap) return [];
  const { left, top, width, height } = boxOf(matrix, layout);
  /** @type {(start: number, length: number, count: number) => number[]} */
  const between = (start, length, count) =>
    Array.from({ length: count - 1 }, (_, i) => start + ((i + 1) * length) / count);
  const lines = [
    ...between(left, width, matrix.z[0].length).map((x) => `M${x},${top}v${height}`),
    ...between(top, height, matrix.z.length).map((y) => `M${left},${y}h${width}`),
  ];
  // The browser snaps these lines and the cells' edges to the same pixels, whatever the screen's scale.
  return [["path", { d: lines.join(""), stroke: paper, "shape-rendering": "crispEdges" }]];
}

/** Return the numbers in the cells, row by row, if fit.js found room for them. @type {(matrix: any, layout: any) => psr.Tree[]} */
export function numbers(matrix, layout) {
  if (!matrix.texttemplate) return [];
  const [across, down, colourOf] = [scaleOf(layout, "x"), scaleOf(layout, "y"), colourScale(matrix)];
  const { size } = matrix.textfont;
  /** @type {psr.Tree[]} */
  const written = [];
  for (const [i, row] of matrix.text.entries()) {
    for (const [j, words] of row.entries()) {
      const fill = inkOn(colourOf(shadedValue(matrix, i, j)));
      if (words) written.push(["text", { x: across(j), y: down(i) + BASELINE * size, fill }, words]);
    }
  }
  return [["g", { "font-size": size, "text-anchor": "middle" }, ...written]];
}

/** @type {(matrix: any, layout: any, id: string) => psr.Tree[]} */
export function colourBar({ colorscale, zmin, zmax, colorbar }, layout, id) {
  const { thickness, len, xpad, tickvals, ticktext, tickfont } = colorbar;
  const { right, top, bottom } = boundsOf(layout);
  const height = len * (bottom - top);
  const [x, y] = [right + 2 * xpad, (top + bottom - height) / 2];
  /** @type {(stop: [number, string]) => psr.Tree} */
  const stopOf = ([offset, colour]) => ["stop", { offset, "stop-color": colour }];
  /** @type {(value: number, i: number) => psr.Tree} */
  const labelOf = (value, i) => {
    const place = { x: x + thickness + xpad, y: y + (height * (zmax - value)) / (zmax - zmin) };
    return text(
      ticktext[i],
      { ...place, size: tickfont.size, anchor: "start", shareAbove: 0.5 },
      { fill: tickfont.color },
    );
  };
  return [
    ["linearGradient", { id, x1: 0, x2: 0, y1: 1, y2: 0 }, ...colorscale.map(stopOf)],
    ["rect", { x, y, width: thickness, height, fill: `url(#${id})` }],
    ...tickvals.map(labelOf),
  ];
}
