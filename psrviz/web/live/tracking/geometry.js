// Tracking's two pictures of the states: among all that can be reached, and among those walked so far.
import { times } from "../operators.js";
import { restyled, widened, withGaps } from "../words.js";

/** The diameter of a point of the walk, in pixels. */
const DOT = 4.5;

/**
 * A function that gives both panels at one time. Each keeps one layout for the whole history, so
 * that a step has only to move its marks.
 * @param {TrackingData} data
 * @param {Track} track
 * @param {psr.Figure} start Its last three traces are the twins, the state and the prediction vector.
 * @returns {(t: number) => psr.Panels}
 */
export function geometryOf({ planes, twins, colouring, outcomes }, { beliefs, predictions }, start) {
  const vectors = predictions.map((vector) => times(vector, planes[1]));
  const isAlone = !start.layout.xaxis2;
  const states = isAlone ? vectors : beliefs.map((belief) => times(belief, planes[0]));
  const images = outcomes ? beliefs.map((belief) => times(times(belief, outcomes), planes[1])) : vectors;
  const sides = isAlone ? [images] : [states, images];
  const whole = { ...start, layout: holding(start.layout, sides) };

  const color = images.map((point) => shadeOf(point, colouring));
  const clouds = start.data.filter(({ type }) => type === "scattergl");
  const walked = start.data.map((trace) => {
    const points = sides[clouds.indexOf(trace)];
    return points ? { ...trace, ...coordinates(points), marker: { ...trace.marker, color, size: DOT } } : trace;
  });
  const trail = { data: walked, layout: { ...whole.layout, meta: undefined } };

  return (t) => {
    const marks = [twins.map((twin) => times(beliefs[t], twin)), [states[t]], [vectors[t]]].map(coordinates);
    const marked = (/** @type {psr.Figure} */ base) =>
      restyled(base, ...Array(base.data.length - marks.length), ...marks);
    return { Geometry: marked(whole), "The walk so far": { ...marked(trail), shown: t + 1 } };
  };
}

/** @param {number[][]} points */
const coordinates = (points) => ({ x: withGaps(points.map(([x]) => x)), y: withGaps(points.map(([, y]) => y)) });

/**
 * A point's index into the palette, as figures/geometry.py gives it to the others.
 * @type {(point: number[], colouring: TrackingData["colouring"]) => number}
 */
function shadeOf(point, { low, reach, shades }) {
  const [across, up] = point.map((value, i) =>
    Math.max(0, Math.min(shades - 1, Math.floor((shades * (value - low[i])) / reach[i]))),
  );
  return across + shades * up;
}

/**
 * The layout with the axes of each picture widened to include its points.
 * @type {(layout: any, sides: number[][][]) => object}
 */
function holding(layout, sides) {
  const axes = sides.flatMap((points, side) =>
    ["xaxis", "yaxis"].map((name, i) => {
      const key = side ? `${name}2` : name;
      return [key, widened(layout[key], points.map((point) => point[i]).filter(Number.isFinite))];
    }),
  );
  return { ...layout, ...Object.fromEntries(axes) };
}
