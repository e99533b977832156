// All that leans on Plotly's internals: its axis objects, and the classes and shape of its SVG.
// tests/browser/test_plotly.py has a test for each assumption.

/** Where an axis of a drawn figure lies, in pixels from the figure's corner. */
export function axisOf(canvas, key) {
  const axis = canvas._fullLayout[key];
  if (!axis) return null;
  return {
    start: axis._offset,
    length: axis._length,
    range: axis.range,
    pixelOf: (value) => axis._offset + axis.l2p(value),
    valueAt: (pixel) => axis.p2l(pixel - axis._offset),
  };
}

/** The labels of a drawn figure: those that stay put, and those that may move or give way. */
export function labelsOf(canvas) {
  const groups = [".annotation-text", ".shape-label-text", ".bartext-inside", ".textpoint text"];
  const free = groups.flatMap((group) => [...canvas.querySelectorAll(group)]);
  const fixed = free.length ? canvas.querySelectorAll("[class$=tick] text, .infolayer text") : [];
  return { free, fixed: [...fixed].filter((text) => !free.includes(text)) };
}

/** What Plotly has no option for: crisp pixels, black cell numbers, and a halo behind labels. */
export function retouch(canvas, paper) {
  const each = (selector, change) => canvas.querySelectorAll(selector).forEach(change);
  each(".imagelayer image", ({ style }) => (style.imageRendering = "pixelated"));
  each(".shape-group", (group) => group.removeAttribute("clip-path"));
  each(".heatmap-label text", ({ style }) => {
    if (style.fill === "rgb(68, 68, 68)") style.fill = "#000";
  });
  each(".shape-label-text, .textpoint text", ({ style }) => {
    Object.assign(style, { stroke: paper, strokeWidth: "4px", paintOrder: "stroke" });
  });
}

/** The drawn figure as one SVG document. It spoils the figure for further use. */
export const snapshot = (Plotly, canvas) => Plotly.Snapshot.toSVG(canvas);

/** The elements of an SVG that each hold one plain line of text. */
export function linesOf(svg) {
  return [...svg.querySelectorAll("text, tspan.line")].filter((line) => !line.children.length);
}

// Plotly takes some 15 ms to redraw even a few bars, and playback moves several figures at a time.
// So when only the values of bars and markers change, their SVG is moved in place.

const MOVABLE = ["x", "y", "text", "marker"];

/** A function that moves the SVG of `drawn` to show `next`, or null if that takes a redraw. */
export function moverOf(canvas, drawn, next, look) {
  if (drawn.layout !== next.layout || drawn.data.length !== next.data.length) return null;
  const moves = [];
  for (const [i, trace] of next.data.entries()) {
    if (trace === drawn.data[i]) continue;
    const changed = Object.keys(trace).filter((key) => trace[key] !== drawn.data[i][key]);
    const axes = ["x", "y"].map((letter) => axisFor(canvas, trace, letter));
    const points = pointsOf(canvas, trace, i);
    const values = trace.x ?? trace.y;
    const hasGaps = [trace.x, trace.y].some((each) => each?.includes(null));
    if (!values || hasGaps || points?.length !== values.length) return null;
    if (trace.mode?.includes("lines") || axes.some(({ type }) => type !== "linear")) return null;
    if (!changed.every((key) => MOVABLE.includes(key))) return null;
    moves.push(() => points.forEach((point, j) => move(point, trace, j, ...axes, look)));
  }
  return () => moves.forEach((apply) => apply());
}

function axisFor(canvas, trace, letter) {
  return canvas._fullLayout[`${letter}axis${trace[`${letter}axis`]?.slice(1) ?? ""}`];
}

/** Each trace's group holds its data, which names the trace's index. */
function pointsOf(canvas, { type }, index) {
  const groups = [...canvas.querySelectorAll(`.${type}layer > .trace`)];
  const group = groups.find(({ __data__ }) => __data__[0].trace.index === index);
  return group?.querySelectorAll(type === "bar" ? ".point > path" : "path.point");
}

function move(point, trace, j, xaxis, yaxis, look) {
  const [across, down] = [(value) => xaxis.l2p(value), (value) => yaxis.l2p(value)];
  const [x, y] = [across(trace.x?.[j] ?? j), down(trace.y?.[j] ?? j)];
  if (trace.marker.colorscale) {
    point.style.fill = shade(trace.marker.colorscale, trace.marker.color[j], look);
  } else if (trace.type === "scatter") {
    point.setAttribute("transform", `translate(${x},${y})`);
  } else if (trace.orientation === "h") {
    point.setAttribute("d", `M${across(0)},${down(j - 0.4)}V${down(j + 0.4)}H${x}V${down(j - 0.4)}Z`);
    const label = point.nextElementSibling;
    if (!label) return;
    const { f: baseline } = label.transform.baseVal.getItem(0).matrix;
    label.textContent = trace.text[j];
    label.removeAttribute("data-unformatted"); // or Plotly would take the old text to be there
    label.setAttribute("text-anchor", "start");
    label.setAttribute("transform", `translate(${Math.max(x, across(0)) + 3},${baseline})`);
  } else {
    point.setAttribute("d", `M${across(j - 0.4)},${down(0)}V${y}H${across(j + 0.4)}V${down(0)}Z`);
  }
}

/** The colour of a value from 0 to 1. */
function shade(scale, value, look) {
  const upper = Math.max(1, scale.findIndex(([stop]) => stop >= Math.min(value, 1)));
  const [[low, from], [high, to]] = [scale[upper - 1], scale[upper]];
  const share = Math.min(100, (100 * (value - low)) / (high - low));
  return `color-mix(in srgb, ${look.colour(to)} ${share.toFixed(1)}%, ${look.colour(from)})`;
}
