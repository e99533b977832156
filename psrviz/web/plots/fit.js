// @ts-nocheck
// Fitting a figure's text to the space that it gets. Python cannot know that space, so it offers
// every label, with longer ones under `meta.longer`, and the choice among them is made here.
import { LEAST_PLOT } from "./axis.js";
import { LEGEND_GAP, LEGEND_SYMBOL, LINE, SMALLEST, linesIn, shortened, sizesFrom, widest, widthOf, wrapped } from "./measure.js";
import { labelsOf } from "./plotly/internals.js";

const ROW = 1.15; // the least height of a row of labels, in font sizes
const GAP = 5;
const FEW_ROWS = 4; // a matrix with no more can give more of its height to the labels above it
const MARGINS = { left: "l", right: "r", top: "t", bottom: "b" };

/** Change a figure's copy so that its text fits `size`. True if longer labels had to give way. */
export function fit({ data, layout }, longer, size) {
  const { family, size: largest } = layout.font;
  const axes = Object.keys(layout)
    .filter((key) => /^[xy]axis\d*$/.test(key) && layout[key].visible !== false)
    .map((key) => describe(key, layout, longer?.[key]));
  const figure = { layout, size, family, largest, asked: { ...layout.margin } };
  // Labels beside the plot narrow it, and labels above it lower it, so each is settled in turn.
  let plans = [];
  for (const across of [false, true, false, true]) {
    const turn = axes.filter((axis) => axis.across === across);
    plans = [...plans.filter(({ axis }) => axis.across !== across), ...turn.map((a) => plan(a, figure))];
    setMargins(plans, across, data, figure);
  }
  // The last turn may have lowered the plot again, so the labels beside it may have to shrink.
  plans = plans.map((before) => {
    const again = before.axis.across ? before : plan(before.axis, figure);
    return again.depth < before.depth ? again : before;
  });
  plans.forEach(({ axis, changes }) => Object.assign(layout[axis.key], changes));
  data.forEach((trace) => fitNumbers(trace, axes, figure));
  layout.shapes?.forEach((shape) => keepLabelInside(shape, figure));
  return plans.some(({ isShort }) => isShort);
}

function describe(key, layout, longer) {
  const settings = layout[key];
  const across = key[0] === "x";
  const side = settings.side ?? (across ? "bottom" : "left");
  const [from, to] = settings.domain ?? [0, 1];
  const span = settings.range ? Math.abs(settings.range[1] - settings.range[0]) : 1;
  const choices = [longer, settings.ticktext].filter((labels) => labels?.length);
  return { key, settings, across, side, share: to - from, span, choices };
}

function lengthOf({ across, share }, { layout: { margin }, size }) {
  return share * Math.max(LEAST_PLOT, across ? size.width - margin.l - margin.r : size.height - margin.t - margin.b);
}

/** The changes to an axis, and how deep a margin its labels and its title then need. */
function plan(axis, figure) {
  const length = lengthOf(axis, figure);
  const title = planTitle(axis.settings.title, length, figure);
  if (!axis.choices.length) {
    const changes = { ...title.changes, ...spacedTicks(axis, length, figure) };
    return { axis, changes, depth: figure.asked[MARGINS[axis.side]] + title.extra };
  }
  const values = axis.settings.tickvals;
  const closest = Math.min(axis.span, ...values.slice(1).map((value, i) => value - values[i]));
  const slot = (closest * length) / axis.span;
  const { labels, size, angle, thickness, depth } = (axis.across ? across : beside)(axis, slot, figure);
  const kept = apart(values, (thickness * axis.span) / length);
  const isShort = labels.some((label, i) => label.replace(/<br>|[, ]/g, "") !== axis.choices[0][i].replace(/<br>|[, ]/g, ""));
  const changes = {
    ...title.changes,
    tickvals: kept.map((i) => values[i]),
    ticktext: kept.map((i) => labels[i]),
    // For bar-labels.js, which chooses by the bars' heights if some labels must go.
    crowded: kept.length < values.length && { values, labels, least: (thickness * axis.span) / length },
    depth: depth + 2 * GAP + title.depth, // for placing the title
    tickangle: angle,
    tickfont: { ...axis.settings.tickfont, size },
  };
  return { axis, changes, depth: depth + 2 * GAP + title.depth, named: true, isShort };
}

