// Drawing a maze, beside the player. Each change is a model of its own, which its link carries.
import { button, element } from "../player/text.js";
import { drafts } from "./files.js";
import { FIRST_MAZE, GOAL, read, resized, START, WALL, written } from "./maze.js";
import { KINDS, MazeGrid } from "./maze-grid.js";

/** @typedef {import("./maze.js").Maze} Maze */

/** The most rows and columns. pages/editor/page.py leaves a larger maze to the text editor. */
const [MOST_ROWS, MOST_COLUMNS] = [10, 14];
/** The key among the drafts of the maze that was drawn last. No domain has a space in its name. */
const LAST_DRAWN = "last maze";
const HINT = "Click or drag to draw, or use the arrow keys with W, S and G.";

export class MazeEditor {
  grid = new MazeGrid(() => this.#changed());
  /** The model that the grid stands for, and its maze as it is written for the server. */
  #model = { domain: "", text: "" };
  /** How many changes are waiting for their turn to be sent. */
  #waiting = 0;
  #brushes = [WALL, START, GOAL].map((mark) => this.#brush(mark));
  #sizes = [this.#size("Rows", MOST_ROWS), this.#size("Columns", MOST_COLUMNS)];
  #slip = element("input", { type: "range", min: 0, max: 1, step: 0.05, "aria-label": "Slip" });
  #slipShown = element("output");

  /**
   * @param {(message: psr.Sent) => void} send
   * @param {psr.Backend} backend
   * @param {HTMLElement} toText The button that shows the model's text instead.
   */
  constructor(send, backend, toText) {
    this.send = send;
    this.backend = backend;
    const brushes = element("div", { class: "brushes", role: "group", "aria-label": "What to draw" }, ...this.#brushes);
    const sizes = this.#sizes.map((box) => element("label", {}, box.ariaLabel ?? "", box));
    const slip = element("label", { class: "slip" }, "Slip", this.#slip, this.#slipShown);
    const clear = button("Clear", () => this.#clear());
    this.root = element(
      "div",
      { class: "maze-editor" },
      element("div", { class: "row" }, brushes, ...sizes, slip),
      element("div", { class: "maze-frame" }, this.grid.root),
      element("div", { class: "row" }, element("p", { class: "muted" }, HINT), clear, toText),
    );
    this.#slip.oninput = () => this.#draw({ ...this.grid.maze, slip: this.#slip.valueAsNumber });
    this.#slip.onchange = () => this.#changed();
    // The player takes keys as they come down through the document, so these are taken on the window.
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /** Open the maze that was last drawn in this browser. */
  open() {
    this.send(async () => this.#message(read(await drafts.get(LAST_DRAWN)) ?? FIRST_MAZE));
  }

  /** Say whether this is the model that the grid last asked for. @param {string} domain */
  isAwaiting(domain) {
    return domain === this.#model.domain;
  }

  /** @type {(domain: string, maze: Maze) => void} */
  show(domain, maze) {
    // The user may have drawn on since this model was asked for.
    if (this.#waiting || this.grid.stroke) return;
    if (domain !== this.#model.domain) this.#model = { domain, text: written(maze) };
    this.#draw(read(this.#model.text) ?? maze);
  }

  /** @param {Maze} maze */
  #draw(maze) {
    this.grid.show(maze);
    this.#sizes[0].valueAsNumber = maze.rows.length;
    this.#sizes[1].valueAsNumber = maze.rows[0].length;
    this.#slip.valueAsNumber = maze.slip;
    this.#slipShown.value = maze.slip.toFixed(2);
  }

  /** Changes that are made while one is on its way are sent together. */
  #changed() {
    this.#waiting++;
    this.send(async () => {
      try {
        const { maze } = this.grid;
        return written(maze) === this.#model.text ? null : await this.#message(maze);
      } finally {
        this.#waiting--;
      }
    });
  }

  /** Return the message that opens a maze's model. @param {Maze} maze @returns {Promise<psr.Message>} */
  async #message(maze) {
    const text = written(maze);
    const domain = await this.backend.send({ name: "maze", blob: new Blob([text]) }, true);
    this.#model = { domain, text };
    // A maze with no floor is refused, and would be no place to begin the next time.
    if (/[^#]/.test(maze.rows.join(""))) await drafts.put(LAST_DRAWN, text);
    return { set: { domain } };
  }

  #clear() {
    const { maze } = this.grid;
    this.#draw(resized({ ...maze, rows: [] }, maze.rows.length, maze.rows[0].length));
    this.#changed();
  }

  /** @param {string} mark @returns {HTMLButtonElement} */
  #brush(mark) {
    const kind = KINDS[mark];
    const choose = () => {
      this.grid.brush = mark;
      for (const each of this.#brushes) each.ariaPressed = String(each === made);
    };
    const made = button(kind[0].toUpperCase() + kind.slice(1), choose, { "aria-pressed": mark === this.grid.brush });
    made.prepend(element("i", { class: kind }));
    return made;
  }

  /** @type {(label: string, most: number) => HTMLInputElement} */
  #size(label, most) {
    const box = element("input", { type: "number", min: 1, max: most, "aria-label": label });
    box.onchange = () => {
      const { maze } = this.grid;
      const [height, width] = this.#sizes.map(({ valueAsNumber, max }, side) => {
        const asked = Math.round(valueAsNumber);
        return asked >= 1 ? Math.min(asked, Number(max)) : [maze.rows, maze.rows[0]][side].length;
      });
      this.#draw(resized(maze, height, width));
      this.#changed();
    };
    return box;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isOurs = event.target instanceof Node && this.root.contains(event.target);
    if (!isOurs || event.key === "Tab" || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    this.grid.press(event);
  }
}
