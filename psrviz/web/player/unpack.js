// @ts-nocheck
// The reverse of packing.py. Equal parts come back as the very same object.

export function unpack(parts) {
  if (!Array.isArray(parts)) return parts; // made in the browser, and never packed
  const known = new Map();

  function resolve(value) {
    if (value?.$ === undefined) return value;
    if (!known.has(value.$)) known.set(value.$, expand(parts[value.$]));
    return known.get(value.$);
  }

  function expand(part) {
    if (Array.isArray(part)) return part.map(resolve);
    if (part.float32 !== undefined) return rowsOf(part);
    // Fields are expanded on first use, so a long run opens as quickly as a short one.
    const lazy = {};
    for (const [key, value] of Object.entries(part)) {
      Object.defineProperty(lazy, key, { enumerable: true, get: () => resolve(value) });
    }
    return lazy;
  }

  return resolve(parts.at(-1));
}

function rowsOf({ float32, width, height, places, fill }) {
  const given = new Float32Array(bytesOf(float32));
  const values = places === undefined ? given : new Float32Array(width * height).fill(fill ?? NaN);
  if (places) new Uint32Array(bytesOf(places)).forEach((place, i) => (values[place] = given[i]));
  return Array.from({ length: height }, (_, i) => values.subarray(i * width, (i + 1) * width));
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}
