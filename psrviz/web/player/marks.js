// Marks laid over a figure, so that pointing needs no redraw.
import { isOnAxes, metaOf, offsetOf } from "./cells.js";
import { element } from "./text.js";

/**
 * @typedef {import("../plots/plots.js").Plot} Plot
 * @typedef {number[] | null | undefined} Span The first and the last row or column, or nothing for a whole axis.
 * @typedef {{ kind: string, names: string[] } | undefined} Labels Those of a figure's rows or columns.
 */

/**
 * What is pointed at. It may also have a name for each kind of row or column, such as {test: "listen hear-left"}.
 * @typedef {object} Pointed
 * @property {[string, ...number[]][]} [regions] Each is [figure's name, top, bottom, left, right].
 * @property {number} [group] A group of points in a picture of the geometry.
 * @property {number} [bar] The number of a spectrum's bar, from 1.
 */

/** Pixels from a point, within which the pointer is on it. */
const NEAR = 14;

/**
 * Return the marks for what is pointed at, and for the selected cell.
 * @param {Plot} plot
 * @param {Pointed & Record<string, unknown>} pointed
 * @param {number[] | null | false} selected
 * @param {string[]} named The rows and columns that a lesson's card highlights.
 */
export function marksFor(plot, pointed, selected, named) {
  const { rows, columns, name, points, groups } = metaOf(plot) ?? {};
  /** @type {(labels: Labels, side: string) => Span[]} */
  const lit = (labels, side) =>
    labels?.names.flatMap((each, place) => {
      const isLit = each === pointed[labels.kind] || named.includes(each) || named.includes(`${side} ${each}`);
      return isLit ? [[place, place]] : [];
    }) ?? [];
  /** @type {(labels: Labels) => Span} */
  const all = (labels) => labels && [0, labels.names.length - 1];
  const regions = (pointed.regions ?? []).filter(([figure]) => figure === name);
  const members = [...(groups?.keys() ?? [])].filter((i) => groups[i] === pointed.group);
  return [
    ...cursors(plot),
    ...singularValue(plot, pointed.bar),
    ...lit(rows, "row").map((down) => cells("band", plot, down, all(columns))),
    ...lit(columns, "column").map((across) => cells("band", plot, all(rows), across)),
    ...regions.map(([, ...sides]) => cells("source", plot, sides.slice(0, 2), sides.slice(2))),
    ...(selected ? [cells("ring", plot, [selected[0], selected[0]], [selected[1], selected[1]])] : []),
    ...members.flatMap((i) => [0, 1].map((side) => dot(pixelsOf(plot, side, points[side][i])))),
  ];
}

/**
 * Return the singular value under the pointer, if there is one.
 * @type {(plot: Plot, event: PointerEvent) => Pointed | undefined}
 */
export function barAt(plot, event) {
  if (!metaOf(plot)?.singular_values || !isOnAxes(plot, event)) return undefined;
  return { bar: Math.round(knownAxis(plot, "xaxis").valueAt(offsetOf(plot, event)[0])) };
}

/**
 * Return a band around a spectrum's bar, and its value on the side that has more room.
 * @type {(plot: Plot, bar?: number) => HTMLElement[]}
 */
function singularValue(plot, bar = 0) {
  const sentence = metaOf(plot)?.singular_values?.[bar - 1];
  if (!sentence) return [];
  const { start, length, pixelOf } = knownAxis(plot, "xaxis");
  const isOnLeft = pixelOf(bar) < start + length / 2;
  const place = isOnLeft ? `left:${pixelOf(bar + 0.7)}px` : `right:calc(100% - ${pixelOf(bar - 0.7)}px)`;
  const tip = element("div", { class: "tip", style: `${place}; top:${knownAxis(plot, "yaxis").start}px` }, sentence);
  return [cells("band", plot, null, [bar, bar]), tip];
}

/**
 * Return the group of the point under the pointer, in either picture of the geometry.
 * @type {(plot: Plot, event: PointerEvent) => number | undefined}
 */
export function groupAt(plot, event) {
  const { points = [], groups } = metaOf(plot) ?? {};
  const [x, y] = offsetOf(plot, event);
  let nearest = { distance: NEAR, group: undefined };
  for (const [side, list] of points.entries()) {
    for (const [i, point] of list.entries()) {
      const [across, down] = pixelsOf(plot, side, point);
      const distance = Math.hypot(across - x, down - y);
      if (distance < nearest.distance) nearest = { distance, group: groups[i] };
    }
  }
  return nearest.group;
}

/** Return an axis that the figure is known to have. @type {(plot: Plot, key: string) => psr.Axis} */
const knownAxis = (plot, key) => /** @type {psr.Axis} */ (plot.axis(key));

/** @type {(plot: Plot, side: number, point: number[]) => number[]} */
function pixelsOf(plot, side, [x, y]) {
  const suffix = side ? "2" : "";
  return [knownAxis(plot, `xaxis${suffix}`).pixelOf(x), knownAxis(plot, `yaxis${suffix}`).pixelOf(y)];
}

/** @param {Plot} plot */
function cursors(plot) {
  const { cursor } = plot.figure;
  if (cursor === undefined) return [];
  const keys = ["xaxis", "xaxis2"].filter((key) => plot.axis(key));
  return keys.map((key) => cells("band", plot, null, [cursor, cursor], key));
}

/**
 * Return a box around these rows and columns.
 * @type {(style: string, plot: Plot, down: Span, across: Span, xaxis?: string) => HTMLElement}
 */
function cells(style, plot, down, across, xaxis = "xaxis") {
  /** @type {(axis: psr.Axis, span: Span) => number[]} */
  const extent = ({ start, length, pixelOf }, span) =>
    span ? [pixelOf(span[0] - 0.5), pixelOf(span[1] + 0.5)] : [start, start + length];
  const [[left, right], [top, bottom]] = [
    extent(knownAxis(plot, xaxis), across),
    extent(knownAxis(plot, "yaxis"), down),
  ];
  return box(style, left, top, right - left, bottom - top);
}

/** @param {number[]} centre */
const dot = ([x, y]) => box("dot", x - 7, y - 7, 14, 14);

/** @type {(style: string, left: number, top: number, width: number, height: number) => HTMLElement} */
function box(style, left, top, width, height) {
  const made = element("div", { class: style });
  made.style.cssText = `left:${left}px; top:${top}px; width:${width}px; height:${height}px`;
  return made;
}
