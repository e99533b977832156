// Marks an exercise from its prepared key, as teaching/exercises/marking.py does.

const DEPENDENT = 1e-13;
const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)(?:\/([1-9]\d*)|(%))?$/;

class Unreadable extends Error {}

/** {correct, feedback}. `correct` is null if the answer is empty, unfinished or unreadable. */
export function mark(key, answer) {
  const marker = { number: markNumber, vector: markVector, columns: markColumns }[key.kind];
  try {
    const [correct, feedback] = answer.trim() ? marker(key, answer) : [null, ""];
    return { correct, feedback };
  } catch (error) {
    if (error instanceof Unreadable) return { correct: null, feedback: error.message };
    throw error;
  }
}

/** The columns that an answer names, or none if it cannot be read. */
export const pickedColumns = (key, answer) => orNothing(() => readColumns(key, answer));

/** The one number of an answer, in a list that is empty if it cannot be read. */
export const typedNumber = (answer) => orNothing(() => readNumbers(answer, 1));

/** The answer after a click on a column. */
export function toggled(key, answer, column) {
  const picked = new Set(pickedColumns(key, answer));
  if (!picked.delete(column)) picked.add(column);
  return [...picked].map((j) => key.names[j]).join("; ");
}

function orNothing(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return [];
    throw error;
  }
}

const shortened = (text) => [...text].slice(0, 40).join("");

function readNumber(word) {
  const match = word.length <= 40 && NUMBER.exec(word);
  if (!match) throw new Unreadable(`'${shortened(word)}' is not a number.`);
  return Number(match[1]) / Number(match[2] ?? (match[3] ? 100 : 1));
}

function readNumbers(text, needed) {
  const plain = text.replaceAll("−", "-").replace(/\s+(?=[/%])|(?<=\/)\s+/g, "");
  const words = plain.split(/[\s,;()[\]]+/).filter(Boolean);
  if (words.length !== needed && /(?<![.\d])0,\d/.test(text)) {
    throw new Unreadable("Write decimals with a point, such as 0.5.");
  }
  const values = words.map(readNumber);
  if (values.length !== needed) {
    const numbers = needed === 1 ? "1 number" : `${needed} numbers`;
    throw new Unreadable(`The answer is ${numbers}, not ${values.length}.`);
  }
  return values;
}

function readColumns(key, text) {
  const spellings = new Map(Object.entries(key.spellings));
  const parts = text.split(";").map((part) => part.trim().replace(/\s+/g, " "));
  const picked = parts.filter(Boolean).map((part) => {
    const column = spellings.get(part) ?? spellings.get(part.replaceAll(" ", ""));
    if (column !== undefined) return column;
    const hint = /[, ]/.test(part) ? " Put semicolons between the columns." : "";
    throw new Unreadable(`'${shortened(part)}' is not a column of this matrix.${hint}`);
  });
  return [...new Set(picked)];
}

function markNumber(key, answer) {
  const [value] = readNumbers(answer, 1);
  if (key.whole && value % 1) throw new Unreadable("The answer is a whole number.");
  return key.bands.find(([bound]) => bound === null || value < bound).slice(1);
}

function markVector(key, answer) {
  const values = readNumbers(answer, key.tolerance.length);
  const firstMiss = (vector) => values.findIndex((v, j) => Math.abs(v - vector[j]) > key.tolerance[j]);
  const known = key.known.find(([vector]) => firstMiss(vector) < 0);
  if (known) return known.slice(1);
  const [solution] = key.known[0];
  const j = firstMiss(solution);
  return [false, `Entry ${j + 1} is too ${values[j] > solution[j] ? "high" : "low"}. ${key.advice}`];
}

function markColumns(key, answer) {
  const picked = readColumns(key, answer);
  const height = key.columns[0].length;
  const dot = (a, b) => a.slice(0, height).reduce((sum, x, i) => sum + x * b[i], 0);
  // Each row is a unit vector, followed by the weights that make it from the picked columns.
  const basis = [];
  for (const j of picked) {
    let row = [...key.columns[j], ...picked.map((i) => Number(i === j))];
    for (const earlier of [...basis, ...basis]) {
      const along = dot(row, earlier);
      row = row.map((x, i) => x - along * earlier[i]);
    }
    const length = Math.sqrt(dot(row, row));
    const weights = row.slice(height).map(Math.abs);
    if (length <= DEPENDENT * weights.reduce((sum, w) => sum + w)) {
      const used = picked.filter((i, at) => i !== j && weights[at] > 1e-7).map((i) => key.names[i]);
      const what = used.length ? `a combination of ${used.join("; ")}` : "all 0";
      return [false, `Column ${key.names[j]} adds nothing: it is ${what}. Take it out.`];
    }
    basis.push(row.map((x) => x / length));
  }
  if (picked.length < key.rank) {
    return [null, "Independent so far, but some column is not yet a combination of these."];
  }
  return [true, "These are independent, and every other column is a combination of them."];
}
