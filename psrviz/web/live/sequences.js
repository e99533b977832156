// Histories and tests as people type and read them, by the grammar of systems/sequences.py.
// A step is one number: its action times the number of observations, plus its observation.
import { quoted, Refusal, suggestion } from "./words.js";

/**
 * @typedef {object} Grammar Each pair of lists is of the actions and then of the observations.
 * @property {string[][]} names
 * @property {string[][]} written The names, in quotation marks where they could be misread.
 * @property {string[][]} codes The short forms that label the figures.
 * @property {string} tokens A regular expression for one word or mark.
 * @property {string} unsaid The start of a written step that a reader need not see.
 * @property {number[]} terminal The observations that end an episode.
 * @property {number | null} reset The action that begins one, which is then the last.
 */

/** The most words in a sequence once its runs, such as ×4, are written out. */
const MAX_REPEATED = 1_000_000;
const MARKS = ["(", ")", ",", ";", "\n", "∅"];
const KINDS = ["action", "observation"];

export class Alphabet {
  /** @param {Grammar} grammar */
  constructor(grammar) {
    this.grammar = grammar;
    this.actions = grammar.names[0];
    this.observations = grammar.names[1];
    this.known = new Set(grammar.names.flat());
    this.indices = grammar.names.map(indicesOf);
  }

  /** @type {(action: number, observation: number) => number} */
  step(action, observation) {
    return action * this.observations.length + observation;
  }

  /** Split a step into its action and its observation. @param {number} step */
  split(step) {
    return [Math.floor(step / this.observations.length), step % this.observations.length];
  }

  /** @param {number | undefined} step */
  ends(step) {
    return step !== undefined && this.grammar.terminal.includes(this.split(step)[1]);
  }

  /** Cut a history after each end. The last part is empty if the history stops at an end. @param {number[]} history */
  episodes(history) {
    /** @type {number[][]} */
    const parts = [[]];
    for (const step of history) {
      parts[parts.length - 1].push(step);
      if (this.ends(step)) parts.push([]);
    }
    return parts;
  }

  /** Write steps as plain words, for a text box or a link. @param {number[]} steps */
  write(steps) {
    return steps
      .map((step) =>
        this.split(step)
          .map((i, side) => this.grammar.written[side][i])
          .join(" "),
      )
      .join(" ");
  }

  /** Write steps for a reader, with long runs counted. @param {number[]} steps */
  spell(steps) {
    const parts = [];
    for (let start = 0, end = 0; start < steps.length; start = end) {
      while (steps[end] === steps[start]) end++;
      const words = this.write([steps[start]]).slice(this.grammar.unsaid.length);
      parts.push(...(end - start > 3 ? [`(${words}) ×${end - start}`] : Array(end - start).fill(words)));
    }
    return parts.join(", ") || "∅";
  }

  /**
   * Read names, indices or codes, with runs such as "(a o) ×4". With one action, observations will do.
   * @param {string} text
   * @returns {number[]}
   */
  parse(text = "") {
    const words = this.#words(text.match(new RegExp(this.grammar.tokens, "g")) ?? []);
    if (this.#lacksActions(words)) {
      const isCoded = words.some((word) => !this.known.has(word));
      return words.map((word) => (isCoded ? this.#decoded(word) : undefined) ?? this.#member(1, word));
    }
    const steps = [];
    for (let i = 0; i < words.length; i++) {
      const coded = this.#find(0, words[i]) === undefined ? this.#decoded(words[i]) : undefined;
      const action = coded === undefined ? this.#member(0, words[i++]) : 0;
      if (i === words.length)
        throw new Refusal(`The last action, ${quoted(words[i - 1])}, has no observation after it.`);
      steps.push(coded ?? this.step(action, this.#member(1, words[i])));
    }
    return steps;
  }

  /** Turn tokens into names and codes, with runs written out. @param {string[]} tokens */
  #words(tokens) {
    /** @type {string[]} */
    let words = [];
    const opened = [];
    let last = 0; // where the latest word, or group in brackets, begins
    for (const token of tokens) {
      if (token === "(") opened.push(words.length);
      else if (token === ")") last = opened.pop() ?? last;
      else if (token[0] === "×") {
        const [run, count] = [words.slice(last), Number(token.slice(1).trim().slice(0, 9))];
        if (!count || !words.length || words.length + run.length * count > MAX_REPEATED) {
          throw new Refusal("Write a run as (action observation) ×4, in a sequence of up to 500,000 steps.");
        }
        if (run.length)
          words = words.concat(
            Array(count - 1)
              .fill(run)
              .flat(),
          );
      } else if (!MARKS.includes(token)) last = words.push(this.#unquoted(token)) - 1;
    }
    return words;
  }

  /** @param {string} token */
  #unquoted(token) {
    try {
      const name = token[0] === '"' ? JSON.parse(token) : token;
      return this.known.has(token) && !this.known.has(name) ? token : name;
    } catch {
      return token;
    }
  }

  /**
   * Say whether the words are observations alone. Words that can be read as pairs are pairs.
   * @param {string[]} words
   */
  #lacksActions(words) {
    if (this.actions.length > 1 || !words.length) return false;
    const arePairs = words.length % 2 === 0 && words.every((word, i) => i % 2 || word === this.actions[0]);
    return !arePairs && (this.observations.includes(words[0]) || this.grammar.codes[1].includes(words[0]));
  }

  /** Return the step if the word is one code for both an action and its observation. @param {string} word */
  #decoded(word) {
    const [actions, observations] = this.grammar.codes;
    for (let cut = 0; cut < Math.min(word.length, 6); cut++) {
      const [action, observation] = [actions.indexOf(word.slice(0, cut)), observations.indexOf(word.slice(cut))];
      if (action >= 0 && observation >= 0) return this.step(action, observation);
    }
  }

  /**
   * Look up an action or an observation by its name or its index.
   * @type {(side: number, word: string) => number | undefined}
   */
  #find(side, word) {
    const { byWord, isRenumbered } = this.indices[side];
    return byWord.get(word) ?? (isRenumbered ? undefined : byWord.get(word.replace(/^0+(?=\d+$)/, "")));
  }

  /**
   * Read an action (side 0) or an observation (side 1) by its name, index or code.
   * @type {(side: number, word: string) => number}
   */
  #member(side, word) {
    const index = this.#find(side, word) ?? this.grammar.codes[side].indexOf(word);
    if (index >= 0) return index;
    if (word.includes("…")) throw new Refusal(`${quoted(word)} is cut short. Write the sequence in full.`);
    throw new Refusal(`Unknown ${KINDS[side]} ${quoted(word)}. ${suggestion(word, this.grammar.names[side])}`);
  }
}

/**
 * Map each name and index to its number. Beside names such as 1 2 3 an index is ambiguous, so none is read.
 * @param {string[]} names
 */
function indicesOf(names) {
  const isRenumbered = names.some((name, i) => /^\d+$/.test(name) && name !== String(i));
  const byWord = new Map(names.map((name, i) => [name, i]));
  if (!isRenumbered) for (const i of names.keys()) byWord.set(String(i), i);
  return { byWord, isRenumbered };
}
