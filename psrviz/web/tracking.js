// Tracking's frames with no Python: views/tracking/scene.py, filled in from its template.py.
import { chancesOf, historyOf } from "./histories.js";
import { dot, follow, nextSteps, outcome, times } from "./operators.js";
import { parse, spell } from "./sequences.js";
import { cellText, clipped, isProbability, node, number, probability, restyled, vector } from "./words.js";

export { respond } from "./histories.js";

const AGREEING = 1e-8;

/** The scene for a query's `history`, `walk`, `seed` and `test`. It throws an Error on a bad one. */
export function scene(prepared, query) {
  const track = trackOf(prepared, historyOf(prepared, query), parse(prepared.alphabet, query.test));
  const { history, test } = track;
  const [template] = prepared.scene.frames;
  const overTime = overTimeOf(template.panels["Over time"], track);
  const difference = differenceOf(template.panels.Difference, track);
  const frames = track.beliefs.map((_, t) => ({
    ...template,
    caption: captionAt(prepared, track, t),
    panels: {
      ...template.panels,
      ...figuresAt(prepared, track, t),
      "Over time": { ...overTime, cursor: t },
      Difference: { ...difference, cursor: t },
      Updates: t ? updatesAt(prepared, track, t) : template.panels.Updates,
      _asked: test.length ? askedAt(prepared, track, t) : null,
    },
    heading: `Step ${t} of ${history.length}`,
    place: { time: t },
    chapter: Math.floor(t / 10),
    brief: after(prepared.alphabet, history, t),
  }));
  const grid = `${test.length ? '"asked asked asked asked" auto ' : ""}${prepared.scene.grid}`;
  return { ...prepared.scene, grid, frames, opening: history.length };
}

/** Both models along the history. The PSR's numbers are NaN from the time that it `stops`. */
function trackOf({ system, psr, isExact }, history, test) {
  const [beliefs, followed] = [follow(system, history), follow(psr, history)];
  const gapAt = (t) => {
    const predicted = nextSteps(psr, followed[t]);
    return Math.max(...nextSteps(system, beliefs[t]).map((truth, i) => Math.abs(truth - clipped(predicted[i]))));
  };
  const gaps = followed.map((_, t) => gapAt(t));
  const spoiled = isExact ? gaps.findIndex((gap) => !(gap < 1e-6)) : -1;
  const stops = spoiled < 0 ? followed.length : spoiled;
  const predictions = beliefs.map((_, t) => (t < stops ? followed[t] : psr.start.map(() => NaN)));
  const outcomes = test.length ? [outcome(system, test), outcome(psr, test)] : null;
  const asked = beliefs.map((belief, t) => (outcomes ? [dot(belief, outcomes[0]), dot(predictions[t], outcomes[1])] : [0, 0]));
  return { history, test, beliefs, predictions, asked, stops, gaps: beliefs.map((_, t) => (t < stops ? gaps[t] : NaN)) };
}

function captionAt({ alphabet, system, isExact, hasBelief }, { history, beliefs, predictions, gaps, asked, stops }, t) {
  if (t >= stops && isExact) {
    return `✕ Rounding has taken over, from step ${stops} on. The PSR's update has magnified its rounding errors so far that its numbers mean nothing, and none is shown.`;
  }
  if (t >= stops) {
    const step = history[stops - 1];
    const chance = probability(dot(beliefs[stops - 1], system.oneStep[step]));
    return `✕ The PSR has failed: it took step ${stops}, ${spell(alphabet, [step])}, to be impossible, where the system gave it ${chance}, and cannot go on.`;
  }
  const when = after(alphabet, history, t);
  const isValid = predictions[t].every(isProbability);
  const state = isValid ? `is ${vector(predictions[t])}` : "has left the range of probabilities, so this PSR is wrong";
  let finding = `agree to within ${number(10 ** Math.ceil(Math.log10(Math.max(gaps[t], 1e-15))))}`;
  if (gaps[t] >= AGREEING) finding = `differ by up to ${number(gaps[t], 2)}`;
  else if (!isValid || Math.abs(asked[t][0] - asked[t][1]) >= AGREEING) finding = "still match, but not on every test";
  const own = hasBelief ? "belief" : "system's own state (it has no belief)";
  return `${when}, the prediction vector ${state}. On the next observation, the PSR and the ${own} ${finding}.`;
}

const after = (alphabet, history, t) =>
  t ? `After ${t > 2 ? "…, " : ""}${spell(alphabet, history.slice(Math.max(0, t - 2), t))}` : "At the start";

