// @ts-nocheck
// Discovery's answers with no Python: a cell's explanation, or a window of Z (see views/stepping/cell.py).
import { dot } from "./operators.js";
import { cellText, node, probability, restyled } from "./words.js";

const MOST_FACTORS = 12;
const MOST_NUMBERS = 30;

/** What View.answer gives, from what `prepared_answers` made. */
export function answer(prepared, query, { frame, panel, cell, zoom }) {
  const { rows = [], columns = [] } = prepared.iterations[Math.floor(frame / prepared.steps)] ?? {};
  const numbers = String(cell ?? zoom).split(",").map(Number);
  if (cell === undefined) {
    const between = (parts, first, last) => [...parts.keys()].filter((id) => first <= id && id <= last);
    const ids = [between(rows, ...numbers), between(columns, ...numbers.slice(2))];
    if (!ids.every(({ length }) => length)) return { problem: "There is nothing in that part of the matrix." };
    return { panels: { [panel]: windowOf(prepared.window, rows, columns, ids) } };
  }
  const [history, test] = [rows[numbers[0]], columns[numbers[1]]];
  if (!history || !test) return { problem: "There is no such cell in this matrix." };
  const value = node("strong", "", probability(dot(history.vector, test.vector), 6));
  const statement = node("p", "", `P(${test.name} | ${history.name}) = `, value);
  return {
    panels: {
      Factors: factorsOf(prepared, history.vector, test.vector),
      Cell: node("div", "prose", statement, test.remark, history.remark),
      Why: node("div", "prose", test.why, history.why),
    },
  };
}

function factorsOf({ factors, states }, belief, outcome) {
  const terms = belief.map((value, i) => value * outcome[i]);
  const weight = (i) => Math.abs(terms[i]) + 1e-9 * Math.abs(belief[i]);
  const shown = [...states.keys()].sort((i, j) => weight(j) - weight(i)).slice(0, MOST_FACTORS).sort((i, j) => i - j);
  const names = shown.map((i) => states[i]);
  const bars = [belief, outcome, terms].map((values) => {
    const x = shown.map((i) => values[i]);
    return { x, text: x.map((value) => (value ? cellText(value) : "")), customdata: names };
  });
  const all = bars.flatMap(({ x }) => x);
  const range = [Math.min(0, ...all), 1.45 * Math.max(1, ...all)];
  const layout = { ...factors.layout, yaxis: { ...factors.layout.yaxis, ticktext: names } };
  for (const key of ["xaxis", "xaxis2", "xaxis3"]) layout[key] = { ...layout[key], range };
  return { ...restyled(factors, ...bars), layout };
}

function windowOf(template, allRows, allColumns, ids) {
  const [rows, columns] = [allRows, allColumns].map((parts, side) => ids[side].map((id) => parts[id]));
  const z = rows.map((row) => columns.map((column) => dot(row.vector, column.vector)));
  const isSmall = Math.max(rows.length, columns.length) <= MOST_NUMBERS;
  const cells = { z, text: isSmall ? z.map((row) => row.map((value) => cellText(value))) : null, xgap: +isSmall, ygap: +isSmall };
  const { meta, xaxis, yaxis } = template.layout;
  const ticks = (parts) => ({ tickvals: [...parts.keys()], ticktext: parts.map(({ code }) => code) });
  const named = (labels, parts, side) => ({ ...labels, names: parts.map(({ name }) => name), ids: ids[side] });
  const layout = {
    ...template.layout,
    xaxis: { ...xaxis, ...ticks(columns), range: [-0.5, columns.length - 0.5] },
    yaxis: { ...yaxis, ...ticks(rows), range: [rows.length - 0.5, -0.5] },
    meta: {
      ...meta,
      rows: named(meta.rows, rows, 0),
      columns: named(meta.columns, columns, 1),
      longer: { yaxis: rows.map(({ label }) => label), xaxis: columns.map(({ label }) => label) },
    },
  };
  return { ...restyled(template, { ...cells, texttemplate: isSmall ? "%{text}" : "" }), layout };
}
