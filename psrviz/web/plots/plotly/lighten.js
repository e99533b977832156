// Sparing Plotly the measuring that fit.js has done already.

/** @param {any} layout Of a figure's copy, after fit.js. It is changed in place. */
export function lighten(layout) {
  // Plotly measures every label of an axis to see whether it overflows, and again to place the title.
  for (const [key, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(key) || !axis.depth) continue;
    axis.ticklabeloverflow = "allow";
    if (!axis.title?.text || axis.scaleanchor || axis.constrain) continue;
    layout.annotations = [...(layout.annotations ?? []), titleAsNote(key[0] === "x", axis)];
    axis.title = undefined;
  }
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
