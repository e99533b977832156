// The player. It steps through a scene's frames on its own, and turns to its host for the rest.
import { lookOf } from "../plots/look.js";
import { saveFigure } from "../plots/saving.js";
import { standalone } from "../widgets/svg.js";
import { Card } from "./card.js";
import { Details } from "./details.js";
import { Guess } from "./guess.js";
import { listenToKeys } from "./keys.js";
import { LookAhead } from "./look-ahead.js";
import { Pointer } from "./pointer.js";
import { Sliders } from "./sliders.js";
import { Stage } from "./stage.js";
import { element, render } from "./text.js";
import { Transport } from "./transport.js";

/**
 * @typedef {import("./areas.js").Area} Area
 * @typedef {HTMLInputElement & import("./text.js").Rendered} Control
 */

const NARROW = matchMedia("(max-width: 800px)");
/** How much larger the type of figures is when there are few of them. */
const ROOMY = 1.25;

export class Player {
  /** @type {psr.Scene} There is none until the first `show`. */
  scene = /** @type {any} */ (null);
  card = new Card();
  /** @type {string[]} The tabs that the viewer has opened, the latest last. */
  tabs = [];
  /** @type {string | null} The selected cell, as "row,column". */
  cell = null;
  /** @type {string | null} The window of the matrix, as "top,bottom,left,right". */
  zoom = null;
  /** @type {string | null} The area that fills the stage. */
  enlarged = null;
  look = lookOf(false, 1);
  sliders = new Sliders();
  note = element("div", { class: "note", "aria-live": "polite" });
  guess = new Guess(this);
  transport = new Transport(() => this.#moved());
  #dark = false;
  /** Counts the fonts that have arrived, after each of which text must be measured again. */
  #fonts = 0;
  #chapter = 0;
  /** @type {Map<string, psr.Place>} Where the viewer last was in each subject. */
  #lastPlaces = new Map();
  #resizes = new ResizeObserver(() => this.#refit());
  #disposed = new AbortController();

  /**
   * @param {HTMLElement} parent
   * @param {any} Plotly
   * @param {psr.Host} host
   * @param {Document | HTMLElement} keyScope Where its keys are listened for.
   */
  constructor(parent, Plotly, host, keyScope) {
    this.Plotly = Plotly;
    this.host = host;
    this.details = new Details(host.ask, () => this.#draw());
    this.stage = new Stage(this);
    this.stage.assemble([this.note, this.guess.root], this.transport.root);
    this.lookAhead = new LookAhead(this);
    this.root = parent.appendChild(this.stage.root);
    this.pointer = new Pointer(this);
    listenToKeys(this, keyScope);
    this.root.addEventListener("input", (event) => {
      const { slides, value } = /** @type {Control} */ (event.target);
      if (slides) this.slide(slides[0], Number(value));
    });
    this.#resizes.observe(this.root);
    const onFont = () => {
      this.#fonts++;
      this.#refit();
    };
    document.fonts.addEventListener("loadingdone", onFont, { signal: this.#disposed.signal });
  }

  /** Let go of all that would outlive the player's elements. */
  dispose() {
    this.transport.pause();
    this.#resizes.disconnect();
    this.#disposed.abort();
    for (const area of this.stage.made.values()) area.plots.clear();
  }

  /** @param {boolean} dark */
  setDark(dark) {
    if (dark === this.#dark) return;
    this.#dark = dark;
    this.#refit();
  }

  /**
   * @param {psr.Scene} scene
   * @param {psr.Place | null} place Without one, the scene opens where the viewer last was in its subject.
   */
  show(scene, place) {
    const isNew = scene.subject !== this.scene?.subject;
    const last = this.#lastPlaces.get(scene.subject) ?? {};
    const { tabs = last.tabs, cell, zoom, play, slide, walked, ...named } = place ?? { ...last, cell: "", zoom: "" };
    if (place) this.#lastPlaces.set(scene.subject, { tabs, ...named });
    Object.assign(this, { scene, tabs: tabs ? String(tabs).split(",") : [], cell, zoom });
    this.details.keepFor({});
    this.sliders.text = String(slide ?? "");
    if (isNew) this.enlarged = null;
    if (isNew || place) this.transport.pause();
    if (isNew || play) this.transport.speed.value = String(play ?? scene.speed);
    const index = this.frameAt(named);
    this.transport.load(scene.frames, index, this.card.reach(scene, index));
    this.#chapter = this.frame.chapter;
    this.inspect({}, { remember: false });
    if (play) this.transport.toggle();
    if (walked && this.guess.question) this.guess.answer(true);
    if (walked) this.card.walk(this, Infinity);
  }

  /**
   * @param {psr.Tree | null | undefined} note Text from the page, such as a lesson's, to go above the scene.
   * @param {psr.Card | null | undefined} card
   */
  annotate(note, card) {
    render(this.note, note ? [note] : [], (message) => this.send(message));
    this.note.hidden = !note;
    this.card = new Card(card, () => this.guess.isAnswered);
    this.guess.ask(card);
    this.root.classList.toggle("of-card", Boolean(card && (note || this.card.choosesPanels)));
  }

  get hasScene() {
    return Boolean(this.scene);
  }

  get frame() {
    return this.scene.frames[this.transport.index];
  }

  get areas() {
    return this.stage.areas;
  }

  /** @returns {psr.Place} */
  get place() {
    const { tabs, cell, zoom, sliders } = this;
    const entries = Object.entries({ ...this.frame.place, tabs: tabs.join(), slide: sliders.text, cell, zoom });
    return /** @type {psr.Place} */ (Object.fromEntries(entries.filter(([, value]) => (value ?? "") !== "")));
  }

  /** The history and the test of the selected cell, if it is one of Z. */
  get selectedCell() {
    const { area, selected } = this.pointer;
    const { rows, columns } = area?.plot?.figure.layout.meta ?? {};
    if (!selected || rows.kind !== "history" || columns.kind !== "test") return null;
    return { history: rows.names[selected[0]], test: columns.names[selected[1]] };
  }

  /** Return the stops and the position of a slider, or undefined if it is not on show. @param {string} name */
  sliderNamed(name) {
    for (const each of this.root.querySelectorAll(".slides")) {
      const { slides, value } = /** @type {Control} */ (each);
      if (slides?.[0] === name) return { stops: slides[1], opening: slides[2], stop: Number(value) };
    }
  }

  /**
   * Return the index of the last frame that matches a place, in the first chapter that has a match.
   * @param {psr.Place} place
   */
  frameAt(place) {
    const { frames, opening } = this.scene;
    const keys = Object.keys(frames[0].place).filter((key) => key in place);
    if (!keys.length) return opening;
    const agrees = (/** @type {psr.Frame} */ frame) =>
      keys.every((key) => String(frame.place[key]) === String(place[key]));
    const first = frames.find(agrees);
    // If none agrees, the run has become shorter: go to the end of its last iteration.
    const end = frames[frames.length - 1].place[keys[0]];
    const chapter = (first ?? frames.find((frame) => frame.place[keys[0]] === end))?.chapter;
    return frames.findLastIndex((frame) => frame.chapter === chapter && (!first || agrees(frame)));
  }

  /** Show a sentence in place of the footnote, unless there is a problem to show. @param {string} sentence */
  say(sentence) {
    const [text, { spelled }] = [this.details.problem ?? sentence, this.stage];
    if (text !== spelled.textContent) spelled.textContent = text;
  }

  /** @type {(name: string, stop: number) => void} */
  slide(name, stop) {
    this.sliders.moved.set(name, stop);
    this.inspect({});
  }

  /** @type {(area: Area, name: string) => void} */
  openTab(area, name) {
    if (area === this.pointer.area) this.zoom = null;
    this.tabs = [...this.tabs.filter((tab) => !area.panels.includes(tab)), name];
    this.inspect({});
  }

  /** @type {(closed: string[], opened: string[]) => void} */
  replaceTabs(closed, opened) {
    this.tabs = [...this.tabs.filter((tab) => !closed.includes(tab)), ...opened];
    this.card.highlight = this.card.highlight.filter((name) => !closed.includes(name));
    this.inspect({ enlarged: null });
  }

  /** @param {Area} area */
  enlarge(area) {
    this.inspect({ enlarged: this.enlarged ? null : area.name });
  }

  /** @type {(area: Area, format: "svg" | "png") => Promise<void>} */
  save({ figure, open, picture }, format) {
    const name = open.replace("_", "");
    const { source = "", footnote } = this.scene;
    const words = { name, title: [name, this.frame.heading].filter(Boolean).join(" · "), source, footnote };
    const drawn = figure ?? standalone(/** @type {SVGGraphicsElement} */ (picture.querySelector("svg")));
    return saveFigure(format, drawn, words, this.Plotly, this.look);
  }

  /** Handle the player's own messages, and pass the others to the host. @param {psr.Sent} sent */
  send(sent) {
    /** @param {psr.Message | null} message */
    const decide = (message) => {
      if (message?.walks && (this.#walk(message.walks) || !message.set)) return null;
      if (!message?.do) return message;
      const chosen = [...this.root.querySelectorAll("select")].filter(({ name }) => name);
      return { ...Object.fromEntries(chosen.map(({ name, value }) => [name, value])), ...message };
    };
    if (sent instanceof Function) this.host.send(async () => decide(await sent()));
    else if (sent?.goes) this.transport.seek(this.frameAt(sent.goes));
    else this.host.send(decide(sent));
  }

  /**
   * Change what is selected, draw, and fetch what only the host knows. Some pages act on a cell,
   * and that waits for a `commit`: a click or Enter, but not a move with the keys.
   * @param {Partial<Pick<Player, "cell" | "zoom" | "enlarged">>} changes
   */
  async inspect(changes, { remember = true, commit = false } = {}) {
    Object.assign(this, changes);
    const { cell, zoom, pointer } = this;
    this.details.keepFor({ cell, zoom });
    this.#draw();
    if (remember) this.#lastPlaces.set(this.scene.subject, this.place);
    this.host.moved(this.place);
    if (!(cell || zoom) || !pointer.canAsk) return;
    const message = await this.details.fetch({ frame: this.transport.index, panel: pointer.area.open, cell, zoom });
    if (message && commit) this.send(message);
  }

  /** Take one of the card's steps, of which showing its answer is the first. False if none is left. @param {number} by */
  #walk(by) {
    const { guess, card } = this;
    const isFirst = by > 0 && guess.question && !guess.isAnswered;
    if (!isFirst && card.walk(this, by)) return true;
    if (!guess.question || guess.isAnswered === by > 0) return false;
    guess.answer(by > 0);
    return true;
  }

  #moved() {
    const isSameChapter = this.frame.chapter === this.#chapter;
    this.#chapter = this.frame.chapter;
    this.inspect(isSameChapter ? {} : { cell: null, zoom: null });
  }

  #refit() {
    if (this.scene) this.#draw();
  }

  #draw() {
    const { card, stage } = this;
    const isRoomy = (card.choosesPanels || this.enlarged) && !NARROW.matches && !this.root.closest(".embedded");
    const scale = Number.parseFloat(getComputedStyle(this.root).fontSize) / 16 || 1;
    this.look = lookOf(this.#dark, scale * (isRoomy ? ROOMY : 1), this.#fonts);
    this.transport.draw();
    this.guess.draw();
    stage.write(this.frame, this.details.panels, 0);
    for (const area of this.areas) area.paint(this.look);
    // For a newcomer, the key to the codes waits until a figure has had to use them.
    const isGentle = card.choosesPanels || Boolean(this.frame.banner);
    stage.footnote.classList.toggle("unneeded", isGentle && !this.areas.some(({ plot }) => plot?.usesCodes));
    this.lookAhead.restart();
    this.pointer.draw();
  }
}
