// Numbers and messages, worded as figures/words.py and errors.py word them.

/** Something that the user gave cannot be used. The message is for them. */
export class Refusal extends Error {}

/** A prediction no further than this outside [0, 1] is off by rounding alone. */
export const OUT_OF_RANGE = 1e-9;

/** @param {string} text */
const minus = (text) => text.replace(/^-/, "−");

/** Write a number to that many significant digits, with a true minus sign. @param {number} value */
export function number(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  return minus(rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded));
}

/** @param {number} value */
export const isProbability = (value) => Math.abs(value - 0.5) <= 0.5 + OUT_OF_RANGE;

/** @param {number} value */
export const clipped = (value) => Math.max(0, Math.min(1, value));

/** Write a probability. A value outside [0, 1] is not printed. @param {number} value */
export function probability(value, digits = 4) {
  return isProbability(value) ? number(value < 1e-15 ? 0 : clipped(value), digits) : "no valid probability";
}

/** Write the first five entries of a vector, to that many decimals. @param {number[]} values */
export function vector(values, digits = 3) {
  const shown = Array.from(values.slice(0, 5), (value) => number(Number(value.toFixed(digits)), digits));
  return `[${shown.join(", ")}${values.length > 5 ? ", …" : ""}]`;
}

/** Write a number in as few characters as possible, for a cell. @param {number} value */
export function cellText(value, digits = 3) {
  if (Number.isNaN(value)) return "";
  if (Math.abs(value - Math.round(value)) < 1e-9) return minus(String(Math.round(value)));
  const fixed = value.toFixed(digits);
  if (!Number(fixed)) return "≈0";
  // Values that came in single precision are off in their eighth digit.
  const isExact = Math.abs(Number(fixed) - value) < 1e-7;
  return minus((isExact ? String(Number(fixed)) : fixed).replace(/^(-?)0\./, "$1."));
}

/** Quote the user's words for a message, cut short if they are long. @param {string} text */
export const quoted = (text) => `'${text.length > 60 ? `${text.slice(0, 60)}…` : text}'`;

/**
 * A sentence that helps someone who wrote `word` where one of `names` belongs.
 * @param {string} word
 * @param {string[]} names
 */
export function suggestion(word, names) {
  const scores = names.map((name) => likeness(word.slice(0, 60).toLowerCase(), name.toLowerCase()));
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  if (best >= 0.6) return `Did you mean ${quoted(names[scores.indexOf(best)])}?`;
  return `Expected one of ${names.slice(0, 12).map(quoted).join(", ")}${names.length > 12 ? ", …" : "."}`;
}

/**
 * The share of two words' letters that lie in their longest common subsequence.
 * @param {string} one
 * @param {string} other
 */
function likeness(one, other) {
  let lengths = Array(other.length + 1).fill(0);
  for (const letter of one) {
    const next = [0];
    for (let j = 0; j < other.length; j++)
      next.push(letter === other[j] ? lengths[j] + 1 : Math.max(lengths[j + 1], next[j]));
    lengths = next;
  }
  return (2 * lengths[other.length]) / (one.length + other.length);
}

/** @type {(tag: string, style: string, ...children: psr.Child[]) => psr.Tree} */
export const node = (tag, style, ...children) => [tag, { class: style }, ...children];

/**
 * `base` with its first traces changed. All else is shared, so the player sees what has not changed.
 * @param {psr.Figure} base
 * @param {...(object | undefined)} changes
 * @returns {psr.Figure}
 */
export const restyled = (base, ...changes) => ({
  ...base,
  data: base.data.map((trace, i) => (changes[i] ? { ...trace, ...changes[i] } : trace)),
});

/** Replace NaN by null, at which Plotly leaves a gap. @param {number[]} values */
export const withGaps = (values) => Array.from(values, (value) => (Number.isNaN(value) ? null : value));

/** Widen an axis to include these values. @type {(axis: { range: number[] }, values: number[]) => object} */
export function widened(axis, values) {
  const [low, high] = axis.range;
  const [least, most, margin] = [Math.min(...values), Math.max(...values), 0.05 * (high - low)];
  return { ...axis, range: [least < low ? least - margin : low, most > high ? most + margin : high] };
}
