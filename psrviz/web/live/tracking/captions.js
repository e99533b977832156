// What Tracking says at each time: its caption, the answer to a test, and the two updates as formulas.
import { dot } from "../operators.js";
import { clipped, isProbability, node, number, probability, vector } from "../words.js";

/** @typedef {{ data: TrackingData, track: Track, alphabet: import("../sequences.js").Alphabet }} Tracked */

/** Two probabilities this close differ by rounding alone. */
export const AGREEING = 1e-8;

/**
 * Return the opening words of a caption, such as "After …, listen hear-left".
 * @type {(tracked: Tracked, t: number) => string}
 */
export function after({ alphabet, track }, t) {
  return t
    ? `After ${t > 2 ? "…, " : ""}${alphabet.spell(track.history.slice(Math.max(0, t - 2), t))}`
    : "At the start";
}

/** @type {(tracked: Tracked, t: number) => string} */
export function captionAt(tracked, t) {
  const { data, track, alphabet } = tracked;
  const { roundedAt, failedAt, exactFrom } = track;
  if (roundedAt !== null && t >= roundedAt) {
    return `✕ Rounding has taken over, from step ${roundedAt} on. The PSR's update has magnified its rounding errors so far that its numbers mean nothing, and none is shown.`;
  }
  if (failedAt !== null && t >= failedAt) {
    const step = track.history[failedAt - 1];
    const chance = probability(clipped(dot(before(tracked, failedAt)[0], data.system.oneStep[step])));
    return `✕ The PSR has failed: it took step ${failedAt}, ${alphabet.spell([step])}, to be impossible, where the system gave it ${chance}, and cannot go on.`;
  }
  const isValid = track.predictions[t].every(isProbability);
  const state = isValid
    ? `is ${vector(track.predictions[t])}${track.clipped[t] ? " (it had to be clipped)" : ""}`
    : "has left the range of probabilities, so this PSR is wrong";
  if (alphabet.ends(track.history[t - 1])) {
    return `${after(tracked, t)}, the episode ends, and nothing more is earned. The next step begins a new one, from the start.`;
  }
  const begins = alphabet.ends(track.history[t - 2]);
  const when = begins ? `A new episode starts. After ${alphabet.spell([track.history[t - 1]])}` : after(tracked, t);
  const opening = `${when}, the prediction vector ${state}.`;
  if (!data.truth) return opening;
  const other = data.truth === "system" ? "system's own state (it has no belief)" : data.truth;
  const usesFractions = exactFrom !== null && t >= exactFrom;
  const fractions = usesFractions ? ` Rounding would take over at step ${exactFrom}, so it uses fractions.` : "";
  return `${opening} On the next observation, the PSR and the ${other} ${finding(track, t, isValid)}.${fractions}`;
}

/**
 * Return the system's state and the PSR's just before step t. After an end, those are their starts.
 * @type {(tracked: Tracked, t: number) => number[][]}
 */
function before({ data, track, alphabet }, t) {
  return alphabet.ends(track.history[t - 2])
    ? [data.system.start, data.psr.start]
    : [track.beliefs[t - 1], track.predictions[t - 1]];
}

/** @type {(track: Track, t: number, isValid: boolean) => string} */
function finding({ gaps, asked }, t, isValid) {
  if (gaps[t] >= AGREEING) return `differ by up to ${number(gaps[t], 2)}`;
  if (!isValid || Math.abs(asked[t][0] - asked[t][1]) >= AGREEING) return "still match, but not on every test";
  return `agree to within ${number(10 ** Math.ceil(Math.log10(Math.max(gaps[t], 1e-15))))}`;
}

/** @type {(tracked: Tracked, t: number) => psr.Tree} */
export function askedAt({ alphabet, track }, t) {
  const [bySystem, byPsr] = track.asked[t].map((value) => probability(value ?? NaN, 8));
  const parts = [
    node("strong", "system", bySystem),
    " by the system, and ",
    node("strong", "psr", byPsr),
    " by the PSR.",
  ];
  return node("p", "", `P(${alphabet.spell(track.test)} | h) = `, ...parts);
}

/** @type {(tracked: Tracked, t: number) => psr.Tree} */
export function updatesAt(tracked, t) {
  const { data, track, alphabet } = tracked;
  const { system, psr, truth } = data;
  if (!t) return node("div", "prose", node("p", "", "Take a step to see both updates, with their numbers."));
  const { beliefs, predictions, numerators } = track;
  const [step, letter] = [track.history[t - 1], truth === "belief" ? "b" : "w"];
  const [belief, prediction] = before(tracked, t);
  const chance = dot(belief, system.oneStep[step]);
  const ofSystem = worked(
    beliefs[t].map((value) => value * chance),
    clipped(chance),
    beliefs[t],
    false,
  );
  const isValid = [prediction, predictions[t], numerators[t - 1]].every((each) => each.every(isProbability));
  const ofPsr = isValid
    ? worked(numerators[t - 1], dot(prediction, psr.oneStep[step]), predictions[t], track.clipped[t])
    : ["no valid probabilities"];
  const remark = `ao is ${alphabet.spell([step])}. Both divide by its probability. G holds the chance of each move together with that observation; G 1 is its row sums.`;
  const psrFormula = formula("p(Q|hao)", "psr", fraction(["p(Q|h) ", ao("M")], ["p(Q|h) ", ao("m")]), ofPsr);
  if (truth === "function") return node("div", "prose", psrFormula);
  const symbols = fraction([`${letter}(h) `, ao("G")], [`${letter}(h) `, ao("G"), " 1"]);
  return node(
    "div",
    "prose",
    formula(`${letter}(hao)`, "system", symbols, ofSystem),
    psrFormula,
    node("p", "muted", remark),
  );
}

/** @type {(above: number[], below: number, result: number[], isClipped: boolean) => psr.Child[]} */
const worked = (above, below, result, isClipped) => [
  fraction([vector(above, 4)], [probability(below)]),
  isClipped ? ", clipped to " : " = ",
  node("strong", "", vector(result)),
];

/** @type {(name: string, style: string, symbols: psr.Tree, numbers: psr.Child[]) => psr.Tree} */
const formula = (name, style, symbols, numbers) =>
  node("div", "formula", node("strong", style, name), " = ", symbols, " = ", ...numbers);

/** @type {(above: psr.Child[], below: psr.Child[]) => psr.Tree} */
const fraction = (above, below) => node("span", "fraction", node("span", "", ...above), node("span", "", ...below));

/** @param {string} symbol */
const ao = (symbol) => node("span", "", symbol, node("sub", "", "ao"));
