// Making a history: typed steps, single actions and random walks.
import { advance, dot, follow } from "../operators.js";
import { Random } from "../random.js";
import { Alphabet } from "../sequences.js";
import { quoted, Refusal } from "../words.js";
import { drawIndex, stepFromTruth } from "./hidden.js";

/** The steps of a random walk. */
const WALK = 200;
/** The steps a second at which a new walk plays. */
const WALK_SPEED = 10;

export class Histories {
  /**
   * @param {TrackingData} data
   * @param {psr.Query} query
   */
  constructor(data, query) {
    this.data = data;
    this.query = query;
    this.alphabet = new Alphabet(data.grammar);
    this.seed = BigInt(query.walk_seed ?? query.seed ?? 0);
  }

  /** The typed history, and then the seeded walk. An impossible history is refused. */
  history() {
    const { data, alphabet, query } = this;
    if (data.track) return data.track.history;
    const [steps, walk] = [alphabet.parse(query.history), Number(query.walk ?? 0)];
    this.#checkLength(steps.length + walk);
    const random = new Random(this.seed);
    let state = this.#stateAfter(steps);
    for (let i = 0; i < walk; i++) {
      const { reset } = data.grammar;
      const isFirst = !steps.length || alphabet.ends(steps.at(-1));
      const action = (isFirst ? reset : null) ?? random.below(reset ?? alphabet.actions.length);
      const step = this.#draw(state, action, random);
      steps.push(step);
      state = (!alphabet.ends(step) && advance(data.system, state, step)) || data.system.start;
    }
    return steps;
  }

  /**
   * The options and the place that one of the page's buttons leads to.
   * @param {psr.Message} message
   * @param {number} shown The time on show, from which an action or a walk goes on.
   * @returns {psr.Message}
   */
  respond(message, shown) {
    const { alphabet, query, seed } = this;
    if (message.do === "new walk") return { set: { walk_seed: String(seed + 1n), walk: query.walk ?? WALK } };
    if (message.do === "keep walk") return { set: { ...message.set, walk_seed: String(seed) } };
    const whole = this.history();
    const history = message.do === "undo" ? whole.slice(0, -1) : whole.slice(0, shown);
    const time = Math.min(shown, history.length);
    if (message.do === "undo") return { set: { history: alphabet.write(history), walk: "" }, place: { time } };
    if (message.do === "walk") {
      const walk = Math.min(WALK, this.data.maxSteps - time);
      return { set: { history: alphabet.write(history), walk }, place: { time, play: WALK_SPEED } };
    }
    this.#checkLength(time + 1);
    const action = Number(message.action);
    const { track, system } = this.data;
    const state = alphabet.ends(history.at(-1)) ? system.start : (track?.beliefs[time] ?? this.#stateAfter(history));
    const isDrawn = message.observation === "any";
    const seen = isDrawn ? [...alphabet.observations.keys()] : [Number(message.observation)];
    const [allowed, random] = [seen.map((o) => alphabet.step(action, o)), new Random(seed, time, action)];
    const step =
      stepFromTruth(this, history, allowed, random) ?? (isDrawn ? this.#draw(state, action, random) : allowed[0]);
    return { set: { history: alphabet.write([...history, step]), walk: "" }, place: { time: time + 1 } };
  }

  /**
   * P(o | h, a) for each observation, with what is only rounding taken for 0.
   * @param {number[]} state
   * @param {number} action
   */
  chances(state, action) {
    const { oneStep, floor } = this.data.system;
    const raw = this.alphabet.observations.map((_, o) => dot(state, oneStep[this.alphabet.step(action, o)]));
    return raw.map((chance) => (chance > floor ? chance : 0));
  }

  /**
   * Draw the system's answer to an action, and return the step.
   * @type {(state: number[], action: number, random: Random) => number}
   */
  #draw(state, action, random) {
    return this.alphabet.step(action, drawIndex(this.chances(state, action), random));
  }

  /** Return the state from which the next step is taken, or refuse an impossible history. @param {number[]} history */
  #stateAfter(history) {
    const states = this.alphabet
      .episodes(history)
      .map((each, i) => this.#endOf(each, i ? `In episode ${i + 1}: ` : ""));
    return states[states.length - 1];
  }

  /**
   * @param {number[]} history One episode.
   * @param {string} where The start of the message, if it is impossible.
   */
  #endOf(history, where) {
    const { actions, observations } = this.alphabet;
    const states = follow(this.data.system, history);
    const [last, time] = [states[states.length - 1], states.length];
    if (time > history.length) return last;
    const [action, observation] = this.alphabet.split(history[time - 1]);
    const chances = this.chances(last, action);
    const possible = observations.filter((_, o) => chances[o]).map(quoted);
    const instead = possible.slice(0, 8).join(", ") + (possible.length > 8 ? ` and ${possible.length - 8} more` : "");
    throw new Refusal(
      `${where}That history is impossible: at step ${time}, ${quoted(actions[action])} gives ${quoted(observations[observation])} ` +
        `with probability 0${this.data.system.floor ? ", to within rounding" : ""}. There it can give ${instead || "nothing"}.`,
    );
  }

  /** @param {number} steps */
  #checkLength(steps) {
    const { maxSteps } = this.data;
    if (steps > maxSteps) throw new Refusal(`A history can have at most ${maxSteps.toLocaleString("en")} steps.`);
  }
}
