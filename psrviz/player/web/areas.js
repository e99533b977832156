// One area of the grid. It shows one panel at a time, and offers the others as tabs.
import { Plot } from "./plots.js";
import { element, render } from "./text.js";

export class Area {
  constructor(name, panels, player) {
    Object.assign(this, { name, panels, player });
    this.tabs = element("div", { class: "tabs" });
    this.tools = element("div", { class: "tools" }, this.saver("svg"), this.saver("png"));
    this.text = element("div", { class: "text" });
    this.head = element("div", { class: "head" }, this.tabs);
    this.root = element("div", { class: "area", role: "group" }, this.head, this.tools, this.text);
    this.root.style.gridArea = name;
  }

  saver(format) {
    const title = `Save this figure as ${format.toUpperCase()}`;
    const button = element("button", { title }, format.toUpperCase());
    button.onclick = () => this.plot.save(format, this.open, this.player.look);
    return button;
  }

  /** `contentOf` gives a panel's content in this frame, if it has any. */
  draw(contentOf, preferred) {
    const offered = this.panels.filter(contentOf);
    this.open = preferred.findLast((name) => offered.includes(name)) ?? offered[0];
    this.drawTabs(offered);
    const content = contentOf(this.open);
    const isFigure = Boolean(content?.layout);
    this.root.classList.toggle("figure", isFigure);
    if (isFigure) {
      this.plot ??= this.addPlot();
      this.plot.draw(content, this.player.look);
      return;
    }
    this.clear();
    if (content !== this.written) {
      render(this.text, content ? [content] : [], (sent) => this.player.send(sent));
      if (!this.head.hidden) this.text.tabIndex = 0; // it may scroll
      this.written = content;
    }
  }

  drawTabs(offered) {
    const key = [this.open, ...offered].join();
    if (key === this.drawnTabs) return;
    this.drawnTabs = key;
    this.head.hidden = !this.open || this.open.startsWith("_");
    this.root.setAttribute("aria-label", this.open?.replace("_", "") ?? this.name);
    const hadFocus = this.tabs.contains(document.activeElement);
    const tabs = offered.map((name) => {
      if (offered.length === 1) return element("span", {}, name);
      const tab = element("button", { "aria-pressed": name === this.open }, name);
      tab.onclick = () => this.player.openTab(name);
      return tab;
    });
    this.tabs.replaceChildren(...tabs);
    if (hadFocus) tabs[offered.indexOf(this.open)].focus();
  }

  addPlot() {
    const plot = new Plot(this.player.Plotly);
    this.root.append(plot.root);
    this.player.watch(this, plot);
    return plot;
  }

  clear() {
    if (this.plot) this.player.resizes.unobserve(this.plot.root);
    this.plot?.remove();
    this.plot = null;
  }
}
