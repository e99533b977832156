// Where a message leads. That depends on where the user has been, which is remembered here.
import { only, without, withoutDefaults } from "./queries.js";

export class Navigation {
  /** The domain that goes along from page to page. */
  domain = "";
  /** Whether the user picked that domain, as opposed to finding it as a page's example. */
  isPicked = false;
  /** @type {Map<string, psr.Address & { hasDomain: boolean }>} Each page as it was left, by its path. */
  pages = new Map();
  /** @type {Map<string, psr.Query>} The options that were last used with each domain or file, on each page. */
  options = new Map();

  /**
   * Take note of the screen on show.
   * @param {psr.Screen} screen
   * @param {psr.Place | null} place
   */
  record({ path, query, example, subjects }, place) {
    // A lesson has no example: the domain of its card is not the user's.
    if (example && query.domain !== this.domain)
      [this.domain, this.isPicked] = [query.domain, query.domain !== example];
    this.pages.set(path, { path, query, place, hasDomain: Boolean(example) });
    for (const [name, own] of Object.entries(subjects)) this.remember(path, query[name], only(query, own));
  }

  /**
   * @param {string} path
   * @param {string | undefined} subject A domain, or the reference of a file.
   * @param {psr.Query} options
   */
  remember(path, subject, options) {
    this.options.set(`${path} ${subject}`, options);
  }

  /** Forget a file that was removed, so that no page leads back to it. @param {string} reference */
  forget(reference) {
    if (this.domain === reference) this.domain = "";
    for (const [path, { query }] of this.pages) if (Object.values(query).includes(reference)) this.pages.delete(path);
  }

  /**
   * The address that a message leads to from a screen.
   * @param {psr.Screen} screen
   * @param {psr.Message} message
   * @returns {psr.Address}
   */
  after(screen, { page = screen.path, fresh, example, set = {}, place }) {
    const changes = Object.fromEntries(Object.entries(set).map(([key, value]) => [key, String(value ?? "")]));
    const staysOnPage = page === screen.path;
    let query = fresh ? { domain: example && !this.isPicked ? "" : this.domain } : screen.query;
    for (const [name, own] of Object.entries(staysOnPage && !fresh ? screen.subjects : {})) {
      if (!(name in changes) || changes[name] === (query[name] ?? "")) continue;
      query = { ...without(query, own), ...this.options.get(`${page} ${changes[name] || undefined}`) };
      if (name !== "domain") place ??= {}; // two files can have scenes of one subject
    }
    // An option at its default is left out, as Python leaves it out, so that equal runs have equal queries.
    const changed = withoutDefaults({ ...query, ...changes }, (staysOnPage && screen.defaults) || {});
    const given = Object.entries(changed).filter(([, value]) => value !== "");
    return { path: page, query: Object.fromEntries(given), place: place ?? (staysOnPage ? null : {}) };
  }

  /**
   * Where the menu leads: to the page as the user left it, unless the domain has changed since.
   * @param {string} path
   * @param {psr.Address} [home] The page's only view, where there is no other.
   * @returns {psr.Address}
   */
  toPage(path, home) {
    const last = this.pages.get(path);
    if (last && (!last.hasDomain || last.query.domain === this.domain)) return last;
    const remembered = this.options.get(`${path} ${this.domain}`);
    return home ?? { path, query: this.domain ? { domain: this.domain, ...remembered } : {}, place: {} };
  }
}
