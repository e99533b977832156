// Drawing figures: the page's theme and type size, overlays, and saving for slides.
import { COLOURS, DARK } from "./constants.js";
import { nudge } from "./nudge.js";
import { rasterise } from "./raster.js";
import { element } from "./text.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const SMALLEST = 0.5;

export class Plot {
  constructor(Plotly) {
    Object.assign(this, { Plotly, revision: 0 });
    this.canvas = element("div", { class: "canvas" });
    this.overlay = element("div", { class: "overlay" });
    this.cursors = element("div", { class: "overlay" });
    this.root = element("div", { class: "plot" }, this.canvas, this.overlay, this.cursors);
  }

  draw(figure, look) {
    const { width, height } = this.size;
    const key = `${width} ${height} ${look.dark} ${look.scale}`;
    const redraw = () => {
      const { data, layout } = dress(figure, look, this.size);
      rasterise({ data, layout });
      // A new revision, because the SVG may have been nudged away from what Plotly last drew.
      const sized = { ...layout, width, height, datarevision: ++this.revision };
      this.Plotly.react(this.canvas, data, sized, CONFIG);
    };
    if (key !== this.key || figure.data !== this.figure.data || figure.layout !== this.figure.layout) {
      clearTimeout(this.settling);
      if (key === this.key && nudge(this.canvas, this.figure, figure, look)) {
        this.settling = setTimeout(redraw, 300);
      } else redraw();
    }
    Object.assign(this, { figure, key });
    const lines = figure.cursor === undefined ? [] : this.cursorAt(figure.cursor);
    this.cursors.replaceChildren(...lines);
  }

  /** Known from the last resize, since measuring in mid-draw would force a layout. */
  get size() {
    return (this.measured ??= this.root.getBoundingClientRect());
  }

  get axes() {
    return { x: this.canvas._fullLayout.xaxis, y: this.canvas._fullLayout.yaxis };
  }

  cursorAt(time) {
    const { xaxis, xaxis2, yaxis } = this.canvas._fullLayout;
    return [xaxis, xaxis2]
      .filter(Boolean)
      .map((x) => {
        const width = x.l2p(1) - x.l2p(0);
        return box("band", x._offset + x.l2p(time) - width / 2, yaxis._offset, width, yaxis._length);
      });
  }

  async save(format, name, look) {
    const { data, layout } = dress(this.figure, look, this.size);
    const solid = { ...layout, paper_bgcolor: look.colour(COLOURS.paper) };
    const { width, height } = this.size;
    const options = { format, width, height, scale: format === "png" ? 3 : 1 };
    const href = await this.Plotly.toImage({ data, layout: solid }, options);
    element("a", { href, download: `${name}.${format}` }).click();
  }

  remove() {
    clearTimeout(this.settling);
    this.Plotly.purge(this.canvas);
    this.root.remove();
  }
}

export function box(kind, left, top, width, height) {
  const made = element("div", { class: kind });
  made.style.cssText = `left:${left}px; top:${top}px; width:${width}px; height:${height}px`;
  return made;
}

/** How the page around `root` looks just now. */
export function lookOf(root, dark) {
  const scale = parseFloat(getComputedStyle(root).fontSize) / 16;
  return { dark, scale, colour: (light) => (dark && Object.hasOwn(DARK, light) ? DARK[light] : light) };
}

/** The largest type at which the labels on the axes stay apart. */
function largestScale({ margin, xaxis, yaxis }, { width, height }) {
  const needed = (axis, each) => {
    const [from, to] = axis.domain ?? [0, 1];
    const shrunk = (axis.tickfont?.size ?? 16) / 16;
    return Math.max(80, ((axis.ticktext?.length ?? 0) * each * shrunk) / (to - from));
  };
  const words = xaxis.ticktext?.flatMap((text) => text.split("<br>")) ?? [];
  const across = xaxis.tickangle ? 13 : 5 + 7.2 * Math.max(0, ...words.map((word) => word.length));
  return Math.min(
    width / (margin.l + margin.r + needed(xaxis, across)),
    height / (margin.t + margin.b + needed(yaxis, 14)),
  );
}

/** A copy that Plotly may write to, in the page's colours and type size. */
function dress(figure, look, size) {
  const scale = Math.max(SMALLEST, Math.min(look.scale, largestScale(figure.layout, size)));
  function copy(value, key) {
    if (typeof value === "string") return look.colour(value);
    if (typeof value === "number" && ["size", "l", "r", "t", "b"].includes(key)) return value * scale;
    if (value === null || typeof value !== "object" || ["x", "y", "z"].includes(key)) return value;
    if (Array.isArray(value)) return value.map((item) => copy(item));
    return Object.fromEntries(Object.keys(value).map((k) => [k, k === "meta" ? {} : copy(value[k], k)]));
  }
  return copy(figure);
}
