// Multiplying states by operators, as systems/system.py does, for pages that have no Python.
// A model is {start, operators, oneStep, floor}, and a step is an index into the middle two.

export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** A row vector times a matrix. */
export const times = (vector, matrix) =>
  matrix[0].map((_, j) => vector.reduce((sum, value, i) => sum + value * matrix[i][j], 0));

/** P(o | h, a) for every step. */
export const nextSteps = (model, state) => model.oneStep.map((outcome) => dot(state, outcome));

/** The start, then the state after each step, for as long as the steps can happen. */
export function follow(model, history) {
  const states = [model.start];
  for (const step of history) {
    const next = advance(model, states.at(-1), step);
    if (!next) break;
    states.push(next);
  }
  return states;
}

export function advance(model, state, step) {
  const chance = dot(state, model.oneStep[step]);
  return chance > model.floor ? times(state, model.operators[step]).map((value) => value / chance) : null;
}

/** u(t), with P(t | h) = state(h) · u(t). The test has at least one step. */
export function outcome(model, test) {
  const prepend = (after, step) => model.operators[step].map((row) => dot(row, after));
  return test.slice(0, -1).reduceRight(prepend, model.oneStep[test.at(-1)]);
}
