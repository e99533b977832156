// Multiplying states by operators, as systems/system.py does. A step is an index into a model's operators.
import { clipped, OUT_OF_RANGE } from "./words.js";

/** The least probability that a learned PSR gives a step, as in systems/clipping.py. */
const LEAST_DIVISOR = 1e-6;

/** A belief with an entry below this is followed in logarithms, so that no state is lost to underflow. */
const UNDERFLOW = 1e-150;

/** @type {(a: number[], b: number[]) => number} */
export function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Multiply a row vector by a matrix. @type {(vector: number[], matrix: number[][]) => number[]} */
export function times(vector, matrix) {
  const product = Array(matrix[0].length).fill(0);
  matrix.forEach((row, i) => {
    if (vector[i] !== 0) for (let j = 0; j < row.length; j++) product[j] += vector[i] * row[j];
  });
  return product;
}

/**
 * Return the state after one more step, or null if the step cannot happen.
 * @type {(model: Model, state: number[], step: number) => number[] | null}
 */
export function advance(model, state, step) {
  const chance = dot(state, model.oneStep[step]);
  if (!model.clipped && !(chance > model.floor)) return null;
  const updated = update(model, state, step);
  if (!model.clipped) return updated;
  // No update leads away from a state of zeros, so the filter starts again.
  return updated.some((value) => value > 0) ? updated.map(clipped) : model.start;
}

/**
 * Say whether `advance` has to force this update into range.
 * @type {(model: Model, state: number[], step: number) => boolean}
 */
export function clips(model, state, step) {
  if (!model.clipped) return false;
  const updated = update(model, state, step);
  const [least, most] = [Math.min(...updated), Math.max(...updated)];
  const isInRange = least >= -OUT_OF_RANGE && most > 0 && most <= 1 + OUT_OF_RANGE;
  return !(isInRange && dot(state, model.oneStep[step]) >= LEAST_DIVISOR);
}

/** @type {(model: Model, state: number[], step: number) => number[]} */
function update(model, state, step) {
  const divisor = Math.max(dot(state, model.oneStep[step]), model.clipped ? LEAST_DIVISOR : 0);
  return times(state, model.operators[step]).map((value) => value / divisor);
}

/**
 * The start, and then the state after each step, for as long as the steps can happen.
 * @param {Model} model
 * @param {number[]} history
 */
export function follow(model, history) {
  const states = [model.start];
  for (const [t, step] of history.entries()) {
    const isFading = model.floor === 0 && states[t].some((value) => value > 0 && value < UNDERFLOW);
    if (isFading) return [...states, ...followInLogs(model, states[t], history.slice(t))];
    const next = advance(model, states[t], step);
    if (!next) break;
    states.push(next);
  }
  return states;
}

/** @type {(model: Model, belief: number[], steps: number[]) => Iterable<number[]>} */
function* followInLogs({ operators }, belief, steps) {
  let logs = belief.map(Math.log);
  for (const step of steps) {
    const joint = logs.map((_, j) => logOfSum(logs.map((log, i) => log + Math.log(operators[step][i][j]))));
    const total = logOfSum(joint);
    if (total === -Infinity) return;
    logs = joint.map((log) => log - total);
    yield logs.map(Math.exp);
  }
}

/** @param {number[]} logs */
function logOfSum(logs) {
  const most = Math.max(...logs);
  return most === -Infinity ? most : most + Math.log(logs.reduce((sum, log) => sum + Math.exp(log - most), 0));
}

/**
 * Return u(t), with P(t | h) = state(h) · u(t). The test must not be empty.
 * @type {(model: Model, test: number[]) => number[]}
 */
export function outcome({ operators, oneStep }, test) {
  const last = oneStep[test[test.length - 1]];
  return test.slice(0, -1).reduceRight((after, step) => operators[step].map((row) => dot(row, after)), last);
}
