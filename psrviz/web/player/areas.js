// One area of the grid. It shows one panel at a time, and offers the others as tabs.
import { Plots } from "../plots/plots.js";
import { Combination } from "../widgets/combination.js";
import { World } from "../widgets/world.js";
import { button, element, render } from "./text.js";

/** @typedef {import("./player.js").Player} Player */

/**
 * @typedef {object} Setting What a widget may need to know of the player.
 * @property {psr.Size} size
 * @property {boolean} isFast Whether playback is too fast for motion.
 * @property {number} [column] The column of the selected cell of Z.
 * @property {string[]} highlight The names that a card highlights.
 */

const WIDGETS = { world: World, combination: Combination };

export class Area {
  tabs = element("div", { class: "tabs" });
  head = element("div", { class: "head" }, this.tabs);
  overlay = element("div", { class: "overlay" });
  picture = element("div", { class: "plot" }, this.overlay);
  /** The name of the panel on show. */
  open = "";
  /** @type {any} Its content, with all its variants. */
  content;
  /** @type {psr.Figure | null} */
  figure = null;
  /** @type {psr.World | psr.Combination | null} The content on show, if a widget draws it. */
  drawn = null;
  /** @type {World | Combination | null} */
  widget = null;
  size = { width: 0, height: 0 };
  #drawnTabs = "-";

  /**
   * @param {string} name
   * @param {string[]} panels
   * @param {Player} player
   */
  constructor(name, panels, player) {
    this.name = name;
    this.panels = panels;
    this.player = player;
    this.controls = new RichText("controls", player);
    this.text = new RichText("text", player);
    this.plots = new Plots(this.picture, player.Plotly);
    const tools = [
      button("⤢", () => player.enlarge(this), { title: "Enlarge this panel, or put it back" }),
      button("SVG", () => player.save(this, "svg"), { title: "Save this figure as SVG" }),
      button("PNG", () => player.save(this, "png"), { title: "Save this figure as PNG" }),
    ];
    const parts = [
      this.head,
      this.text.root,
      this.picture,
      element("div", { class: "tools" }, ...tools),
      this.controls.root,
    ];
    this.root = element("div", { class: "area", role: "group" }, ...parts);
    this.root.style.gridArea = name;
    player.pointer.watch(this);
  }

  /** The figure on show, as drawn. */
  get plot() {
    return this.plots.current;
  }

  /**
   * Write everything but the figure, whose size is known only once all the areas are written.
   * @param {(panel: string) => psr.Content | null | undefined} contentOf
   * @param {string[]} preferred The tabs that the viewer has opened, the latest last.
   * @param {number} notches How far to move every slider on.
   * @param {boolean} hasTabs A folded area has none, since its panels have buttons of their own.
   */
  write(contentOf, preferred, notches, hasTabs) {
    const offered = this.panels.filter(contentOf);
    this.open = preferred.findLast((name) => offered.includes(name)) ?? offered[0] ?? "";
    this.content = contentOf(this.open);
    const variant = this.player.sliders.variantOf(this.content, notches);
    const figure = variant?.layout ? variant : null;
    this.figure = figure;
    this.drawn = variant?.widget ? variant : null;
    this.#writeTabs(hasTabs ? offered : [this.open]);
    this.root.classList.toggle("figure", this.isPicture);
    this.root.classList.toggle("unsaved", this.drawn?.widget === "combination");
    this.root.classList.toggle("draggable", Boolean(this.content?.heights));
    this.root.classList.toggle("zoomable", figure?.layout.dragmode === "zoom");
    this.root.classList.toggle("scrolls", Boolean(figure?.least_size));
    this.text.write(this.isPicture ? null : variant);
    // What may scroll must be reachable by the keyboard.
    this.text.root.tabIndex = this.head.hidden || this.isPicture ? -1 : 0;
    if (figure?.least_size) this.picture.tabIndex = 0;
    this.controls.write(this.content?.controls);
    if (!figure) this.plots.hide();
    if (!this.drawn) this.widget?.root.remove();
  }

  get isPicture() {
    return Boolean(this.figure ?? this.drawn);
  }

  measure() {
    const { clientWidth, clientHeight } = this.picture;
    const [width, height] = (clientWidth && this.figure?.least_size) || [0, 0];
    this.size = { width: Math.max(clientWidth, width), height: Math.max(clientHeight, height) };
  }

  /** The figure, if there is room to draw it. */
  get paintable() {
    return this.size.width && this.size.height ? this.figure : null;
  }

  /** @param {psr.Look} look */
  paint(look) {
    if (this.paintable) this.plots.show(this.paintable, look, this.size, this.player.transport.isFast);
    if (this.drawn) this.#paintWidget(this.drawn);
  }

  /** @param {psr.World | psr.Combination} content */
  #paintWidget(content) {
    const { card, pointer, transport } = this.player;
    const Widget = WIDGETS[content.widget];
    if (!(this.widget instanceof Widget)) {
      this.widget?.root.remove();
      this.widget = new Widget();
    }
    if (this.widget.root.parentElement !== this.picture) this.picture.prepend(this.widget.root);
    const setting = {
      size: this.size,
      isFast: transport.isFast,
      column: pointer.selectedIds?.[1],
      highlight: card.highlight,
    };
    this.widget.draw(/** @type {any} */ (content), setting);
  }

  /** @param {string[]} offered */
  #writeTabs(offered) {
    const key = [this.open, ...offered].join();
    if (key === this.#drawnTabs) return;
    this.#drawnTabs = key;
    this.head.hidden = !this.open || this.open.startsWith("_");
    this.root.ariaLabel = this.open.replace("_", "") || this.name;
    const hadFocus = this.tabs.contains(document.activeElement);
    const tabs = offered.map((name) => {
      if (offered.length === 1) return element("span", {}, name);
      return button(name, () => this.player.openTab(this, name), { "aria-pressed": name === this.open });
    });
    this.tabs.replaceChildren(...tabs);
    if (hadFocus) tabs[offered.indexOf(this.open)]?.focus();
  }
}

/** A place for rich text, rewritten only when the text changes. */
export class RichText {
  /** @type {psr.Tree | null | undefined} */
  #tree;

  /**
   * @param {string} style
   * @param {Player} player
   */
  constructor(style, player) {
    this.player = player;
    this.root = element("div", { class: style });
  }

  /** @param {psr.Tree | null | undefined} tree */
  write(tree) {
    if (tree === this.#tree) return;
    this.#tree = tree;
    render(this.root, tree ? [tree] : [], (sent) => this.player.send(sent));
  }
}
