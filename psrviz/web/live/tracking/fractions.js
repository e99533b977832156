// Following a small PSR with no rounding at all. Its state is whole numbers over one denominator.

/** Past this many binary digits in the denominator, a long history would take more than about a second. */
const MAX_BITS = 20_000n;

/**
 * The states as doubles, for as long as the PSR allows the steps. Null if the numbers grow too long.
 * @param {NonNullable<Model["exact"]>} exact
 * @param {number[]} history
 */
export function followInFractions(exact, history) {
  const [toWeights, outcomes] = [exact.toWeights, exact.outcomes].map(wholeNumbers);
  const operators = new Map([...new Set(history)].map((step) => [step, wholeNumbers(exact.operators[step])]));
  const scale = BigInt(exact.outcomes.denominator);
  // Most of what can be cancelled divides this short number, which makes the common divisor cheap to find.
  const cancellable = scale * BigInt(exact.toWeights.denominator);
  let [state, denominator] = [wholeNumbers(exact.start)[0], BigInt(exact.start.denominator)];
  const states = [state.map((entry) => quotient(entry, denominator))];
  for (const step of history) {
    // The sum of this vector is p · m_ao, and its product with the outcomes is p M_ao.
    const joint = times(times(state, toWeights), operators.get(step) ?? []);
    const chance = joint.reduce((sum, entry) => sum + entry);
    if (chance <= 0n) break;
    const updated = [chance * scale, ...times(joint, outcomes)];
    const common = updated.reduce(greatestCommonDivisor, cancellable);
    [denominator, ...state] = updated.map((entry) => entry / common);
    if (denominator >> MAX_BITS) return null;
    states.push(state.map((entry) => quotient(entry, denominator)));
  }
  return states;
}

/** @param {Fractions} matrix */
const wholeNumbers = ({ numerators }) => numerators.map((row) => row.map(BigInt));

/** @type {(vector: bigint[], matrix: bigint[][]) => bigint[]} */
const times = (vector, matrix) =>
  matrix[0].map((_, j) => vector.reduce((sum, entry, i) => (matrix[i][j] ? sum + entry * matrix[i][j] : sum), 0n));

/** @type {(a: bigint, b: bigint) => bigint} */
function greatestCommonDivisor(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}

/**
 * Divide two whole numbers, each of which may be far too long for a double.
 * @type {(above: bigint, below: bigint) => number}
 */
const quotient = (above, below) => Number((above << 128n) / below) / 2 ** 128;
