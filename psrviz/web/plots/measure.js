// @ts-nocheck
// The size of text, known before it is drawn.

export const SMALLEST = 12; // pixels: nothing smaller can be read from the back of a room
export const LINE = 1.3; // Plotly's spacing of lines
export const LEGEND_SYMBOL = 35; // pixels for the symbol before a name in a legend
export const LEGEND_GAP = 10; // pixels after the name

const context = document.createElement("canvas").getContext("2d");
const widths = new Map(); // at a size of 100 pixels, by font and text
document.fonts.addEventListener("loadingdone", () => widths.clear());

export const linesIn = (label) => label.split("<br>");

/** The width of a label's longest line. Labels are in Plotly's markup, with names escaped. */
export function widthOf(label, size, family) {
  const key = `${family} ${label}`;
  if (!widths.has(key)) {
    context.font = `100px ${family}`;
    const plain = linesIn(label).map((line) => line.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "%"));
    widths.set(key, Math.max(...plain.map((line) => context.measureText(line).width)));
  }
  return (widths.get(key) * size * 1.02) / 100;
}

export const widest = (labels, size, family) =>
  labels.reduce((most, label) => Math.max(most, widthOf(label, size, family)), 0);

/** The text in lines of at most `width`, broken between words. */
export function wrapped(text, width, size, family) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && widthOf(longer, size, family) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** The label, cut to `width` if need be. */
export function shortened(label, width, size, family) {
  const characters = label.match(/&#?\w+;|<br>|./gu) ?? [];
  let text = label;
  while (characters.length > 1 && widthOf(text, size, family) > width) {
    characters.pop();
    text = `${characters.join("")}…`;
  }
  return text;
}

/** The sizes to try, from `largest` down to the smallest that can be read. */
export function sizesFrom(largest) {
  const top = Math.max(SMALLEST, Math.floor(largest));
  return Array.from({ length: top - SMALLEST + 1 }, (_, i) => top - i);
}
