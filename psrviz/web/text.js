// Trees of text and controls from text.py. Nothing here parses markup, so a user's names stay text.
import { GLOSSARY } from "./constants.js";

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== "") made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

export const button = (label, onclick, attributes = {}) => Object.assign(element("button", attributes, label), { onclick });

export function dialog(label, ...children) {
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  return element("dialog", { "aria-label": label }, close, ...children);
}

/**
 * Make `parent` hold these nodes. Elements of the same kind are kept, and with them the focus,
 * half-typed text and a click that is under way. `send(message)` hears of what the user does.
 */
export function render(parent, nodes, send) {
  nodes.forEach((node, i) => {
    const old = parent.childNodes[i];
    const made = typeof node === "string" ? textFor(node, old) : elementFor(node, old, send);
    if (made !== old) old ? old.replaceWith(made) : parent.append(made);
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

function textFor(text, old) {
  return old instanceof Text && old.data === text ? old : new Text(text);
}

function elementFor(node, old, send) {
  const [tag, { send: message, sets, prefix, slides, points, card, value, ...attributes }, ...children] = node;
  const kind = [tag, sets, attributes.type, attributes.name].join();
  const made = old?.kind === kind ? old : Object.assign(element(tag), { kind });
  if (points) attributes.class += " points";
  if (slides) attributes.class += " slides";
  if (tag === "option") made.value = value;
  for (const name of Object.keys({ ...made.given, ...attributes })) {
    if ((attributes[name] ?? "") === "") made.removeAttribute(name);
    else if (attributes[name] !== made.given?.[name]) made.setAttribute(name, attributes[name]);
  }
  Object.assign(made, { given: attributes, message, slides, points });
  const explain = attributes.class?.includes("explained");
  const inside = children.flatMap((child) => (explain && typeof child === "string" ? explained(child) : [child]));
  render(made, inside, send);
  if (sets) wire(made, { sets, prefix, value }, send);
  // A key may be pressed again before its button has been given the next message.
  else made.onclick = message ? () => send(made.dataset.key ? () => made.message : made.message) : null;
  return made;
}

/** Tie a control to the option that it sets. */
function wire(control, { sets, prefix = "", value }, send) {
  if (control.type !== "file" && control.shown !== value) {
    if (control.type === "checkbox") control.checked = value === "1";
    else control.value = value;
  }
  control.shown = value;
  control.onchange = () => {
    // Text that is refused stays in its box to be corrected. Other controls go back.
    if (control.type !== "text") control.shown = null;
    const { message } = control;
    const given = prefix + (control.type === "checkbox" ? Number(control.checked) : control.value);
    if (control.type === "file") {
      if (control.files.length) send({ ...message, upload: { option: sets, file: control.files[0] } });
      control.value = "";
    } else if (sets === "page") send({ ...message, page: given });
    else send({ ...message, set: { ...message.set, [sets]: given } });
  };
}

const STEMS = Object.keys(GLOSSARY).map((term) => [term.replace(/y$/, ""), term]);
const TERMS = new RegExp(`\\b(${STEMS.map(([stem]) => stem).join("|")})(y|ies|s)?\\b(?!-)`, "g");

/** The text as nodes, with the first use of each glossary term marked. */
export function explained(text) {
  const pieces = [];
  const met = new Set();
  let done = 0;
  for (const { 0: word, 1: stem, index } of text.matchAll(TERMS)) {
    if (met.has(stem)) continue;
    met.add(stem);
    const term = STEMS.find(([known]) => known === stem)[1];
    pieces.push(text.slice(done, index), ["dfn", { tabindex: 0, "data-meaning": GLOSSARY[term] }, word]);
    done = index + word.length;
  }
  return [...pieces, text.slice(done)];
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
