// Z is seen to grow. When its rows or columns change, those that stay slide to their new places, and
// new ones slide out of the core member that they extend. The new figure is already drawn, under a
// canvas that shows the motion, so nothing waits for this.

import { asCss, colourScale, inkOn } from "./colours.js";
import { shadedValue } from "./matrix.js";

const MILLISECONDS = 450;
const EASING = "cubic-bezier(0.33, 1, 0.68, 1)";
const REDUCED = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @typedef {import("./plot.js").DirectPlot} Plot
 * @typedef {{ names: string[], parents: string[], middles: number[], thickness: number }} Lines The rows, or the columns.
 * @typedef {{ from: number, to: number, isNew: boolean }} Journey
 */

/**
 * Where the rows and the columns of a close-up of Z lie, in pixels. Any other figure gives null.
 * @param {Plot} plot
 * @returns {Lines[] | null}
 */
export function rowsAndColumnsOf(plot) {
  const { rows, columns } = plot.figure.layout.meta ?? {};
  const axes = rows?.parents && [plot.axis("yaxis"), plot.axis("xaxis")];
  if (!axes?.every(Boolean)) return null;
  return [rows, columns].map(({ names, parents }, i) => ({
    names,
    parents,
    middles: [...names.keys()].map(axes[i].pixelOf),
    thickness: Math.abs(axes[i].pixelOf(1) - axes[i].pixelOf(0)),
  }));
}

/**
 * Play the motion from the rows and columns of the figure that was on show to those of `plot`.
 * @param {Lines[] | null} before
 * @param {Plot} plot
 * @param {string} paper The page's colour.
 * @returns {(() => void) | null} Ends the motion at once. Null if there is none.
 */
export function grow(before, plot, paper) {
  const after = rowsAndColumnsOf(plot);
  if (!before || !after || REDUCED.matches) return null;
  if (after.every(({ names }, i) => names.join() === before[i].names.join())) return null;
  const [rows, columns] = after.map((lines, i) => journeys(before[i], lines));
  if ([rows, columns].some((lines) => lines.every(({ isNew }) => isNew))) return null; // it is another run's Z

  const canvas = Object.assign(document.createElement("canvas"), { className: "growing" });
  const { width, height } = plot.fitted.layout;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  plot.canvas.append(canvas);
  const paint = painter(canvas, plot, paper, [before, after], [rows, columns]);
  const labels = [
    ...slide(plot.overCells.querySelectorAll(".ytick"), rows, "Y"),
    ...slide(plot.overCells.querySelectorAll(".xtick"), columns, "X"),
  ];
  const began = performance.now();
  let timer = 0;
  const end = () => {
    cancelAnimationFrame(timer);
    canvas.remove();
    for (const each of labels) each.cancel();
  };
  const tick = () => {
    const time = (performance.now() - began) / MILLISECONDS;
    if (time >= 1) return end();
    paint(1 - (1 - time) ** 3);
    timer = requestAnimationFrame(tick);
  };
  tick();
  return end;
}

/** @type {(before: Lines, after: Lines) => Journey[]} */
function journeys(before, { names, parents, middles }) {
  return names.map((name, i) => {
    const [own, parent] = [name, parents[i]].map((each) => before.names.indexOf(each));
    return { from: before.middles[own >= 0 ? own : parent] ?? middles[i], to: middles[i], isNew: own < 0 };
  });
}

/** @type {(labels: NodeListOf<Element>, journeys: Journey[], letter: string) => Animation[]} */
function slide(labels, journeys, letter) {
  if (labels.length < journeys.length) return []; // some were left out, so which is which is not known
  return journeys.map(({ from, to, isNew }, i) => {
    const start = { transform: `translate${letter}(${from - to}px)`, opacity: isNew ? 0 : 1 };
    return labels[i].animate([start, { transform: "none", opacity: 1 }], { duration: MILLISECONDS, easing: EASING });
  });
}

/**
 * A function that paints the cells a share of the way through their journeys.
 * @type {(canvas: HTMLCanvasElement, plot: Plot, paper: string, lines: Lines[][], journeys: Journey[][]) => (share: number) => void}
 */
function painter(canvas, plot, paper, [before, after], [rows, columns]) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [matrix] = plot.fitted.data;
  const { text, textfont, texttemplate } = matrix;
  const colourOf = colourScale(matrix);
  const cells = rows.flatMap((row, i) =>
    columns.map((column, j) => {
      const colour = colourOf(shadedValue(matrix, i, j) || 0);
      const [fill, ink] = [asCss(colour), inkOn(colour)];
      return { row, column, fill, ink, words: texttemplate ? text[i][j] : "", isNew: row.isNew || column.isNew };
    }),
  );
  cells.sort((a, b) => Number(b.isNew) - Number(a.isNew)); // the new ones come out from under the old
  const [[top, tall], [left, wide]] = after.map(({ middles, thickness }) => [
    middles[0] - thickness / 2,
    thickness * middles.length,
  ]);
  context.scale(devicePixelRatio, devicePixelRatio);
  const font = `${textfont?.size ?? 14}px ${plot.figure.layout.font.family}`;
  Object.assign(context, { font, textAlign: "center", textBaseline: "middle" });

  return (share) => {
    const between = (/** @type {number} */ from, /** @type {number} */ to) => from + share * (to - from);
    const [height, width] = after.map((lines, i) => between(before[i].thickness, lines.thickness));
    context.clearRect(0, 0, canvas.width, canvas.height);
    Object.assign(context, { globalAlpha: 1, fillStyle: paper });
    context.fillRect(left - 2, top - 2, wide + 4, tall + 4);
    for (const { row, column, fill, ink, words, isNew } of cells) {
      const [x, y] = [between(column.from, column.to), between(row.from, row.to)];
      Object.assign(context, { globalAlpha: isNew ? share : 1, fillStyle: fill });
      context.fillRect(x - width / 2 + 0.5, y - height / 2 + 0.5, width - 1, height - 1);
      context.fillStyle = ink;
      if (words) context.fillText(words, x, y);
    }
  };
}
