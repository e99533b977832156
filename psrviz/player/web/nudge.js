// Plotly takes some 15 ms to redraw even a few bars, and playback moves four figures at a time.
// So when only the values of bars and markers change, their SVG is moved in place. Plotly redraws
// the figure properly as soon as the frames stop coming.

const MOVABLE = ["x", "y", "text", "marker"];

/** Move the SVG that shows `drawn` to show `next`. False if that takes a real redraw. */
export function nudge(canvas, drawn, next, look) {
  if (drawn.layout !== next.layout || drawn.data.length !== next.data.length) return false;
  const { xaxis, yaxis } = canvas._fullLayout;
  const moves = [];
  for (const [i, trace] of next.data.entries()) {
    if (trace === drawn.data[i]) continue;
    const changed = Object.keys(trace).filter((key) => trace[key] !== drawn.data[i][key]);
    const rank = next.data.slice(0, i).filter(({ type }) => type === trace.type).length;
    const group = canvas.querySelectorAll(`.${trace.type}layer > .trace`)[rank];
    const points = group?.querySelectorAll(trace.type === "bar" ? ".point > path" : "path.point");
    const values = trace.x ?? trace.y;
    const simple = values && !trace.xaxis && !trace.mode?.includes("lines") && yaxis.type === "linear";
    if (!simple || points?.length !== values.length || values.includes(null)) return false;
    if (!changed.every((key) => MOVABLE.includes(key))) return false;
    moves.push(() => points.forEach((point, j) => move(point, trace, j, xaxis, yaxis, look)));
  }
  moves.forEach((apply) => apply());
  return true;
}

function move(point, trace, j, xaxis, yaxis, look) {
  const [x, y] = [xaxis.l2p(trace.x?.[j] ?? j), yaxis.l2p(trace.y?.[j] ?? j)];
  if (trace.marker.colorscale) {
    point.style.fill = shade(trace.marker.colorscale, trace.marker.color[j], look);
  } else if (trace.type === "scatter") {
    point.setAttribute("transform", `translate(${x},${y})`);
  } else if (trace.orientation === "h") {
    point.setAttribute("d", `M${xaxis.l2p(0)},${yaxis.l2p(j - 0.4)}V${yaxis.l2p(j + 0.4)}H${x}V${yaxis.l2p(j - 0.4)}Z`);
    const label = point.nextElementSibling;
    if (!label) return;
    const { f: baseline } = label.transform.baseVal.getItem(0).matrix;
    label.textContent = trace.text[j];
    label.setAttribute("text-anchor", "start");
    label.setAttribute("transform", `translate(${Math.max(x, xaxis.l2p(0)) + 3},${baseline})`);
  } else {
    point.setAttribute("d", `M${xaxis.l2p(j - 0.4)},${yaxis.l2p(0)}V${y}H${xaxis.l2p(j + 0.4)}V${yaxis.l2p(0)}Z`);
  }
}

/** The colour of a value from 0 to 1. */
function shade(scale, value, look) {
  const upper = Math.max(1, scale.findIndex(([stop]) => stop >= Math.min(value, 1)));
  const [[low, from], [high, to]] = [scale[upper - 1], scale[upper]];
  const share = Math.min(100, (100 * (value - low)) / (high - low));
  return `color-mix(in srgb, ${look.colour(to)} ${share.toFixed(1)}%, ${look.colour(from)})`;
}
