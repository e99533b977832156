// Tracking's World panel: the belief, the last step and, if it is revealed, the true state.
import { node } from "../words.js";
import { trueStates } from "./hidden.js";

/**
 * A function that gives the panel at one time.
 * @param {import("./histories.js").Histories} histories
 * @param {Track} track
 * @param {psr.World | null} start
 * @returns {(t: number) => psr.Content | null}
 */
export function worldOf(histories, { history, beliefs }, start) {
  const { alphabet, data } = histories;
  const states = trueStates(histories, history, beliefs);
  return (t) => {
    if (!start) return null;
    const [action, observation] = t ? alphabet.split(history[t - 1]) : [];
    const hidden = {
      ...start,
      belief: beliefs[t],
      action,
      observation,
      words: wordsFor(alphabet, action, observation),
    };
    if (!states) return hidden;
    return {
      slider: "truth",
      variants: [hidden, { ...hidden, truth: states[t] }],
      opening: 1,
      controls: data.truthControl,
    };
  };
}

/** @type {(alphabet: import("../sequences.js").Alphabet, action?: number, observation?: number) => psr.Tree} */
function wordsFor({ actions, observations }, action, observation) {
  if (action === undefined || observation === undefined) return node("span", "", "Nothing has happened yet.");
  const saw = node("strong", "", observations[observation]);
  if (actions.length === 1) return node("span", "", "Saw ", saw);
  return node("span", "", "Did ", node("strong", "", actions[action]), ", saw ", saw);
}
