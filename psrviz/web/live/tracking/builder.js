// Tracking, for the app, the site and exports alike: a frame for each time of a history.
import { after, askedAt, captionAt, updatesAt } from "./captions.js";
import { figuresOf } from "./figures.js";
import { Histories } from "./histories.js";
import { trackOf } from "./track.js";

/** The steps that Shift with an arrow key moves by. */
const CHAPTER = 10;

/** @type {psr.Builder["scene"]} */
export function scene(template, query) {
  const histories = new Histories(template.live?.data, query);
  const { data, alphabet } = histories;
  const track = data.track ?? trackOf(data, alphabet.episodes(histories.history()), alphabet.parse(query.test));
  const [tracked, { panels: start }, steps] = [{ data, track, alphabet }, template.frames[0], track.history.length];
  const figuresAt = figuresOf(histories, track, /** @type {Record<string, psr.Figure>} */ (start));

  const ends = [...track.history.keys()].filter((i) => alphabet.ends(track.history[i]));
  const episodeAt = (/** @type {number} */ t) => 1 + ends.filter((i) => i + 1 < t).length;
  const frames = track.beliefs.map((_, t) => {
    /** @type {psr.Panels | undefined} */
    let panels;
    return {
      heading: `Step ${t} of ${steps}${data.grammar.terminal.length ? ` · episode ${episodeAt(t)}` : ""}`,
      place: { time: t },
      chapter: Math.floor(t / CHAPTER),
      brief: after(tracked, t),
      // The rest is made when it is first shown, so that a long history opens as quickly as a short one.
      get caption() {
        return captionAt(tracked, t);
      },
      get panels() {
        const asked = track.test.length ? askedAt(tracked, t) : null;
        panels ??= { ...start, ...figuresAt(t), Updates: updatesAt(tracked, t), _asked: asked };
        return panels;
      },
    };
  });
  const built = { ...template, frames, opening: steps };
  if (!track.test.length || !template.folded) return built;
  const grids = Object.entries(template.folded.grids).map(([areas, grid]) => [areas, withAsked(grid)]);
  return { ...built, grid: withAsked(template.grid), folded: { ...template.folded, grids: Object.fromEntries(grids) } };
}

/** The grid with one more row on top, as wide as its first, for the answer to a test. @param {string} grid */
const withAsked = (grid) => `${grid.match(/"[^"]*"/)?.[0].replaceAll("controls", "asked")} auto ${grid}`;

/** @type {NonNullable<psr.Builder["respond"]>} */
export const respond = (template, query, message, from) =>
  new Histories(template.live?.data, query).respond(message, Number(from.time ?? 0));
