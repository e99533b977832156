// The player. It steps through a scene's frames on its own, and turns to its host for the rest.
// A host may offer: ask(question), a promise of detail; send(message), for buttons; and
// moved(place), to keep the URL. An export offers none of them.
import { Area } from "./areas.js";
import { cellAt, clamped, idsOf, lightUp, metaOf, placesOf, sentenceFor, windowOf } from "./cells.js";
import { listenToKeys } from "./keys.js";
import { lookOf } from "./plots.js";
import { Sliders } from "./sliders.js";
import { element, explained, render } from "./text.js";
import { Transport } from "./transport.js";
import { unpack } from "./unpack.js";

const OFFLINE = { problem: "The server did not answer. Reload the page." };
const LAST_PLACES = new Map(); // by subject

export class Player {
  constructor(parent, Plotly, host) {
    Object.assign(this, { Plotly, host, areas: [], details: {}, dark: false });
    this.transport = new Transport(() => this.moved());
    this.note = element("div", { class: "note", "aria-live": "polite" });
    this.caption = element("p", { class: "caption", "aria-live": "polite" });
    this.grid = element("div", { class: "grid" });
    this.line = element("p", { class: "line" });
    const parts = [this.note, this.transport.root, this.caption, this.grid, this.line];
    this.root = element("div", { class: `psr-player ${host.send ? "" : "alone"}` }, ...parts);
    parent.append(this.root);

    this.sliders = new Sliders(this.root, () => this.inspect({}));
    listenToKeys(this);
    this.resizes = new ResizeObserver(() => this.refit());
    this.resizes.observe(this.root);
  }

  setDark(dark) {
    this.dark = dark;
    this.refit();
  }

  /** Open a packed scene at `place`; without one, where the viewer last was. */
  show(packed, place) {
    const [before, scene] = [this.scene, unpack(packed)];
    const last = LAST_PLACES.get(scene.subject) ?? {};
    const { tabs = last.tabs, cell, zoom, play, slide, ...named } = place ?? { ...last, cell: null, zoom: null };
    if (place) LAST_PLACES.set(scene.subject, { tabs, ...named });
    Object.assign(this, { scene, tabs: tabs?.split(",") ?? [], details: {}, cell, zoom });
    this.sliders.place = slide;
    const isNew = scene.subject !== before?.subject;
    if (isNew || place) this.transport.pause();
    this.transport.load(scene.frames, frameAt(scene, named), play ?? (isNew && scene.speed));
    this.chapter = this.frame.chapter;
    const outline = (s) => JSON.stringify([s?.grid, s?.areas]);
    if (outline(scene) !== outline(before)) this.layOut();
    this.refit();
    this.inspect({}, false);
    if (play) this.transport.toggle();
  }

  /** Text from the page, such as a lesson's card, to go above the scene. */
  annotate(note) {
    render(this.note, note ? [note] : [], (message) => this.send(message));
    this.note.hidden = !note;
  }

  get frame() {
    return this.scene.frames[this.transport.index];
  }

  get place() {
    const { tabs, cell, zoom } = this;
    const entries = Object.entries({ ...this.frame.place, tabs: tabs.join(), slide: this.sliders.place, cell, zoom });
    return Object.fromEntries(entries.filter(([, value]) => value || value === 0));
  }

  /** The area whose heatmap can be selected from and zoomed. */
  get subject() {
    return this.host.ask && this.areas.find((area) => metaOf(area.plot)?.rows.ids);
  }

  layOut() {
    this.areas.forEach((area) => area.clear());
    this.areas = Object.entries(this.scene.areas).map(([name, panels]) => new Area(name, panels, this));
    this.grid.style.gridTemplate = this.scene.grid;
    this.grid.replaceChildren(...this.areas.map((area) => area.root));
  }

  /** Fill the room that there is, in the page's theme. */
  refit() {
    if (!this.scene) return;
    this.look = lookOf(this.root, this.dark);
    for (const { plot } of this.areas) if (plot) plot.measured = null;
    this.draw();
  }

  draw() {
    const { frame } = this;
    this.transport.draw();
    this.root.classList.toggle("at-end", frame === this.scene.frames.at(-1));
    const caption = this.sliders.pick(frame.caption);
    if (caption !== this.caption.textContent) render(this.caption, caption ? explained(caption) : []);
    const details = { ...this.details.zoom, ...this.details.cell };
    for (const area of this.areas) {
      area.root.classList.toggle("at-work", area.name === frame.at_work);
      area.draw((name) => this.sliders.pick(details[name] ?? frame.panels[name]), this.tabs);
    }
    this.sliders.draw();
    this.point();
  }

  moved() {
    if (this.frame.chapter !== this.chapter) Object.assign(this, { cell: null, zoom: null });
    this.chapter = this.frame.chapter;
    this.inspect({});
  }

