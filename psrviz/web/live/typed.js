// Reading an answer as it was typed. Nothing here knows what is right, so a page of homework can hold it.
import { Refusal } from "./words.js";

/**
 * @typedef {{ names: string[], spellings: Record<string, number> }} Columns
 * @typedef {{ kind: "number", whole: boolean } | { kind: "vector", size: number } | ({ kind: "columns" } & Columns)} Form
 *   What an answer has to look like.
 */

/** A decimal, a fraction or a percentage. */
const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)(?:\/([1-9]\d*)|(%))?$/;
/** The most characters of a number, and of a word that is quoted back. */
const LONGEST = 40;

/** Say why an answer cannot be read, or nothing if it can. @type {(form: Form, answer: string) => string} */
export function misreading(form, answer) {
  if (!answer.trim()) return "";
  try {
    if (form.kind === "number") readOneNumber(answer, form.whole);
    else if (form.kind === "vector") readNumbers(answer, form.size);
    else readColumns(form, answer);
    return "";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/**
 * Return the columns that an answer names, or none if it cannot be read.
 * @type {(key: Columns, answer: string) => number[]}
 */
export const pickedColumns = (key, answer) => orNothing(() => readColumns(key, answer));

/** @type {(answer: string) => number | undefined} */
export const typedNumber = (answer) => orNothing(() => readNumbers(answer, 1))[0];

/** Return the answer after a click on a column. @type {(key: Columns, answer: string, column: number) => string} */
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

/** @type {(text: string, whole: boolean) => number} */
export function readOneNumber(text, whole) {
  const [value] = readNumbers(text, 1);
  if (whole && value % 1) throw new Refusal("The answer is a whole number.");
  return value;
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
 * @type {(key: Columns, text: string) => number[]}
 */
export function readColumns(key, text) {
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
