// One area of the grid. It shows one panel at a time, and offers the others as tabs.
import { Plots } from "./plots.js";
import { element, render } from "./text.js";

export class Area {
  constructor(name, panels, player) {
    Object.assign(this, { name, panels, player, sizes: new Map() });
    this.tabs = element("div", { class: "tabs" });
    this.head = element("div", { class: "head" }, this.tabs);
    this.controls = new RichText("controls", player);
    this.text = new RichText("text", player);
    this.overlay = element("div", { class: "overlay" });
    this.picture = element("div", { class: "plot" }, this.overlay);
    this.plots = new Plots(this.picture, player.Plotly, (plot) => player.pointer.dragged(this, plot));
    const tools = [
      tool("⤢", "Enlarge this panel, or put it back", () => player.enlarge(this)),
      tool("SVG", "Save this figure as SVG", () => player.save(this, "svg")),
      tool("PNG", "Save this figure as PNG", () => player.save(this, "png")),
    ];
    const parts = [this.head, this.text.root, this.picture, this.controls.root];
    this.root = element("div", { class: "area", role: "group" }, ...parts, element("div", { class: "tools" }, ...tools));
    this.root.style.gridArea = name;
  }

  /** The figure on show, as drawn. */
  get plot() {
    return this.plots.current;
  }

  /** The panel to open among those that have content, and that content. */
  choose(contentOf, preferred) {
    const offered = this.panels.filter(contentOf);
    const open = preferred.findLast((name) => offered.includes(name)) ?? offered[0];
    return { offered, open, content: contentOf(open) };
  }

  /** Everything but the figure, whose size is known only once all the areas are written. */
  write(contentOf, preferred) {
    const { offered, open, content } = this.choose(contentOf, preferred);
    const variant = this.player.sliders.variantOf(content);
    Object.assign(this, { open, content, figure: variant?.layout ? variant : null });
    this.writeTabs(offered);
    this.root.classList.toggle("figure", Boolean(this.figure));
    this.root.classList.toggle("draggable", Boolean(content?.heights));
    this.text.write(this.figure ? null : variant);
    this.text.root.tabIndex = this.head.hidden || this.figure ? -1 : 0; // it may scroll
    this.controls.write(content?.controls);
    if (!this.figure) this.plots.hide();
  }

  measure(grid) {
    // Text gives its room to a figure, so an area of text also knows a figure's size.
    const { picture, text } = this;
    this.size = { width: picture.clientWidth, height: picture.offsetHeight + text.root.offsetHeight };
    this.sizes.set(this.shapeOf(grid, this.content), this.size);
  }

  paint(look) {
    if (this.figure && this.size.width && this.size.height) this.plots.show(this.figure, look, this.size);
  }

  /** Draw what this area would show of other content, at the size that it last had there. */
  prepare(grid, content, by, look) {
    const figure = this.player.sliders.variantOf(content, by);
    const size = this.sizes.get(this.shapeOf(grid, content)) ?? this.size;
    return Boolean(figure?.layout && size?.height && this.root.isConnected) && this.plots.prepare(figure, look, size);
  }

  shapeOf(grid, content) {
    return `${grid} ${Boolean(content?.controls)}`;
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
      const tab = element("button", { "aria-pressed": name === this.open }, name);
      tab.onclick = () => this.player.openTab(this, name);
      return tab;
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

function tool(label, title, onclick) {
  return Object.assign(element("button", { title }, label), { onclick });
}
