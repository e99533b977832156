// The bar that moves through frames: heading, named steps, back, play, forward, scrub and speed.
import { GLOSSARY } from "./constants.js";
import { KEYS } from "./keys.js";
import { button, dialog, element } from "./text.js";

const SPEEDS = [0.5, 1, 2, 5, 10, 30, 60];

export class Transport {
  constructor(onMove) {
    this.onMove = onMove;
    this.heading = element("strong", { class: "heading" });
    this.steps = element("div", { class: "steps" });
    this.play = control("Play", "play", () => this.toggle());
    this.scrub = element("input", { type: "range", min: 0, "aria-label": "Position" });
    this.scrub.oninput = () => this.seek(Number(this.scrub.value));
    const speeds = SPEEDS.map((speed) => element("option", { value: speed }, `${speed}/s`));
    this.speed = element("select", { "aria-label": "Steps a second" }, ...speeds);
    const back = control("Back", "back", () => this.step(-1));
    const forward = control("Forward", "forward", () => this.step(1));
    const parts = [back, this.play, forward, this.scrub, this.speed];
    this.controls = element("div", { class: "transport" }, ...parts);
    this.root = element("div", { class: "bar" }, this.heading, this.steps, this.controls, ...help());
  }

  load(frames, index, speed) {
    Object.assign(this, { frames, index, chapter: null });
    if (speed) this.speed.value = speed;
    this.scrub.max = frames.length - 1;
    this.controls.hidden = frames.length === 1;
  }

  draw() {
    const { heading, chapter } = this.frames[this.index];
    if (heading !== this.heading.textContent) this.heading.textContent = heading;
    this.scrub.value = this.index;
    if (chapter !== this.chapter) {
      this.chapter = chapter;
      this.steps.replaceChildren(...this.chipsOf(chapter));
    }
    for (const chip of this.steps.children) chip.setAttribute("aria-pressed", chip.value === String(this.index));
  }

  /** A copy of the bar, which takes the room that it would at another frame. */
  copyAt(index) {
    const { heading, chapter } = this.frames[index];
    const copy = this.root.cloneNode(true);
    copy.querySelector(".heading").textContent = heading;
    copy.querySelector(".steps").replaceChildren(...this.chipsOf(chapter, index));
    return copy;
  }

  /** A button for each named step of a chapter. */
  chipsOf(chapter, pressed) {
    const named = this.framesOf(chapter).filter((i) => this.frames[i].step);
    return named.map((i) => button(this.frames[i].step, () => this.seek(i), { value: i, "aria-pressed": i === pressed }));
  }

  framesOf(chapter) {
    return [...this.frames.keys()].filter((i) => this.frames[i].chapter === chapter);
  }

  go(index) {
    this.index = Math.max(0, Math.min(this.frames.length - 1, index));
    this.onMove();
  }

  seek(index) {
    this.pause();
    this.go(index);
  }

  step(by) {
    this.seek(this.index + by);
  }

  /** To the same step of a neighbouring chapter. */
  leap(by) {
    this.seek(this.leapFrom(by));
  }

  leapFrom(by) {
    const { chapter } = this.frames[this.index];
    const [here, there] = [this.framesOf(chapter), this.framesOf(chapter + by)];
    return there[here.indexOf(this.index)] ?? there.at(-1) ?? by * Infinity;
  }

  /** Whether it is playing too fast to leave time between steps. */
  get isFast() {
    return Boolean(this.timer) && Number(this.speed.value) > 5;
  }

  changeSpeed(by) {
    this.speed.value = SPEEDS[this.speed.selectedIndex + by] ?? this.speed.value;
  }

  toggle() {
    if (this.timer) return this.pause();
    this.go(this.index === this.frames.length - 1 ? 0 : this.index + 1);
    let due = performance.now();
    const tick = (now) => {
      const interval = 1000 / Number(this.speed.value);
      if (this.index === this.frames.length - 1) return this.pause();
      this.timer = requestAnimationFrame(tick);
      if (now - due < interval - 2) return;
      due = Math.max(due + interval, now - 2 * interval); // catch up a little, but never skip a step
      this.go(this.index + 1);
    };
    this.timer = requestAnimationFrame(tick);
    relabel(this.play, "Pause", "pause");
  }

  pause() {
    cancelAnimationFrame(this.timer);
    this.timer = null;
    relabel(this.play, "Play", "play");
  }
}

function control(label, icon, onclick) {
  return relabel(button("", onclick), label, icon);
}

function relabel(made, label, icon) {
  made.setAttribute("aria-label", label);
  return Object.assign(made, { title: label, className: `icon ${icon}` });
}

function help() {
  const title = "Keys and terms";
  const shown = dialog(title, definitions(KEYS), definitions(Object.entries(GLOSSARY)));
  return [button("?", () => shown.showModal(), { title, "aria-label": title }), shown];
}

const definitions = (entries) => element("dl", {}, ...entries.flatMap(([a, b]) => [element("dt", {}, a), element("dd", {}, b)]));
