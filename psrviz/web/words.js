// Numbers as views/words.py and figures/theme.py word them, and nodes as player/text.py makes them.

const minus = (text) => text.replace(/^-/, "−");

export function number(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  return minus(rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded));
}

export const isProbability = (value) => Math.abs(value - 0.5) <= 0.5 + 1e-9;
export const clipped = (value) => Math.max(0, Math.min(1, value));

export function probability(value, digits = 4) {
  return isProbability(value) ? number(value < 1e-15 ? 0 : clipped(value), digits) : "no valid probability";
}

export function vector(values, digits = 3) {
  const shown = values.slice(0, 5).map((value) => number(Number(value.toFixed(digits)), digits));
  return `[${shown.join(", ")}${values.length > 5 ? ", …" : ""}]`;
}

export function cellText(value, digits = 3) {
  if (Number.isNaN(value)) return "";
  if (Math.abs(value - Math.round(value)) < 1e-9) return minus(String(Math.round(value)));
  const fixed = value.toFixed(digits);
  if (!Number(fixed)) return "≈0";
  return minus((Math.abs(fixed - value) < 1e-9 ? String(Number(fixed)) : fixed).replace(/^(-?)0\./, "$1."));
}

export const node = (tag, style, ...children) => [tag, { class: style }, ...children];

/** `base` with its first traces changed. */
export const restyled = (base, ...changes) => ({
  ...base,
  data: base.data.map((trace, i) => (changes[i] ? { ...trace, ...changes[i] } : trace)),
});
