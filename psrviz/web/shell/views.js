// From a visit to its screen and its scene. A live view, such as Tracking, comes from the backend
// as a scene of one frame, and is built here. Changing its live options then needs no backend.
import * as exercise from "../live/exercise.js";
import * as tracking from "../live/tracking/builder.js";
import { Refusal } from "../live/words.js";
import { unpack } from "../player/unpack.js";
import { agree, without, withoutDefaults } from "./queries.js";

/**
 * @typedef {object} View
 * @property {psr.Screen} screen As it is to be drawn.
 * @property {psr.Scene} scene
 * @property {{ screen: psr.Screen, scene: psr.Scene }} source As the backend gave them.
 */

/** @type {Record<string, psr.Builder>} */
const BUILDERS = { tracking, exercise };

/** @param {psr.Scene} scene */
const builderOf = ({ live }) => (live ? BUILDERS[live.builder] : undefined);

/**
 * The view of a visit. `shown` is the view on show, which is reused as far as it can be.
 * @param {psr.Backend} backend
 * @param {psr.Visit} visit
 * @param {View | undefined} shown
 * @param {boolean} mustAsk Whether to ask the backend even if only live options have changed.
 * @returns {Promise<View>}
 */
export async function viewOf(backend, visit, shown, mustAsk) {
  if (shown && !mustAsk && changesOnlyLiveOptions(visit, shown)) {
    const query = withoutDefaults(visit.query, shown.source.scene.live?.options ?? {});
    return builtOrRefused(shown.source, { query, place: null, problems: [] }, shown);
  }
  const screen = await backend.screen(visit);
  const isKnown = screen.token === shown?.screen.token;
  const scene = isKnown ? shown.source.scene : unpack(await backend.scene(screen.token));
  return builtOrRefused({ screen, scene }, screen, isKnown ? shown : undefined);
}

/**
 * The message that a view's builder makes of one with `do`.
 * @param {View} view
 * @param {psr.Message} message
 * @param {psr.Place} from
 */
export function respond({ screen, source }, message, from) {
  return builderOf(source.scene)?.respond?.(source.scene, screen.query, message, from) ?? { set: message.set };
}

/**
 * @param {psr.Backend} backend
 * @param {View} view
 * @param {psr.Question} question
 * @returns {Promise<psr.Answer>}
 */
export async function ask(backend, { screen, source }, question) {
  const own = builderOf(source.scene)?.answer?.(source.scene, screen.query, question);
  return own ?? unpack(await backend.ask(screen.token, question));
}

/**
 * @param {psr.Visit} visit
 * @param {View} shown
 */
function changesOnlyLiveOptions({ path, query }, { screen, source }) {
  const live = Object.keys(source.scene.live?.options ?? {});
  // An invalid number is left to Python, which writes the error message.
  const isValid = ["walk", "walk_seed", "hints"].every((key) => /^\d*$/.test(query[key] ?? ""));
  const isSame = path === screen.path && agree(query, screen.query, live);
  return live.length > 0 && screen.state === "ready" && isValid && isSame;
}

/**
 * If the builder refuses the options, say why, and keep those on show or else the defaults.
 * @param {View["source"]} source
 * @param {Pick<psr.Screen, "query" | "place" | "problems">} asked
 * @param {View | undefined} shown A view of the same scene.
 */
function builtOrRefused(source, asked, shown) {
  try {
    return built(source, asked, shown);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const query = shown?.screen.query ?? without(asked.query, Object.keys(source.scene.live?.options ?? {}));
    return built(source, { query, place: null, problems: [error.message] }, shown);
  }
}

/** @type {(source: View["source"], asked: Parameters<typeof builtOrRefused>[1], shown?: View) => View} */
function built(source, { query, place, problems }, shown) {
  const builder = builderOf(source.scene);
  const isBuilt = shown && agree(query, shown.screen.query);
  const scene = isBuilt ? shown.scene : (builder?.scene(source.scene, query) ?? source.scene);
  const { card, note, toolbar } = source.screen;
  const hasChanged = card?.subject && !agree(query, card.subject, card.free);
  const values = { ...source.scene.live?.options, ...query };
  const pageNote = builder?.note?.(source.scene, query);

  /**
   * Copy a tree, filling in the live options' values and the builder's note.
   * @param {psr.Tree} tree
   * @returns {psr.Tree}
   */
  function filled([tag, attributes, ...children]) {
    if (attributes.class === "page-note" && pageNote) return pageNote;
    const isLive = Object.hasOwn(source.scene.live?.options ?? {}, attributes.sets);
    const inside = children.map((child) => (typeof child === "string" ? child : filled(child)));
    return [tag, isLive ? { ...attributes, value: values[attributes.sets] } : attributes, ...inside];
  }
  const chosen = hasChanged ? card.changedNote : note;
  const screen = {
    ...source.screen,
    query,
    place,
    problems,
    toolbar: toolbar.map(filled),
    note: chosen && filled(chosen),
  };
  return { screen, scene, source };
}
