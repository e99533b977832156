// @ts-nocheck
// The cells of a heatmap. A figure's `meta` names its rows and columns (see heatmap.py).

export const metaOf = (plot) => plot?.figure.layout.meta;
export const isHeatmap = (plot) => Boolean(metaOf(plot)?.sentence);

/** The pointer's place in a figure, in pixels from its corner. */
export function offsetOf(plot, event) {
  const { left, top } = plot.canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** The [row, column] under the pointer. */
export function cellAt(plot, event) {
  const { rows, columns } = metaOf(plot) ?? {};
  if (!rows && !columns) return null;
  const [across, down] = offsetOf(plot, event);
  const cell = [placeOn(plot.axis("yaxis"), down, rows), placeOn(plot.axis("xaxis"), across, columns)];
  return cell.includes(-1) ? null : cell;
}

/**
 * Whether the pointer is inside a figure's first two axes.
 * @type {(plot: import("../plots/plots.js").Plot, event: PointerEvent) => boolean}
 */
export function isOnAxes(plot, event) {
  const axes = [plot.axis("xaxis"), plot.axis("yaxis")];
  return offsetOf(plot, event).every((pixel, i) => pixel >= axes[i].start && pixel <= axes[i].start + axes[i].length);
}

/** Bars have labels on one axis only, and the other gives null. */
function placeOn(axis, pixel, labels) {
  if (!labels) return null;
  const place = Math.round(axis.valueAt(pixel));
  const inside = pixel >= axis.start && pixel < axis.start + axis.length;
  return inside && place < labels.names.length ? place + 0 : -1;
}

export function clamped(meta, cell) {
  const counts = [meta.rows.names.length, meta.columns.names.length];
  return cell.map((place, i) => Math.max(0, Math.min(counts[i] - 1, Math.round(place))));
}

/** Where the figure's rows and columns are in the whole matrix, of which it may show only a part. */
const idLists = (meta) => [meta.rows, meta.columns].map(({ ids, names }) => ids ?? [...names.keys()]);

export const idsOf = (meta, cell) => idLists(meta).map((ids, i) => ids[cell[i]]);

export function placesOf(meta, ids) {
  const cell = idLists(meta).map((list, i) => list.indexOf(ids[i]));
  return cell.includes(-1) ? null : cell;
}

/** "top,bottom,left,right" in the whole matrix, for a rectangle of the figure. */
export function windowOf(meta, topLeft, bottomRight) {
  const [first, last] = [topLeft, bottomRight].map((corner) => clamped(meta, corner));
  const inside = idLists(meta).map((ids, i) => ids.slice(first[i], last[i] + 1));
  return inside.flatMap((ids) => [Math.min(...ids), Math.max(...ids)]).join();
}

/** A window around a cell of the whole matrix, a third as large as the part on show. */
export function windowAround(meta, ids) {
  const reaches = idLists(meta).map((list) => Math.max(3, Math.round((Math.max(...list) - Math.min(...list)) / 6)));
  return ids.flatMap((id, i) => [Math.max(0, id - reaches[i]), id + reaches[i]]).join();
}

export function sentenceFor(plot, [row, column]) {
  const { sentence, rows, columns, counts } = metaOf(plot);
  const number = (counts ?? plot.figure.data[0].z)[row][column];
  const digits = counts ? Math.round(number).toLocaleString("en") : String(Number(number.toPrecision(5)));
  const value = Number.isNaN(number) ? "not known" : digits;
  const words = { row: rows.names[row], column: columns.names[column], value };
  return sentence.replace(/\{(row|column|value)\}/g, (_, key) => words[key]);
}
