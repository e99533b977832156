// Following a linear PSR while measuring how much rounding has been amplified. The method and its
// thresholds are those of systems/rounding.py, which explains them.
import { dot, times } from "../operators.js";
import { Random } from "../random.js";
import { followInFractions } from "./fractions.js";

const ACCURATE = 1e-9;
const UNRELIABLE = 1e-6;
const COPIES = 6;
const DISTURBANCE = 4 * Number.EPSILON;

/**
 * The PSR's states for as long as it allows the steps, and when rounding took over, or would have.
 * @param {Model} psr
 * @param {number[]} history
 * @returns {{ states: number[][], roundedAt: number | null, exactFrom: number | null }}
 */
export function followWithRounding(psr, history) {
  const { states, errors } = inDoubles(psr, history);
  const roundedAt = firstPast(errors, UNRELIABLE);
  const isDoubtful = states.length <= history.length || firstPast(errors, ACCURATE) !== null;
  const exact = isDoubtful && psr.exact && followInFractions(psr.exact, history);
  const followed = exact
    ? { states: exact, roundedAt: null, exactFrom: roundedAt }
    : { states, roundedAt, exactFrom: null };
  // A state may be accurate and still be so large that the predictions read from it are not.
  const largest = psr.start.map((_, j) => psr.oneStep.reduce((most, m) => Math.max(most, Math.abs(m[j])), 0));
  const unreadable = firstPast(
    followed.states.map((state) => dot(errorScale(psr, state), largest)),
    UNRELIABLE,
  );
  return { ...followed, roundedAt: earliest(followed.roundedAt, unreadable) };
}

/** @param {...(number | null)} moments */
export function earliest(...moments) {
  const given = moments.filter((time) => time !== null);
  return given.length ? Math.min(...given) : null;
}

/** @type {(errors: number[], limit: number) => number | null} */
function firstPast(errors, limit) {
  const time = errors.findIndex((error) => !(error <= limit));
  return time < 0 ? null : time;
}

/** Estimate how far rounding could move each entry of a state. @type {(psr: Model, state: number[]) => number[]} */
function errorScale({ errorScale: { inverse = [], largest = [] } = { inverse: [], largest: [] } }, state) {
  const terms = times(state, inverse).reduce((sum, term) => sum + Math.abs(term), 0);
  return state.map((value, j) => DISTURBANCE * Math.max(terms * largest[j], Math.abs(value)));
}

/**
 * The states, and their errors, which are estimated from copies that are disturbed at every step.
 * @param {Model} psr
 * @param {number[]} history
 */
function inDoubles(psr, history) {
  const random = new Random(0);
  const noise = () => Math.sqrt(3) * (2 * random.uniform() - 1); // its variance is 1
  /**
   * Multiply each copy by the matrix, and add noise to all but the first.
   * @type {(copies: number[][], sizes: number[], matrix: number[][]) => number[][]}
   */
  function disturbed(copies, sizes, matrix) {
    const reach = times(
      sizes,
      matrix.map((row) => row.map(Math.abs)),
    );
    return copies.map((copy, i) => times(copy, matrix).map((value, j) => (i ? value + noise() * reach[j] : value)));
  }
  /** @param {number[][]} copies */
  const spread = (copies) =>
    Math.max(...copies.flatMap((copy) => copy.map((value, j) => Math.abs(value - copies[0][j]))));

  let copies = Array(COPIES + 1).fill(psr.start);
  const [states, errors] = [[psr.start], [0]];
  for (const [t, step] of history.entries()) {
    const sizes = errorScale(psr, copies[0]);
    const chances = disturbed(
      copies,
      sizes,
      psr.oneStep[step].map((weight) => [weight]),
    );
    errors[t] = Math.max(errors[t], spread(chances));
    if (!(chances[0][0] > psr.floor)) {
      // But for rounding, the step might have been possible.
      if (chances[0][0] + 10 * spread(chances) > ACCURATE / 10) errors.push(Infinity);
      break;
    }
    copies = disturbed(copies, sizes, psr.operators[step]).map((copy, i) => copy.map((value) => value / chances[i][0]));
    states.push(copies[0]);
    errors.push(spread(copies));
  }
  return { states, errors };
}
