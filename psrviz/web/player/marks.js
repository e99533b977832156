// @ts-nocheck
// Marks laid over a figure, so that pointing needs no redraw.
import { isOnAxes, metaOf, offsetOf } from "./cells.js";
import { element } from "./text.js";

const NEAR = 14; // pixels from a point, within which the pointer is on it

/**
 * The marks for what is pointed at. That may have:
 * - a name for each kind of row or column, such as {test: "listen hear-left"};
 * - `regions`, each [figure's name, top, bottom, left, right];
 * - a `group` of points in a picture of the geometry;
 * - the number of a spectrum's `bar`.
 * `named` are the rows and columns that a lesson's card highlights.
 */
export function marksFor(plot, pointed, selected, named) {
  const { rows, columns, name, points, groups } = metaOf(plot) ?? {};
  const lit = (labels, side) =>
    [...(labels?.names.entries() ?? [])]
      .filter(([, each]) => each === pointed[labels.kind] || named.includes(each) || named.includes(`${side} ${each}`))
      .map(([place]) => [place, place]);
  const all = (labels) => labels && [0, labels.names.length - 1];
  const regions = (pointed.regions ?? []).filter(([figure]) => figure === name);
  const members = [...(groups?.keys() ?? [])].filter((i) => groups[i] === pointed.group);
  return [
    ...cursors(plot),
    ...singularValue(plot, pointed.bar),
    ...lit(rows, "row").map((down) => cells("band", plot, down, all(columns))),
    ...lit(columns, "column").map((across) => cells("band", plot, all(rows), across)),
    ...regions.map(([, ...sides]) => cells("source", plot, sides.slice(0, 2), sides.slice(2))),
    ...(selected ? [cells("ring", plot, ...selected.map((place) => [place, place]))] : []),
    ...members.flatMap((i) => [0, 1].map((side) => dot(pixelsOf(plot, side, points[side][i])))),
  ];
}

/** Return the number of the singular value under the pointer, as {bar}, if there is one. */
export function barAt(plot, event) {
  if (!metaOf(plot)?.singular_values || !isOnAxes(plot, event)) return undefined;
  return { bar: Math.round(plot.axis("xaxis").valueAt(offsetOf(plot, event)[0])) };
}

/** Return a band around a spectrum's bar, and its value on the side that has more room. */
function singularValue(plot, bar) {
  const sentence = metaOf(plot)?.singular_values?.[bar - 1];
  if (!sentence) return [];
  const [{ start, length, pixelOf }, top] = [plot.axis("xaxis"), plot.axis("yaxis").start];
  const place = pixelOf(bar) < start + length / 2 ? `left:${pixelOf(bar + 0.7)}px` : `right:calc(100% - ${pixelOf(bar - 0.7)}px)`;
  return [cells("band", plot, null, [bar, bar]), element("div", { class: "tip", style: `${place}; top:${top}px` }, sentence)];
}

/** The group of the point under the pointer, in either picture of the geometry. */
export function groupAt(plot, event) {
  const { points, groups } = metaOf(plot) ?? {};
  const [x, y] = offsetOf(plot, event);
  let nearest = { distance: NEAR };
  points?.forEach((list, side) =>
    list.forEach((point, i) => {
      const [across, down] = pixelsOf(plot, side, point);
      const distance = Math.hypot(across - x, down - y);
      if (distance < nearest.distance) nearest = { distance, group: groups[i] };
    }),
  );
  return nearest.group;
}

function pixelsOf(plot, side, [x, y]) {
  const suffix = side ? "2" : "";
  return [plot.axis(`xaxis${suffix}`).pixelOf(x), plot.axis(`yaxis${suffix}`).pixelOf(y)];
}

function cursors(plot) {
  const { cursor } = plot.figure;
  const keys = cursor === undefined ? [] : ["xaxis", "xaxis2"].filter((key) => plot.axis(key));
  return keys.map((key) => cells("band", plot, null, [cursor, cursor], key));
}

/** A box from the first to the last row and column given; without them, along the whole axis. */
function cells(style, plot, down, across, xaxis = "xaxis") {
  const extent = ({ start, length, pixelOf }, span) =>
    span ? [pixelOf(span[0] - 0.5), pixelOf(span[1] + 0.5)] : [start, start + length];
  const [[left, right], [top, bottom]] = [extent(plot.axis(xaxis), across), extent(plot.axis("yaxis"), down)];
  return box(style, left, top, right - left, bottom - top);
}

const dot = ([x, y]) => box("dot", x - 7, y - 7, 14, 14);

function box(style, left, top, width, height) {
  const made = element("div", { class: style });
  made.style.cssText = `left:${left}px; top:${top}px; width:${width}px; height:${height}px`;
  return made;
}
