// The rectangle that is dragged over a matrix, to zoom in on it.
import { offsetOf } from "./cells.js";
import { element } from "./text.js";

/** A press that moves fewer pixels than this is a click. */
const LEAST_DRAG = 8;

/**
 * Follow a press until it is released, and draw its rectangle meanwhile.
 * @param {import("../plots/plots.js").Plot} plot
 * @param {PointerEvent} press
 * @param {(topLeft: number[], bottomRight: number[]) => void} onDragged Each corner is [row, column].
 */
export function followDrag(plot, press, onDragged) {
  const [across, down] = [plot.axis("xaxis"), plot.axis("yaxis")];
  if (!across || !down) return;
  const [{ canvas }, box, ended] = [plot, element("div", { class: "zoom-box" }), new AbortController()];
  const [x0, y0] = offsetOf(plot, press);
  /** @type {(from: number, to: number, axis: psr.Axis) => number[]} */
  const spanOf = (from, to, { start, length }) => {
    // A drag along one axis keeps the whole of the other.
    if (Math.abs(to - from) < LEAST_DRAG) return [start, start + length];
    return [Math.max(start, Math.min(from, to)), Math.min(start + length, Math.max(from, to))];
  };
  /** @type {(type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) => void} */
  const listen = (type, listener) => window.addEventListener(type, listener, { signal: ended.signal });
  const end = () => {
    ended.abort();
    box.remove();
  };
  /** @type {number[][] | null} */
  let spans = null;
  listen("pointermove", (event) => {
    const [x, y] = offsetOf(plot, event);
    if (!spans && Math.max(Math.abs(x - x0), Math.abs(y - y0)) < LEAST_DRAG) return;
    spans = [spanOf(x0, x, across), spanOf(y0, y, down)];
    const [[left, right], [top, bottom]] = spans;
    box.style.cssText = `left:${left}px; top:${top}px; width:${right - left}px; height:${bottom - top}px`;
    canvas.append(box);
  });
  listen("pointercancel", end);
  listen("pointerup", () => {
    end();
    if (!spans) return;
    // The click that ends a drag must not select a cell.
    const swallow = (/** @type {Event} */ click) => click.stopPropagation();
    window.addEventListener("click", swallow, { capture: true, signal: AbortSignal.timeout(0) });
    const [columns, rows] = [spans[0].map(across.valueAt), spans[1].map(down.valueAt)];
    onDragged([rows[0], columns[0]], [rows[1], columns[1]]);
  });
}
