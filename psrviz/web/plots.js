// Drawing figures in the page's colours and type size, and keeping them for the next visit.
import { COLOURS, DARK } from "./constants.js";
import { declutter, fit } from "./fit.js";
import { SMALLEST } from "./measure.js";
import { axisOf, moverOf, retouch } from "./plotly-internals.js";
import { rasterise } from "./raster.js";
import { element } from "./text.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const KEPT = 14; // drawn figures in one area
const SETTLE = 300; // milliseconds after which a figure that was moved in place is drawn properly

/** The colours and type size of the page. `key` changes whenever figures must be drawn again. */
export function lookOf(dark, scale, revision = 0) {
  const colour = (light) => (dark && Object.hasOwn(DARK, light) ? DARK[light] : light);
  return { scale, colour, key: `${dark} ${scale} ${revision}` };
}

/** One drawn figure. */
export class Plot {
  constructor(Plotly, onZoom) {
    Object.assign(this, { Plotly, onZoom, revision: 0 });
    this.canvas = element("div", { class: "canvas" });
  }

  draw(figure, look, size) {
    const { data, layout } = themed(figure, look, size);
    this.usesCodes = fit({ data, layout }, figure.layout.meta?.longer, size);
    rasterise({ data, layout });
    // A new revision, because the SVG may have been moved away from what Plotly last drew.
    this.Plotly.react(this.canvas, data, { ...layout, ...size, datarevision: ++this.revision }, CONFIG);
    if (this.revision === 1) this.canvas.on("plotly_relayout", () => this.onZoom?.(this));
    retouch(this.canvas, look.colour(COLOURS.paper));
    declutter(this.canvas);
    Object.assign(this, { figure, key: keyOf(look, size) });
  }

  axis(key) {
    return axisOf(this.canvas, key);
  }

  shows({ data, layout }) {
    return data === this.figure.data && layout === this.figure.layout;
  }

  remove() {
    this.canvas.remove();
    setTimeout(() => this.Plotly.purge(this.canvas)); // Plotly tidies up a drawing a moment later
  }
}

/**
 * The figures that one area has shown or is about to. Plotly takes tens of milliseconds to draw
 * one, so a step only swaps in a finished figure, or moves the bars of the one on show.
 */
export class Plots {
  constructor(parent, Plotly, onZoom) {
    Object.assign(this, { parent, Plotly, onZoom, drawn: [] });
  }

  /** In fast playback, figures wait in the page for their next turn, which saves styling them again. */
  show(figure, look, size, isFast) {
    const { plot, move } = this.find(figure, look, size) ?? { plot: this.add(figure, look, size) };
    if (plot !== this.current) {
      this.current?.canvas.classList.add("waiting");
      plot.canvas.classList.remove("waiting");
      if (!isFast || !plot.canvas.isConnected) this.parent.prepend(plot.canvas);
      this.drawn = [...this.drawn.filter((other) => other !== plot), plot];
      this.current = plot;
    }
    if (!isFast) this.putAway();
    plot.figure = figure;
    if (move) {
      move();
      plot.moved = true;
      clearTimeout(this.settling);
    }
    if (plot.moved && (move || !this.settling)) this.settling = setTimeout(() => this.settle(look), SETTLE);
    this.size = size;
  }

  /** Draw a figure ahead of time, in an element of its size. True if there was anything to draw. */
  prepare(figure, look, size, parent) {
    if (this.find(figure, look, size)) return false;
    this.add(figure, look, size, parent).canvas.remove();
    return true;
  }

  /** Plotly's own data must catch up with bars that were moved, for its hover labels. */
  settle(look) {
    this.settling = null;
    if (this.current?.moved && this.current.key === keyOf(look, this.size)) {
      this.current.draw(this.current.figure, look, this.size);
      this.current.moved = false;
    }
  }

  find(figure, look, size) {
    const fitting = this.drawn.filter(({ key }) => key === keyOf(look, size)).reverse();
    const same = fitting.find((plot) => plot.shows(figure));
    if (same) return { plot: same };
    for (const plot of fitting) {
      const move = moverOf(plot.canvas, plot.figure, figure, look);
      if (move) return { plot, move };
    }
    return null;
  }

  add(figure, look, size, parent = this.parent) {
    const oldest = this.drawn.length < KEPT ? null : this.drawn.find((plot) => plot !== this.current);
    oldest?.remove(); // drawn over, it would keep some of its old measurements
    const plot = new Plot(this.Plotly, this.onZoom);
    this.drawn = [...this.drawn.filter((other) => other !== oldest), plot];
    parent.prepend(plot.canvas); // text can only be measured in the page
    plot.draw(figure, look, size);
    return plot;
  }

  hide() {
    clearTimeout(this.settling);
    this.current = this.settling = null;
    this.putAway();
  }

  putAway() {
    for (const plot of this.drawn) if (plot !== this.current) plot.canvas.remove();
  }

  clear() {
    this.hide();
    this.drawn.splice(0).forEach((plot) => plot.remove());
  }
}

const keyOf = (look, { width, height }) => `${look.key} ${width} ${height}`;

/** A copy that Plotly may write to, in the page's colours. A small panel gets smaller type. */
function themed({ data, layout }, look, { width, height }) {
  const scale = Math.max(0.8, Math.min(look.scale, width / 280, height / 190));
  function copy(value, key, parent) {
    if (typeof value === "string") return look.colour(value);
    if (typeof value === "number" && key === "size" && /font$/.test(parent)) {
      return Math.max(SMALLEST, value * scale);
    }
    if (typeof value === "number" && (key === "size" || parent === "margin")) return value * scale;
    if (value === null || typeof value !== "object" || ["x", "y", "z", "text"].includes(key)) return value;
    if (Array.isArray(value)) return value.map((item) => copy(item));
    return Object.fromEntries(Object.keys(value).map((k) => [k, k === "meta" ? {} : copy(value[k], k, key)]));
  }
  return copy({ data, layout });
}
