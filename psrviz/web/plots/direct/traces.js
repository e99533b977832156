// The bars of a spectrum, the marks in a matrix's margins, and the outlines and rules on top of them.

import { boundsOf } from "../axis.js";
import { LINE, widthOf } from "../measure.js";
import { scaleOf } from "./axes.js";
import { text } from "./lettering.js";

/**
 * Return corners at equal angles around the origin, from the top.
 * @type {(corners: number, radiusOf: (corner: number) => number) => number[][]}
 */
const around = (corners, radiusOf) =>
  Array.from({ length: corners }, (_, i) => {
    const angle = (2 * Math.PI * i) / corners;
    return [radiusOf(i) * Math.sin(angle), -radiusOf(i) * Math.cos(angle)];
  });

/** Complete a symbol from the corners of one quarter of it. @type {(quarter: number[][]) => number[][]} */
const fourfold = (quarter) => [0, 1, 2, 3].flatMap((turns) => quarter.map((corner) => turned(corner, turns)));
/** Rotate a corner by this many right angles. @type {(corner: number[], turns: number) => number[]} */
const turned = ([x, y], turns) => (turns ? turned([-y, x], turns - 1) : [x, y]);

/** @type {Record<string, number[][]>} The corners of each of Plotly's symbols that is used, at a size of 1. */
const SYMBOLS = {
  square: fourfold([[0.5, 0.5]]),
  diamond: fourfold([[0.65, 0]]),
  cross: fourfold([
    [0.6, -0.2],
    [0.6, 0.2],
    [0.2, 0.2],
  ]),
  star: around(10, (corner) => (corner % 2 ? 0.27 : 0.7)),
  circle: around(24, () => 0.5),
};

/** Return one path with a marker at each point. @type {(marker: any, points: number[][]) => psr.Tree} */
export function markers({ symbol, size, color, line }, points) {
  const [name, isOpen] = symbol.split("-");
  const outline = (/** @type {number[]} */ [x, y]) =>
    `M${SYMBOLS[name].map(([right, down]) => [x + size * right, y + size * down]).join(" ")}Z`;
  const paint = isOpen ? { fill: "none", stroke: color, "stroke-width": line.width } : { fill: color };
  return ["path", { d: points.map(outline).join(""), ...paint }];
}

/** @type {(line: { color: string, width: number, dash?: string }) => Record<string, unknown>} */
export function strokeOf({ color, width, dash }) {
  const length = Math.max(width, 3) * (dash === "dot" ? 1 : 3);
  return { stroke: color, "stroke-width": width, "stroke-dasharray": dash && dash !== "solid" ? length : "" };
}

/** Return the path of a trace of bars, markers or lines. @type {(trace: any, layout: any) => psr.Tree[]} */
export function pathOfTrace(trace, layout) {
  if (!trace.y?.length) return []; // it is a matrix, is empty, or is only there for the legend
  const [across, down] = [scaleOf(layout, trace.xaxis ?? "x"), scaleOf(layout, trace.yaxis ?? "y")];
  const { top, bottom } = boundsOf(layout);
  const points = Array.from(trace.y, (y, i) => [across(trace.x[i]), down(y)]);
  if (trace.type === "bar") {
    const width = across(trace.width) - across(0);
    const bars = points.map(([x, y]) => `M${x - width / 2},${bottom}V${Math.max(y, top)}h${width}V${bottom}Z`);
    return [["path", { class: "bars", d: bars.join(""), fill: trace.marker.color }]];
  }
  if (trace.mode === "lines") return [["path", { d: `M${points.join(" ")}`, fill: "none", ...strokeOf(trace.line) }]];
  const inside = points.filter(([, y]) => top <= y && y <= bottom);
  return [markers(trace.marker, inside)];
}

/** @type {(layout: any, layer: "below" | "above") => psr.Tree[]} */
export function shapesOf(layout, layer) {
  /** @type {any[]} */
  const shapes = layout.shapes.filter((/** @type {any} */ shape) => (shape.layer ?? "above") === layer);
  return shapes.map((shape) => {
    const [x0, y0, x1, y1] = cornersOf(shape, layout);
    const d = shape.type === "rect" ? `M${x0},${y0}H${x1}V${y1}H${x0}Z` : `M${x0},${y0}L${x1},${y1}`;
    return ["path", { d, fill: shape.fillcolor ?? "none", ...strokeOf(shape.line) }];
  });
}

/** A rule spans the plot, and any other shape is placed by its axes. @type {(shape: any, layout: any) => number[]} */
function cornersOf({ xref, x0, y0, x1, y1 }, layout) {
  const [across, down, { left, right }] = [scaleOf(layout, "x"), scaleOf(layout, "y"), boundsOf(layout)];
  return xref === "paper" ? [left, down(y0), right, down(y1)] : [across(x0), down(y0), across(x1), down(y1)];
}

/**
 * Return the labels of a spectrum's cutoffs. The cutoff in use comes last, and its label wins any overlap.
 * @type {(layout: any, paper: string) => psr.Tree[]}
 */
export function labelsOfRules(layout, paper) {
  const [{ size, family }, { left, right, top, bottom }] = [layout.font, boundsOf(layout)];
  const halo = { stroke: paper, "stroke-width": 4, "paint-order": "stroke" };
  const height = size * LINE;
  /** @type {{ x: number, y: number, width: number, label: any }[]} */
  const placed = [];
  for (const rule of layout.shapes.filter((/** @type {any} */ { label }) => label).reverse()) {
    const { label } = rule;
    const width = widthOf(label.text, size, family);
    const x = label.textposition === "end" ? right - width : (left + right - width) / 2;
    const wanted = cornersOf(rule, layout)[1] + (label.yanchor === "top" ? 2 : -2 - height);
    const y = Math.max(top, Math.min(bottom - height, wanted));
    const covers = (/** @type {(typeof placed)[0]} */ other) =>
      x < other.x + other.width && other.x < x + width && Math.abs(y - other.y) < size;
    if (!placed.some(covers)) placed.push({ x, y, width, label });
  }
  return placed.map(({ x, y, label }) =>
    text(label.text, { x, y, size, anchor: "start", shareAbove: 0 }, { fill: label.font.color, ...halo }),
  );
}
