// Drawing figures in the page's colours and type size, and keeping them for the next visit.
import { COLOURS, DARK } from "../constants.js";
import { element } from "../player/text.js";
import { labelTallest, withEveryLabel } from "./bar-labels.js";
import { Cloud, withoutClouds } from "./cloud.js";
import { declutter, fit } from "./fit.js";
import { grow, sidesOf } from "./growth.js";
import { lighten } from "./lighten.js";
import { SMALLEST } from "./measure.js";
import { axisOf, moverOf, retouch } from "./plotly-internals.js";
import { rasterise } from "./raster.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
/** The most drawn figures that one area keeps. */
const KEPT = 14;
/** Milliseconds after which a figure that was moved in place is drawn properly. */
const SETTLE = 300;

/** @type {(dark: boolean, scale: number, revision?: number) => psr.Look} */
export function lookOf(dark, scale, revision = 0) {
  return {
    scale,
    colour: (light) => (dark && Object.hasOwn(DARK, light) ? DARK[light] : light),
    key: `${dark} ${scale} ${revision}`,
  };
}

/** One drawn figure. */
export class Plot {
  /** @type {any} The element that Plotly draws in, and adds its own members to. */
  canvas = element("div", { class: "canvas" });
  /** @type {psr.Figure} */
  figure = { data: [], layout: {} };
  /** @type {string | null} The look and the size that it was drawn in. */
  key = null;
  /** Whether some labels had to be shortened to their codes. */
  usesCodes = false;
  /** Whether its marks have been moved since Plotly drew them. */
  isMoved = false;
  /** @type {import("./bar-labels.js").Crowded | null} */
  #crowded = null;
  /** @type {Cloud | null} */
  cloud = null;
  #revision = 0;

