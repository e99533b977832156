// The shell's backend where there is no Python: the views that site/bundle.py prepared.
import { answer } from "../live/answers.js";
import { Refusal } from "../live/words.js";
import { unzipped } from "../loader.js";
import { element } from "../player/text.js";
import { unpack } from "../player/unpack.js";
import { agree, only, without, withoutDefaults } from "./queries.js";

/**
 * A prepared screen. `shows` is the page whose view it has, which for a lesson is another. To explain
 * a cell, it names a part with the `answers` themselves, or else with the `pieces` to make them from.
 * @typedef {psr.Screen & { shows: string, answers?: string, pieces?: string }} PreparedScreen
 */

/** @type {psr.Scene} */
const NOTHING = {
  subject: "notice",
  grid: '"all"',
  areas: {},
  frames: [{ caption: "", heading: "", panels: {}, place: {}, chapter: 0 }],
  opening: 0,
  footnote: "",
  speed: 1,
  prompt: "",
};

/** @implements {psr.Backend} */
export class Prepared {
  /** @type {Map<string, Promise<any>>} By name. */
  #parts = new Map();
  /** @type {PreparedScreen | undefined} */
  #shown;

  /** @param {psr.Bundle} bundle */
  constructor(bundle) {
    this.bundle = bundle;
  }

  /** @type {psr.Backend["screen"]} */
  async screen({ path, query, before }) {
    try {
      this.#shown = await this.#open(path, this.#wrapped(path, query, before));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const last = before && (await this.#open(path, before).catch(() => null));
      this.#shown = { ...(last ?? (await this.#notHere(path, query))), problems: [error.message] };
    }
    const { catalogue, folder } = this.bundle;
    const menu = this.#shown.menu.filter(([, page, here]) => folder || here || catalogue.some((e) => e.path === page));
    return { ...this.#shown, menu, state: "ready" };
  }

  /** Return the view that a single file holds of a page. A site has many, and returns nothing. @param {string} path */
  homeOf(path) {
    const entry = this.bundle.folder ? undefined : this.bundle.catalogue.find((each) => each.path === path);
    return entry && { path, query: entry.query, place: entry.place ?? {} };
  }

  /** @type {psr.Backend["scene"]} */
  async scene(token) {
    return token ? this.#part(token) : NOTHING;
  }

  /** @type {psr.Backend["ask"]} */
  async ask(_, question) {
    const { path = "", query = {}, answers, pieces } = this.#shown ?? {};
    if (pieces)
      return answer(unpack(await this.#part(pieces)), query, { cell: undefined, zoom: undefined, ...question });
    const found = answers && unpack(await this.#part(answers))[`${question.frame} ${question.cell}`];
    return found || { problem: this.#needsPython("That detail", path, query).message };
  }

  /** @returns {never} */
  download() {
    throw new Refusal("That needs Python. Run “psrviz app”.");
  }

  send = this.download;

  /**
   * After the last problem that was prepared, Another begins again with the first.
   * @param {string} path
   * @param {psr.Query} query
   * @param {psr.Query | null} before
   */
  #wrapped(path, query, before) {
    const isAnother = before && Number(query.seed) === Number(before.seed ?? 0) + 1;
    const isExercise = this.#shown?.shows === "your-turn" && this.#shown.path === path;
    return isAnother && isExercise && !this.#entry("your-turn", query) ? { ...query, seed: "0" } : query;
  }

  /**
   * @param {string} path
   * @param {psr.Query} query
   * @returns {Promise<PreparedScreen>}
   */
  async #open(path, query) {
    if (path === "lessons") return this.#openCard(query);
    if (!Object.hasOwn(this.bundle.pages, path)) throw new Refusal(`There is no page '${path}'.`);
    const entry = this.#entry(path, query);
    if (!entry) throw this.#needsPython("This view", path, this.#canonical(path, query));
    return { ...(await this.#part(entry.screen)), query: this.#canonical(path, query) };
  }

  /**
   * Open a lesson's card. Any other keys of the query are the student's changes to its view.
   * @param {psr.Query} query
   */
  async #openCard(query) {
    const cards = this.bundle.catalogue.filter(({ path }) => path === "lessons");
    const { lesson = cards[0]?.query.lesson, card = "1" } = query;
    const entry = cards.find((each) => each.query.lesson === lesson && each.query.card === card);
    if (!entry) throw this.#needsPython("This card", "lessons", query);
    /** @type {PreparedScreen} */
    const own = await this.#part(entry.screen);
    if (!query.lesson || !Object.keys(without(query, ["lesson", "card"])).length) return own;
    const changed = { lesson, card, ...this.#canonical(own.shows, query) };
    if (agree(changed, own.query, entry.live)) return { ...own, query: changed, place: null };
    const { token, answers, pieces } = await this.#open(own.shows, query);
    return { ...own, token, answers, pieces, query: changed, place: null };
  }

  /**
   * @param {string} path
   * @param {psr.Query} query
   */
  #entry(path, query) {
    const [own, wanted] = [this.bundle.pages[path].path, this.#canonical(path, query)];
    return this.bundle.catalogue.find((entry) => entry.path === own && agree(entry.query, wanted, entry.live));
  }

  /**
   * The query as Python would write it: the page's own keys, without their defaults.
   * @param {string} path
   * @param {psr.Query} query
   */
  #canonical(path, query) {
    const { domain, defaults } = this.bundle.pages[path];
    const options = withoutDefaults(only(query, Object.keys(defaults)), defaults);
    return domain ? { domain: query.domain ?? domain, ...options } : options;
  }

  /**
   * A screen with the menu and nothing else.
   * @param {string} path
   * @param {psr.Query} query
   * @returns {Promise<PreparedScreen>}
   */
  async #notHere(path, query) {
    /** @type {PreparedScreen} */
    const { menu } = await this.#part(this.bundle.catalogue[0].screen);
    const blank = { title: "Not here", toolbar: [], problems: [], undoable: [], subjects: {}, example: "", token: "" };
    const entries = menu.map(
      ([title, page, , group]) => /** @type {psr.Screen["menu"][0]} */ ([title, page, page === path, group]),
    );
    return { ...blank, path, shows: path, query, place: null, menu: entries, state: "ready" };
  }

  /**
   * @param {string} what
   * @param {string} path
   * @param {psr.Query} query
   */
  #needsPython(what, path, query) {
    const file = this.bundle.files?.[query.domain] ?? (query.domain?.startsWith("yours") && "YOUR-FILE");
    const search = new URLSearchParams(file ? { ...query, domain: "yours" } : query);
    return new Refusal(
      `${what} needs Python. Run “psrviz app${file ? ` ${file}` : ""}”, and open /${path}?${search} there.`,
    );
  }

  /** @param {string} name */
  #part(name) {
    if (!this.#parts.has(name)) {
      const loading = this.#zipped(name).then((zipped) => unzipped(zipped).json());
      this.#parts.set(name, loading);
      loading.catch(() => this.#parts.delete(name));
    }
    return /** @type {Promise<any>} */ (this.#parts.get(name));
  }

  /**
   * Return a part, still compressed. A page on disk may not fetch data, so a site loads a script.
   * @param {string} name
   */
  async #zipped(name) {
    if (this.bundle.parts) return this.bundle.parts[name];
    window.psrvizParts ??= {};
    await new Promise((onload, reject) => {
      const onerror = () => reject(new Refusal("That view could not be loaded."));
      document.head.append(
        Object.assign(element("script", { src: `${this.bundle.folder}/${name}.js` }), { onload, onerror }),
      );
    });
    return window.psrvizParts[name];
  }
}