function planTitle(title, length, { family }) {
  if (!title?.text) return { depth: 0, extra: 0 };
  // A title may shrink a little to stay on one line, and further only to stay on two.
  const linesAt = (size) => wrapped(title.text, length, size, family);
  const sizes = sizesFrom(title.font.size);
  const inOneLine = sizes.find((each) => each >= 0.75 * title.font.size && linesAt(each).length === 1);
  const size = inOneLine ?? sizes.find((each) => linesAt(each).length <= 2) ?? SMALLEST;
  const lines = linesAt(size);
  const changes = { title: { ...title, text: lines.join("<br>"), font: { ...title.font, size } } };
  return { changes, depth: lines.length * size * LINE + GAP, extra: (lines.length - 1) * size * LINE };
}

/** Labels beside the plot: the longest choice that leaves the plot most of the width. */
function beside({ choices, side }, slot, { family, largest, size: { width } }) {
  const room = (side === "right" ? 0.36 : 0.33) * width;
  const planFor = (labels, size) => {
    const lines = Math.max(...labels.map((label) => linesIn(label).length));
    const thickness = size * (ROW + (lines - 1) * LINE);
    return { labels, size, angle: 0, thickness, depth: widest(labels, size, family), lines };
  };
  const flat = (labels) => labels.map((label) => linesIn(label).join(", "));
  const fits = ({ depth, thickness, size, lines }) => depth <= room && (thickness <= slot || (size === SMALLEST && lines === 1));
  for (const labels of choices) {
    const best = largestOf([labels, flat(labels), stacked(labels, ","), stacked(labels, "")], planFor, fits, largest);
    if (best) return best;
  }
  return planFor(flat(choices.at(-1)).map((label) => shortened(label, room, SMALLEST, family)), SMALLEST);
}

/** Labels above or below the plot: level if they fit, with a line for each word; else upright. */
function across({ choices }, slot, { family, largest, layout, size: { height } }) {
  const room = 0.26 * height;
  const [top, bottom] = layout.yaxis?.range ?? [0, 0];
  const levelRoom = (top > bottom && top - bottom <= FEW_ROWS ? 1.35 : 0.75) * room;
  const level = (labels, size) => {
    const depth = size * LINE * Math.max(...labels.map((label) => linesIn(label).length));
    return { labels, size, angle: 0, thickness: widest(labels, size, family) + GAP, depth };
  };
  const upright = (labels, size) => {
    return { labels, size, angle: -90, thickness: size * ROW, depth: widest(labels, size, family) };
  };
  const short = choices.at(-1);
  const ways = [
    ...choices.map((labels) => [[labels, stacked(labels, ","), stacked(labels, "")], level, levelRoom]),
    ...choices.map((labels) => [[labels], upright, room]),
  ];
  for (const [forms, way, deepest] of ways) {
    const best = largestOf(forms, way, ({ thickness, depth }) => thickness <= slot && depth <= deepest, largest);
    if (best) return best;
  }
  const few = level(short, SMALLEST); // some must go, and short ones read best level
  if (few.thickness <= 2 * SMALLEST) return few;
  return upright(short.map((label) => shortened(label, room, SMALLEST, family)), SMALLEST);
}

/** The plan that fits in the largest type. A later form of the labels has to gain a seventh. */
function largestOf(forms, planFor, fits, largest) {
  const plans = forms.flatMap((labels) => sizesFrom(largest).map((size) => planFor(labels, size)).find(fits) ?? []);
  return plans.reduce((best, plan) => (plan.size >= (8 / 7) * best.size ? plan : best), plans[0]);
}

/** The labels with a new line for each space that follows `after`. */
const stacked = (labels, after) => labels.map((label) => label.replaceAll(`${after} `, `${after}<br>`));

/** The indices of those ticks that lie at least `least` apart. */
function apart(values, least) {
  let last = -Infinity;
  return [...values.keys()].filter((i) => values[i] - last >= least - 1e-6 && ((last = values[i]), true));
}

/** A wider spacing for an axis of numbers, if its own would crowd them. */
function spacedTicks({ settings, across, span }, length, { largest }) {
  if (typeof settings.dtick !== "number") return {};
  const digits = String(Math.round(Math.max(...settings.range.map(Math.abs)))).length;
  const needed = largest * (across ? 0.6 * digits + 0.8 : 1.5);
  const times = [1, 2, 4, 10, 20].find((k) => (k * settings.dtick * length) / span >= needed) ?? 50;
  return { dtick: times * settings.dtick };
}

function setMargins(plans, across, data, figure) {
  const { layout, asked } = figure;
  const legend = across && layout.showlegend ? fitLegend(data, figure) : {};
  for (const side of across ? ["top", "bottom"] : ["left", "right"]) {
    const key = MARGINS[side];
    const here = plans.filter(({ axis }) => axis.side === side);
    const labels = Math.max(here.some(({ named }) => named) ? 0 : asked[key], ...here.map(({ depth }) => depth));
    const beneath = here.length && legend[side] ? labels : 0;
    layout.margin[key] = Math.max(labels, beneath + (legend[side] ?? 0));
  }
}

