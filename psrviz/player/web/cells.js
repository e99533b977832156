// Pointing at heatmaps. A figure's `meta` names its rows and columns (see heatmap.py).
import { box } from "./plots.js";

export const metaOf = (plot) => plot?.figure?.layout.meta;

/** The [row, column] under the pointer, worked out here because Plotly's is often one off. */
export function cellAt(plot, event) {
  const meta = metaOf(plot);
  if (!meta) return null;
  const { left, top } = plot.canvas.getBoundingClientRect();
  const { x, y } = plot.axes;
  const [across, down] = [event.clientX - left - x._offset, event.clientY - top - y._offset];
  if (across < 0 || across >= x._length || down < 0 || down >= y._length) return null;
  return clamped(meta, [y.p2l(down), x.p2l(across)]);
}

export function clamped(meta, cell) {
  const counts = [meta.rows.names.length, meta.columns.names.length];
  return cell.map((place, i) => Math.max(0, Math.min(counts[i] - 1, Math.round(place))));
}

/** From places in the figure to those in the whole matrix, of which it may show only a part. */
export const idsOf = (meta, [row, column]) => [meta.rows.ids[row], meta.columns.ids[column]];

export function placesOf(meta, [row, column]) {
  const cell = [meta.rows.ids.indexOf(row), meta.columns.ids.indexOf(column)];
  return cell.includes(-1) ? null : cell;
}

/** "top,bottom,left,right" in the whole matrix, for a rectangle of the figure. */
export function windowOf(meta, topLeft, bottomRight) {
  const [[top, left], [bottom, right]] = [topLeft, bottomRight].map((corner) =>
    idsOf(meta, clamped(meta, corner)),
  );
  return [top, bottom, left, right].join();
}

export function sentenceFor(plot, [row, column]) {
  const { sentence, rows, columns } = metaOf(plot);
  const number = plot.figure.data[0].z[row][column];
  const value = Number.isNaN(number) ? "not known yet" : String(Number(number.toPrecision(5)));
  const words = { row: rows.names[row], column: columns.names[column], value };
  return sentence.replace(/\{(row|column|value)\}/g, (_, key) => words[key]);
}

/** Bands over the lines that `lit` lists by kind, and a ring around the selected cell. */
export function lightUp(plot, lit, selected) {
  const meta = metaOf(plot);
  if (!meta) return plot.overlay.replaceChildren();
  const { x, y } = plot.axes;
  const [width, height] = [x.l2p(1) - x.l2p(0), y.l2p(1) - y.l2p(0)];
  const left = (column) => x._offset + x.l2p(column - 0.5);
  const top = (row) => y._offset + y.l2p(row - 0.5);
  const row = meta.rows.names.indexOf(lit[meta.rows.kind]);
  const column = meta.columns.names.indexOf(lit[meta.columns.kind]);
  const marks = [];
  if (row >= 0) marks.push(box("band", x._offset, top(row), x._length, height));
  if (column >= 0) marks.push(box("band", left(column), y._offset, width, y._length));
  if (selected) marks.push(box("ring", left(selected[1]), top(selected[0]), width, height));
  plot.overlay.replaceChildren(...marks);
}
