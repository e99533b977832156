// All that leans on Plotly's internals: its axis objects, and the classes and shape of its SVG.
// Each function checks that what it needs is there. If not, it falls back on Plotly's public API,
// or leaves the figure as Plotly drew it. tests/browser/test_plotly.py tests both ways.
import { axisIn, keyOfAxis } from "../axis.js";

/**
 * Where an axis of a drawn figure lies, in pixels from the figure's corner.
 * @param {any} canvas
 * @param {string} key Such as "xaxis2".
 */
export function axisOf(canvas, key) {
  // Plotly shrinks an axis to keep a map's cells square, and only its internals tell by how much.
  const own = canvas._fullLayout?.[key];
  return axisIn(canvas.layout, key, { start: own?._offset, length: own?._length });
}

/**
 * Sort a drawn figure's labels into those that are fixed, and those that may move or be hidden.
 * @param {Element} canvas
 */
export function labelsOf(canvas) {
  const groups = [".annotation-text", ".shape-label-text", ".bartext-inside", ".textpoint text"];
  const free = groups.flatMap((group) => [...canvas.querySelectorAll(group)]);
  const fixed = free.length ? canvas.querySelectorAll("[class$=tick] text, .infolayer text") : [];
  return { free, fixed: [...fixed].filter((text) => !free.includes(text)) };
}

/**
 * Return the tick labels of the first x or y axis, in order.
 * @type {(canvas: Element, letter: "x" | "y") => SVGElement[]}
 */
export const tickLabelsOf = (canvas, letter) =>
  /** @type {SVGElement[]} */ ([...canvas.querySelectorAll(`.${letter}tick`)]);

/**
 * Do what Plotly has no option for: black cell numbers, and a halo behind labels.
 * @param {Element} canvas
 * @param {string} paper The colour of the halo.
 */
export function retouch(canvas, paper) {
  /** @param {string} selector */
  const each = (selector) => /** @type {NodeListOf<SVGElement>} */ (canvas.querySelectorAll(selector));
  for (const group of each(".shape-group")) group.removeAttribute("clip-path");
  for (const { style } of each(".heatmap-label text")) if (style.fill === "rgb(68, 68, 68)") style.fill = "#000";
  for (const { style } of each(".shape-label-text, .textpoint text")) {
    Object.assign(style, { stroke: paper, strokeWidth: "4px", paintOrder: "stroke" });
  }
}

/**
 * The drawn figure as one SVG document. The figure is spoiled for further use.
 * @type {(Plotly: any, canvas: any) => Promise<string>}
 */
export async function snapshot(Plotly, canvas) {
  if (Plotly.Snapshot?.toSVG) return Plotly.Snapshot.toSVG(canvas);
  // This draws the figure afresh, and so without its retouching.
  const url = await Plotly.toImage(canvas, { format: "svg", width: canvas.layout.width, height: canvas.layout.height });
  return decodeURIComponent(url.slice(url.indexOf(",") + 1));
}

/** Return the elements of an SVG that each hold one plain line of text. @param {Element} svg */
export function linesOf(svg) {
  const texts = /** @type {NodeListOf<SVGTextContentElement>} */ (svg.querySelectorAll("text, tspan.line"));
  return [...texts].filter((line) => !line.children.length);
}

// Plotly takes some 15 ms to redraw even a few bars, and playback moves several figures at a time.
// So when only the values of bars and markers change, their SVG is moved in place.

const MOVABLE = ["x", "y", "text", "marker"];
/** Half the width of a bar, on an axis with one bar for each unit. */
const HALF = 0.4;

/**
 * A function that moves the SVG of `drawn` to show `next`, or null if that takes a redraw.
 * @type {(canvas: any, drawn: psr.Figure, next: psr.Figure, look: psr.Look) => (() => void) | null}
 */
