// An exercise as it stands after the answer so far, for the app, the site and exports alike.
import { mark } from "./marking.js";
import { pickedColumns, toggled, typedNumber } from "./typed.js";
import { node, number, restyled } from "./words.js";

/**
 * @typedef {object} Problem From pages/exercises/page.py; teaching/exercises/problem.py explains it.
 * @property {string} question
 * @property {string[]} hints
 * @property {import("./marking.js").Key} key
 * @property {psr.Panels} revealed
 * @property {any} shape
 * @property {string} nextSeed
 */

/**
 * @param {psr.Scene} template
 * @param {psr.Query} query
 */
function progress(template, { answer = "", hints = "0" }) {
  /** @type {Problem} */
  const problem = template.live?.data;
  const [correct, feedback] = mark(problem.key, answer);
  const given = problem.hints.slice(0, Number(hints));
  return {
    problem,
    answer,
    correct,
    feedback,
    given,
    isOver: Boolean(correct) || given.length === problem.hints.length,
  };
}

/** @type {psr.Builder["scene"]} */
export function scene(template, query) {
  const { problem, answer, isOver } = progress(template, query);
  const [frame] = template.frames;
  const panels = { ...frame.panels, ...(isOver && problem.revealed) };
  const names = Object.keys(panels);
  panels[names[0]] = withAnswer(/** @type {psr.Figure} */ (panels[names[0]]), problem, answer);
  const grid = names.length > 1 ? '"main side" 1fr / 1.8fr 1fr' : '"main" 1fr';
  return { ...template, grid, areas: { main: [names[0]], side: names.slice(1) }, frames: [{ ...frame, panels }] };
}

/** @type {NonNullable<psr.Builder["note"]>} */
export function note(template, query) {
  const { problem, correct, feedback, given, isOver } = progress(template, query);
  /** @type {psr.Child[]} */
  const words = [problem.question];
  if (correct !== null)
    words.push(correct ? node("strong", "good", " ✓ Right. ") : node("strong", "warning", " ✕ Not yet. "), feedback);
  else if (feedback) words.push(node("span", "muted", ` ${feedback}`));
  if (given.length && !correct) words.push(node("span", "psr", ` Hint: ${given[given.length - 1]}`));
  const another = { set: { seed: problem.nextSeed, answer: "", hints: "" } };
  return node(
    "div",
    "row",
    node("p", "explained", ...words),
    ["button", { send: { set: { hints: given.length + 1 } }, disabled: isOver ? "disabled" : "" }, "Hint"],
    ["button", { class: correct ? "primary" : "", send: another }, "Another"],
  );
}

/**
 * Answer a click on a cell by picking its column, or by dropping it if it was picked.
 * @type {NonNullable<psr.Builder["answer"]>}
 */
export function answer(template, query, { cell }) {
  const { problem, answer } = progress(template, query);
  const column = Number(cell?.split(",")[1]);
  if (!cell || problem.key.kind !== "columns" || !problem.key.names[column]) return {};
  return { send: { set: { answer: toggled(problem.key, answer, column) }, place: { cell } } };
}

/** @type {(figure: psr.Figure, problem: Problem, answer: string) => psr.Figure} */
function withAnswer(figure, { key, shape }, answer) {
  /** @type {(base: psr.Figure, shapes: object[]) => psr.Figure} */
  const withShapes = (base, shapes) => ({
    ...base,
    layout: { ...base.layout, shapes: [...base.layout.shapes, ...shapes] },
  });
  if (key.kind === "columns") {
    return withShapes(
      figure,
      pickedColumns(key, answer).map((j) => ({ ...shape, x0: shape.x0 + j, x1: shape.x1 + j })),
    );
  }
  const cutoff = typedNumber(answer) ?? 0;
  if (!shape || cutoff <= 0) return figure;
  // With no cutoff, a spectrum has all its bars in its second trace, and none in the first, which is for those kept.
  const { x, y, customdata } = figure.data[1];
  const count = y.filter((/** @type {number} */ value) => value > cutoff).length;
  /** @param {...number} range */
  const bars = (...range) => ({ x: x.slice(...range), y: y.slice(...range), customdata: customdata.slice(...range) });
  const height = Math.max(cutoff, 10 ** figure.layout.yaxis.range[0]);
  const line = { ...shape, y0: height, y1: height, label: { ...shape.label, text: `cutoff ${number(cutoff, 2)}` } };
  return withShapes(restyled(figure, bars(0, count), { ...bars(count), name: "dropped" }), [line]);
}
