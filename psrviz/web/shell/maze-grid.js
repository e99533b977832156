// The cells of a maze, to be painted with the pointer or the keyboard.
import { element } from "../player/text.js";
import { FLOOR, GOAL, marked, nameOf, START, WALL } from "./maze.js";

/**
 * @typedef {import("./maze.js").Maze} Maze
 * @typedef {import("./maze.js").Cell} Cell
 */

/** What each mark is called, which is also the class of its cells. */
export const KINDS = { [WALL]: "wall", [FLOOR]: "floor", [START]: "start", [GOAL]: "goal" };

/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, string>} */
const MARK_KEYS = { w: WALL, "#": WALL, s: START, g: GOAL, ".": FLOOR, delete: FLOOR, backspace: FLOOR };

export class MazeGrid {
  root = element("div", { class: "maze-grid", role: "group", "aria-label": "The maze" });
  /** The mark that a click puts in a cell, or takes out of it. */
  brush = WALL;
  /** @type {Maze} */
  maze = { rows: [], slip: 0 };
  /** @type {string | null} The mark that a drag is painting. */
  stroke = null;
  /** @type {HTMLButtonElement[][]} */
  #cells = [];

  /** @param {() => void} onChange Hears of each click, key or whole drag that changes `maze`. */
  constructor(onChange) {
    this.onChange = onChange;
    this.root.onpointermove = (event) => this.#drag(event);
    this.root.onlostpointercapture = () => {
      this.stroke = null;
      onChange();
    };
  }

  /** @param {Maze} maze */
  show(maze) {
    this.maze = maze;
    const [height, width] = [maze.rows.length, maze.rows[0].length];
    if (height !== this.#cells.length || width !== this.#cells[0].length) {
      this.#cells = maze.rows.map((row, y) => Array.from(row, (_, x) => this.#cell([y, x])));
      this.#cells[0][0].tabIndex = 0;
      this.root.replaceChildren(...this.#cells.flat());
      this.root.style.setProperty("--rows", String(height));
      this.root.style.setProperty("--columns", String(width));
    }
    for (const [y, row] of this.#cells.entries()) {
      for (const [x, cell] of row.entries()) {
        cell.className = KINDS[maze.rows[y][x]];
        cell.ariaLabel = `${nameOf([y, x])}, ${cell.className}`;
      }
    }
  }

  focus() {
    this.#cells[0][0].focus();
  }

  /** Move the focus, or mark the cell that has it. @param {KeyboardEvent} event */
  press(event) {
    const cell = this.#placeOf(event.target);
    const [move, mark] = [ARROWS[event.key], MARK_KEYS[event.key.toLowerCase()]];
    if (!cell || !(move || mark)) return;
    event.preventDefault();
    if (move) this.#cells[cell[0] + move[0]]?.[cell[1] + move[1]]?.focus();
    else this.#toggle(cell, mark);
  }

  /** @param {Cell} place */
  #cell(place) {
    const cell = element("button", { tabindex: -1 }, element("span", {}, nameOf(place)));
    // The grid is one stop for the Tab key, at the cell that was last used.
    cell.onfocus = () => {
      for (const each of this.#cells.flat()) each.tabIndex = each === cell ? 0 : -1;
    };
    cell.onpointerdown = ({ button, pointerId }) => {
      if (button !== 0) return;
      this.root.setPointerCapture(pointerId);
      this.stroke = this.#toggled(place, this.brush);
      this.show(marked(this.maze, place, this.stroke));
    };
    // A click with no count is from Space, Enter or a screen reader. The pointer has already painted.
    cell.onclick = ({ detail }) => detail || this.#toggle(place, this.brush);
    return cell;
  }

  /** @param {PointerEvent} event */
  #drag({ clientX, clientY }) {
    const cell = this.stroke && this.#placeOf(document.elementFromPoint(clientX, clientY));
    if (cell && this.stroke) this.show(marked(this.maze, cell, this.stroke));
  }

  /** @type {(cell: Cell, mark: string) => void} */
  #toggle(cell, mark) {
    this.show(marked(this.maze, cell, this.#toggled(cell, mark)));
    this.onChange();
  }

  /** @type {(cell: Cell, mark: string) => string} */
  #toggled([y, x], mark) {
    return this.maze.rows[y][x] === mark ? FLOOR : mark;
  }

  /** @type {(target: EventTarget | null) => Cell | undefined} */
  #placeOf(target) {
    const index = this.#cells.flat().indexOf(/** @type {HTMLButtonElement} */ (target));
    const width = this.#cells[0].length;
    return index < 0 ? undefined : [Math.floor(index / width), index % width];
  }
}
