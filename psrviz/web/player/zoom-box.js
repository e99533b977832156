// The rectangle that is dragged over a matrix, to zoom in on it.
import { isOnAxes, offsetOf } from "./cells.js";
import { element } from "./text.js";

/** A press that moves fewer pixels than this is a click. */
const LEAST_DRAG = 8;

/**
 * Follow a press until it is released, and draw its rectangle meanwhile. Nothing is zoomed if the
 * pointer returns to where it began, if Esc is pressed, or if the matrix changes.
 * @param {import("../plots/plots.js").Plot} plot
 * @param {PointerEvent} press
 * @param {(topLeft: number[], bottomRight: number[]) => void} onDragged Each corner is [row, column].
 */
export function followDrag(plot, press, onDragged) {
  const [across, down] = [plot.axis("xaxis"), plot.axis("yaxis")];
  if (!across || !down || !isOnAxes(plot, press)) return;
  const { canvas, figure } = plot;
  const [x0, y0] = offsetOf(plot, press);
  const box = element("div", { class: "zoom-box" });
  const listening = new AbortController();
  let hasMoved = false;
  let isCancelled = false;

  /** Return the rectangle's two extents in pixels, or null if there is none. @param {PointerEvent} event */
  const extentsAt = (event) => {
    const [x, y] = offsetOf(plot, event);
    const isDrag = Math.max(Math.abs(x - x0), Math.abs(y - y0)) >= LEAST_DRAG;
    hasMoved ||= isDrag;
    return isDrag && !isCancelled && plot.figure === figure ? [extent(x0, x, across), extent(y0, y, down)] : null;
  };
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: listening.signal });
  const end = () => {
    listening.abort();
    box.remove();
  };

  listen("pointermove", (event) => {
    const extents = extentsAt(event);
    if (!extents) return box.remove();
    const [[left, right], [top, bottom]] = extents;
    box.style.cssText = `left:${left}px; top:${top}px; width:${right - left}px; height:${bottom - top}px`;
    canvas.append(box);
  });
  listen("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation(); // or the player would also undo the zoom that is on show
    isCancelled = true;
    box.remove();
  });
  listen("pointercancel", end);
  listen("pointerup", (event) => {
    end();
    const extents = extentsAt(event);
    if (hasMoved) ignoreTheClickThatFollows();
    if (!extents) return;
    const [columns, rows] = [extents[0].map(across.valueAt), extents[1].map(down.valueAt)];
    onDragged([rows[0], columns[0]], [rows[1], columns[1]]);
  });
}

/**
 * Return the part of an axis between two pixels. A drag along the other axis keeps the whole of this one.
 * @type {(from: number, to: number, axis: psr.Axis) => number[]}
 */
function extent(from, to, { start, length }) {
  if (Math.abs(to - from) < LEAST_DRAG) return [start, start + length];
  return [Math.max(start, Math.min(from, to)), Math.min(start + length, Math.max(from, to))];
}

/** The browser ends a drag with a click, which would select a cell. It comes at once, or not at all. */
function ignoreTheClickThatFollows() {
  addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
}
