// The player. It steps through a scene's frames on its own, and turns to its host for the rest.
// The host has ask(question), a promise of detail; send(message), for buttons; and
// moved(place), to keep the URL.
import { Card } from "./card.js";
import { listenToKeys } from "./keys.js";
import { LookAhead } from "./look-ahead.js";
import { lookOf } from "./plots.js";
import { Pointer } from "./pointer.js";
import { saveFigure } from "./saving.js";
import { Sliders } from "./sliders.js";
import { Stage } from "./stage.js";
import { element, render } from "./text.js";
import { Transport } from "./transport.js";
import { unpack } from "./unpack.js";

const OFFLINE = { problem: "The server did not answer. Reload the page." };
const NARROW = matchMedia("(max-width: 800px)");
const LAST_PLACES = new Map(); // by subject

export class Player {
  constructor(parent, Plotly, host) {
    Object.assign(this, { Plotly, host, details: {}, dark: false, fonts: 0, card: new Card() });
    this.transport = new Transport(() => this.moved());
    this.sliders = new Sliders();
    this.note = element("div", { class: "note", "aria-live": "polite" });
    this.stage = new Stage(this);
    this.stage.assemble(this.note, this.transport.root);
    this.lookAhead = new LookAhead(this);
    this.root = this.stage.root;
    parent.append(this.root);

    this.pointer = new Pointer(this);
    listenToKeys(this);
    this.root.addEventListener("input", ({ target }) => {
      if (target.slides) this.slide(target.slides[0], Number(target.value));
    });
    new ResizeObserver(() => this.refit()).observe(this.root);
    document.fonts.addEventListener("loadingdone", () => this.refit(this.fonts++));
  }

  setDark(dark) {
    this.dark = dark;
    this.refit();
  }

  /** Open a scene, packed or not, at `place`; without one, where the viewer last was. */
  show(given, place) {
    const [before, scene] = [this.scene, unpack(given)];
    const last = LAST_PLACES.get(scene.subject) ?? {};
    const { tabs = last.tabs, cell, zoom, play, slide, walked, ...named } = place ?? { ...last, cell: null, zoom: null };
    if (place) LAST_PLACES.set(scene.subject, { tabs, ...named });
    Object.assign(this, { scene, tabs: tabs?.split(",") ?? [], details: {}, cell, zoom });
    this.sliders.text = slide;
    const isNew = scene.subject !== before?.subject;
    if (isNew) this.enlarged = null;
    if (isNew || place) this.transport.pause();
    this.transport.load(scene.frames, this.frameAt(named), play ?? (isNew && scene.speed));
    this.chapter = this.frame.chapter;
    this.inspect({}, { remember: false });
    if (play) this.transport.toggle();
    if (walked) this.card.walk(this, Infinity);
  }

  /** Text from the page, such as a lesson's card, to go above the scene. */
  annotate(note) {
    render(this.note, note ? [note] : [], (message) => this.send(message));
    this.note.hidden = !note;
    this.note.classList.toggle("of-lesson", Boolean(note?.[1].card));
    this.card = new Card(note?.[1].card);
  }

  get frame() {
    return this.scene.frames[this.transport.index];
  }

  get areas() {
    return this.stage.areas;
  }

  get place() {
    const { tabs, cell, zoom, sliders } = this;
    const entries = Object.entries({ ...this.frame.place, tabs: tabs.join(), slide: sliders.text, cell, zoom });
    return Object.fromEntries(entries.filter(([, value]) => value || value === 0));
  }

  /** The last frame that agrees with `place`, in the first chapter that has one. */
  frameAt(place) {
    const { frames, opening } = this.scene;
    const keys = Object.keys(frames[0].place).filter((key) => key in place);
    if (!keys.length) return opening;
    const agrees = (frame) => keys.every((key) => String(frame.place[key]) === String(place[key]));
    const first = frames.find(agrees);
    // If none agrees, the run has become shorter: go to the end of its last iteration.
    const { chapter } = first ?? frames.find((frame) => frame.place[keys[0]] === frames.at(-1).place[keys[0]]);
    return frames.findLastIndex((frame) => frame.chapter === chapter && (!first || agrees(frame)));
  }

