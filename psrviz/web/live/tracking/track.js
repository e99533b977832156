// Following a PSR against its system along one history, as systems/tracking.py does.
import { clips, dot, follow, outcome, times } from "../operators.js";
import { clipped } from "../words.js";
import { earliest, followWithRounding } from "./rounding.js";

/** A step that both models make less likely than this may have been lost to rounding alone. */
const UNLIKELY = 1e-9;

/**
 * @param {TrackingData} data
 * @param {number[][]} episodes The history, which must be possible. Each episode begins from the models' starts.
 * @param {number[]} test
 * @returns {Track}
 */
export const trackOf = (data, episodes, test) => episodes.map((each) => trackEpisode(data, each, test)).reduce(joined);

/**
 * Join the tracks of two episodes. At the boundary, keep the first episode's final states.
 * @type {(first: Track, then: Track) => Track}
 */
function joined(first, then) {
  const hasStopped = earliest(first.roundedAt, first.failedAt) !== null;
  /** @param {"roundedAt" | "failedAt" | "exactFrom"} key */
  const time = (key) => first[key] ?? (hasStopped || then[key] === null ? null : then[key] + first.history.length);
  const known = (/** @type {number} */ value) => (hasStopped ? NaN : value);
  return {
    history: [...first.history, ...then.history],
    test: first.test,
    beliefs: [...first.beliefs, ...then.beliefs.slice(1)],
    predictions: [...first.predictions, ...then.predictions.slice(1).map((state) => state.map(known))],
    numerators: [...first.numerators, ...then.numerators],
    gaps: [...first.gaps, ...then.gaps.slice(1).map(known)],
    asked: [...first.asked, ...then.asked.slice(1).map(([bySystem, byPsr]) => [bySystem, known(byPsr)])],
    clipped: [...first.clipped, ...then.clipped.slice(1)],
    roundedAt: time("roundedAt"),
    failedAt: time("failedAt"),
    exactFrom: time("exactFrom"),
  };
}

/** @type {(data: TrackingData, history: number[], test: number[]) => Track} */
function trackEpisode({ system, psr }, history, test) {
  const beliefs = follow(system, history);
  const followed = psr.clipped
    ? { states: follow(psr, history), roundedAt: null, exactFrom: null }
    : followWithRounding(psr, history);
  const { states, exactFrom } = followed;
  const failedAt = states.length <= history.length ? states.length : null;
  /**
   * Return the probability that a model gave to the step that ends at `time`.
   * @type {(model: Model, along: number[][], time: number) => number}
   */
  const chance = (model, along, time) => Math.abs(dot(along[time - 1], model.oneStep[history[time - 1]]));
  const isLost = failedAt && Math.max(chance(system, beliefs, failedAt), chance(psr, states, failedAt)) < UNLIKELY;
  const roundedAt = earliest(followed.roundedAt, isLost ? failedAt : null);

  const ends = earliest(roundedAt, failedAt) ?? Infinity;
  const predictions = beliefs.map((_, t) => (t < ends ? states[t] : psr.start.map(() => NaN)));
  /** @type {(t: number, step: number) => number} */
  const gap = (t, step) =>
    Math.abs(clipped(dot(beliefs[t], system.oneStep[step])) - clipped(dot(predictions[t], psr.oneStep[step])));
  const outcomes = test.length ? [outcome(system, test), outcome(psr, test)] : null;
  return {
    history,
    test,
    beliefs,
    predictions,
    numerators: history.map((step, t) => times(predictions[t], psr.operators[step])),
    gaps: beliefs.map((_, t) => psr.oneStep.reduce((most, _, step) => Math.max(most, gap(t, step)), 0)),
    asked: beliefs.map((belief, t) =>
      outcomes ? [dot(belief, outcomes[0]), dot(predictions[t], outcomes[1])] : [1, 1],
    ),
    clipped: beliefs.map((_, t) => t > 0 && t < ends && clips(psr, states[t - 1], history[t - 1])),
    roundedAt,
    failedAt,
    exactFrom,
  };
}
