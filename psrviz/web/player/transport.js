// The bar that moves through frames: heading, named steps, back, play, forward, scrub and speed.
import { GLOSSARY } from "../constants.js";
import { KEYS } from "./keys.js";
import { button, dialog, element } from "./text.js";

/** In steps a second. */
const SPEEDS = [0.5, 1, 2, 5, 10, 30, 60];
/** Playback faster than this leaves no time between steps to draw ahead. */
const FAST = 5;

export class Transport {
  /** @type {psr.Frame[]} */
  frames = [];
  index = 0;
  /** The first and the last frame that can be reached. */
  reach = [0, 0];
  heading = element("strong", { class: "heading" });
  steps = element("div", { class: "steps" });
  scrub = element("input", { type: "range", "aria-label": "Position" });
  speed = element(
    "select",
    { "aria-label": "Steps a second" },
    ...SPEEDS.map((value) => element("option", { value }, `${value}/s`)),
  );
  play = control("Play", "play", () => this.toggle());
  /** The shell puts its own buttons here too. */
  tools = element("div", { class: "view-tools" }, ...help());
  /** @type {number | null} The chapter whose steps are on show. */
  #chapter = null;
  #timer = 0;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
    this.scrub.oninput = () => this.seek(Number(this.scrub.value));
    const [back, forward] = [
      control("Back", "back", () => this.step(-1)),
      control("Forward", "forward", () => this.step(1)),
    ];
    this.controls = element("div", { class: "transport" }, back, this.play, forward, this.scrub, this.speed);
    const where = element("div", { class: "where" }, this.heading, this.steps);
    this.root = element("div", { class: "bar" }, where, this.controls, this.tools);
  }

  /**
   * @param {psr.Frame[]} frames
   * @param {number} index
   * @param {number[]} reach
   */
  load(frames, index, reach) {
    Object.assign(this, { frames, index, reach });
    this.#chapter = null;
    [this.scrub.min, this.scrub.max] = reach.map(String);
    this.controls.hidden = frames.length === 1;
  }

  draw() {
    const { heading, chapter } = this.frames[this.index];
    if (heading !== this.heading.textContent) this.heading.textContent = heading;
    this.scrub.value = String(this.index);
    if (chapter !== this.#chapter) this.steps.replaceChildren(...this.#chipsOf(this.index));
    this.#chapter = chapter;
    for (const chip of this.steps.querySelectorAll("button"))
      chip.ariaPressed = String(chip.value === String(this.index));
  }

  /** Copy the bar as it would look at frame `index`, so that its height can be measured. @param {number} index */
  copyAt(index) {
    const copy = /** @type {HTMLElement} */ (this.root.cloneNode(true));
    copy.querySelector(".heading")?.replaceChildren(this.frames[index].heading);
    copy.querySelector(".steps")?.replaceChildren(...this.#chipsOf(index));
    return copy;
  }

  /** @param {number} index */
  seek(index) {
    this.pause();
    this.#go(index);
  }

  /** @param {number} by */
  step(by) {
    this.seek(this.index + by);
  }

  /** @param {number} by */
  canStep(by) {
    return this.reach[0] <= this.index + by && this.index + by <= this.reach[1];
  }

  /** Move by that many chapters, and keep the same step within the chapter. @param {number} by */
  leap(by) {
    this.seek(this.leapFrom(by));
  }

  /** @param {number} by */
  leapFrom(by) {
    const { chapter } = this.frames[this.index];
    const [here, there] = [this.#framesOf(chapter), this.#framesOf(chapter + by)];
    return there[here.indexOf(this.index)] ?? there.at(-1) ?? by * Infinity;
  }

  get isFast() {
    return Boolean(this.#timer) && Number(this.speed.value) > FAST;
  }

  /** @param {number} by */
  changeSpeed(by) {
    this.speed.value = String(SPEEDS[this.speed.selectedIndex + by] ?? this.speed.value);
  }

  toggle() {
    if (this.#timer) return this.seek(this.index); // this pauses, and draws the frame again at leisure
    this.#go(this.canStep(1) ? this.index + 1 : 0);
    let due = performance.now();
    const tick = (/** @type {number} */ now) => {
      const interval = 1000 / Number(this.speed.value);
      if (!this.canStep(1)) return this.seek(this.index);
      this.#timer = requestAnimationFrame(tick);
      if (now - due < interval - 2) return;
      due = Math.max(due + interval, now - 2 * interval); // catch up a little, but never skip a step
      this.#go(this.index + 1);
    };
    this.#timer = requestAnimationFrame(tick);
    relabel(this.play, "Pause", "pause");
  }

  pause() {
    if (this.#timer) relabel(this.play, "Play", "play");
    cancelAnimationFrame(this.#timer);
    this.#timer = 0;
  }

  /** @param {number} index */
  #go(index) {
    this.index = Math.max(this.reach[0], Math.min(this.reach[1], index));
    this.onMove();
  }

  /** Make a button for each named step in the chapter of frame `index`. @param {number} index */
  #chipsOf(index) {
    const named = this.#framesOf(this.frames[index].chapter).filter((i) => this.frames[i].step);
    return named.map((i) =>
      button(this.frames[i].step ?? "", () => this.seek(i), { value: i, "aria-pressed": i === index }),
    );
  }

  /** @param {number} chapter */
  #framesOf(chapter) {
    return [...this.frames.keys()].filter((i) => this.frames[i].chapter === chapter);
  }
}

/** @type {(label: string, icon: string, onclick: () => void) => HTMLButtonElement} */
const control = (label, icon, onclick) => relabel(button("", onclick), label, icon);

/** @type {(made: HTMLButtonElement, label: string, icon: string) => HTMLButtonElement} */
const relabel = (made, label, icon) =>
  Object.assign(made, { ariaLabel: label, title: label, className: `icon ${icon}` });

function help() {
  const title = "Keys and terms";
  const shown = dialog(title, definitions(KEYS), definitions(Object.entries(GLOSSARY)));
  return [button("?", () => shown.showModal(), { title, "aria-label": title }), shown];
}

/** @param {[string, string][]} entries */
function definitions(entries) {
  return element(
    "dl",
    {},
    ...entries.flatMap(([term, meaning]) => [element("dt", {}, term), element("dd", {}, meaning)]),
  );
}
