// The one writer of the URL. An address is a page's path, its query, and the player's place.
import { PLACE, STICKY } from "./constants.js";

const WRITE_EVERY = 150; // browsers limit how often a page may write, and playback would pass that

/** `urls` turns a path and a query string into a URL (`write`), and the location back (`read`). */
export class Address {
  constructor(urls) {
    this.urls = urls;
  }

  read() {
    const { path, search } = this.urls.read();
    const entries = [...new URLSearchParams(search)];
    const only = (wanted) => Object.fromEntries(entries.filter(([key]) => wanted(key)));
    this.sticky = entries.filter(([key]) => STICKY.includes(key));
    this.waiting = null; // it was meant for the entry that the user has left
    const query = only((key) => !PLACE.includes(key) && !STICKY.includes(key));
    return { path, query, place: only((key) => PLACE.includes(key)) };
  }

  href({ path, query, place }) {
    const given = Object.entries({ ...query, ...place }).filter(([, value]) => value !== "");
    return this.urls.write(path, String(new URLSearchParams([...given, ...this.sticky])));
  }

  get presenting() {
    return this.sticky.some(([key, value]) => key === "present" && /^(1|true)$/i.test(value));
  }

  set presenting(on) {
    this.sticky = [...this.sticky.filter(([key]) => key !== "present"), ...(on ? [["present", "1"]] : [])];
  }

  /** A new entry in the browser's history, for Back to leave. */
  push(address) {
    this.flush();
    History.prototype.pushState.call(history, null, "", this.href(address));
  }

  replace(address) {
    this.waiting = this.href(address);
    if (this.timer) return;
    const next = () => (this.timer = this.flush() && setTimeout(next, WRITE_EVERY));
    next();
  }

  /** Write what is waiting, and say whether there was anything. */
  flush() {
    const href = this.waiting;
    this.waiting = null;
    if (!href || href === location.href) return false;
    History.prototype.replaceState.call(history, null, "", href);
    return true;
  }
}
