// Histories and tests as people type and read them. A step is action × observations + observation.

const MOST_STEPS = 100_000;
const QUOTED = /"(?:[^"\\]|\\.)*"/;
const TOKENS = new RegExp(`${QUOTED.source}|×\\s*\\d*|[()]|[^\\s,;()×∅]+`, "g");

export const quoted = (text) => `'${text.length > 60 ? `${text.slice(0, 60)}…` : text}'`;

export const write = ({ written }, steps) => steps.map((step) => written[step]).join(" ");

export function spell({ spelled }, steps) {
  const runs = [];
  for (const step of steps) step === runs.at(-1)?.[0] ? runs.at(-1).push(step) : runs.push([step]);
  const words = (run) => (run.length > 3 ? `(${spelled[run[0]]}) ×${run.length}` : run.map((s) => spelled[s]));
  return runs.flatMap(words).join(", ") || "∅";
}

/** Read names, indices or codes, with runs such as "(a o) ×4". With one action, observations will do. */
export function parse({ actions, observations, codes }, text) {
  const [words, steps] = [wordsOf(text ?? "").reverse(), []];
  while (words.length) {
    const word = words.pop();
    const isAction = actions.includes(word);
    if (!isAction && actions.length === 1 && observations.includes(word)) steps.push(observations.indexOf(word));
    else if (!isAction && codes.includes(word)) steps.push(codes.indexOf(word));
    else {
      const action = indexOf(word, actions, "action");
      if (!words.length) throw new Error(`The last action, ${quoted(word)}, has no observation after it.`);
      steps.push(action * observations.length + indexOf(words.pop(), observations, "observation"));
    }
  }
  return steps;
}

function wordsOf(text) {
  const opened = [];
  let [words, last] = [[], 0]; // `last` is where the latest word, or group in brackets, begins
  for (const token of text.match(TOKENS) ?? []) {
    if (token === "(") opened.push(words.length);
    else if (token === ")") last = opened.pop() ?? last;
    else if (token[0] !== "×") last = words.push(unquoted(token)) - 1;
    else {
      const [run, times] = [words.slice(last), Number(token.slice(1))];
      if (!times || !run.length || words.length + run.length * times > 2 * MOST_STEPS) {
        throw new Error("Write a run as (action observation) ×4.");
      }
      words = words.concat(Array(times - 1).fill(run).flat());
    }
  }
  return words;
}

function unquoted(token) {
  try {
    return token[0] === '"' ? JSON.parse(token) : token;
  } catch {
    return token;
  }
}

function indexOf(word, names, kind) {
  const hasIndices = !names.some((name) => /^\d+$/.test(name));
  const index = hasIndices && /^\d+$/.test(word) ? Number(word) : names.indexOf(word);
  if (names[index] !== undefined) return index;
  const listed = `${names.slice(0, 12).map(quoted).join(", ")}${names.length > 12 ? ", …" : "."}`;
  throw new Error(`Unknown ${kind} ${quoted(word)}. Expected one of ${listed}`);
}
