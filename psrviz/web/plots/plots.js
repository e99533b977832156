// The figure of one area. Matrices and spectra are drawn directly, and all others by Plotly.
import { canBeDirect, DirectPlot } from "./direct/plot.js";
import { PlotlyCache } from "./plotly/cache.js";

/** @typedef {DirectPlot | import("./plotly/plot.js").PlotlyPlot} Plot */

export class Plots {
  /** @type {Plot | null} */
  current = null;
  #direct = new DirectPlot();

  /**
   * @param {HTMLElement} parent
   * @param {any} Plotly
   */
  constructor(parent, Plotly) {
    this.parent = parent;
    this.cache = new PlotlyCache(parent, Plotly);
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, isFast: boolean) => void} */
  show(figure, look, size, isFast) {
    if (canBeDirect(figure)) {
      this.cache.hide();
      this.current = this.#direct;
      if (!this.#direct.canvas.parentElement) this.parent.prepend(this.#direct.canvas);
      this.#direct.show(figure, look, size);
    } else {
      this.#direct.remove();
      this.current = this.cache.show(figure, look, size, isFast);
    }
  }

  /**
   * Have Plotly draw a figure ahead of time, in an element of its size. True if there was anything to draw.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, parent: HTMLElement) => boolean}
   */
  prepare(figure, look, size, parent) {
    return !canBeDirect(figure) && this.cache.prepare(figure, look, size, parent);
  }

  hide() {
    this.current = null;
    this.#direct.remove();
    this.cache.hide();
  }

  clear() {
    this.hide();
    this.cache.clear();
  }
}