  currentLook() {
    // Few panels leave room for larger type, but not on a phone.
    const isRoomy = (this.card.choosesPanels || this.enlarged) && !NARROW.matches;
    return lookOf(this.dark, (parseFloat(getComputedStyle(this.root).fontSize) / 16) * (isRoomy ? 1.25 : 1), this.fonts);
  }

  /** Fill the room that there is, in the page's theme. */
  refit() {
    if (this.scene) this.draw();
  }

  draw() {
    this.look = this.currentLook();
    this.transport.draw();
    this.stage.write(this.frame, { details: { ...this.details.zoom, ...this.details.cell } });
    this.areas.forEach((area) => area.paint(this.look));
    // For a newcomer, the key to the codes waits until a figure has had to use them.
    const isUnneeded = Boolean(this.card.choosesPanels || this.frame.banner) && !this.areas.some(({ plot }) => plot?.usesCodes);
    this.stage.footnote.classList.toggle("unneeded", isUnneeded);
    this.lookAhead.restart();
    this.pointer.draw();
  }

  /** Put a sentence, or else any problem, in place of the footnote. */
  say(sentence) {
    const [text, { spelled }] = [this.problem ?? sentence, this.stage];
    if (text !== spelled.textContent) spelled.textContent = text;
  }

  moved() {
    if (this.frame.chapter !== this.chapter) Object.assign(this, { cell: null, zoom: null });
    this.chapter = this.frame.chapter;
    this.inspect({});
  }

  slide(name, stop) {
    this.sliders.moved.set(name, stop);
    this.inspect({});
  }

  openTab(area, name) {
    if (area === this.pointer.area) this.zoom = null;
    this.tabs = [...this.tabs.filter((tab) => !area.panels.includes(tab)), name];
    this.inspect({});
  }

  enlarge(area) {
    this.enlarged = this.enlarged ? null : area?.name;
    this.inspect({});
  }

  save({ figure, open }, format) {
    const name = open.replace("_", "");
    const { source, footnote } = this.scene;
    const words = { name, title: [name, this.frame.heading].filter(Boolean).join(" · "), source, footnote };
    return saveFigure(format, figure, words, this.Plotly, this.look);
  }

  /** A message that is a function is decided only when its turn comes. */
  send(message) {
    const decide = (sent) => {
      if (sent?.walks && (this.card.walk(this, sent.walks) || !sent.set)) return null;
      if (!sent?.do) return sent;
      const chosen = [...this.root.querySelectorAll("select[name]")].map((s) => [s.name, s.value]);
      return { ...Object.fromEntries(chosen), ...sent };
    };
    if (message.goes) this.transport.seek(this.frameAt(message.goes));
    else this.host.send(message instanceof Function ? () => decide(message()) : decide(message));
  }

  /**
   * Change the selected cell or the zoom, draw, and fetch what only the host knows. Some pages act
   * on a cell, and that waits for a `commit`: a click or Enter, but not a move with the keys.
   */
  async inspect(changes, { remember = true, commit = false } = {}) {
    Object.assign(this, changes);
    const ticket = (this.ticket = {});
    const kinds = ["zoom", "cell"].filter((kind) => this[kind]);
    this.details = Object.fromEntries(kinds.map((kind) => [kind, this.details[kind]]));
    this.problem = null;
    this.draw();
    if (remember) LAST_PLACES.set(this.scene.subject, this.place);
    this.host.moved(this.place);
    for (const kind of kinds.length && this.pointer.canAsk ? kinds : []) {
      const question = { frame: this.transport.index, panel: this.pointer.area.open, zoom: this.zoom };
      question[kind] = this[kind];
      await this.asking; // one at a time, so that a held key cannot pile up work on the server
      if (ticket !== this.ticket) return;
      const answer = await (this.asking = this.host.ask(question).then(unpack, () => OFFLINE));
      if (ticket !== this.ticket) return;
      if (answer.send && commit) return this.send(answer.send);
      this.details[kind] = answer.panels;
      this.problem = answer.problem;
      this.draw();
    }
  }
}
