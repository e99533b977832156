// The colours of a matrix's cells.

/**
 * Return the function from a value to its colour. That is one number, with red in its lowest byte and
 * opacity in its highest, as the pixels of a canvas have it. A missing value is transparent.
 * @param {{ colorscale: [number, string][], zmin: number, zmax: number }} matrix Its colours are like "#0068a8".
 * @returns {(value: number | null) => number}
 */
export function colourScale({ colorscale, zmin, zmax }) {
  const stops = colorscale.map(([stop]) => stop);
  const [red, green, blue] = [1, 3, 5].map((i) =>
    colorscale.map(([, hex]) => Number.parseInt(hex.slice(i, i + 2), 16)),
  );
  return (value) => {
    if (value === null || Number.isNaN(value)) return 0;
    const level = Math.max(0, Math.min(1, (value - zmin) / (zmax - zmin) || 0));
    let i = 1;
    while (stops[i] < level) i++;
    const share = (level - stops[i - 1]) / (stops[i] - stops[i - 1]);
    return (255 << 24) | (mix(blue, i, share) << 16) | (mix(green, i, share) << 8) | mix(red, i, share);
  };
}

/** @type {(channel: number[], i: number, share: number) => number} */
const mix = (channel, i, share) => Math.round(channel[i - 1] + share * (channel[i] - channel[i - 1]));

/** @param {number} colour */
const channelsOf = (colour) => [colour & 255, (colour >> 8) & 255, (colour >> 16) & 255];

/** @param {number} colour */
export const asCss = (colour) => `rgb(${channelsOf(colour)})`;

/** Return white or black, whichever reads better on a colour, by the W3C's formula for brightness. @param {number} colour */
export function inkOn(colour) {
  const [red, green, blue] = channelsOf(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 128 ? "#fff" : "#000";
}
