// A world's picture, with the belief, the last step and the true state on it. The figure is drawn
// faintly at each state that the belief allows, and in full at the true one.
import { element, render } from "../player/text.js";
import { SMALLEST } from "../plots/measure.js";
import { shape, shapeOf } from "./svg.js";

/** A belief below this is neither drawn nor written. */
const FAINT = 0.005;
/** Pixels between places, below which their numbers would overlap. */
const CROWDED = 34;

export class World {
  svg = shape("svg", { class: "world", role: "img" });
  words = element("p", { class: "last-step" });
  root = element("div", { class: "widget" }, this.svg, this.words);
  /** @type {psr.Drawing | null} */
  #drawing = null;
  /** @type {{ ghost: SVGElement, number: SVGElement }[]} By state. */
  #marks = [];
  /** @type {SVGElement} */
  #figure = shape("g");
  /** @type {Record<string, [SVGElement, number[]][]>} By attribute: the shapes that it shows, and for which indices. */
  #switched = {};
  /** @type {Map<SVGElement, Node[]>} The contents of shapes that have not been shown yet. */
  #withheld = new Map();

  /**
   * @param {psr.World} world
   * @param {import("../player/areas.js").Setting} setting
   */
  draw({ drawing, belief, truth, action, observation, words }, { size, isFast }) {
    if (drawing !== this.#drawing) this.#build(drawing);
    const scale = Math.min(size.width / drawing.box[2], (size.height - (words ? 30 : 0)) / drawing.box[3]);
    this.svg.style.setProperty("--least", `${((SMALLEST + 0.5) / scale).toFixed(1)}px`);
    this.svg.classList.toggle("crowded", scale * drawing.spacing < CROWDED);
    this.svg.classList.toggle("fast", isFast);
    for (const [state, { ghost, number }] of this.#marks.entries()) {
      const chance = belief?.[state] ?? 0;
      const text = chance < FAINT ? "" : percent(chance);
      if (text === number.textContent) continue;
      number.textContent = text;
      ghost.style.opacity = text ? String(0.25 + 0.75 * Math.sqrt(chance)) : "0";
      ghost.style.transform = `${at(drawing, state)} scale(${0.45 + 0.55 * Math.sqrt(chance)})`;
    }
    this.#figure.style.display = truth === undefined ? "none" : "";
    if (truth !== undefined) this.#figure.style.transform = at(drawing, truth);
    const taken = action ?? (drawing.needs_action ? 0 : undefined);
    this.#switch("data-true", (states) => states.includes(truth ?? -1));
    this.#switch("data-action", (actions) => actions.includes(taken ?? -1));
    this.#switch("data-unless", (actions) => !actions.includes(taken ?? -1));
    this.#switch("data-observation", (observations) => observations.includes(observation ?? -1));
    render(this.words, words ? [words] : []);
  }

  /** @param {psr.Drawing} drawing */
  #build(drawing) {
    const { box, places, shapes, title } = drawing;
    const [right, down] = drawing.number;
    this.#drawing = drawing;
    this.svg.setAttribute("viewBox", box.join(" "));
    this.svg.ariaLabel = title;
    const made = shapes.flatMap((tree) => {
      if (tree[1].id !== "figure") return [shapeOf(tree)];
      const copy = (/** @type {string} */ style) =>
        shapeOf(["g", { class: style }, .../** @type {psr.Child[]} */ (tree.slice(2))]);
      this.#figure = copy("true-state");
      this.#marks = places.map(([x, y], state) => ({
        ghost: asGhost(copy("ghost"), drawing, state),
        number: shape("text", { class: "chance haloed", x: x + right, y: y + down + 6 }),
      }));
      return [...this.#marks.map(({ ghost }) => ghost), this.#figure];
    });
    this.svg.replaceChildren(...made, ...this.#marks.map(({ number }) => number));
    for (const name of ["data-true", "data-action", "data-unless", "data-observation"]) {
      const found = /** @type {NodeListOf<SVGElement>} */ (this.svg.querySelectorAll(`[${name}]`));
      this.#switched[name] = [...found].map((each) => [each, indicesOf(each, name)]);
    }
    // The browser styles even a hidden shape, and a graph has arrows for every action. So an action's
    // shapes stay out of the page until they are first shown.
    this.#withheld = new Map(this.#switched["data-action"].map(([each]) => [each, [...each.childNodes]]));
    for (const each of this.#withheld.keys()) each.replaceChildren();
  }

  /** @type {(name: string, isShown: (indices: number[]) => boolean) => void} */
  #switch(name, isShown) {
    for (const [each, indices] of this.#switched[name]) {
      const display = isShown(indices) ? "inline" : "none";
      if (each.getAttribute("display") === display) continue;
      each.setAttribute("display", display);
      if (display === "inline" && !each.firstChild) each.append(...(this.#withheld.get(each) ?? []));
    }
  }
}

/**
 * A chance in percent, which cannot be mistaken for an observation. Only certainty reads 100, and an
 * exact half is kept, since rounding it would make equal chances differ.
 * @param {number} chance
 */
function percent(chance) {
  const halves = Math.round(200 * chance);
  const isExact = Math.abs(200 * chance - halves) < 1e-4;
  return `${isExact ? halves / 2 : Math.min(99, Math.round(100 * chance))}%`;
}

/** @type {(drawing: psr.Drawing, state: number) => string} */
const at = ({ places }, state) => `translate(${places[state][0]}px, ${places[state][1]}px)`;

/** @type {(each: Element, name: string) => number[]} */
const indicesOf = (each, name) => (each.getAttribute(name) ?? "").split(",").map(Number);

/**
 * A ghost stays at its own state, and keeps the parts that belong to that state.
 * @type {(figure: SVGElement, drawing: psr.Drawing, state: number) => SVGElement}
 */
function asGhost(figure, drawing, state) {
  for (const part of figure.querySelectorAll("[data-true]")) {
    if (indicesOf(part, "data-true").includes(state)) part.removeAttribute("data-true");
    else part.remove();
  }
  Object.assign(figure.style, { opacity: "0", transform: `${at(drawing, state)} scale(0.45)` });
  return figure;
}
