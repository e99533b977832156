// Marking an answer by its problem's key. teaching/exercises writes the keys, with their feedback.
import { Refusal } from "./words.js";

/**
 * @typedef {[correct: boolean | null, feedback: string]} Mark There is no verdict on an unfinished or unreadable answer.
 * @typedef {{ kind: "number", whole: boolean, bands: [upperBound: number | null, ...Mark][] }} NumberKey Its bands rise.
 * @typedef {{ kind: "vector", known: [vector: number[], ...Mark][], tolerance: number[], advice: string }} VectorKey
 *   It knows the solution, and then the usual slips.
 * @typedef {{ kind: "columns", names: string[], spellings: Record<string, number>, columns: number[][], rank: number }} ColumnsKey
 * @typedef {NumberKey | VectorKey | ColumnsKey} Key
 */

/** A column this near to a combination of others, for each unit of its weights, depends on them. */
const DEPENDENT = 1e-13;
/** A decimal, a fraction or a percentage. */
const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)(?:\/([1-9]\d*)|(%))?$/;
/** The most characters of a number, and of a word that is quoted back. */
const LONGEST = 40;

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

/**
 * Return the columns that an answer names, or none if it cannot be read.
 * @type {(key: ColumnsKey, answer: string) => number[]}
 */
export const pickedColumns = (key, answer) => orNothing(() => readColumns(key, answer));

/** @type {(answer: string) => number | undefined} */
export const typedNumber = (answer) => orNothing(() => readNumbers(answer, 1))[0];

/** Return the answer after a click on a column. @type {(key: ColumnsKey, answer: string, column: number) => string} */
export function toggled(key, answer, column) {
  const picked = new Set(pickedColumns(key, answer));
  if (!picked.delete(column)) picked.add(column);
  return [...picked].map((j) => key.names[j]).join("; ");
}

/** Read `needed` numbers, with or without brackets and commas. @type {(text: string, needed: number) => number[]} */
export function readNumbers(text, needed) {
  const plain = text.replaceAll("−", "-").replace(/\s+(?=[/%])|(?<=\/)\s+/g, "");
  const words = plain.split(/[\s,;()[\]]+/).filter(Boolean);
  if (words.length !== needed && /(?<![.\d])0,\d/.test(text))
    throw new Refusal("Write decimals with a point, such as 0.5.");
  const values = words.map(readNumber);
  if (values.length === needed) return values;
  throw new Refusal(`The answer is ${needed === 1 ? "1 number" : `${needed} numbers`}, not ${values.length}.`);
}

/** @param {() => number[]} read */
function orNothing(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** @param {string} text */
const shortened = (text) => [...text].slice(0, LONGEST).join("");

/** @param {string} word */
function readNumber(word) {
  const match = word.length <= LONGEST && NUMBER.exec(word);
  if (!match) throw new Refusal(`'${shortened(word)}' is not a number.`);
  return Number(match[1]) / Number(match[2] ?? (match[3] ? 100 : 1));
}

/**
 * Read the columns that an answer names, each once, in the order given.
 * @type {(key: ColumnsKey, text: string) => number[]}
 */
function readColumns(key, text) {
  const spellings = new Map(Object.entries(key.spellings));
  const parts = text.split(";").map((part) => part.trim().replace(/\s+/g, " "));
  const picked = parts.filter(Boolean).map((part) => {
    const column = spellings.get(part) ?? spellings.get(part.replaceAll(" ", ""));
    if (column !== undefined) return column;
    const hint = /[, ]/.test(part) ? " Put semicolons between the columns." : "";
    throw new Refusal(`'${shortened(part)}' is not a column of this matrix.${hint}`);
  });
  return [...new Set(picked)];
}

/** @type {(key: NumberKey, answer: string) => Mark} */
function markNumber({ whole, bands }, answer) {
  const [value] = readNumbers(answer, 1);
  if (whole && value % 1) throw new Refusal("The answer is a whole number.");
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
  return [false, `Entry ${j + 1} is too ${values[j] > solution[j] ? "high" : "low"}. ${advice}`];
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
      return [false, `Column ${key.names[j]} adds nothing: it is ${what}. Take it out.`];
    }
    basis.push(row.map((x) => x / length));
  }
  if (picked.length < key.rank) return [null, "Independent so far, but some column is not yet a combination of these."];
  return [true, "These are independent, and every other column is a combination of them."];
}
