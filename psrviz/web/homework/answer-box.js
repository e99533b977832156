// The box for one answer. It says at once if the answer cannot be read, and never whether it is right.
import { misreading, pickedColumns, toggled } from "../live/typed.js";

export class AnswerBox {
  /** @type {{ cells: HTMLTableCellElement[], button: HTMLButtonElement }[]} Those that can be picked. */
  #columns = [];

  /**
   * @param {HTMLElement} article The problem, as teaching/homework/pages.py writes it.
   * @param {import("../live/typed.js").Form} form
   * @param {() => void} onChange
   */
  constructor(article, form, onChange) {
    this.form = form;
    this.input = /** @type {HTMLInputElement} */ (article.querySelector("input"));
    this.printed = /** @type {HTMLElement} */ (article.querySelector(".printed"));
    this.fault = /** @type {HTMLElement} */ (article.querySelector(".fault"));
    this.input.oninput = onChange;
    this.input.onblur = () => this.draw();
    if (form.kind !== "columns") return;
    const columns = [...article.querySelectorAll("table")].flatMap(({ rows }) =>
      [...rows[0].cells].slice(1).map(({ cellIndex }) => Array.from(rows, ({ cells }) => cells[cellIndex])),
    );
    this.#columns = columns.map((cells, column) => {
      const button = document.createElement("button");
      button.append(...cells[0].childNodes);
      cells[0].append(button);
      for (const cell of cells) {
        cell.onclick = () => {
          // A click would replace an answer that cannot be read, and so lose what was typed.
          if (!this.misreading) this.input.value = toggled(form, this.input.value, column);
          onChange();
        };
      }
      return { cells, button };
    });
    article
      .querySelector("label")
      ?.append(Object.assign(document.createElement("span"), { textContent: ", or click them" }));
  }

  get misreading() {
    return misreading(this.form, this.input.value);
  }

  draw() {
    const { form, input } = this;
    // A half-typed answer is not yet at fault, so a new complaint waits until the box is left.
    const isQuiet = input === document.activeElement && !this.fault.textContent;
    this.fault.textContent = isQuiet ? "" : this.misreading;
    input.ariaInvalid = String(Boolean(this.fault.textContent));
    this.printed.textContent = input.value;
    const picked = form.kind === "columns" ? pickedColumns(form, input.value) : [];
    for (const [column, { cells, button }] of this.#columns.entries()) {
      button.ariaPressed = String(picked.includes(column));
      for (const cell of cells) cell.classList.toggle("picked", picked.includes(column));
    }
  }
}
