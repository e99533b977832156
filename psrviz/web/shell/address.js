// Where the shell keeps its address: in the URL, of which it is the only writer, or to itself.
import { PLACE, STICKY } from "../constants.js";

/** Milliseconds between two writes of the URL. Safari refuses more than 100 in 30 seconds. */
const WRITE_EVERY = 350;

/** An address that no URL shows, for a shell in someone else's page. */
export class PrivateAddress {
  /** @type {[string, string][]} The keys that stay from page to page, with their values. */
  sticky = [];

  /** @param {string} relative A path and a query string, such as "/track?domain=tiger". */
  constructor(relative) {
    this.relative = relative;
  }

  /** @returns {psr.Address} */
  read() {
    const { pathname, searchParams } = new URL(this.relative, "file:///");
    const entries = [...searchParams];
    this.sticky = entries.filter(([key]) => STICKY.includes(key));
    const query = Object.fromEntries(entries.filter(([key]) => !PLACE.includes(key) && !STICKY.includes(key)));
    const place = Object.fromEntries(entries.filter(([key]) => PLACE.includes(key)));
    return { path: pathname.slice(1), query, place };
  }

  /** @param {psr.Address} address */
  href({ path, query, place }) {
    const given = Object.entries({ ...query, ...place }).filter(([, value]) => value !== "");
    const search = String(new URLSearchParams([...given.map(([key, value]) => [key, String(value)]), ...this.sticky]));
    return `/${path}${search && "?"}${search}`;
  }

  get presenting() {
    return this.sticky.some(([key, value]) => key === "present" && /^(1|true)$/i.test(value));
  }

  set presenting(on) {
    this.sticky = this.sticky.filter(([key]) => key !== "present");
    if (on) this.sticky.push(["present", "1"]);
  }

  /** @param {psr.Address} address */
  push(address) {
    this.replace(address);
  }

  /** @param {psr.Address} address */
  replace(address) {
    this.relative = this.href(address);
  }
}

/** The browser's own address bar and history. */
export class AddressBar extends PrivateAddress {
  /** @type {string | null} The URL that is yet to be written. */
  #waiting = null;
  #isResting = false;

  /**
   * @param {() => string} locate Gives the location as a path and a query string.
   * @param {(relative: string) => string} absolute Turns those into a URL.
   */
  constructor(locate, absolute) {
    super("");
    this.locate = locate;
    this.absolute = absolute;
  }

  read() {
    this.#waiting = null; // it was meant for the entry that the user has left
    this.relative = this.locate();
    return super.read();
  }

  /** @param {psr.Address} address */
  href(address) {
    return this.absolute(super.href(address));
  }

  /** Add an entry to the browser's history, so that Back returns to the address before. @param {psr.Address} address */
  push(address) {
    this.#write("replaceState");
    this.#waiting = this.href(address);
    this.#write("pushState");
  }

  /** @param {psr.Address} address */
  replace(address) {
    this.#waiting = this.href(address);
    if (!this.#isResting) this.#writeAndRest();
  }

  #writeAndRest() {
    this.#isResting = this.#waiting !== null && this.#waiting !== location.href;
    this.#write("replaceState");
    if (this.#isResting) setTimeout(() => this.#writeAndRest(), WRITE_EVERY);
  }

  /** @param {"pushState" | "replaceState"} method */
  #write(method) {
    try {
      if (this.#waiting && this.#waiting !== location.href) history[method](null, "", this.#waiting);
      this.#waiting = null;
    } catch {
      // The browser has refused for now. The URL goes on waiting, and is tried again.
    }
  }
}
