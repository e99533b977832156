// The legend of a figure that is drawn directly: rows of entries, at its top or its bottom.

import { boundsOf } from "../axis.js";
import { LEGEND_GAP, LEGEND_SYMBOL, LINE, widthOf } from "../measure.js";
import { text } from "./lettering.js";
import { markers, strokeOf } from "./traces.js";

/** @type {(data: any[], layout: any) => psr.Tree[]} */
export function legend(data, layout) {
  const traces = data.filter(({ name, showlegend, x }) => name && showlegend !== false && x.length);
  // Its x is 0.5 to centre it and 1 to put it on the right. Its y is 1 at the top and 0 at the bottom.
  const { font, x: share } = layout.legend;
  const isAtTop = layout.legend.y === 1;
  const { left, right } = boundsOf(layout);
  const entryWidth = (/** @type {any} */ { name }) =>
    LEGEND_SYMBOL + widthOf(name, font.size, layout.font.family) + LEGEND_GAP;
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
    const y = (isAtTop ? 2 : layout.height - 2 - rows.length * rowHeight) + (i + 0.5) * rowHeight;
    const start = Math.max(0, Math.min(layout.width - rowWidth(row), left + share * (right - left - rowWidth(row))));
    return row.flatMap((trace, j) => {
      const x = start + rowWidth(row.slice(0, j));
      const name = text(trace.name, { x: x + LEGEND_SYMBOL, y, size: font.size, anchor: "start", shareAbove: 0.5 });
      return [symbolOf(trace, x + LEGEND_SYMBOL / 2, y), name];
    });
  });
}

/** @type {(trace: any, x: number, y: number) => psr.Tree} */
function symbolOf({ type, mode, marker, line }, x, y) {
  if (mode === "lines") return ["path", { d: `M${x - 12},${y}h24`, ...strokeOf(line) }];
  return markers(type === "bar" ? { ...marker, symbol: "square", size: 12 } : marker, [[x, y]]);
}
