// A column of Z, built from the core's columns. Each row's weighted bars are laid end to end, and
// what they leave of the target is the remainder. The weights are the reader's to drag.
import { cellText, number } from "../live/words.js";
import { element } from "../player/text.js";

/** A remainder smaller than this is only rounding. */
const ZERO = 1e-6;
/** A weight that is dragged this close to its solution, as a share of the slider's reach, snaps to it. */
const SNAP = 0.025;
/** The longest name of a row that is written out. Past that, the rows have their codes. */
const LONGEST = 24;

export class Combination {
  picker = element("select", { "aria-label": "Column to build" });
  rows = element("div", { class: "sums" });
  terms = element("div", { class: "terms" });
  finding = element("p", { class: "finding", "aria-live": "polite" });
  root = element(
    "div",
    { class: "widget combination" },
    element("label", {}, element("span", { class: "target" }), "Column", this.picker),
    this.rows,
    this.terms,
    this.finding,
  );
  /** @type {psr.Combination} There is none until the first `draw`. */
  #content = /** @type {any} */ (null);
  /** What last chose the column from outside: a cell of Z, or a card. */
  #asked = -1;
  /** @type {number[]} */
  #weights = [];

  constructor() {
    this.picker.onchange = () => this.#start();
  }

  /**
   * @param {psr.Combination} content
   * @param {import("../player/areas.js").Setting} setting
   */
  draw(content, { column, highlight }) {
    const { columns, opening } = content;
    const asked = columns.findIndex(({ id, name }) =>
      column === undefined ? highlight.includes(`column ${name}`) : id === column,
    );
    if (content === this.#content && asked === this.#asked) return;
    const isNew = columns !== this.#content?.columns;
    this.#content = content;
    if (isNew) this.#build();
    if (isNew || (asked >= 0 && asked !== this.#asked)) this.picker.selectedIndex = asked >= 0 ? asked : opening;
    this.#asked = asked;
    this.#start();
  }

  get #column() {
    return this.#content.columns[this.picker.selectedIndex];
  }

  /** How far a slider goes either way. */
  get #reach() {
    return Math.ceil(Math.max(0.75, ...this.#column.weights.map(Math.abs)) * 1.3 * 2) / 2;
  }

  #build() {
    const { rows, core, columns } = this.#content;
    const labels = rows.names.every(({ length }) => length <= LONGEST) ? rows.names : rows.codes;
    this.picker.replaceChildren(...columns.map(({ name }) => element("option", {}, name)));
    const bars = () =>
      [...core.map((_, j) => `term-${j}`), "remainder", "target"].map((style) => element("span", { class: style }));
    this.rows.replaceChildren(
      ...labels.flatMap((label) => [
        element("span", {}, label),
        element("div", { class: "sum" }, ...bars()),
        element("span"),
      ]),
    );
    const term = (/** @type {psr.Column} */ { name }, /** @type {number} */ j) => {
      const input = element("input", { type: "range", step: "any", "aria-label": `Weight of ${name}` });
      input.oninput = () => this.#drag(j, Number(input.value));
      return element("label", { class: `term-${j}` }, input, element("output"), element("span", {}, `× ${name}`));
    };
    this.terms.replaceChildren(...core.map(term));
  }

  #start() {
    this.#weights = this.#column.weights.map((weight, j) => (j < this.#content.solved ? weight : 0));
    for (const [j, input] of this.terms.querySelectorAll("input").entries()) {
      Object.assign(input, { min: -this.#reach, max: this.#reach });
      input.value = String(this.#weights[j]);
    }
    this.#show();
  }

  /** @type {(j: number, value: number) => void} */
  #drag(j, value) {
    const solution = this.#column.weights[j];
    this.#weights[j] = Math.abs(value - solution) < SNAP * this.#reach ? solution : Math.round(100 * value) / 100;
    this.#show();
  }

  #show() {
    const { values, weights: solution } = this.#column;
    const sums = this.#runningSums(this.#weights);
    // The scale has room for the solution's bars, so that it holds still while a weight is dragged.
    const every = [...this.#runningSums(solution).flat(), ...values];
    const [low, high] = [Math.min(...every), 1.12 * Math.max(...every, ZERO)];
    const place = (/** @type {number} */ value) => (100 * (value - low)) / (high - low);
    const remainders = sums.map((sum, i) => values[i] - sum[sum.length - 1]);
    for (const [i, row] of this.rows.querySelectorAll(".sum").entries()) {
      const ends = [...sums[i], values[i], values[i]].map(place);
      for (const [j, bar] of row.querySelectorAll("span").entries()) {
        bar.style.left = `${Math.min(ends[j], ends[j + 1])}%`;
        bar.style.width = `${Math.abs(ends[j + 1] - ends[j])}%`;
        bar.classList.toggle("backward", ends[j + 1] < ends[j]);
      }
      row.nextElementSibling?.replaceChildren(cellText(values[i]));
    }
    for (const [j, output] of this.terms.querySelectorAll("output").entries()) {
      output.textContent = number(Math.abs(this.#weights[j]) < ZERO ? 0 : this.#weights[j], 4);
    }
    const isBest = solution.every((weight, j) => Math.abs(weight - this.#weights[j]) < ZERO);
    this.#say(Math.hypot(...remainders), isBest);
  }

  /** For each row: 0, and then the sum after each term. @param {number[]} weights */
  #runningSums(weights) {
    return this.#column.values.map((_, i) => {
      const sums = [0];
      for (const [j, { values }] of this.#content.core.entries()) sums.push(sums[j] + weights[j] * values[i]);
      return sums;
    });
  }

  /** @type {(remainder: number, isBest: boolean) => void} */
  #say(remainder, isBest) {
    const left = `The remainder has length ${number(remainder, 2)}.`;
    const unbuilt = isBest
      ? `${left} No weights leave less: this column is new.`
      : `${left} Drag the weights to shrink it.`;
    this.finding.textContent =
      remainder < ZERO ? "✓ Nothing remains: on these rows, the column is a weighted sum." : unbuilt;
    this.finding.classList.toggle("good", remainder < ZERO);
  }
}
