// Tracking's figures: those that pages/tracking/panels.py drew for the start, with the vectors of a track.
import { dot, times } from "../operators.js";
import { cellText, clipped, isProbability, restyled, widened, withGaps } from "../words.js";
import { AGREEING } from "./captions.js";
import { geometryOf } from "./geometry.js";
import { worldOf } from "./world.js";

/** The most bars that have their numbers beside them. */
const LABELLED = 20;
/** The most rows of Over time, as in figures/timeline.py. A longer state is thinned. */
const MOST_ROWS = 200;
/** The most times that Difference marks with a dot each. */
const DOTTED = 50;

/**
 * A function that gives the figures of one time.
 * @param {import("./histories.js").Histories} histories
 * @param {Track} track
 * @param {Record<string, psr.Figure>} start The panels of the template's frame.
 * @returns {(t: number) => psr.Panels}
 */
export function figuresOf(histories, track, start) {
  const { data, alphabet } = histories;
  const { system, psr, graphs, stateName, vectorName } = data;
  const { history, test, beliefs, predictions } = track;
  // These keep one layout for the whole history, so that a step has only to move their marks.
  const geometryAt = geometryOf(data, track, start.Geometry);
  const worldAt = worldOf(histories, track, /** @type {any} */ (start.World));
  const stateBars = { ...start[stateName], layout: { ...start[stateName].layout } };
  stateBars.layout.xaxis = widened(
    stateBars.layout.xaxis,
    beliefs.flatMap((b) => [Math.min(...b), Math.max(...b)]),
  );
  const ends = [...beliefs.keys()].filter((t) => alphabet.ends(history[t - 1]));
  const [overTime, difference] = [overTimeOf(start["Over time"], track, ends), differenceOf(data.differences, track)];
  const [forecast] = test.length ? alphabet.split(test[0]) : [];

  return (t) => {
    const [belief, prediction, step] = [beliefs[t], predictions[t], t ? history[t - 1] : 0];
    /** @type {(model: Model, state: number[]) => object} */
    const next = (model, state) => ({
      y: withGaps(data.likelySteps.map((i) => clipped(dot(state, model.oneStep[i])))),
    });
    return {
      World: worldAt(t),
      ...geometryAt(t),
      Map: start.Map && shaded(start.Map, belief),
      Graph: graphs.length ? shaded(graphs[alphabet.split(step)[0] % graphs.length], belief) : null,
      [stateName]: restyled(stateBars, { x: Array.from(belief), text: labelsOf(belief, cellText) }),
      [vectorName]: restyled(start[vectorName], probabilityBars(prediction), {
        x: data.outcomes && times(belief, data.outcomes),
      }),
      "Over time": { ...overTime, cursor: t },
      Parameters: data.parameters[step],
      "Next observation": restyled(start["Next observation"], next(psr, prediction), next(system, belief)),
      Difference: data.truth ? { ...difference, cursor: t } : null,
      Forecast: test.length
        ? restyled(data.forecasts[forecast], probabilityBars(histories.chances(belief, forecast)))
        : null,
    };
  };
}

/** @type {(values: number[], text: (value: number) => string) => string[] | ""} */
const labelsOf = (values, text) => (values.length <= LABELLED ? Array.from(values, (value) => ` ${text(value)}`) : "");

/**
 * Return the lengths and labels of bars. One that would leave [0, 1] stops at the end, with no number.
 * @param {number[]} values
 */
function probabilityBars(values) {
  const text = (/** @type {number} */ value) =>
    isProbability(value) || Number.isNaN(value) ? cellText(value) : value < 0 ? "< 0" : "> 1";
  return { x: withGaps(values.map(clipped)), text: labelsOf(values, text) };
}

/**
 * Shade a picture's states, which are its last trace, by a belief.
 * @type {(picture: psr.Figure, belief: number[]) => psr.Figure}
 */
function shaded(picture, belief) {
  const { marker } = picture.data[picture.data.length - 1];
  return restyled(picture, ...Array(picture.data.length - 1), { marker: { ...marker, color: Array.from(belief) } });
}

/**
 * Return a figure's layout, with its axes of time made `count` steps long.
 * @type {(figure: psr.Figure, count: number, ...keys: string[]) => object}
 */
function spanning({ layout }, count, ...keys) {
  const dtick = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((spacing) => count <= 4 * spacing);
  return {
    ...layout,
    ...Object.fromEntries(keys.map((key) => [key, { ...layout[key], range: [-0.5, count - 0.5], dtick }])),
  };
}

/**
 * Return the trace with a mark at each of these times, or no trace if there is none.
 * @type {(trace: any, moments: number[]) => object[]}
 */
const markedAt = (trace, moments) =>
  moments.length ? [{ ...trace, x: moments, y: moments.map(() => trace.y[0]) }] : [];

/** @param {Track} track */
const clippings = ({ clipped }) => [...clipped.keys()].filter((t) => clipped[t]);

/**
 * Draw both states over time, with a line after the end of each episode.
 * @type {(template: psr.Figure, track: Track, ends: number[]) => psr.Figure}
 */
function overTimeOf(template, track, ends) {
  const heatmaps = [track.beliefs, track.predictions.map((state) => state.map(clipped))].map((states, side) => {
    const every = Math.ceil(states[0].length / MOST_ROWS);
    const entries = [...states[0].keys()].filter((i) => i % every === 0);
    return { ...template.data[side], z: entries.map((i) => states.map((state) => state[i])) };
  });
  const data = [...heatmaps, ...markedAt(template.data[2], clippings(track))];
  const line = { type: "line", yref: "paper", y0: 0, y1: 1, line: { color: template.layout.font.color, width: 1.5 } };
  const shapes = ends.flatMap((t) => ["x", "x2"].map((xref) => ({ ...line, xref, x0: t + 0.5, x1: t + 0.5 })));
  return { data, layout: { ...spanning(template, track.beliefs.length, "xaxis", "xaxis2"), shapes } };
}

/** @type {(templates: psr.Figure[], track: Track) => psr.Figure} */
function differenceOf(templates, track) {
  const { gaps, failedAt } = track;
  const template = templates[Number(2 * gaps.filter((gap) => gap >= AGREEING).length >= gaps.length)];
  const [line, clips, stop] = template.data;
  const floor = 10 ** (template.layout.yaxis.range[0] + 1);
  const y = withGaps(gaps.map((gap) => Math.max(gap ?? NaN, floor)));
  const drawn = { ...line, y, mode: gaps.length <= DOTTED ? "lines+markers" : "lines" };
  const data = [drawn, ...markedAt(clips, clippings(track)), ...markedAt(stop, failedAt === null ? [] : [failedAt])];
  return { data, layout: spanning(template, gaps.length, "xaxis") };
}
