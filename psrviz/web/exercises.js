// An exercise with no Python: its scene, its note and its clicks, from teaching/exercises/.
import { mark, pickedColumns, toggled, typedNumber } from "./marking.js";
import { node } from "./words.js";

function progress(prepared, query) {
  const typed = query.answer ?? "";
  const hints = Math.max(0, Math.trunc(Number(query.hints)) || 0);
  return { typed, hints, spent: hints >= prepared.hints.length, ...mark(prepared.key, typed) };
}

export function scene(prepared, query) {
  const { typed, spent, correct } = progress(prepared, query);
  const shown = prepared.scenes[Number(Boolean(correct) || spent)];
  const [frame] = shown.frames;
  const [[name, figure]] = Object.entries(frame.panels);
  const shapes = [...(figure.layout.shapes ?? []), ...answerShapes(prepared, typed)];
  const marked = { ...figure, layout: { ...figure.layout, shapes } };
  return { ...shown, frames: [{ ...frame, panels: { ...frame.panels, [name]: marked } }] };
}

function answerShapes({ key, shape }, typed) {
  if (!shape) return [];
  if (key.kind === "columns") {
    return pickedColumns(key, typed).map((j) => ({ ...shape, x0: shape.x0 + j, x1: shape.x1 + j }));
  }
  return typedNumber(typed).filter((y) => y > 0).map((y) => ({ ...shape, y0: y, y1: y }));
}

export function note(prepared, query) {
  const { hints, spent, correct, feedback } = progress(prepared, query);
  const button = (label, send, style = "") => ["button", { class: style, send }, label];
  const words = [prepared.question];
  if (correct !== null) words.push(prepared.verdicts[Number(correct)], feedback);
  else if (feedback) words.push(node("span", "muted", ` ${feedback}`));
  if (hints && !correct) words.push(node("span", "psr", ` Hint: ${prepared.hints.slice(0, hints).at(-1)}`));
  const hint = correct || spent ? [] : [button("Hint", { set: { hints: hints + 1 } })];
  const another = button("Another", prepared.another, correct ? "primary" : "");
  return node("div", "row page-note", node("p", "explained", ...words), ...hint, another);
}

export function answer({ key }, query, { cell }) {
  const column = Number(String(cell).split(",")[1]);
  if (!key.names?.[column]) throw new Error("There is no such cell in this matrix.");
  return { send: { set: { answer: toggled(key, query.answer ?? "", column) } } };
}
