// A lesson's card in the player: the panels that it shows, and the steps that a remote walks.

const CAPTION = "Caption";

/** Return the rows of a CSS grid-template, each with the names of its areas and its height. @param {string} grid */
export const rowsOf = (grid) =>
  [...grid.matchAll(/"([^"]*)"\s*(\w*)/g)].map(([, names, height]) => ({ names: names.trim().split(/\s+/), height }));

export class Card {
  /**
   * @param {psr.Card | null} [given] Without one, everything is shown.
   * @param {() => boolean} isAnswered Whether the answer to its question is on show.
   */
  constructor(given, isAnswered = () => false) {
    this.isGiven = Boolean(given);
    this.given = given;
    this.isAnswered = isAnswered;
    this.highlight = given?.highlight ?? [];
    this.steps = given?.steps ?? 0;
    this.slide = given?.slide ?? "";
    this.place = given?.place ?? {};
  }

  /** The names of the panels to show. With none, the whole view is shown. */
  get show() {
    const later = this.given?.guess?.show;
    return later?.length && this.isAnswered() ? later : (this.given?.show ?? []);
  }

  get choosesPanels() {
    return this.show.length > 0;
  }

  get showsCaption() {
    return !this.choosesPanels || this.show.includes(CAPTION);
  }

  /**
   * Return a short line that says which step the card has reached. It replaces a hidden caption.
   * @param {psr.Frame} frame
   */
  briefOf({ brief, heading, step }) {
    return this.steps && !this.slide ? brief || [heading, step].filter(Boolean).join(": ") : "";
  }

  /**
   * The card's panels side by side. As in the view's own grid, a strip of text keeps a row to
   * itself, and the main picture, which is the first, is the widest, unless a folded one is beside it.
   * @param {psr.Scene["areas"]} areas
   * @param {string} grid
   * @param {string[]} folded The names of the folded areas.
   */
  layoutOf(areas, grid, folded) {
    const rows = rowsOf(grid);
    const homes = (/** @type {string} */ name) => Object.keys(areas).filter((area) => areas[area].includes(name));
    const isStrip = (/** @type {string} */ name) =>
      rows.some(({ names, height }) => height === "auto" && homes(name).includes(names[0]));
    const main = rows.find(({ height }) => height !== "auto")?.names[0] ?? "";
    const shown = this.#names.filter((name) => homes(name).length);
    const panels = shown.filter((name) => !isStrip(name));
    const areaOf = (/** @type {string} */ name) => `card${shown.indexOf(name)}`;
    const strip = (/** @type {string} */ name) =>
      `"${Array(panels.length || 1)
        .fill(areaOf(name))
        .join(" ")}" auto`;
    const middle = `"${panels.map(areaOf).join(" ") || "."}" 1fr`;
    const lines = shown.flatMap((name) => (isStrip(name) ? [strip(name)] : name === panels[0] ? [middle] : []));
    const isMain = (/** @type {string} */ name) => homes(name).includes(main);
    const unfolded = panels.some(isMain) && panels.find((name) => homes(name).some((area) => folded.includes(area)));
    const widths = panels.map((name) => (name === unfolded ? "2.2fr" : isMain(name) && !unfolded ? "1.5fr" : "1fr"));
    return {
      grid: `${(panels.length ? lines : [...lines, middle]).join(" ")} / ${widths.join(" ") || "1fr"}`,
      areas: Object.fromEntries(shown.map((name) => [areaOf(name), [name]])),
    };
  }

  /**
   * The first and the last frame that the viewer can reach from `index`: those around it that have
   * any of the card's panels. Elsewhere the card would be blank.
   * @param {psr.Scene} scene
   * @param {number} index
   */
  reach({ frames, live }, index) {
    const hasPanel = (/** @type {number} */ i) => frames[i] && this.#names.some((name) => frames[i].panels[name]);
    if (live || !hasPanel(index)) return [0, frames.length - 1];
    let [first, last] = [index, index];
    while (hasPanel(first - 1)) first--;
    while (hasPanel(last + 1)) last++;
    return [first, last];
  }

  /**
   * Take that many of the card's own steps, on or back. False if there is none left that way.
   * @param {import("./player.js").Player} player
   * @param {number} by
   */
  walk(player, by) {
    const slider = player.sliderNamed(this.slide);
    if (this.slide && !slider) return false;
    const start = slider ? slider.opening : player.frameAt(this.place);
    const end = Math.max(0, Math.min((slider ? slider.stops : player.scene.frames).length - 1, start + this.steps));
    const now = slider ? slider.stop : player.transport.index;
    const way = Math.sign(by) * Math.sign(this.steps);
    const left = ((by > 0 ? end : start) - now) * way;
    if (left <= 0) return false;
    const next = now + way * Math.min(Math.abs(by), left);
    if (slider) player.slide(this.slide, next);
    else player.transport.seek(next);
    return true;
  }

  /** A panel whose name begins with _ is named without it on a card. */
  get #names() {
    return this.show.flatMap((name) => [name, `_${name}`]);
  }
}
