// One area of the grid. It shows one panel at a time, and offers the others as tabs.
import { Plots } from "./plots.js";
import { button, element, render } from "./text.js";

export class Area {
  constructor(name, panels, player) {
    Object.assign(this, { name, panels, player });
    this.tabs = element("div", { class: "tabs" });
    this.head = element("div", { class: "head" }, this.tabs);
    this.controls = new RichText("controls", player);
    this.text = new RichText("text", player);
    this.overlay = element("div", { class: "overlay" });
    this.picture = element("div", { class: "plot" }, this.overlay);
    this.plots = new Plots(this.picture, player.Plotly, (plot) => player.pointer.dragged(this, plot));
    const tools = [
      button("⤢", () => player.enlarge(this), { title: "Enlarge this panel, or put it back" }),
      button("SVG", () => player.save(this, "svg"), { title: "Save this figure as SVG" }),
      button("PNG", () => player.save(this, "png"), { title: "Save this figure as PNG" }),
    ];
    const parts = [this.head, this.text.root, this.picture, this.controls.root];
    this.root = element("div", { class: "area", role: "group" }, ...parts, element("div", { class: "tools" }, ...tools));
    this.root.style.gridArea = name;
    player.pointer.watch(this);
  }

  /** The figure on show, as drawn. */
  get plot() {
    return this.plots.current;
  }

  /** Everything but the figure, whose size is known only once all the areas are written. */
  write(contentOf, preferred, notches) {
    const offered = this.panels.filter(contentOf);
    const open = preferred.findLast((name) => offered.includes(name)) ?? offered[0];
    const content = contentOf(open);
    const variant = this.player.sliders.variantOf(content, notches);
    Object.assign(this, { open, content, figure: variant?.layout ? variant : null });
    this.writeTabs(offered);
    this.root.classList.toggle("figure", Boolean(this.figure));
    this.root.style.setProperty("--rows", this.figure?.layout.meta?.rows?.names.length ?? 0);
    this.root.classList.toggle("draggable", Boolean(content?.heights));
    this.text.write(this.figure ? null : variant);
    this.text.root.tabIndex = this.head.hidden || this.figure ? -1 : 0; // it may scroll
    this.controls.write(content?.controls);
    if (!this.figure) this.plots.hide();
  }

  measure() {
    this.size = { width: this.picture.clientWidth, height: this.picture.offsetHeight };
  }

  get canPaint() {
    return Boolean(this.figure && this.size.width && this.size.height);
  }

  paint(look) {
    if (this.canPaint) this.plots.show(this.figure, look, this.size, this.player.transport.isFast);
  }

  writeTabs(offered) {
    const key = [this.open, ...offered].join();
    if (key === this.drawnTabs) return;
    this.drawnTabs = key;
    this.head.hidden = !this.open || this.open.startsWith("_");
    this.root.setAttribute("aria-label", this.open?.replace("_", "") ?? this.name);
    const hadFocus = this.tabs.contains(document.activeElement);
    const tabs = offered.map((name) => {
      if (offered.length === 1) return element("span", {}, name);
      return button(name, () => this.player.openTab(this, name), { "aria-pressed": name === this.open });
    });
    this.tabs.replaceChildren(...tabs);
    if (hadFocus) tabs[offered.indexOf(this.open)].focus();
  }
}

/** A place for rich text, rewritten only when the text changes. */
export class RichText {
  constructor(style, player) {
    Object.assign(this, { player, root: element("div", { class: style }) });
  }

  write(node) {
    if (node === this.node) return;
    this.node = node;
    render(this.root, node ? [node] : [], (sent) => this.player.send(sent));
  }
}
