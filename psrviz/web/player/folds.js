// The areas that a scene keeps out of sight, and the row of buttons that opens their panels.
import { button, element } from "./text.js";

export class Folds {
  root = element("div", { class: "folds", role: "group", "aria-label": "Views" });
  #drawn = "";

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
  }

  /** The names of the scene's folded areas. */
  get areas() {
    return [...new Set(Object.keys(this.player.scene.folded?.grids ?? {}).flatMap((key) => key.split(" ")))];
  }

  /** The tabs that are wanted: those that a card highlights, and then the viewer's own. */
  get wanted() {
    return [...this.player.card.highlight, ...this.player.tabs];
  }

  /** The grid that shows the folded panels that are wanted, if any is. @param {psr.Frame} frame */
  gridFor({ panels }) {
    const { areas, folded } = this.player.scene;
    const isOpen = (/** @type {string} */ area) =>
      areas[area].some((name) => panels[name] && this.wanted.includes(name));
    return Object.entries(folded?.grids ?? {}).find(([key]) => key.split(" ").every(isOpen))?.[1];
  }

  /**
   * @param {psr.Frame} frame
   * @param {string[]} shown The panels on show.
   */
  write({ panels }, shown) {
    const { scene, card } = this.player;
    const every = this.areas.flatMap((area) => scene.areas[area]);
    const offered = card.choosesPanels ? [] : every.filter((name) => panels[name]);
    const open = offered.filter((name) => shown.includes(name));
    this.root.hidden = !offered.length;
    const key = [scene.folded?.home, offered, open].join("|");
    if (key === this.#drawn) return;
    this.#drawn = key;
    /** @type {(label: string, tabs: string[], isPressed: boolean) => HTMLElement} */
    const opener = (label, tabs, isPressed) =>
      button(label, () => this.player.replaceTabs(every, tabs), { "aria-pressed": isPressed });
    const hadFocus = this.root.contains(document.activeElement);
    this.root.replaceChildren(
      opener(scene.folded?.home ?? "", [], !open.length),
      ...offered.map((name) => opener(name, [name], open.includes(name))),
    );
    if (hadFocus) /** @type {HTMLElement} */ (this.root.querySelector("[aria-pressed=true]")).focus();
  }
}
