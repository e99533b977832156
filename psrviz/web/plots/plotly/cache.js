// Plotly takes tens of milliseconds to draw a figure. So an area keeps those that it has shown or is
// about to, and a step only swaps in a finished figure, or moves the bars of the one on show.
import { keyOf } from "../look.js";
import { moverOf } from "./internals.js";
import { PlotlyPlot } from "./plot.js";

/** The most drawn figures that one area keeps. */
const KEPT = 14;
/** Milliseconds after which a figure that was moved in place is drawn properly. */
const SETTLE = 300;

export class PlotlyCache {
  /** @type {PlotlyPlot | null} */
  #current = null;
  /** @type {PlotlyPlot[]} The one that was shown last comes last. */
  #drawn = [];
  #settling = 0;

  /**
   * @param {HTMLElement} parent
   * @param {any} Plotly
   */
  constructor(parent, Plotly) {
    this.parent = parent;
    this.Plotly = Plotly;
  }

  /**
   * Show a figure. In fast playback the one before it stays in the page, hidden by the class "waiting",
   * which saves styling it again at its next turn.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, isFast: boolean) => PlotlyPlot}
   */
  show(figure, look, size, isFast) {
    const { plot, move } = this.#find(figure, look, size) ?? { plot: this.#add(figure, look, size, this.parent) };
    if (plot !== this.#current) {
      this.#current?.canvas.classList.add("waiting");
      plot.canvas.classList.remove("waiting");
      if (plot.canvas.parentElement !== this.parent) this.parent.prepend(plot.canvas);
      this.#drawn = [...this.#drawn.filter((other) => other !== plot), plot];
      this.#current = plot;
    }
    if (!isFast) this.#detachOthers();
    plot.figure = figure;
    if (move) plot.moveTo(figure, move);
    plot.cloud?.paint(figure.shown);
    // Plotly's own data must catch up with marks that were moved, for its hover labels.
    clearTimeout(this.#settling);
    if (plot.isMoved)
      this.#settling = setTimeout(() => plot.canvas.isConnected && plot.draw(figure, look, size), SETTLE);
    return plot;
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, parent: HTMLElement) => boolean} */
  prepare(figure, look, size, parent) {
    if (this.#find(figure, look, size)) return false;
    this.#add(figure, look, size, parent).canvas.remove();
    return true;
  }

  hide() {
    clearTimeout(this.#settling);
    this.#current = null;
    this.#detachOthers();
  }

  clear() {
    for (const plot of this.#drawn.splice(0)) plot.remove();
  }

  /**
   * Find a plot that shows this figure, or else one that `move` turns into it by moving its marks.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => { plot: PlotlyPlot, move?: () => void } | undefined}
   */
  #find(figure, look, size) {
    const fitting = this.#drawn.filter(({ key }) => key === keyOf(look, size)).reverse();
    const same = fitting.find((plot) => plot.shows(figure));
    if (same) return { plot: same };
    for (const plot of fitting) {
      const move = moverOf(plot.canvas, plot.figure, figure, look);
      if (move) return { plot, move };
    }
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size, parent: HTMLElement) => PlotlyPlot} */
  #add(figure, look, size, parent) {
    const oldest = this.#drawn.length < KEPT ? null : this.#drawn.find((plot) => plot !== this.#current);
    oldest?.remove(); // if it were drawn over, it would keep some of its old measurements
    const plot = new PlotlyPlot(this.Plotly);
    this.#drawn = [...this.#drawn.filter((other) => other !== oldest), plot];
    parent.prepend(plot.canvas); // text can only be measured in the page
    plot.draw(figure, look, size);
    return plot;
  }

  #detachOthers() {
    for (const plot of this.#drawn) if (plot !== this.#current) plot.canvas.remove();
  }
}
