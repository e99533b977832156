// The legend of a figure that is drawn directly: rows of entries, at its top or its bottom.
import { LINE, widthOf } from "../measure.js";
import { boundsOf } from "./axes.js";
import { markers, strokeOf } from "./marks.js";
import { text } from "./text.js";

/** Pixels that an entry has for its symbol, and after its name. Together they are the room that fit.js allows. */
const [SYMBOL, AFTER] = [35, 10];

/** @type {(data: any[], layout: any) => psr.Tree[]} */
export function legend(data, layout) {
  const traces = data.filter(({ name, showlegend, x }) => name && showlegend !== false && x.length);
  const [{ font, x: share, y: atTop }, { left, right }] = [layout.legend, boundsOf(layout)];
  const entryWidth = (/** @type {any} */ { name }) => SYMBOL + widthOf(name, font.size, layout.font.family) + AFTER;
  const rowWidth = (/** @type {any[]} */ row) => row.reduce((sum, trace) => sum + entryWidth(trace), 0);
  /** @type {any[][]} */
  const rows = [];
  for (const trace of traces) {
    const last = rows.at(-1);
    if (last && rowWidth([...last, trace]) <= right - left) last.push(trace);
    else rows.push([trace]);
  }
  return rows.flatMap((row, i) => {
    const rowHeight = font.size * LINE + 3;
    const y = (atTop ? 2 : layout.height - 2 - rows.length * rowHeight) + (i + 0.5) * rowHeight;
    const start = Math.max(0, Math.min(layout.width - rowWidth(row), left + share * (right - left - rowWidth(row))));
    return row.flatMap((trace, j) => {
      const x = start + rowWidth(row.slice(0, j));
      const name = text(trace.name, { x: x + SYMBOL, y, size: font.size, anchor: "start", above: 0.5 });
      return [symbolOf(trace, x + SYMBOL / 2, y), name];
    });
  });
}

/** @type {(trace: any, x: number, y: number) => psr.Tree} */
function symbolOf({ type, mode, marker, line }, x, y) {
  if (mode === "lines") return ["path", { d: `M${x - 12},${y}h24`, ...strokeOf(line) }];
  return markers(type === "bar" ? { ...marker, symbol: "square", size: 12 } : marker, [[x, y]]);
}
