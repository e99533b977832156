// Trees of text and controls from text.py. Nothing here parses markup, so a user's names stay text.
import { GLOSSARY } from "../constants.js";

/**
 * @typedef {(message: psr.Sent) => void} Send
 *
 * @typedef {object} Rendered What an element keeps of the tree that it was last given.
 * @property {string} [kind] An element is reused only for a tree of the same kind.
 * @property {Record<string, any>} [given] Its attributes.
 * @property {psr.Message} [message]
 * @property {[name: string, stops: string[], opening: number]} [slides] The slider that it moves.
 * @property {unknown} [points] What pointing at it highlights: see marks.js.
 * @property {string} [shown] The value of its option.
 */

/**
 * An attribute whose value is empty is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== "") made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @type {(label: string, onclick: () => unknown, attributes?: Record<string, unknown>) => HTMLButtonElement} */
export const button = (label, onclick, attributes = {}) =>
  Object.assign(element("button", attributes, label), { onclick });

/** @type {(label: string, ...children: Node[]) => HTMLDialogElement} */
export function dialog(label, ...children) {
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  return element("dialog", { "aria-label": label }, close, ...children);
}

/**
 * Make `parent` hold these trees. Elements of the same kind are kept, and with them the focus,
 * half-typed text and a click that is under way.
 * @param {Element} parent
 * @param {psr.Child[]} trees
 * @param {Send} send Hears of what the user does.
 */
export function render(parent, trees, send = () => {}) {
  for (const [i, tree] of trees.entries()) {
    const old = parent.childNodes[i];
    const made = typeof tree === "string" ? textFor(tree, old) : elementFor(tree, old, send);
    if (!old) parent.append(made);
    else if (made !== old) old.replaceWith(made);
  }
  while (parent.childNodes.length > trees.length) parent.lastChild?.remove();
}

/** Return a text node, which is the old one if that has this text. @type {(text: string, old: Node | null) => Text} */
export const textFor = (text, old) => (old instanceof Text && old.data === text ? old : new Text(text));

/** @type {(tree: psr.Tree, old: (Node & Rendered) | undefined, send: Send) => Node} */
function elementFor(
  [tag, { send: message, sets, prefix, slides, points, value, ...attributes }, ...children],
  old,
  send,
) {
  const kind = [tag, sets, attributes.type, attributes.name].join();
  const made = /** @type {HTMLInputElement & Rendered} */ (old?.kind === kind ? old : document.createElement(tag));
  if (points) attributes.class += " points";
  if (slides) attributes.class += " slides";
  if (tag === "option") made.value = value;
  for (const name of Object.keys({ ...made.given, ...attributes })) {
    if ((attributes[name] ?? "") === "") made.removeAttribute(name);
    else if (attributes[name] !== made.given?.[name]) made.setAttribute(name, attributes[name]);
  }
  Object.assign(made, { kind, given: attributes, message, slides, points });
  const explains = attributes.class?.includes("explained");
  render(
    made,
    children.flatMap((child) => (explains && typeof child === "string" ? explained(child) : [child])),
    send,
  );
  if (sets) wire(made, sets, prefix ?? "", value, send);
  else made.onclick = message ? (event) => press(made, event, send) : null;
  return made;
}

/** @type {(button: HTMLElement & Rendered, event: MouseEvent, send: Send) => void} */
function press(button, { detail: clicks }, send) {
  const { message = null } = button;
  // After a first click these buttons mean something else, so the second of a double click is dropped.
  if (clicks > 1 && (message?.remove || message?.restore || message?.stop || message?.again)) return;
  // A key may be pressed again before its button has been given the next message.
  send(button.dataset.key ? () => button.message ?? null : message);
}

/**
 * Tie a control to the option that it sets.
 * @type {(control: HTMLInputElement & Rendered, option: string, prefix: string, value: string, send: Send) => void}
 */
function wire(control, option, prefix, value, send) {
  // A box keeps what is being typed in it, or was typed and refused, until its option changes.
  const isTyped = control.type === "text" || control.type === "number";
  if (control.type === "checkbox") control.checked = value === "1";
  else if (control.type !== "file" && (!isTyped || control.shown !== value)) control.value = value;
  control.shown = value;
  control.onchange = () => {
    if (control.type === "number") control.shown = undefined; // it names the run on show, so it goes back if refused
    const { message } = control;
    const given = prefix + (control.type === "checkbox" ? Number(control.checked) : control.value);
    if (control.files?.length) send({ ...message, upload: { option, file: control.files[0] } });
    else if (option === "page") send({ ...message, page: given });
    else if (!control.files) send({ ...message, set: { ...message?.set, [option]: given } });
    if (control.files) control.value = "";
  };
}

const TERM_BY_STEM = new Map(Object.keys(GLOSSARY).map((term) => [term.replace(/y$/, ""), term]));
const TERMS = new RegExp(`\\b(${[...TERM_BY_STEM.keys()].join("|")})(y|ies|s)?\\b(?!-)`, "g");

/** Split a text into pieces, marking the first use of each term of the glossary. @param {string} text */
export function explained(text) {
  /** @type {psr.Child[]} */
  const pieces = [];
  const met = new Set();
  let done = 0;
  for (const { 0: word, 1: stem, index } of text.matchAll(TERMS)) {
    if (met.has(stem)) continue;
    met.add(stem);
    const meaning = GLOSSARY[TERM_BY_STEM.get(stem) ?? stem];
    pieces.push(text.slice(done, index), ["dfn", { tabindex: 0, "data-meaning": meaning }, word]);
    done = index + word.length;
  }
  return [...pieces, text.slice(done)];
}

/** Have the browser download a file. @type {(name: string, content: BlobPart) => void} */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
