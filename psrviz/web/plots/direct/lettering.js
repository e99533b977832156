// Text in a figure that is drawn directly. It reaches the page only as text nodes.
import { LINE, linesIn } from "../measure.js";

/** @type {Record<string, string>} All that `label` in figures/theme.py escapes. */
const ESCAPED = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#37;": "%", "&#36;": "$" };

/** How far the baseline is below the middle of a line, in font sizes. */
export const BASELINE = 0.35;

/**
 * @typedef {object} Placing
 * @property {number} x
 * @property {number} y
 * @property {number} size Of the font, in pixels.
 * @property {"start" | "middle" | "end"} anchor Which part of each line is at the point.
 * @property {number} shareAbove The share of the text's height that is above the point, before it is rotated.
 * @property {boolean} [isRotated] Whether it is rotated, to read from the bottom up.
 */

/**
 * @param {string} label In Plotly's markup: lines are separated by <br>, and names are escaped.
 * @param {Placing} placing
 * @param {Record<string, unknown>} [attributes]
 * @returns {psr.Tree}
 */
export function text(label, { x, y, size, anchor, shareAbove, isRotated }, attributes) {
  /** @type {string[]} */
  const escaped = linesIn(label);
  const lines = escaped.map((line) => line.replace(/&#?\w+;/g, (code) => ESCAPED[code] ?? code));
  const baselineOf = (/** @type {number} */ i) => y + size * (LINE * (i + 0.5 - shareAbove * lines.length) + BASELINE);
  /** @type {psr.Child[]} */
  const content =
    lines.length === 1 ? lines : lines.map((line, i) => ["tspan", { class: "line", x, y: baselineOf(i) }, line]);
  const transform = isRotated ? `rotate(-90 ${x} ${y})` : "";
  const place = { x, y: baselineOf(0), transform, "font-size": size, "text-anchor": anchor };
  return ["text", { ...place, ...attributes }, ...content];
}
