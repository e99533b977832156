// A lesson's card in the player: the panels that it shows, and the steps that a remote walks.

const CAPTION = "Caption";

/** The rows of a CSS grid-template: the names of their areas, and their heights. */
export const rowsOf = (grid) =>
  [...grid.matchAll(/"([^"]*)"\s*(\w*)/g)].map(([, names, height]) => ({ names: names.trim().split(/\s+/), height }));

export class Card {
  /** From teaching/lesson.py. Without a card, everything is shown. */
  constructor({ show = [], highlight = [], steps = 0, slide = "", place = {} } = {}) {
    Object.assign(this, { show: [...show], highlight: [...highlight], steps, slide, place });
  }

  get choosesPanels() {
    return this.show.length > 0;
  }

  get showsCaption() {
    return !this.choosesPanels || this.show.includes(CAPTION);
  }

  /** Where the card's own steps have led, for when the caption is not on show. */
  briefOf({ brief, heading, step }) {
    return this.steps && !this.slide ? brief || [heading, step].filter(Boolean).join(": ") : "";
  }

  /**
   * The card's panels side by side. As in the view's own `grid`, a strip of text keeps a row to
   * itself, and the main picture, which is the first, is the widest.
   */
  layoutOf(areas, grid) {
    const rows = rowsOf(grid);
    const homes = (name) => Object.keys(areas).filter((area) => areas[area].includes(name));
    const isStrip = (name) => rows.some(({ names, height }) => height === "auto" && homes(name).includes(names[0]));
    const main = rows.find(({ height }) => height !== "auto")?.names[0];
    const shown = this.show.flatMap((name) => [name, `_${name}`]).filter((name) => homes(name).length);
    const panels = shown.filter((name) => !isStrip(name));
    const areaOf = (name) => `card${shown.indexOf(name)}`;
    const strip = (name) => `"${Array(panels.length || 1).fill(areaOf(name)).join(" ")}" auto`;
    const middle = `"${panels.map(areaOf).join(" ") || "."}" 1fr`;
    const lines = shown.flatMap((name) => (isStrip(name) ? [strip(name)] : name === panels[0] ? [middle] : []));
    const widths = panels.map((name) => (homes(name).includes(main) ? "1.5fr" : "1fr"));
    return {
      grid: `${(panels.length ? lines : [...lines, middle]).join(" ")} / ${widths.join(" ") || "1fr"}`,
      areas: Object.fromEntries(shown.map((name) => [areaOf(name), [name]])),
    };
  }

  /** Take that many of the card's own steps, on or back. False if there is none left that way. */
  walk(player, by) {
    const slider = [...player.root.querySelectorAll(".slides")].find(({ slides }) => slides[0] === this.slide);
    if (this.slide && !slider) return false;
    const start = slider ? slider.slides[2] : player.frameAt(this.place);
    const last = (slider ? slider.slides[1] : player.scene.frames).length - 1;
    const end = Math.max(0, Math.min(last, start + this.steps));
    const now = slider ? Number(slider.value) : player.transport.index;
    const way = Math.sign(by) * Math.sign(this.steps);
    const left = ((by > 0 ? end : start) - now) * way;
    if (left <= 0) return false;
    const next = now + way * Math.min(Math.abs(by), left);
    if (slider) player.slide(this.slide, next);
    else player.transport.seek(next);
    return true;
  }
}
