// A maze as the editor holds it. systems/mazes.py gives the marks their meaning.

/**
 * @typedef {{ rows: string[], slip: number }} Maze
 * @typedef {[row: number, column: number]} Cell
 */

export const [WALL, FLOOR, START, GOAL] = "#.SG";

/** @type {Maze} A first visit opens on two like rooms, so that walling up their door halves the dimension. */
export const FIRST_MAZE = { rows: ["G..#G..", ".#...#.", ".#.#.#.", "...#..."], slip: 0 };

const FORMAT = "psrviz-maze";
const VERSION = 1;

/** Write the file that pages/base/drawn_mazes.py reads. @param {Maze} maze */
export const written = ({ rows, slip }) => JSON.stringify({ format: FORMAT, version: VERSION, rows, slip });

/** @type {(text: string | undefined) => Maze | undefined} */
export function read(text) {
  const { version, rows, slip } = JSON.parse(text ?? "{}");
  return version === VERSION ? { rows, slip } : undefined;
}

/** @type {(maze: Maze, cell: Cell, mark: string) => Maze} */
export const marked = (maze, [y, x], mark) => ({
  ...maze,
  rows: maze.rows.with(y, maze.rows[y].slice(0, x) + mark + maze.rows[y].slice(x + 1)),
});

/** Cut the maze, or add floor, at its right and its bottom. @type {(maze: Maze, height: number, width: number) => Maze} */
export const resized = (maze, height, width) => ({
  ...maze,
  rows: Array.from({ length: height }, (_, y) => (maze.rows[y] ?? "").slice(0, width).padEnd(width, FLOOR)),
});

/** Name a cell as its state is named. The editor has fewer than 26 columns. @param {Cell} cell */
export const nameOf = ([y, x]) => `${String.fromCharCode(97 + x)}${y + 1}`;