export function moverOf(canvas, drawn, next, look) {
  if (drawn.layout !== next.layout || drawn.data.length !== next.data.length) return null;
  /** @type {(() => void)[]} */
  const moves = [];
  for (const [i, trace] of next.data.entries()) {
    if (trace === drawn.data[i]) continue;
    const changed = Object.keys(trace).filter((key) => !isEqual(trace[key], drawn.data[i][key]));
    if (!changed.length) continue;
    const values = trace.x ?? trace.y;
    const hasGaps = [trace, drawn.data[i]].some(({ x, y }) => x?.includes(null) || y?.includes(null));
    if (!values || hasGaps || trace.mode?.includes("lines") || changed.some((key) => !MOVABLE.includes(key)))
      return null;
    const [across, down] = ["x", "y"].map((letter) => linearAxis(canvas, keyOfAxis(trace[`${letter}axis`] ?? letter)));
    const points = pointsOf(canvas, trace, i);
    if (!across || !down || points.length !== values.length) return null;
    moves.push(...points.map((point, j) => () => move(point, trace, j, across, down, look)));
  }
  return () => {
    for (const apply of moves) apply();
  };
}

/** @type {(a: any, b: any) => boolean} */
const isEqual = (a, b) =>
  a === b || (Array.isArray(a) && a.length === b?.length && a.every((each, i) => each === b[i]));

/**
 * Return the function from a value to its pixel, or null if the axis is not linear.
 * @type {(canvas: any, key: string) => ((value: number) => number) | null}
 */
function linearAxis(canvas, key) {
  const axis = canvas._fullLayout?.[key];
  return axis?.type === "linear" && axis.l2p ? (value) => axis.l2p(value) : null;
}

/**
 * The marks of one trace. Each trace's group holds its data, which names the trace's index.
 * @type {(canvas: Element, trace: any, index: number) => SVGElement[]}
 */
function pointsOf(canvas, { type }, index) {
  /** @type {any[]} */
  const groups = [...canvas.querySelectorAll(`.${type}layer > .trace`)];
  const group = groups.find((each) => each.__data__?.[0]?.trace?.index === index);
  return [...(group?.querySelectorAll(type === "bar" ? ".point > path" : "path.point") ?? [])];
}

/** @type {(point: SVGElement, trace: any, j: number, across: (x: number) => number, down: (y: number) => number, look: psr.Look) => void} */
function move(point, trace, j, across, down, look) {
  const [x, y] = [across(trace.x?.[j] ?? j), down(trace.y?.[j] ?? j)];
  if (trace.marker.colorscale) {
    point.style.fill = shade(trace.marker.colorscale, trace.marker.color[j], look);
  } else if (trace.type === "scatter") {
    change(point, "transform", `translate(${x},${y})`);
  } else if (trace.orientation === "h") {
    change(point, "d", `M${across(0)},${down(j - HALF)}V${down(j + HALF)}H${x}V${down(j - HALF)}Z`);
    const label = point.nextElementSibling;
    const baseline = label?.getAttribute("transform")?.match(/translate\([^,]+,([^)]+)\)/)?.[1];
    if (!label || !baseline) return;
    if (label.textContent !== trace.text[j]) label.textContent = trace.text[j];
    label.removeAttribute("data-unformatted"); // or Plotly would take the old text to be there
    change(label, "text-anchor", "start");
    change(label, "transform", `translate(${Math.max(x, across(0)) + 3},${baseline})`);
  } else {
    change(point, "d", `M${across(j - HALF)},${down(0)}V${y}H${across(j + HALF)}V${down(0)}Z`);
  }
}

/**
 * Set an attribute only if it differs, since setting it makes the browser paint the mark again.
 * @type {(mark: Element, name: string, value: string) => void}
 */
function change(mark, name, value) {
  if (mark.getAttribute(name) !== value) mark.setAttribute(name, value);
}

/**
 * Return the colour of a value from 0 to 1.
 * @type {(scale: [number, string][], value: number, look: psr.Look) => string}
 */
function shade(scale, value, look) {
  const upper = Math.max(
    1,
    scale.findIndex(([stop]) => stop >= Math.min(value, 1)),
  );
  const [[low, from], [high, to]] = [scale[upper - 1], scale[upper]];
  const share = Math.min(100, (100 * (value - low)) / (high - low));
  return `color-mix(in srgb, ${look.colour(to)} ${share.toFixed(1)}%, ${look.colour(from)})`;
}
