// One frame, laid out: its words, and the grid of areas that it shows. It draws no figure.
import { Area, RichText } from "./areas.js";
import { rowsOf } from "./card.js";
import { element, explained, render } from "./text.js";

export class Stage {
  constructor(player) {
    Object.assign(this, { player, areas: [], made: new Map() });
    this.banner = new RichText("banner", player);
    this.caption = element("p", { class: "caption", "aria-live": "polite" });
    this.grid = element("div", { class: "grid" });
    [this.footnote, this.spelled] = [element("span"), element("span", { class: "spelled" })];
    this.line = element("p", { class: "line" }, this.footnote, this.spelled);
    this.root = element("div", { class: "psr-player" });
  }

  /** Put the page's note and the transport's bar among the stage's own parts. */
  assemble(note, bar) {
    this.root.replaceChildren(note, this.banner.root, bar, this.caption, this.grid, this.line);
  }

  /** `details` are panels to show over the frame's, and `notches` moves every slider on. */
  write(frame, { details = {}, notches = 0 }) {
    const { card, sliders, tabs } = this.player;
    this.writeWords(frame, notches);
    this.arrange(frame);
    for (const area of this.areas) {
      area.write((name) => details[name] ?? frame.panels[name], tabs, notches);
      area.root.classList.toggle("at-work", area.name === frame.at_work);
      area.root.classList.toggle("highlighted", card.highlight.includes(area.open?.replace("_", "")));
    }
    this.grid.style.setProperty("--figures", this.areas.filter(({ figure }) => figure).length);
    sliders.draw(this.root);
    this.areas.forEach((area) => area.measure());
  }

  areaFor(name, panels) {
    const known = this.made.get(name);
    if (known?.panels.join() === panels.join()) return known;
    known?.plots.clear();
    this.made.set(name, new Area(name, panels, this.player));
    return this.made.get(name);
  }

  writeWords(frame, notches) {
    const { card, note, scene, sliders, zoom } = this.player;
    this.root.classList.toggle("bare", !card.showsCaption);
    this.banner.write(note.firstChild ? null : frame.banner);
    this.root.classList.toggle("chosen", card.choosesPanels);
    const caption = card.showsCaption ? sliders.variantOf(frame.caption, notches) : card.briefOf(frame);
    if (caption !== this.caption.textContent) render(this.caption, caption ? explained(caption) : []);
    const prompt = !frame.grid && !card.choosesPanels ? scene.prompt : "";
    const hint = zoom ? "Zoomed in: double-click or press Esc for the whole." : prompt;
    render(this.footnote, [`${hint} ${scene.footnote}`]);
  }

  arrange(frame) {
    const { template, shown } = this.layoutOf(frame);
    const areas = shown.map((each) => this.areaFor(...each));
    for (const area of this.areas) if (!areas.includes(area)) area.root.remove();
    areas.forEach(({ root }, i) => this.grid.children[i] === root || this.grid.insertBefore(root, this.grid.children[i]));
    if (template !== this.template) this.grid.style.gridTemplate = template;
    Object.assign(this, { areas, template });
  }

  /** A card's choice of panels, else the frame's own grid, else the scene's. */
  layoutOf(frame) {
    const { card, scene, enlarged } = this.player;
    const own = { areas: scene.areas, grid: frame.grid || scene.grid };
    const { grid, areas } = card.choosesPanels ? card.layoutOf(own.areas, own.grid) : own;
    const names = new Set(rowsOf(grid).flatMap((row) => row.names));
    const [template, wanted] = names.has(enlarged) ? [`"${enlarged}" 1fr`, [enlarged]] : [grid, [...names]];
    return { template, shown: wanted.filter((name) => areas[name]).map((name) => [name, areas[name]]) };
  }
}