  /**
   * @param {any} Plotly
   * @param {(plot: Plot) => void} [onZoom]
   */
  constructor(Plotly, onZoom) {
    this.Plotly = Plotly;
    this.onZoom = onZoom;
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => void} */
  draw(figure, look, size) {
    const copy = themed(figure, look, size);
    const clouds = withoutClouds(copy);
    this.usesCodes = fit(copy, figure.layout.meta?.longer, size);
    this.#crowded = withEveryLabel(copy);
    rasterise(/** @type {any} */ (copy));
    lighten(copy);
    const { data, layout } = copy;
    // The revision is new, because the SVG may have been moved away from what Plotly last drew.
    const react = () =>
      this.Plotly.react(this.canvas, data, { ...layout, ...size, datarevision: ++this.#revision }, CONFIG);
    const isFirst = this.#revision === 0;
    react();
    const ticks = this.#crowded && labelTallest(this.canvas, this.#crowded, figure);
    if (ticks) {
      Object.assign(layout[`${this.#crowded?.letter}axis`], ticks);
      react();
    }
    if (isFirst) this.canvas.on("plotly_relayout", () => this.onZoom?.(this));
    retouch(this.canvas, look.colour(COLOURS.paper));
    declutter(this.canvas);
    this.cloud?.canvas.remove();
    this.cloud = clouds.length ? new Cloud(clouds, this, size) : null;
    if (this.cloud) this.canvas.prepend(this.cloud.canvas);
    this.cloud?.paint(figure.shown);
    Object.assign(this, { figure, key: keyOf(look, size), isMoved: false });
  }

  /** Show another figure by moving the marks of this one. @type {(figure: psr.Figure, move: () => void) => void} */
  moveTo(figure, move) {
    move();
    if (this.#crowded) labelTallest(this.canvas, this.#crowded, figure);
    this.isMoved = true;
  }

  /** @param {string} key Such as "xaxis2". */
  axis(key) {
    return axisOf(this.canvas, key);
  }

  /** @param {psr.Figure} figure */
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
  /** @type {Plot | null} */
  current = null;
  /** @type {Plot[]} The one that was shown last comes last. */
  #drawn = [];
  #settling = 0;
  /** @type {(() => void) | null} */
  #endGrowth = null;

  /**
   * @param {HTMLElement} parent
   * @param {any} Plotly
   * @param {(plot: Plot) => void} onZoom
   */
  constructor(parent, Plotly, onZoom) {
    this.parent = parent;
    this.Plotly = Plotly;
    this.onZoom = onZoom;
  }

  /**
   * In fast playback, figures wait in the page for their next turn, which saves styling them again.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, isFast: boolean) => void}
   */
  show(figure, look, size, isFast) {
    const { plot, move } = this.#find(figure, look, size) ?? { plot: this.#add(figure, look, size, this.parent) };
    const isOther = plot !== this.current;
    const before = isOther && !isFast ? sidesOf(this.current) : null;
    if (isOther) {
      this.#endGrowth?.();
      this.current?.canvas.classList.add("waiting");
      plot.canvas.classList.remove("waiting");
      if (plot.canvas.parentElement !== this.parent) this.parent.prepend(plot.canvas);
      this.#drawn = [...this.#drawn.filter((other) => other !== plot), plot];
      this.current = plot;
    }
    if (!isFast) this.#putAway();
    plot.figure = figure;
    if (move) plot.moveTo(figure, move);
    plot.cloud?.paint(figure.shown);
    if (isOther) this.#endGrowth = grow(before, plot, look);
    // Plotly's own data must catch up with marks that were moved, for its hover labels.
    clearTimeout(this.#settling);
    if (plot.isMoved)
      this.#settling = setTimeout(() => plot.canvas.isConnected && plot.draw(figure, look, size), SETTLE);
  }

  /**
   * Draw a figure ahead of time, in an element of its size. True if there was anything to draw.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, parent: HTMLElement) => boolean}
   */
  prepare(figure, look, size, parent) {
    if (this.#find(figure, look, size)) return false;
    this.#add(figure, look, size, parent).canvas.remove();
    return true;
  }

  hide() {
    clearTimeout(this.#settling);
    this.current = null;
    this.#putAway();
  }

  clear() {
    this.hide();
    for (const plot of this.#drawn.splice(0)) plot.remove();
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => { plot: Plot, move?: () => void } | undefined} */
  #find(figure, look, size) {
    const fitting = this.#drawn.filter(({ key }) => key === keyOf(look, size)).reverse();
    const same = fitting.find((plot) => plot.shows(figure));
    if (same) return { plot: same };
    for (const plot of fitting) {
      const move = moverOf(plot.canvas, plot.figure, figure, look);
      if (move) return { plot, move };
    }
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, parent: HTMLElement) => Plot} */
  #add(figure, look, size, parent) {
    const oldest = this.#drawn.length < KEPT ? null : this.#drawn.find((plot) => plot !== this.current);
    oldest?.remove(); // if it were drawn over, it would keep some of its old measurements
    const plot = new Plot(this.Plotly, this.onZoom);
    this.#drawn = [...this.#drawn.filter((other) => other !== oldest), plot];
    parent.prepend(plot.canvas); // text can only be measured in the page
    plot.draw(figure, look, size);
    return plot;
  }

  #putAway() {
    for (const plot of this.#drawn) if (plot !== this.current) plot.canvas.remove();
  }
}

/** @type {(look: psr.Look, size: psr.Size) => string} */
const keyOf = (look, { width, height }) => `${look.key} ${width} ${height}`;

/**
 * A copy that Plotly may write to, in the page's colours. A small panel gets smaller type.
 * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => psr.Figure}
 */
function themed({ data, layout }, look, { width, height }) {
  const scale = Math.max(0.8, Math.min(look.scale, width / 280, height / 190));
  /** @type {(value: any, key?: string, parent?: string) => any} */
  function copy(value, key = "", parent = "") {
    if (typeof value === "string") return look.colour(value);
    if (typeof value === "number" && key === "size" && /font$/.test(parent)) return Math.max(SMALLEST, value * scale);
    if (typeof value === "number" && (key === "size" || parent === "margin")) return value * scale;
    if (value === null || typeof value !== "object" || ["x", "y", "z", "text"].includes(key)) return value;
    if (Array.isArray(value)) return value.map((item) => copy(item));
    return Object.fromEntries(Object.keys(value).map((k) => [k, k === "meta" ? {} : copy(value[k], k, key)]));
  }
  return copy({ data, layout });
}
