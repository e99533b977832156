// Where bars are too many for each to have its label, the tallest have theirs first. Plotly draws
// every label, and those that would collide are hidden, so the choice can follow bars that move.
import { tickLabelsOf } from "./internals.js";

/**
 * @typedef {object} Crowded An axis of bars, as fit.js found it.
 * @property {"x" | "y"} letter
 * @property {number[]} values The places of the labels.
 * @property {string[]} labels
 * @property {number} least The distance that two labels need between them.
 */

/**
 * If a figure's bars are crowded, give their axis all its labels back.
 * @param {psr.Figure} fitted It is changed in place.
 * @returns {Crowded | null}
 */
export function withEveryLabel({ data: [trace], layout }) {
  const letter = trace?.orientation === "h" ? "y" : "x";
  const axis = layout[`${letter}axis`];
  if (trace?.type !== "bar" || trace[letter] || !axis?.crowded) return null;
  Object.assign(axis, { tickvals: axis.crowded.values, ticktext: axis.crowded.labels });
  return { letter, ...axis.crowded };
}

/**
 * Show only the labels that have room. If Plotly's labels cannot be found, this gives the ticks
 * that it should draw instead.
 * @param {Element} canvas
 * @param {Crowded} crowded
 * @param {psr.Figure} figure
 */
export function labelTallest(canvas, { letter, values, labels, least }, { data }) {
  const height = (/** @type {number} */ i) =>
    Math.max(...data.map((trace) => Math.abs(trace[letter === "x" ? "y" : "x"]?.[values[i]] ?? 0)));
  const heights = values.map((_, i) => height(i));
  /** @type {number[]} */
  const kept = [];
  for (const i of [...values.keys()].sort((a, b) => heights[b] - heights[a])) {
    if (kept.every((other) => Math.abs(values[other] - values[i]) >= least)) kept.push(i);
  }
  const drawn = tickLabelsOf(canvas, letter);
  if (drawn.length !== values.length)
    return { tickvals: kept.map((i) => values[i]), ticktext: kept.map((i) => labels[i]) };
  for (const [i, { style }] of drawn.entries()) style.visibility = kept.includes(i) ? "" : "hidden";
}
