// Where the axes of a figure lie. Pointing, marks and direct drawing all convert values with these.

/** The fewest pixels that a plot has each way, even if its margins leave less. */
export const LEAST_PLOT = 20;

/** Return the edges of the space inside the margins, in pixels. @param {any} layout */
export const boundsOf = ({ width, height, margin }) => ({
  left: margin.l,
  right: Math.max(width - margin.r, margin.l + LEAST_PLOT),
  top: margin.t,
  bottom: Math.max(height - margin.b, margin.t + LEAST_PLOT),
});

/**
 * @param {any} layout With its `width` and `height`, and the margins that fit.js chose.
 * @param {string} key Such as "xaxis2".
 * @param {{ start?: number, length?: number }} actual In pixels, if the axis does not fill its domain.
 * @returns {psr.Axis | null}
 */
export function axisIn(layout, key, actual = {}) {
  const { range, domain = [0, 1] } = layout[key] ?? {};
  if (!range) return null;
  const { left, right, top, bottom } = boundsOf(layout);
  const isAcross = key[0] === "x";
  const room = isAcross ? right - left : bottom - top;
  const start = actual.start ?? (isAcross ? left + room * domain[0] : top + room * (1 - domain[1]));
  const length = actual.length ?? room * (domain[1] - domain[0]);
  const [first, last] = isAcross ? range : [range[1], range[0]];
  return {
    start,
    length,
    range,
    pixelOf: (value) => start + (length * (value - first)) / (last - first),
    valueAt: (pixel) => first + ((last - first) * (pixel - start)) / length,
  };
}

/** Return the layout's key for the axis that a trace names, such as "xaxis2" for "x2". @param {string} name */
export const keyOfAxis = (name) => `${name[0]}axis${name.slice(1)}`;
