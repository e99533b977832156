// SVG elements, made from trees as text.js makes HTML. Nothing here parses markup.

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {...(Node | string)} children
 */
export function shape(tag, attributes = {}, ...children) {
  const made = /** @type {SVGGraphicsElement} */ (document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) if (value !== "") made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @type {(tree: psr.Tree) => SVGGraphicsElement} */
export const shapeOf = ([tag, attributes, ...children]) =>
  shape(tag, attributes, ...children.map((child) => (typeof child === "string" ? child : shapeOf(child))));

const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-linecap",
  "stroke-linejoin",
  "opacity",
  "display",
  "transform",
];
const TEXT_STYLES = ["font-size", "font-weight", "text-anchor", "paint-order"];

/**
 * A copy of an SVG in the page that looks the same with no style sheet.
 * @param {SVGGraphicsElement} svg
 */
export function standalone(svg) {
  const copy = /** @type {SVGGraphicsElement} */ (svg.cloneNode(true));
  const copies = /** @type {NodeListOf<SVGElement>} */ (copy.querySelectorAll("*"));
  for (const [i, original] of svg.querySelectorAll("*").entries()) {
    const computed = getComputedStyle(original);
    for (const name of original.tagName === "text" ? [...STYLES, ...TEXT_STYLES] : STYLES) {
      // An attribute's transform is not among the computed styles of every browser.
      if (name !== "transform" || !original.hasAttribute(name))
        copies[i].style.setProperty(name, computed.getPropertyValue(name));
    }
  }
  return copy;
}
