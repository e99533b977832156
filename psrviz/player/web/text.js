// Text and its glossary. Nothing here parses markup, so a user's names stay text.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== "") made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** The DOM for a tree from text.py. */
export function render(node, send) {
  if (typeof node === "string") return node;
  const [tag, { send: message, ...attributes }, ...children] = node;
  const explain = tag === "p" && attributes.class.includes("explained");
  const inside = children.flatMap((child) =>
    explain && typeof child === "string" ? explained(child) : render(child, send),
  );
  const made = element(tag, attributes, ...inside);
  if (message) {
    made.classList.add("needs-page");
    made.onclick = () => send(message);
  }
  return made;
}

const STEMS = Object.keys(GLOSSARY).map((term) => [term.replace(/y$/, ""), term]);
const TERMS = new RegExp(`\\b(${STEMS.map(([stem]) => stem).join("|")})(y|ies|s)?\\b(?!-)`, "g");

/** The text, with the first use of each glossary term marked. */
export function explained(text) {
  const pieces = [];
  const met = new Set();
  let done = 0;
  for (const { 0: word, 1: stem, index } of text.matchAll(TERMS)) {
    if (met.has(stem)) continue;
    met.add(stem);
    const term = STEMS.find(([known]) => known === stem)[1];
    const mark = element("dfn", { tabindex: 0, "data-meaning": GLOSSARY[term] }, word);
    pieces.push(text.slice(done, index), mark);
    done = index + word.length;
  }
  return [...pieces, text.slice(done)];
}

export function definitions(entries) {
  const pairs = entries.flatMap(([a, b]) => [element("dt", {}, a), element("dd", {}, b)]);
  return element("dl", {}, ...pairs);
}
