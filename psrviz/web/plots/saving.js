// A figure as a file that stands alone: with its title, its source, and the key to its codes.
import { COLOURS } from "../constants.js";
import { element, save } from "../player/text.js";
import { shape } from "../widgets/svg.js";
import { canBeDirect, DirectPlot } from "./direct/plot.js";
import { LINE, wrapped } from "./measure.js";
import { linesOf } from "./plotly/internals.js";
import { PlotlyPlot } from "./plotly/plot.js";

const FAMILY = "Arial, Helvetica, sans-serif";
const SIZE = { width: 960, height: 540 };
const PAD = 16;
const PNG_SCALE = 3;

/**
 * @typedef {psr.Figure | SVGElement} Picture A figure, or an SVG element that needs no style sheet.
 * @typedef {{ name: string, title: string, source: string, footnote: string }} Words `name` names the file.
 */

/** @type {(format: "svg" | "png", figure: Picture, words: Words, Plotly: any, look: psr.Look) => Promise<void>} */
export async function saveFigure(format, figure, words, Plotly, look) {
  const svg = await svgOf(figure, words, Plotly, { ...look, scale: 1.1 });
  const text = new XMLSerializer().serializeToString(svg);
  save(`${words.name}.${format}`, format === "svg" ? text : await pngOf(text));
}

/** @type {(figure: Picture, words: Words, Plotly: any, look: psr.Look) => Promise<SVGElement>} */
async function svgOf(figure, { title, source, footnote }, Plotly, look) {
  const bench = element("div", { style: "position:fixed; left:-9999px; top:0" });
  document.body.append(bench);
  const drawn = figure instanceof SVGElement ? [figure] : await plotted(figure, bench, Plotly, look);
  for (const [name, value] of Object.entries({ ...SIZE, "font-family": FAMILY })) {
    drawn.at(-1)?.setAttribute(name, String(value));
  }

  let y = PAD / 2;
  /** @type {(text: string, size: number, colour: string) => SVGElement[]} */
  const paragraph = (text, size, colour) =>
    wrapped(text, SIZE.width, size, FAMILY).map((line) => {
      const style = { "font-family": FAMILY, "font-size": size, fill: look.colour(colour) };
      y += size * LINE;
      return shape("text", { x: PAD, y, ...style }, line);
    });
  const above = [...paragraph(title, 22, COLOURS.text), ...paragraph(source, 16, COLOURS.muted)];
  const picture = shape("g", { transform: `translate(${PAD},${y + PAD})` }, ...drawn);
  y += SIZE.height + PAD;
  const below = footnote ? paragraph(footnote, 14, COLOURS.muted) : [];
  const [width, height] = [SIZE.width + 2 * PAD, Math.ceil(y + PAD)];
  const paper = shape("rect", { width, height, fill: look.colour(COLOURS.paper) });
  const svg = shape("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, ...above, picture, ...below);

  // Plotly's lines would otherwise keep their width in pixels when a PNG is drawn at a larger scale.
  const strokes = /** @type {NodeListOf<SVGElement>} */ (svg.querySelectorAll("[style*=vector-effect]"));
  for (const { style } of strokes) style.vectorEffect = "";

  // Each line keeps the width that it has here, whatever font a reader's machine gives it.
  bench.append(svg);
  for (const { line, length } of linesOf(svg).map((line) => ({ line, length: line.getComputedTextLength() }))) {
    if (length) line.setAttribute("textLength", length.toFixed(1));
    line.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
  bench.remove();
  return svg;
}

/**
 * Draw a figure afresh, and return its layers as SVG elements.
 * @type {(figure: psr.Figure, bench: HTMLElement, Plotly: any, look: psr.Look) => Promise<Element[]>}
 */
async function plotted(figure, bench, Plotly, look) {
  const plot = canBeDirect(figure) ? new DirectPlot() : new PlotlyPlot(Plotly);
  bench.append(plot.canvas);
  const font = { ...figure.layout.font, family: FAMILY };
  plot.draw({ ...figure, layout: { ...figure.layout, font } }, look, SIZE);
  const layers = await plot.snapshot();
  plot.remove();
  return layers;
}

/** @param {string} svg */
async function pngOf(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  return canvas.convertToBlob();
}
