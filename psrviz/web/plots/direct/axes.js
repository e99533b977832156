// The labels, titles and grid lines of a figure that is drawn directly.
import { axisIn, boundsOf, keyOfAxis } from "../axis.js";
import { text } from "./lettering.js";

/** Pixels between a plot and the labels beside it. */
const STANDOFF = 5;

/**
 * Return the function from a value to its pixel, on the axis that a trace or a shape names.
 * @type {(layout: any, name: string) => (value: number) => number}
 */
export function scaleOf(layout, name) {
  const key = keyOfAxis(name);
  const { pixelOf } = /** @type {psr.Axis} */ (axisIn(layout, key));
  return layout[key].type === "log" ? (value) => pixelOf(Math.log10(value)) : pixelOf;
}

/**
 * Return an axis's labels, each in a group that growth.js can move, and then its title.
 * @type {(layout: any, key: "xaxis" | "yaxis") => psr.Tree[]}
 */
export function labelsOfAxis(layout, key) {
  const settings = layout[key];
  const { start, length, pixelOf } = /** @type {psr.Axis} */ (axisIn(layout, key));
  const side = /** @type {"left" | "top" | "bottom"} */ (settings.side ?? (key === "xaxis" ? "bottom" : "left"));
  const [edge, outward] = [boundsOf(layout)[side], side === "bottom" ? 1 : -1];
  const size = settings.tickfont?.size ?? layout.font.size;

  /** @type {(along: number) => import("./lettering.js").Placing} */
  const placingOf = (along) => {
    const out = edge + outward * STANDOFF;
    if (side === "left") return { x: out, y: along, size, anchor: "end", shareAbove: 0.5 };
    if (!settings.tickangle) return { x: along, y: out, size, anchor: "middle", shareAbove: Number(side === "top") };
    return { x: along, y: out, size, anchor: side === "top" ? "start" : "end", shareAbove: 0.5, isRotated: true };
  };
  /** @type {psr.Tree[]} */
  const labels = ticksOf(settings).map(([value, label]) => [
    "g",
    { class: `${key[0]}tick` },
    text(label, placingOf(pixelOf(value))),
  ]);
  if (!settings.title?.text) return labels;

  // The title is at the outer edge of the room that fit.js gave to it and to the labels.
  // An axis of numbers has no such room. It is a spectrum's, and has the bottom margin to itself.
  const [outer, middle] = [edge + outward * (settings.depth ?? layout.margin.b), start + length / 2];
  const { size: titleSize, color } = settings.title.font;
  const place = side === "left" ? { x: outer, y: middle, isRotated: true } : { x: middle, y: outer };
  const shareAbove = Number(side === "bottom");
  return [
    ...labels,
    text(settings.title.text, { ...place, size: titleSize, anchor: "middle", shareAbove }, { fill: color }),
  ];
}

/** Only the vertical axis of a spectrum has grid lines. @type {(layout: any) => psr.Tree[]} */
export function gridLines(layout) {
  const { yaxis } = layout;
  if (yaxis.showgrid === false) return [];
  const [{ left, right }, { pixelOf }] = [boundsOf(layout), /** @type {psr.Axis} */ (axisIn(layout, "yaxis"))];
  const d = ticksOf(yaxis).map(([value]) => `M${left},${Math.floor(pixelOf(value)) + 0.5}H${right}`);
  return [["path", { d: d.join(""), stroke: yaxis.gridcolor }]];
}

/**
 * Return the place and the label of each tick. On a log axis, a place is a power of ten.
 * @type {(settings: any) => [number, string][]}
 */
function ticksOf({ tickvals, ticktext, range: [low, high], dtick, type }) {
  if (tickvals) return tickvals.map((/** @type {number} */ value, /** @type {number} */ i) => [value, ticktext[i]]);
  const [first, last] = [Math.ceil(low / dtick), Math.floor(high / dtick)];
  const values = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * dtick);
  return values.map((value) => [value, type === "log" ? powerOfTen(value) : String(value)]);
}

/** @param {number} power */
const powerOfTen = (power) =>
  Math.abs(power) > 2 ? `1e${power < 0 ? "−" : "+"}${Math.abs(power)}` : String(Number(`1e${power}`));
