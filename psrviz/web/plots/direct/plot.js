// Matrices and spectra change at every step of discovery, and Plotly needs longer than a frame of the
// screen for each. So the player draws these two itself, from the same figures that a notebook gives to
// Plotly. It reads only the keys that they use, which tests/pages/direct_keys.py lists.
import { COLOURS } from "../../constants.js";
import { element } from "../../player/text.js";
import { renderShapes, shape } from "../../widgets/svg.js";
import { axisIn } from "../axis.js";
import { fit } from "../fit.js";
import { keyOf, themed } from "../look.js";
import { gridLines, labelsOfAxis } from "./axes.js";
import { grow, rowsAndColumnsOf } from "./growth.js";
import { legend } from "./legend.js";
import { colourBar, gaps, numbers, paintCells } from "./matrix.js";
import { labelsOfRules, pathOfTrace, shapesOf } from "./traces.js";

/** Milliseconds. If steps come faster than this, as from a held key, a motion would only flicker. */
const LEAST_PAUSE = 150;

/**
 * Whether a figure comes from figures/heatmap.py or figures/spectrum.py, which only its `meta` tells.
 * @param {psr.Figure} figure
 */
export function canBeDirect({ layout: { meta } }) {
  const [isMatrix, isSpectrum] = [Boolean(meta?.sentence), Boolean(meta?.singular_values)];
  return isMatrix || isSpectrum;
}

/** It keeps its elements from one figure to the next, so that the browser lays out only what has changed. */
export class DirectPlot {
  underCells = shape("svg");
  /** A matrix's cells, one pixel for each, which the browser enlarges. */
  cells = element("canvas", { class: "cells" });
  overCells = shape("svg", { style: "white-space: pre" });
  /** The element that holds the whole figure. It has the same name in a plot of Plotly's. */
  canvas = element("div", { class: "canvas direct" }, this.underCells, this.cells, this.overCells);
  /** @type {psr.Figure} */
  figure = { data: [], layout: {} };
  /** @type {psr.Figure} The figure's copy, in the page's colours and with its text fitted. */
  fitted = this.figure;
  /** Whether some labels had to be shortened to their codes. */
  usesCodes = false;
  /** @type {string | null} The look and the size that it was drawn in. It is null while nothing is on show. */
  #key = null;
  #shownAt = 0;
  /** @type {(() => void) | null} */
  #endGrowth = null;
  /** Several explorers may share a page, and each colour bar needs an id of its own. */
  #gradient = `psr-gradient-${Math.random().toString(36).slice(2)}`;

  /**
   * Draw a figure unless it is on show, and let a close-up of Z grow out of the one before.
   * @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => void}
   */
  show(figure, look, size) {
    const isSame = figure.data === this.figure.data && figure.layout === this.figure.layout;
    if (isSame && this.#key === keyOf(look, size)) return;
    const mayGrow = this.#key !== null && performance.now() - this.#shownAt > LEAST_PAUSE;
    const before = mayGrow ? rowsAndColumnsOf(this) : null;
    this.#shownAt = performance.now();
    this.#endGrowth?.();
    this.draw(figure, look, size);
    this.#endGrowth = grow(before, this, look.colour(COLOURS.paper));
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => void} */
  draw(figure, look, size) {
    const fitted = themed(figure, look, size);
    this.usesCodes = fit(fitted, figure.layout.meta.longer, size);
    const { data, layout } = fitted;
    Object.assign(layout, size);
    const paper = look.colour(COLOURS.paper);
    const matrix = data[0].type === "heatmap" ? data[0] : null;
    this.cells.hidden = !matrix;
    if (matrix) paintCells(this.cells, matrix, layout);
    const { family, size: fontSize, color } = layout.font;
    const font = { "font-family": family, "font-size": fontSize, fill: color };
    /** @type {(style: string, trees: psr.Tree[]) => psr.Tree} */
    const layer = (style, trees) => ["g", { class: style }, ...trees];
    renderShapes(this.underCells, [...gridLines(layout), ...shapesOf(layout, "below")]);
    renderShapes(this.overCells, [
      [
        "g",
        font,
        layer("gaps", matrix ? gaps(matrix, layout, paper) : []),
        layer("numbers", matrix ? numbers(matrix, layout) : []),
        layer("marks", [...data.flatMap((trace) => pathOfTrace(trace, layout)), ...shapesOf(layout, "above")]),
        layer("x-labels", labelsOfAxis(layout, "xaxis")),
        layer("y-labels", labelsOfAxis(layout, "yaxis")),
        layer("legend", layout.showlegend ? legend(data, layout) : []),
        layer("colour-bar", matrix?.showscale ? colourBar(matrix, layout, this.#gradient) : []),
        layer("rule-labels", labelsOfRules(layout, paper)),
      ],
    ]);
    Object.assign(this, { figure, fitted });
    this.#key = keyOf(look, size);
  }

  /** @param {string} key Such as "xaxis2". */
  axis(key) {
    return axisIn(this.fitted.layout, key);
  }

  /** Return the drawing as SVG elements that need no page. Do not draw with this plot afterwards. */
  snapshot() {
    const { cells, underCells, overCells } = this;
    if (cells.hidden) return [underCells, overCells];
    // Some programs blur an image when they enlarge it, so it is enlarged here.
    const { left: x, top: y, width, height } = cells.style;
    const size = { width: 2 * Number.parseFloat(width), height: 2 * Number.parseFloat(height) };
    const large = element("canvas", size);
    const context = /** @type {CanvasRenderingContext2D} */ (large.getContext("2d"));
    context.imageSmoothingEnabled = false;
    context.drawImage(cells, 0, 0, size.width, size.height);
    return [underCells, shape("image", { x, y, width, height, href: large.toDataURL() }), overCells];
  }

  remove() {
    this.#endGrowth?.();
    this.#key = null;
    this.canvas.remove();
  }
}
