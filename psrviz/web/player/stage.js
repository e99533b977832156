// One frame, laid out: its words, and the grid of areas that it shows. It draws no figure.
import { Area, RichText } from "./areas.js";
import { rowsOf } from "./card.js";
import { Folds } from "./folds.js";
import { element, explained, render } from "./text.js";

export class Stage {
  /** @type {Area[]} Those on show. */
  areas = [];
  /** @type {Map<string, Area>} By name. One that is not on show keeps its drawn figures. */
  made = new Map();
  caption = element("p", { class: "caption", "aria-live": "polite" });
  grid = element("div", { class: "grid" });
  footnote = element("span");
  spelled = element("span", { class: "spelled" });
  line = element("p", { class: "line" }, this.footnote, this.spelled);
  root = element("div", { class: "psr-player" });
  #template = "";

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
    this.banner = new RichText("banner", player);
    this.folds = new Folds(player);
  }

  /**
   * Put the page's note and the transport's bar among the stage's own parts. The banner is under
   * the bar, so that the buttons stay under the hand when it goes.
   * @param {Node[]} notes
   * @param {Node} bar
   */
  assemble(notes, bar) {
    this.root.replaceChildren(...notes, bar, this.banner.root, this.caption, this.grid, this.folds.root, this.line);
  }

  /**
   * @param {psr.Frame} frame
   * @param {psr.Panels} details Panels to show over the frame's.
   * @param {number} notches How far to move every slider on.
   */
  write(frame, details, notches) {
    const { card, sliders, transport } = this.player;
    const { wanted, areas: folded } = this.folds;
    const { panels } = frame;
    this.#writeWords(frame, notches);
    const before = this.#template;
    this.#arrange(frame);
    const isSameLayout = this.#template === before;
    for (const area of this.areas) {
      area.write((name) => details[name] ?? panels[name], wanted, notches, !folded.includes(area.name));
      area.root.classList.toggle("at-work", area.name === frame.at_work);
      area.root.classList.toggle("highlighted", card.highlight.includes(area.open.replace("_", "")));
    }
    this.folds.write(
      frame,
      this.areas.map(({ open }) => open),
    );
    if (card.choosesPanels) this.#shareHeight();
    sliders.draw(this.root);
    // Measuring makes the browser lay the page out twice in a step, which fast playback has no time for.
    const isKnown = (/** @type {Area} */ area) => isSameLayout && transport.isFast && area.size.width > 0;
    for (const area of this.areas) if (area.isPicture && !isKnown(area)) area.measure();
  }

  /**
   * @param {string} name
   * @param {string[]} panels
   */
  areaFor(name, panels) {
    const known = this.made.get(name);
    if (known?.panels.join() === panels.join()) return known;
    known?.plots.clear();
    const area = new Area(name, panels, this.player);
    this.made.set(name, area);
    return area;
  }

  /**
   * On a phone, the style sheet shares the screen among a card's figures by these two numbers. Changing
   * one makes the browser style every figure again, so they are set only for a card.
   */
  #shareHeight() {
    this.grid.style.setProperty("--figures", String(this.areas.filter(({ isPicture }) => isPicture).length));
    for (const { root, figure } of this.areas) {
      root.style.setProperty("--rows", figure?.layout.meta?.rows?.names.length ?? 0);
    }
  }

  /** @type {(frame: psr.Frame, notches: number) => void} */
  #writeWords(frame, notches) {
    const { card, note, scene, sliders, zoom } = this.player;
    this.root.classList.toggle("bare", !card.showsCaption);
    this.root.classList.toggle("chosen", card.choosesPanels);
    this.root.classList.toggle("has-steps", !scene.live && scene.frames.some(({ step }) => step));
    this.banner.write(note.firstChild || card.isGiven ? null : frame.banner);
    const caption = card.showsCaption ? sliders.variantOf(frame.caption, notches) : card.briefOf(frame);
    if (caption !== this.caption.textContent) render(this.caption, caption ? explained(caption) : []);
    const hasMatrix = !frame.grid || frame.grid.includes('"z ');
    const prompt = hasMatrix && !card.choosesPanels ? scene.prompt : "";
    const hint = zoom ? "Zoomed in: double-click or press Esc for the whole." : prompt;
    render(this.footnote, [`${hint} ${scene.footnote}`]);
  }

  /**
   * Lay the areas out by the card's choice of panels, else by the frame's grid, else by the scene's.
   * @param {psr.Frame} frame
   */
  #arrange(frame) {
    const { card, scene, enlarged } = this.player;
    const own = { areas: scene.areas, grid: frame.grid || scene.grid };
    if (!card.choosesPanels) own.grid = this.folds.gridFor(frame) ?? own.grid;
    const { grid, areas } = card.choosesPanels ? card.layoutOf(own.areas, own.grid, this.folds.areas) : own;
    const names = [...new Set(rowsOf(grid).flatMap((row) => row.names))];
    const [template, wanted] = enlarged && names.includes(enlarged) ? [`"${enlarged}" 1fr`, [enlarged]] : [grid, names];
    const shown = wanted.filter((name) => areas[name]).map((name) => this.areaFor(name, areas[name]));
    for (const area of this.areas) if (!shown.includes(area)) area.root.remove();
    for (const [i, { root }] of shown.entries()) {
      if (this.grid.children[i] !== root) this.grid.insertBefore(root, this.grid.children[i]);
    }
    if (template !== this.#template) this.grid.style.gridTemplate = template;
    this.areas = shown;
    this.#template = template;
  }
}
