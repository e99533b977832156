// The page's colours and type size, and a figure's copy in them.
import { DARK } from "../constants.js";
import { SMALLEST } from "./measure.js";

/** The keys that hold a figure's numbers and names. A name may look like a colour, and must stay as it is. */
const DATA = ["x", "y", "z", "text", "tickvals", "ticktext"];

/** @type {(dark: boolean, scale: number, revision?: number) => psr.Look} */
export function lookOf(dark, scale, revision = 0) {
  return {
    scale,
    colour: (light) => (dark && Object.hasOwn(DARK, light) ? DARK[light] : light),
    key: `${dark} ${scale} ${revision}`,
  };
}

/** A figure must be drawn again when this changes. @type {(look: psr.Look, size: psr.Size) => string} */
export const keyOf = (look, { width, height }) => `${look.key} ${width} ${height}`;

/**
 * Return a copy that may be written to, in the page's colours. A small panel gets smaller type.
 * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => psr.Figure}
 */
export function themed({ data, layout }, look, { width, height }) {
  const scale = Math.max(0.8, Math.min(look.scale, width / 280, height / 190));
  /** @type {(value: any, key?: string, parent?: string) => any} */
  function copy(value, key = "", parent = "") {
    if (typeof value === "string") return look.colour(value);
    if (typeof value === "number" && key === "size" && /font$/.test(parent)) return Math.max(SMALLEST, value * scale);
    if (typeof value === "number" && (key === "size" || parent === "margin")) return value * scale;
    if (value === null || typeof value !== "object" || DATA.includes(key)) return value;
    if (Array.isArray(value)) return value.map((item) => copy(item));
    return Object.fromEntries(Object.keys(value).map((k) => [k, k === "meta" ? {} : copy(value[k], k, key)]));
  }
  return copy({ data, layout });
}
