// One figure that Plotly draws, in the page's colours and with its text fitted to its space.
import { COLOURS } from "../../constants.js";
import { element } from "../../player/text.js";
import { shape } from "../../widgets/svg.js";
import { declutter, fit } from "../fit.js";
import { keyOf, themed } from "../look.js";
import { labelTallest, withEveryLabel } from "./bar-labels.js";
import { Cloud, withoutClouds } from "./cloud.js";
import { axisOf, retouch, snapshot } from "./internals.js";
import { lighten } from "./lighten.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };

export class PlotlyPlot {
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

  /** @param {any} Plotly */
  constructor(Plotly) {
    this.Plotly = Plotly;
  }

  /** @type {(figure: psr.Figure, look: psr.Look, size: psr.Size) => void} */
  draw(figure, look, size) {
    const copy = themed(figure, look, size);
    const clouds = withoutClouds(copy);
    this.usesCodes = fit(copy, figure.layout.meta?.longer, size);
    this.#crowded = withEveryLabel(copy);
    const { data, layout } = copy;
    lighten(layout);
    // The revision is new, because the SVG may have been moved away from what Plotly last drew.
    const react = () =>
      this.Plotly.react(this.canvas, data, { ...layout, ...size, datarevision: ++this.#revision }, CONFIG);
    react();
    const ticks = this.#crowded && labelTallest(this.canvas, this.#crowded, figure);
    if (ticks) {
      Object.assign(layout[`${this.#crowded?.letter}axis`], ticks);
      react();
    }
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

  /** Return the drawing as SVG elements that need no page. Do not draw with this plot afterwards. */
  async snapshot() {
    const { width, height } = this.canvas.layout;
    const under = this.cloud ? [shape("image", { width, height, href: this.cloud.canvas.toDataURL() })] : [];
    const drawn = new DOMParser().parseFromString(await snapshot(this.Plotly, this.canvas), "image/svg+xml");
    return [...under, drawn.documentElement];
  }

  remove() {
    this.canvas.remove();
    setTimeout(() => this.Plotly.purge(this.canvas)); // Plotly tidies up a drawing a moment later
  }
}
