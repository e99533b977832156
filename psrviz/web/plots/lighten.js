// Sparing Plotly work that fit.js has done already, or that draws nothing. This is about a third of
// the time that a matrix takes.

/**
 * @param {psr.Figure} fitted A copy of a figure, after fit.js. It is changed in place.
 */
export function lighten(fitted) {
  const { data, layout } = fitted;
  // Plotly measures every label of an axis to see whether it overflows, and again to place the title.
  for (const [key, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(key) || !axis.depth) continue;
    axis.ticklabeloverflow = "allow";
    if (!axis.title?.text || axis.scaleanchor || axis.constrain) continue;
    layout.annotations = [...(layout.annotations ?? []), titleAsNote(key[0] === "x", axis)];
    axis.title = undefined;
  }
  // A figure whose marks may be moved in place has to keep its traces in order, but no matrix is moved.
  if (data[0]?.type === "heatmap") fitted.data = data.filter(({ type, x }) => type !== "scatter" || x?.length !== 0);
}

/**
 * An axis's title, at the outer edge of the margin that fit.js gave it and its labels.
 * @type {(isAcross: boolean, axis: any) => object}
 */
function titleAsNote(isAcross, { title, depth, domain = [0, 1], side }) {
  const [middle, isFar] = [(domain[0] + domain[1]) / 2, side === "top" || side === "right"];
  const [edge, shift] = [Number(isFar), isFar ? depth : -depth];
  const place = isAcross
    ? { x: middle, y: edge, yshift: shift, xanchor: "center", yanchor: isFar ? "top" : "bottom" }
    : { y: middle, x: edge, xshift: shift, yanchor: "middle", xanchor: isFar ? "right" : "left", textangle: -90 };
  return {
    ...place,
    text: title.text,
    font: title.font,
    xref: "paper",
    yref: "paper",
    showarrow: false,
    borderpad: 0,
    borderwidth: 0,
  };
}