  openTab(name) {
    const area = this.areas.find(({ panels }) => panels.includes(name));
    if (area === this.subject) this.zoom = null;
    this.tabs = [...this.tabs.filter((tab) => !area.panels.includes(tab)), name];
    this.inspect({});
  }

  send(message) {
    const chosen = [...this.root.querySelectorAll("select[name]")].map((s) => [s.name, s.value]);
    this.host.send(message.do ? { ...Object.fromEntries(chosen), ...message } : message);
  }

  /** Change the selected cell or the zoom, draw, and fetch what only the host knows. */
  async inspect(changes, remember = true) {
    Object.assign(this, changes);
    const ticket = (this.ticket = {});
    const kinds = ["zoom", "cell"].filter((kind) => this[kind]);
    this.details = Object.fromEntries(kinds.map((kind) => [kind, this.details[kind]]));
    this.problem = null;
    this.draw();
    if (remember) LAST_PLACES.set(this.scene.subject, this.place);
    this.host.moved?.(this.place);
    for (const kind of this.subject ? kinds : []) {
      const question = { frame: this.transport.index, panel: this.subject.open, zoom: this.zoom };
      question[kind] = this[kind];
      await this.asking; // one at a time, so that a held key cannot pile up work on the server
      if (ticket !== this.ticket) return;
      const answer = await (this.asking = this.host.ask(question).then(unpack, () => OFFLINE));
      if (ticket !== this.ticket) return;
      if (answer.send) return this.inspect({ cell: null }), this.send(answer.send);
      this.details[kind] = answer.panels;
      this.problem = answer.problem;
      this.draw();
    }
  }

  /** Follow the pointer over a new plot. */
  watch(area, plot) {
    this.resizes.observe(plot.root);
    plot.root.onpointermove = (event) => this.point(plot, cellAt(plot, event));
    plot.root.onpointerleave = () => this.point();
    plot.root.ondblclick = () => {
      plot.key = null; // an export zooms in Plotly alone, and only a redraw undoes that
      this.inspect({ zoom: null });
    };
    plot.root.onclick = (event) => {
      const cell = area === this.subject && cellAt(plot, event);
      if (cell) this.inspect({ cell: idsOf(metaOf(plot), cell).join() });
    };
    queueMicrotask(() =>
      plot.canvas.on?.("plotly_relayout", () => {
        if (area !== this.subject) return;
        const [[left, right], [bottom, top]] = [plot.axes.x.range, plot.axes.y.range];
        plot.key = null;
        this.inspect({ zoom: windowOf(metaOf(plot), [top, left], [bottom, right]) });
      }),
    );
  }

  get selected() {
    const { cell, subject } = this;
    return cell && subject ? placesOf(metaOf(subject.plot), cell.split(",").map(Number)) : null;
  }

  moveCell(down, across) {
    if (!this.subject) return;
    const meta = metaOf(this.subject.plot);
    const [row, column] = this.selected ?? [-down, -across];
    this.inspect({ cell: idsOf(meta, clamped(meta, [row + down, column + across])).join() });
  }

  zoomIn() {
    if (!this.subject) return;
    const meta = metaOf(this.subject.plot);
    const [row, column] = this.selected ?? [0, 0];
    const [down, across] = [meta.rows, meta.columns].map(({ ids }) => Math.max(3, ids.length / 6));
    this.inspect({ zoom: windowOf(meta, [row - down, column - across], [row + down, column + across]) });
  }

  /** Spell out a cell, and light its row and column in every heatmap that shares them. */
  point(plot, cell) {
    const { subject, selected } = this;
    if (!cell) [plot, cell] = [subject?.plot, selected];
    const lit = {};
    if (cell) {
      const { rows, columns } = metaOf(plot);
      Object.assign(lit, { [rows.kind]: rows.names[cell[0]], [columns.kind]: columns.names[cell[1]] });
    }
    const prompt = subject ? this.scene.prompt : "";
    const hint = this.zoom ? "Zoomed in: double-click or press Esc for the whole." : prompt;
    const text = this.problem ?? (cell ? sentenceFor(plot, cell) : `${hint} ${this.scene.footnote}`);
    if (text !== this.line.textContent) this.line.textContent = this.line.title = text;
    this.line.classList.toggle("spelled", Boolean(cell || this.problem));
    for (const area of this.areas) {
      if (area.plot) lightUp(area.plot, lit, area === subject && selected);
    }
  }
}

/** The last frame that agrees with `place`. If none does, the run has become shorter. */
function frameAt({ frames, opening }, place) {
  const keys = Object.keys(frames[0].place).filter((key) => key in place);
  if (!keys.length) return opening;
  const agrees = (frame) => keys.every((key) => String(frame.place[key]) === String(place[key]));
  const found = frames.findLastIndex(agrees);
  return found < 0 ? frames.length - 1 : found;
}
