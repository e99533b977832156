// The shell's backend in the app: this server. It holds nothing that the browser cannot send again.
import { Refusal } from "../live/words.js";
import { listFiles } from "./files.js";

const GONE = 410;
/** The statuses with which a proxy says that the server is not there. */
const UNREACHABLE = [502, 503, 504];
/** Milliseconds between two tries while the connection is lost. */
const RETRY_AFTER = 1000;

/** The server no longer has a view or a model. Opening the address again brings it back. */
export class Gone extends Refusal {
  message = "The server no longer has this view. Reload the page.";
}

/** @implements {psr.Backend} */
export class Server {
  /** @type {(isUp: boolean) => void} */
  onConnection = () => {};
  /** A secret by which the server tells this tab from every other. */
  user = Array.from(crypto.getRandomValues(new Uint8Array(16)), (n) => n.toString(16).padStart(2, "0")).join("");

  /**
   * @param {URL} base
   * @param {number} megabytes The largest file that it takes.
   */
  constructor(base, megabytes) {
    this.base = base;
    this.megabytes = megabytes;
  }

  /**
   * What an address shows. A file that the server lacks is sent first, if this browser has it.
   * @param {psr.Visit} visit
   * @param {string[]} sent The files that this visit has sent already.
   * @returns {Promise<psr.Screen>}
   */
  async screen(visit, sent = []) {
    const listed = await listFiles();
    const stored = listed.map(({ reference, name, option, removed }) => ({ reference, name, option, removed }));
    const screen = await (await this.#call("screen", JSON.stringify({ ...visit, stored }))).json();
    const kept = listed.filter(({ removed }) => !removed);
    const latest = kept.findLast(({ option }) => option === "domain");
    if (screen.missing === "yours" && latest && visit.query.domain === "yours") {
      return this.screen({ ...visit, query: { ...visit.query, domain: latest.reference } });
    }
    const missing = kept.find(({ reference }) => reference === screen.missing);
    if (!missing || sent.includes(missing.reference)) return screen;
    await this.send(missing);
    return this.screen(visit, [...sent, missing.reference]);
  }

  /** @type {psr.Backend["scene"]} */
  async scene(token) {
    return (await this.#call(`views/${token}`)).json();
  }

  /** @type {psr.Backend["ask"]} */
  async ask(token, question) {
    const given = Object.entries(question).filter(([, value]) => value || value === 0);
    return (await this.#call(`views/${token}/answer?${new URLSearchParams(given)}`)).json();
  }

  /** @type {psr.Backend["download"]} */
  async download(token, asked) {
    const response = await this.#call(`views/${token}/download`, JSON.stringify(asked));
    return [decodeURIComponent(response.headers.get("Psrviz-File-Name") ?? ""), await response.blob()];
  }

  /** @type {psr.Backend["send"]} */
  async send({ name, blob }, edited) {
    if (blob.size > this.megabytes * 2 ** 20) throw new Refusal(`${name} is past the limit of ${this.megabytes} MB.`);
    const query = new URLSearchParams(edited ? { name, edited: "1" } : { name });
    return (await (await this.#call(`files?${query}`, blob)).json()).reference;
  }

  /**
   * Wait out a lost connection. A refusal is thrown, with the server's words.
   * @param {string} route
   * @param {BodyInit} [body]
   */
  async #call(route, body) {
    const options = { method: body === undefined ? "GET" : "POST", body, headers: { "Psrviz-User": this.user } };
    for (;;) {
      const response = await fetch(new URL(`psrviz/${route}`, this.base), options).catch(() => null);
      const isLost = !response || UNREACHABLE.includes(response.status);
      this.onConnection(!isLost);
      if (response?.ok) return response;
      if (response?.status === GONE) throw new Gone();
      if (response?.status === 400) throw new Refusal((await response.json()).problem);
      if (!isLost) throw new Refusal(`The server could not do that (status ${response.status}).`);
      await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
    }
  }
}
