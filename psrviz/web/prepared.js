// The shell's backend where there is no Python: the views that site/bundle.py prepared. A view may
// name a module that stands in for Python on its `live` options, such as a typed history.
import { element } from "./text.js";
import { unpack } from "./unpack.js";

const NOTHING = { subject: "notice", grid: '"all"', areas: {}, opening: 0, footnote: "", speed: 1, prompt: "" };
const notice = (caption) => ({ ...NOTHING, frames: [{ caption, heading: "", panels: {}, place: {}, chapter: 0 }] });

const without = (query, keys) => Object.fromEntries(Object.entries(query).filter(([key]) => !keys.includes(key)));
const spelled = (query) => JSON.stringify(Object.entries(query).sort());

export class Prepared {
  constructor(facts) {
    Object.assign(this, { facts, loading: new Map() });
    window.psrvizParts = facts.parts ?? {};
  }

  async screen({ path, query, before }) {
    try {
      this.shown = await this.open(path, query);
    } catch (error) {
      const last = await this.open(path, before ?? {}).catch(() => null);
      this.shown = last && before ? last : await this.instead(path, query);
      this.shown.screen.problems = [error.message];
    }
    const { screen } = this.shown;
    const paths = new Set(this.facts.catalogue.map((entry) => entry.path));
    const menu = screen.menu.filter(([, path, here]) => this.facts.folder || here || paths.has(path));
    return { ...screen, menu, state: "ready", toolbar: screen.toolbar.map((node) => this.withValues(node)) };
  }

  /** In a single file, the menu leads to the views that it holds. */
  homeOf(path) {
    const entry = !this.facts.folder && this.facts.catalogue.find((each) => each.path === path);
    return entry && { path, query: entry.query, place: entry.place ?? {} };
  }

  async scene(token) {
    return this.shown.scene ?? this.part(token);
  }

  async ask(_, question) {
    const { module, prepared, screen } = this.shown;
    const answers = screen.answers && unpack(await this.part(screen.answers));
    const answer = module?.answer?.(prepared, screen.query, question) ?? answers?.[`${question.frame} ${question.cell}`];
    return answer ?? { problem: this.needsPython(screen.path, screen.query, "That detail") };
  }

  async respond({ message }) {
    const { module, prepared, screen } = this.shown;
    if (!module?.respond) throw new Error(this.needsPython(screen.path, screen.query, "That"));
    return module.respond(prepared, screen.query, message);
  }

  async open(path, query) {
    if (path !== "lessons") return this.openView(path, query);
    const { lesson, card = 1 } = query;
    const isCard = (entry) => entry.path === path && (lesson ?? entry.query.lesson) === entry.query.lesson && entry.query.card == card;
    const entry = this.facts.catalogue.find(isCard);
    if (!entry) throw new Error(this.needsPython(path, query, "This card"));
    const own = await this.part(entry.screen);
    const asked = lesson && query.domain ? query : entry.query;
    const shown = await this.openView(own.shows, asked);
    // Working on an exercise does not change what its card is about.
    const working = shown.module?.note ? [...entry.live, "seed"] : [];
    const [was, is] = [entry.query, asked].map((each) => spelled(without(this.canonical(own.shows, each), working)));
    const note = withPageNote(was === is ? own.note : own.changedNote, shown.screen.note);
    const keys = { lesson: entry.query.lesson, card: entry.query.card };
    const { token, answers } = was === is && !shown.scene ? own : shown.screen;
    const place = asked === query ? null : own.place;
    shown.screen = { ...own, token, answers, place, query: { ...keys, ...shown.screen.query } };
    this.shown = shown;
    shown.screen.note = this.withValues(note);
    return shown;
  }

  async openView(given, asked) {
    const path = this.facts.pages[given]?.path;
    if (path === undefined) throw new Error(`There is no page '${given}'.`);
    const query = this.canonical(path, asked);
    const agrees = (entry, ignored) => entry.path === path && spelled(without(entry.query, ignored)) === spelled(without(query, ignored));
    const exact = this.facts.catalogue.find((entry) => agrees(entry, []));
    const entry = exact ?? this.facts.catalogue.find((entry) => agrees(entry, entry.live));
    if (!entry) throw new Error(this.needsPython(path, query, "This view"));
    const screen = { ...(await this.part(entry.screen)), query };
    if (!screen.prepared) return { screen };
    const prepared = unpack(await this.part(screen.prepared));
    const module = await import("./" + prepared.module);
    if (exact) return { screen, module, prepared };
    Object.assign(screen, { token: spelled(query), note: module.note?.(prepared, query) ?? screen.note });
    return { screen, module, prepared, scene: module.scene(prepared, query) };
  }

  /** A screen with the menu and nothing else, for an address that is not here. */
  async instead(path, query) {
    const { menu } = await this.part(this.facts.catalogue[0].screen);
    const entries = menu.map(([title, page]) => [title, page, page === path]);
    const screen = { path, query, title: "Not here", menu: entries, toolbar: [], undoable: [], token: "none" };
    return { screen, scene: notice("") };
  }

  /** The query as Python would write it: the page's own keys, without their defaults. */
  canonical(path, query) {
    const { domain, defaults } = this.facts.pages[path];
    const own = Object.entries(query).filter(([key, value]) => key in defaults && String(value) !== defaults[key]);
    return Object.fromEntries([...(domain ? [["domain", query.domain ?? domain]] : []), ...own.map(([key, value]) => [key, String(value)])]);
  }

  /** A tree whose controls show the live options as they are now. */
  withValues(node) {
    if (!Array.isArray(node)) return node;
    const [tag, attributes, ...children] = node;
    const { prepared, screen } = this.shown;
    const isLive = prepared?.live.includes(attributes.sets);
    const value = isLive && (screen.query[attributes.sets] ?? this.facts.pages[screen.shows].defaults[attributes.sets]);
    if (attributes.class === "summary" && this.shown.scene) return ""; // it told of the prepared options
    return [tag, isLive ? { ...attributes, value } : attributes, ...children.map((child) => this.withValues(child))];
  }

  needsPython(path, query, what) {
    const file = this.facts.files?.[query.domain] ?? (query.domain?.startsWith("yours") && "YOUR-FILE");
    const search = new URLSearchParams(file ? { ...query, domain: "yours" } : query);
    return `${what} needs Python. Run “psrviz app${file ? ` ${file}` : ""}”, and open /${path}?${search} there.`;
  }

  part(name) {
    if (!this.loading.has(name)) this.loading.set(name, this.load(name));
    return this.loading.get(name);
  }

  async load(name) {
    if (!window.psrvizParts[name]) {
      const script = element("script", { src: new URL(`${this.facts.folder}/${name}.js`, location.href) });
      await new Promise((onload, reject) => {
        const onerror = () => reject(new Error("That view could not be loaded."), this.loading.delete(name));
        document.head.append(Object.assign(script, { onload, onerror }));
      });
    }
    const bytes = Uint8Array.from(atob(window.psrvizParts[name]), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }
}

/** A card's note, with the note of the page that it shows brought up to date. */
function withPageNote(node, pageNote) {
  if (!Array.isArray(node)) return node;
  const [tag, attributes, ...children] = node;
  return attributes.class?.includes("page-note") ? pageNote : [tag, attributes, ...children.map((child) => withPageNote(child, pageNote))];
}
