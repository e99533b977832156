// The file that a student hands in. The browser keeps the same text between visits.
// teaching/homework/hand_ins.py reads it for marking.
import { Refusal } from "../live/words.js";

/**
 * @typedef {object} Heading What comes before the answers, so that even a file that is cut short names its sheet.
 * @property {string} format
 * @property {number} version
 * @property {string} sheet
 * @property {string} name
 */

/** @type {(heading: Heading, answers: string[]) => string} */
export const written = (heading, answers) =>
  `${JSON.stringify({ ...heading, saved: new Date().toISOString(), answers }, null, 1)}\n`;

/**
 * Return the answers in a file's text, if it was saved from the page that has this heading.
 * @type {(heading: Heading, count: number, text: string) => string[]}
 */
export function answersIn(heading, count, text) {
  const { format, version, sheet, answers } = parsed(text) ?? {};
  if (format !== heading.format) throw new Refusal("That is not a whole file from Save my answers.");
  if (version !== heading.version || sheet !== heading.sheet) throw new Refusal("That file is from another sheet.");
  const isWhole =
    Array.isArray(answers) && answers.length === count && answers.every((each) => typeof each === "string");
  if (!isWhole) throw new Refusal("That file is damaged.");
  return answers;
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
