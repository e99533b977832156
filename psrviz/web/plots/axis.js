// Where the axes of a figure lie. Pointing, marks and direct drawing all convert values with these.

/**
 * @param {any} layout With its `width` and `height`, and the margins that fit.js chose.
 * @param {string} key Such as "xaxis2".
 * @param {{ start?: number, length?: number }} actual In pixels, if the axis does not fill its domain.
 * @returns {psr.Axis | null}
 */
export function axisIn(layout, key, actual = {}) {
  const { range, domain = [0, 1] } = layout[key] ?? {};
  if (!range) return null;
  const { width, height, margin } = layout;
  const isAcross = key[0] === "x";
  const room = isAcross ? width - margin.l - margin.r : height - margin.t - margin.b;
  const start = actual.start ?? (isAcross ? margin.l + room * domain[0] : margin.t + room * (1 - domain[1]));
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