/** The height of a horizontal legend, by the side that it is on. */
function fitLegend(data, figure) {
  const { layout, family, largest } = figure;
  const names = data.filter(({ name, showlegend }) => name && showlegend !== false).map(({ name }) => name);
  if (!names.length || layout.legend?.orientation !== "h") return {};
  const room = lengthOf({ across: true, share: 1 }, figure);
  const widthsAt = (size) => names.map((name) => widthOf(name, size, family) + LEGEND_SYMBOL + LEGEND_GAP);
  const inOneRow = sizesFrom(largest).find((size) => widthsAt(size).reduce((a, b) => a + b) <= room);
  const size = inOneRow ?? SMALLEST;
  const perRow = inOneRow ? names.length : Math.max(1, Math.floor(room / Math.max(...widthsAt(size))));
  Object.assign(layout.legend, { font: { size }, bgcolor: "rgba(0,0,0,0)", maxheight: 1 });
  const height = Math.ceil(names.length / perRow) * (Math.max(16, size * LINE) + 3) + GAP;
  return { [layout.legend.y > 0.5 ? "top" : "bottom"]: height };
}

/** Numbers in cells and beside bars are as large as fits, or are left to the pointer. */
function fitNumbers(trace, axes, figure) {
  const pixelsPerUnit = (key) => {
    const axis = axes.find((each) => each.key === key);
    return axis ? lengthOf(axis, figure) / axis.span : Infinity;
  };
  const tallest = Math.min(figure.largest * (trace.type === "heatmap" ? 1.4 : 1), pixelsPerUnit("yaxis") / ROW);
  const sizes = tallest < SMALLEST ? [] : sizesFrom(tallest);
  if (trace.type === "bar" && trace.orientation === "h" && trace.text) {
    if (sizes.length) trace.textfont = { ...trace.textfont, size: sizes[0] };
    else trace.textposition = "none";
  } else if (trace.type === "heatmap" && trace.text) {
    const room = (size) => pixelsPerUnit("xaxis") - (size > figure.largest ? size : 3);
    for (const text of [trace.text, trace.text.map((row) => row.map(toTwoDecimals))]) {
      const distinct = [...new Set(text.flat())];
      const size = sizes.find((each) => widest(distinct, each, figure.family) <= room(each));
      if (size) return void Object.assign(trace, { text, textfont: { size } });
    }
    trace.texttemplate = "";
  }
}

function toTwoDecimals(text) {
  return text.replace(/^(−?)(\d*\.\d{3,})$/, (_, sign, digits) => {
    const rounded = Number(digits).toFixed(2);
    return Number(rounded) ? sign + rounded.replace(/^0/, "") : "≈0";
  });
}

/** The label of a line near the top of the plot goes under the line. */
function keepLabelInside(shape, figure) {
  const { type, range } = figure.layout.yaxis ?? {};
  if (!shape.label || !range) return;
  const value = type === "log" ? Math.log10(shape.y0) : shape.y0;
  const above = ((range[1] - value) / (range[1] - range[0])) * lengthOf({ share: 1 }, figure);
  if (above < figure.largest * LINE) shape.label.yanchor = "top";
}

/** Once a figure is drawn, move free labels inside it, and hide any that would cover another. */
export function declutter(canvas) {
  const { free, fixed } = labelsOf(canvas);
  for (const text of free) ["dx", "dy", "display"].forEach((name) => text.removeAttribute(name));
  const bounds = canvas.getBoundingClientRect();
  const taken = fixed.map(inkOf);
  for (const [text, ink] of free.map((each) => [each, inkOf(each)])) {
    const dx = Math.max(0, bounds.left - ink.left) - Math.max(0, ink.right - bounds.right);
    const dy = Math.max(0, bounds.top - ink.top) - Math.max(0, ink.bottom - bounds.bottom);
    const moved = new DOMRect(ink.x + dx, ink.y + dy, ink.width, ink.height);
    if (taken.some((other) => overlap(moved, other))) text.setAttribute("display", "none");
    else taken.push(moved);
    if (dx || dy) Object.entries({ dx, dy }).forEach((pair) => text.setAttribute(...pair));
  }
}

/** A text's box, less the blank space above and below its letters. */
function inkOf(text) {
  const { x, y, width, height } = text.getBoundingClientRect();
  const blank = Math.min(2, height / 2);
  return new DOMRect(x, y + blank, width, height - 2 * blank);
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
