// Marking an answer by its problem's key. teaching/exercises writes the keys, with their feedback.
import { readColumns, readNumbers, readOneNumber } from "./typed.js";
import { Refusal } from "./words.js";

/**
 * @typedef {[correct: boolean | null, feedback: string, mistake?: string]} Mark There is no verdict on an unfinished
 *   or unreadable answer. A mistake has the same name in every problem, so that a class's mistakes can be counted.
 * @typedef {{ kind: "number", whole: boolean, bands: [upperBound: number | null, ...Mark][] }} NumberKey Its bands rise.
 * @typedef {{ kind: "vector", known: [vector: number[], ...Mark][], tolerance: number[], advice: string }} VectorKey
 *   It knows the solution, and then the usual slips.
 * @typedef {{ kind: "columns", names: string[], spellings: Record<string, number>, columns: number[][], rank: number }} ColumnsKey
 * @typedef {NumberKey | VectorKey | ColumnsKey} Key
 */

/** A column this near to a combination of others, for each unit of its weights, depends on them. */
const DEPENDENT = 1e-13;

/** @type {(key: Key, answer: string) => Mark} */
export function mark(key, answer) {
  if (!answer.trim()) return [null, ""];
  try {
    if (key.kind === "number") return markNumber(key, answer);
    return key.kind === "vector" ? markVector(key, answer) : markColumns(key, answer);
  } catch (error) {
    if (error instanceof Refusal) return [null, error.message];
    throw error;
  }
}

/** @type {(key: NumberKey, answer: string) => Mark} */
function markNumber({ whole, bands }, answer) {
  const value = readOneNumber(answer, whole);
  const [, ...marked] = bands[bands.findIndex(([bound]) => bound === null || value < bound)];
  return marked;
}

/** @type {(key: VectorKey, answer: string) => Mark} */
function markVector({ known, tolerance, advice }, answer) {
  const values = readNumbers(answer, tolerance.length);
  /** @param {number[]} vector */
  const firstMiss = (vector) => values.findIndex((value, j) => Math.abs(value - vector[j]) > tolerance[j]);
  for (const [vector, ...marked] of known) if (firstMiss(vector) < 0) return marked;
  const [solution] = known[0];
  const j = firstMiss(solution);
  return [
    false,
    `Entry ${j + 1} is too ${values[j] > solution[j] ? "high" : "low"}. ${advice}`,
    "An entry that is off",
  ];
}

/**
 * Mark the picked columns by Gram–Schmidt, stopping at one that depends on those before it.
 * @type {(key: ColumnsKey, answer: string) => Mark}
 */
function markColumns(key, answer) {
  const picked = readColumns(key, answer);
  const height = key.columns[0].length;
  /** @type {(a: number[], b: number[]) => number} */
  const dot = (a, b) => a.slice(0, height).reduce((sum, x, i) => sum + x * b[i], 0);
  /** @type {number[][]} Each row is a unit vector, followed by the weights that make it from the picked columns. */
  const basis = [];
  for (const j of picked) {
    let row = [...key.columns[j], ...picked.map((i) => Number(i === j))];
    // A second pass removes the rounding of the first.
    for (const earlier of [...basis, ...basis]) {
      const along = dot(row, earlier);
      row = row.map((x, i) => x - along * earlier[i]);
    }
    const length = Math.sqrt(dot(row, row));
    const weights = row.slice(height).map(Math.abs);
    if (length <= DEPENDENT * weights.reduce((sum, weight) => sum + weight)) {
      const used = picked.filter((i, at) => i !== j && weights[at] > 1e-7).map((i) => key.names[i]);
      const what = used.length ? `a combination of ${used.join("; ")}` : "all 0";
      return [false, `Column ${key.names[j]} adds nothing: it is ${what}. Take it out.`, "A dependent column"];
    }
    basis.push(row.map((x) => x / length));
  }
  if (picked.length < key.rank)
    return [null, "Independent so far, but some column is not yet a combination of these.", "Too few columns"];
  return [true, "These are independent, and every other column is a combination of them."];
}
