// Tracking's two pictures of the states: among all that can be reached, and among those reached by now.
import { times } from "../operators.js";
import { restyled, widened, withGaps } from "../words.js";

/**
 * A function that gives both panels at one time. Each keeps one layout for the whole history, so
 * that a step has only to move its marks.
 * @param {TrackingData} data
 * @param {Track} track
 * @param {psr.Figure} start Its last three traces are the twins, the state and the prediction vector.
 * @returns {(t: number) => psr.Panels}
 */
export function geometryOf({ planes, twins, growth, outcomes }, { beliefs, predictions }, start) {
  const vectors = predictions.map((vector) => times(vector, planes[1]));
  const isAlone = !start.layout.xaxis2;
  const states = isAlone ? vectors : beliefs.map((belief) => times(belief, planes[0]));
  const images = outcomes ? beliefs.map((belief) => times(times(belief, outcomes), planes[1])) : vectors;
  const sides = isAlone ? [images] : [states, images];
  const whole = { ...start, layout: holding(start.layout, sides) };

  return (t) => {
    const marks = [twins.map((twin) => times(beliefs[t], twin)), [states[t]], [vectors[t]]].map(coordinates);
    const marked = restyled(whole, ...Array(whole.data.length - marks.length), ...marks);
    return { Geometry: marked, "Reachable so far": { ...marked, shown: growth[Math.min(t, growth.length - 1)] } };
  };
}

/** @param {number[][]} points */
const coordinates = (points) => ({ x: withGaps(points.map(([x]) => x)), y: withGaps(points.map(([, y]) => y)) });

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
