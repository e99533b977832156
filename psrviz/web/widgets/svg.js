// SVG elements, made from trees as text.js makes HTML. Nothing here parses markup.
import { textFor } from "../player/text.js";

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

/** @type {WeakMap<Node, psr.Tree>} The tree that each element was last given. */
const given = new WeakMap();

/**
 * Make `parent` hold these trees. An element with the right tag is kept, and only changed where it differs.
 * An attribute whose value is empty is left out.
 * @type {(parent: Element, trees: psr.Child[]) => void}
 */
export function renderShapes(parent, trees) {
  let old = parent.firstChild;
  for (const tree of trees) {
    const made = typeof tree === "string" ? textFor(tree, old) : shapeFor(tree, old);
    if (!old) parent.append(made);
    else if (made !== old) old.replaceWith(made);
    old = made.nextSibling;
  }
  while (parent.childNodes.length > trees.length) parent.lastChild?.remove();
}

/** @type {(tree: psr.Tree, old: Node | null) => Element} */
function shapeFor(tree, old) {
  const [tag, attributes, ...children] = tree;
  const last = old && given.get(old);
  const isKept = last?.[0] === tag;
  const made = isKept ? /** @type {Element} */ (old) : shape(tag);
  const before = isKept ? last[1] : {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name] ?? "";
    if (value === (before[name] ?? "")) continue;
    if (value === "") made.removeAttribute(name);
    else made.setAttribute(name, value);
  }
  given.set(made, tree);
  renderShapes(made, children);
  return made;
}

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
