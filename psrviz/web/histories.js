// Making a history with no Python: typed steps, actions and random walks, as pages/tracking.py does.
import { advance, follow, nextSteps } from "./operators.js";
import { parse, quoted, write } from "./sequences.js";

const MOST_STEPS = 1200;
const WALK = 200;

/** The typed history, and then the seeded walk, which is Python's only where that was prepared. */
export function historyOf(prepared, query) {
  const { known, alphabet } = prepared;
  const isKnown = ["history", "walk", "walk_seed"].every((key) => String(query[key] ?? "") === (known.query[key] ?? ""));
  if (isKnown) return parse(alphabet, known.history);
  const [steps, walk] = [parse(prepared.alphabet, query.history), Math.max(0, parseInt(query.walk) || 0)];
  checkLength(steps.length + walk);
  const random = generator(seedOf(query));
  let state = stateAfter(prepared, steps);
  for (let i = 0; i < walk; i++) {
    steps.push(drawStep(prepared, state, Math.floor(random() * prepared.alphabet.actions.length), random));
    state = advance(prepared.system, state, steps.at(-1));
  }
  return steps;
}

/** The {set, place} that a button of the page leads to. Actions and walks go on from the step on show. */
export function respond(prepared, query, message) {
  let history = historyOf(prepared, query);
  let [time, walk] = [Math.min(Number(message.from?.time ?? 0), history.length), 0];
  if (message.do === "undo") {
    history = history.slice(0, -1);
    time = Math.min(time, history.length);
  } else if (message.do === "walk") {
    [history, walk] = [history.slice(0, time), Math.min(WALK, MOST_STEPS - time)];
  } else {
    checkLength(time + 1);
    history = history.slice(0, time++);
    const action = Number(message.action);
    const forced = action * prepared.alphabet.observations.length + Number(message.observation);
    const random = generator(seedOf(query) + 7919 * time + action);
    history.push(message.observation === "any" ? drawStep(prepared, stateAfter(prepared, history), action, random) : forced);
    stateAfter(prepared, history);
  }
  return { set: { history: write(prepared.alphabet, history), walk }, place: walk ? { time, play: 10 } : { time } };
}

const seedOf = (query) => parseInt(query.walk_seed ?? query.seed) || 0;

function checkLength(steps) {
  if (steps > MOST_STEPS) throw new Error(`A history can have at most ${MOST_STEPS.toLocaleString("en")} steps.`);
}

/** P(o | h, a) for one action, with what is only rounding taken for 0. */
export function chancesOf({ system, alphabet: { observations } }, state, action) {
  const own = nextSteps(system, state).slice(action * observations.length, (action + 1) * observations.length);
  return own.map((chance) => (chance > system.floor ? chance : 0));
}

/** It refuses an impossible history, and says why. */
function stateAfter(prepared, history) {
  const { actions, observations } = prepared.alphabet;
  const states = follow(prepared.system, history);
  if (states.length > history.length) return states.at(-1);
  const step = history[states.length - 1];
  const action = Math.floor(step / observations.length);
  const chances = chancesOf(prepared, states.at(-1), action);
  const possible = observations.filter((_, o) => chances[o]).slice(0, 8);
  throw new Error(
    `That history is impossible: at step ${states.length}, ${quoted(actions[action])} gives ` +
      `${quoted(observations[step % observations.length])} with probability 0. ` +
      `There it can give ${possible.map(quoted).join(", ") || "nothing"}.`,
  );
}

function drawStep(prepared, state, action, random) {
  const chances = chancesOf(prepared, state, action);
  let left = random() * chances.reduce((a, b) => a + b);
  const drawn = chances.findIndex((chance) => (left -= chance) < 0);
  return action * chances.length + (drawn < 0 ? chances.findLastIndex(Boolean) : drawn);
}

/** Uniform numbers from a seed: a counter through the 32-bit finaliser of MurmurHash3. */
function generator(seed) {
  const mixed = (value) => {
    let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  let counter = mixed(seed + 1);
  return () => mixed((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}
