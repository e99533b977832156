// The true states behind a history. A history does not fix them, so they are drawn at random from
// all that it allows. Once drawn they are remembered, and the next action goes on from them.
import { Random } from "../random.js";

/** @type {WeakMap<TrackingData, { history: number[], states: number[] }>} The last that were drawn, by view. */
const remembered = new WeakMap();

/**
 * Draw an index, with a probability in proportion to its weight.
 * @type {(weights: number[], random: Random) => number}
 */
export function drawIndex(weights, random) {
  const drawn = random.uniform() * weights.reduce((a, b) => a + b);
  let [index, total] = [0, weights[0]];
  while (total <= drawn && index + 1 < weights.length) total += weights[++index];
  return index;
}

/**
 * The true state at each time, or null if the system has no hidden states to draw.
 * @param {import("./histories.js").Histories} histories
 * @param {number[]} history
 * @param {number[][]} beliefs After each of its beginnings.
 */
export function trueStates({ data, alphabet, seed }, history, beliefs) {
  if (data.truth !== "belief" || data.track) return null;
  const last = remembered.get(data);
  if (last && history.every((step, t) => step === last.history[t])) return last.states.slice(0, history.length + 1);
  // Drawing backward from the last belief gives each path its probability, given the whole history.
  const random = new Random(seed, history.length);
  const states = [drawIndex(beliefs[history.length], random)];
  for (let t = history.length - 1; t >= 0; t--) {
    const [arcs, next] = [data.system.operators[history[t]], states[0]];
    // The state in which an episode ended has no bearing on the next episode.
    const weights = alphabet.ends(history[t - 1]) ? beliefs[t] : beliefs[t].map((chance, s) => chance * arcs[s][next]);
    states.unshift(drawIndex(weights, random));
  }
  remembered.set(data, { history, states });
  return states;
}

/**
 * Take one step from the true state at the end of a history, and remember where it leads.
 * @param {import("./histories.js").Histories} histories
 * @param {number[]} history
 * @param {number[]} steps Those that may be taken: the action with each observation that is allowed.
 * @param {Random} random
 * @returns {number | null} The step, or null if there is no true state that can take any of them.
 */
export function stepFromTruth({ data, alphabet }, history, steps, random) {
  const last = remembered.get(data);
  if (!last || history.some((step, t) => step !== last.history[t])) return null;
  const { start, operators } = data.system;
  const states = last.states.slice(0, history.length + 1);
  const state = alphabet.ends(history.at(-1)) ? drawIndex(start, random) : states[history.length];
  const weights = steps.flatMap((step) => Array.from(operators[step][state]));
  if (!weights.some(Boolean)) return null;
  const drawn = drawIndex(weights, random);
  const step = steps[Math.floor(drawn / start.length)];
  remembered.set(data, { history: [...history, step], states: [...states, drawn % start.length] });
  return step;
}