function figuresAt(prepared, { history, test, beliefs, predictions }, t) {
  const { system, psr, graphs, planes, stateName, vectorName } = prepared;
  const { panels } = prepared.scene.frames[0];
  const [belief, prediction, step] = [beliefs[t], predictions[t], t ? history[t - 1] : 0];
  const actionOf = (each) => Math.floor(each / prepared.alphabet.observations.length);
  const likely = (model, state) => ({ y: gaps(prepared.likelySteps.map((i) => clipped(dot(state, model.oneStep[i])))) });
  const points = (list) => ({ x: gaps(list.map(([x]) => x)), y: gaps(list.map(([, y]) => y)) });
  const marked = [prepared.twins.map((twin) => times(belief, twin)), [times(belief, planes[0])], [times(prediction, planes[1])]];
  const forecast = test.length && actionOf(test[0]);
  return {
    Map: panels.Map && shaded(panels.Map, belief),
    Graph: panels.Graph && shaded(graphs[actionOf(step) % graphs.length], belief),
    [stateName]: restyled(panels[stateName], { x: belief, text: labelsOf(belief) }),
    [vectorName]: restyled(panels[vectorName], probabilityBars(prediction), { x: times(belief, prepared.outcomes) }),
    Geometry: restyled(panels.Geometry, ...Array(panels.Geometry.data.length - 3), ...marked.map(points)),
    Parameters: prepared.parameters[step],
    "Next observation": restyled(panels["Next observation"], likely(psr, prediction), likely(system, belief)),
    Forecast: test.length ? restyled(prepared.forecasts[forecast], probabilityBars(chancesOf(prepared, belief, forecast))) : null,
  };
}

const gaps = (values) => values.map((value) => (Number.isNaN(value) ? null : value));
const labelsOf = (values, text = cellText) => (values.length <= 20 ? values.map((value) => ` ${text(value)}`) : "");

function probabilityBars(values) {
  const text = (value) => (isProbability(value) || Number.isNaN(value) ? cellText(value) : value < 0 ? "< 0" : "> 1");
  return { x: gaps(values.map(clipped)), text: labelsOf(values, text) };
}

function shaded(picture, belief) {
  const { marker } = picture.data.at(-1);
  return restyled(picture, ...Array(picture.data.length - 1), { marker: { ...marker, color: belief } });
}

/** The template's layout, with its axes of time made as long as the history. */
function spanning({ layout }, times, ...keys) {
  const dtick = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((spacing) => times <= 4 * spacing);
  return { ...layout, ...Object.fromEntries(keys.map((key) => [key, { ...layout[key], range: [-0.5, times - 0.5], dtick }])) };
}

function overTimeOf(template, { beliefs, predictions }) {
  const byEntry = (states) => ({ z: states[0].map((_, i) => states.map((state) => state[i])) });
  const { data } = restyled(template, byEntry(beliefs), byEntry(predictions.map((each) => each.map(clipped))));
  return { data, layout: spanning(template, beliefs.length, "xaxis", "xaxis2") };
}

function differenceOf(template, track) {
  const floor = 10 ** (template.layout.yaxis.range[0] + 1);
  const line = { y: gaps(track.gaps.map((gap) => Math.max(gap, floor))), mode: track.gaps.length <= 50 ? "lines+markers" : "lines" };
  return { data: [{ ...template.data[0], ...line }], layout: spanning(template, track.gaps.length, "xaxis") };
}

function updatesAt({ alphabet, system, psr, hasBelief }, { history, beliefs, predictions }, t) {
  const [step, letter] = [history[t - 1], hasBelief ? "b" : "w"];
  const ao = (symbol) => node("span", "", symbol, node("sub", "", "ao"));
  const fraction = (above, below) => node("span", "fraction", node("span", "", ...above), node("span", "", ...below));
  const numbers = (model, states) => [
    fraction([vector(times(states[t - 1], model.operators[step]), 4)], [probability(dot(states[t - 1], model.oneStep[step]))]),
    " = ",
    node("strong", "", vector(states[t])),
  ];
  const formula = (name, style, symbols, worked) => node("div", "formula", node("strong", style, name), " = ", symbols, " = ", ...worked);
  const isValid = [predictions[t - 1], predictions[t], times(predictions[t - 1], psr.operators[step])].flat().every(isProbability);
  const remark = `ao is ${spell(alphabet, [step])}. Both divide by its probability. G holds the chance of each move together with that observation; G 1 is its row sums.`;
  return node(
    "div",
    "prose",
    formula(`${letter}(hao)`, "system", fraction([`${letter}(h) `, ao("G")], [`${letter}(h) `, ao("G"), " 1"]), numbers(system, beliefs)),
    formula("p(Q|hao)", "psr", fraction(["p(Q|h) ", ao("M")], ["p(Q|h) ", ao("m")]), isValid ? numbers(psr, predictions) : ["no valid probabilities"]),
    node("p", "muted", remark),
  );
}

function askedAt({ alphabet }, { test, asked }, t) {
  const [bySystem, byPsr] = asked[t].map((value) => probability(value, 8));
  const parts = [node("strong", "system", bySystem), " by the system, and ", node("strong", "psr", byPsr), " by the PSR."];
  return node("p", "", `P(${spell(alphabet, test)} | h) = `, ...parts);
}
