// Clouds of many points. Plotly would need WebGL for them, which a lecture room's computer may
// lack, so they are painted on a canvas under the figure. A step then moves only the marks above.
import { keyOfAxis } from "../axis.js";

/** @typedef {{ x: number[], y: number[], xaxis: string, yaxis: string, marker: any }} Points */

/**
 * Take the clouds out of a figure, and leave empty traces that keep their axes.
 * @param {psr.Figure} copy It is changed in place.
 * @returns {Points[]}
 */
export function withoutClouds(copy) {
  const clouds = copy.data.filter(({ type }) => type === "scattergl");
  copy.data = copy.data.map((trace) =>
    clouds.includes(trace) ? { ...trace, type: "scatter", x: [null], y: [null], marker: {} } : trace,
  );
  return clouds;
}

export class Cloud {
  canvas = document.createElement("canvas");
  /** @type {psr.Shown | undefined | null} What is painted. At first nothing is. */
  #shown = null;

  /**
   * @param {Points[]} clouds
   * @param {import("./plot.js").PlotlyPlot} plot
   * @param {psr.Size} size
   */
  constructor(clouds, plot, { width, height }) {
    const density = Math.max(2, devicePixelRatio); // fine dots need more than one pixel each
    Object.assign(this.canvas, { width: density * width, height: density * height, className: "cloud" });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.context.scale(density, density);
    this.clouds = clouds.map((points) => ({
      ...points,
      axes: [points.xaxis, points.yaxis].map((name) => plot.axis(keyOfAxis(name))),
    }));
  }

  /** @param {psr.Shown} [shown] By default, every point is. */
  paint(shown) {
    if (shown === this.#shown) return;
    this.#shown = shown;
    const { context, canvas } = this;
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const { x, y, marker, axes } of this.clouds) {
      const [[across, down], radius] = [axes, Math.max(shown?.size ?? 0, marker.size) / 2];
      if (!across || !down) continue;
      for (let i = 0; i < (shown?.count ?? x.length); i++) {
        const [left, top] = [across.pixelOf(x[i]), down.pixelOf(y[i])];
        context.fillStyle = marker.colorscale[marker.color[i]]?.[1];
        if (radius < 1.2) {
          context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
          continue;
        }
        context.beginPath();
        context.arc(left, top, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
}
