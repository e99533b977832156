// The explorer in the browser. The address says what is on show, and everything else follows from
// it: a message from a control makes a new address, and the backend answers that with a screen.
import { Refusal } from "../live/words.js";
import { Player } from "../player/player.js";
import { element } from "../player/text.js";
import { Chrome } from "./chrome.js";
import { Editor } from "./editor.js";
import { files } from "./files.js";
import { Navigation } from "./navigation.js";
import { handleFiles, keepOptions, recallOptions } from "./own-files.js";
import { isSameRun } from "./queries.js";
import { Gone, Server } from "./server.js";
import { viewTools } from "./tools.js";
import { Undo } from "./undo.js";
import { ask, respond, viewOf } from "./views.js";

/**
 * @typedef {object} How How an address is to be opened.
 * @property {boolean} [push] It gets an entry of its own in the browser's history.
 * @property {boolean} [mustAsk] The backend is asked even if the view on show could be reused.
 * @property {boolean} [isUndo]
 * @property {string} [uploaded] A new file, which is not kept if it is refused.
 * @property {string[]} [problems] Messages to show, besides the screen's own.
 *
 * @typedef {psr.Visit & How & { origin?: psr.Address }} Visit `origin` is where the user was before.
 * @typedef {{ iteration: number | null, step: string | null, cell: { history: string, test: string } | null }} Viewer
 */

export class Shell {
  navigation = new Navigation();
  undo = new Undo();
  /** @type {(viewer: Viewer) => void} */
  onMove = () => {};
  /** @type {import("./views.js").View | undefined} */
  #view;
  /** @type {Visit | undefined} The latest one. An answer to any other is dropped. */
  #visit;
  #visits = 0;
  /** @type {psr.Screen | undefined} The last one whose work was all done. */
  #finished;
  /** @type {psr.Address[]} The runs that the user has stopped, which stay stopped. */
  #stopped = [];
  /** @type {psr.Place} */
  #place = {};
  /** @type {psr.Place | null} A place that an unfinished run has yet to reach. */
  #awaited = null;
  #isShowing = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** Settles when the work of the latest visit is done or stopped. */
  #following = Promise.resolve();

  /**
   * @param {psr.Backend} backend
   * @param {import("./address.js").PrivateAddress} address
   * @param {Promise<any>} plotly A promise, so that the first screen can be fetched while it loads.
   * @param {{ ownsPage: boolean, hasToolbar: boolean }} role A shell that owns its page has its title and its keys.
   */
  constructor(backend, address, plotly, { ownsPage, hasToolbar }) {
    this.backend = backend;
    this.address = address;
    this.ownsPage = ownsPage;
    const send = this.send.bind(this);
    this.chrome = new Chrome(send, (path) => address.href(this.#toPage(path)), hasToolbar);
    this.editor = backend instanceof Server ? new Editor(send, backend) : undefined;
    const stage = element("main", {}, this.editor?.root ?? "");
    this.root = element("div", { class: `psr-shell${ownsPage ? "" : " embedded"}` }, this.chrome.root, stage);
    backend.onConnection = (isUp) => this.chrome.showConnection(isUp);
    this.player = plotly.then((Plotly) => {
      const host = { send, ask: this.#ask.bind(this), moved: this.#moved.bind(this) };
      const player = new Player(stage, Plotly, host, ownsPage ? document : this.root);
      if (ownsPage) player.transport.tools.append(...viewTools(this.#link.bind(this), this.#present.bind(this)));
      return player;
    });
    if (ownsPage) addEventListener("popstate", () => this.openLocation());
    if (this.editor) this.#enqueue(() => recallOptions(this.navigation));
    this.openLocation();
  }

  /** @returns {psr.Address} The address on show. */
  get here() {
    const { path = "", query = {} } = this.#view?.screen ?? {};
    return { path, query, place: this.#awaited ?? this.#place };
  }

  /** @param {boolean} dark */
  async setDark(dark) {
    this.root.classList.toggle("dark", dark);
    (await this.player).setDark(dark);
  }

  async dispose() {
    (await this.player).dispose();
  }

  /** Open what the address says: on loading, and after Back or Forward. */
  openLocation() {
    const address = this.address.read();
    this.root.classList.toggle("presenting", this.address.presenting);
    this.undo.forget();
    this.#visit = undefined;
    this.#enqueue(() => this.open(address, { mustAsk: !this.ownsPage }));
  }

  /** Queue a message. Messages take turns, so that each acts on the result of the one before. @param {psr.Sent} sent */
  send(sent) {
    this.#enqueue(async () => {
      const message = sent instanceof Function ? await sent() : sent;
      if (message) await this.#handle(message).catch((error) => this.#sendAgain(message, error));
    });
  }

  /** Ask the backend for the address on show again. */
  reopen() {
    return this.open(this.here, { mustAsk: true });
  }

  /**
   * Show an address. This returns at the first screen, and goes on following work that is under way.
   * @param {psr.Address} address
   * @param {How} how
   */
  async open({ path, query, place }, how) {
    const before = this.#finished?.path === path ? this.#finished.query : null;
    const stop = this.#stopped.some((each) => isSameRun(each, { path, query, place }));
    const visit = { path, query, place, before, stop, number: ++this.#visits, origin: this.here, ...how };
    this.#visit = visit;
    const follow = async () => {
      while (visit === this.#visit && this.#view?.screen.state === "working") await this.#refresh(visit);
    };
    await this.#refresh(visit);
    this.#following = follow().catch((error) => void (visit === this.#visit && this.#fail(error)));
  }

  /** @param {() => Promise<unknown>} task */
  #enqueue(task) {
    this.root.ariaBusy = "true";
    const queue = this.#queue.then(task).catch(this.#fail.bind(this));
    this.#queue = queue;
    queue.then(() => {
      if (this.#queue === queue) this.root.ariaBusy = "false";
    });
  }

  /** @param {Error} error */
  #fail(error) {
    this.chrome.warn([error.message]);
    if (!(error instanceof Refusal)) reportError(error);
  }

  /**
   * If the server has lost the view, as after a restart, have it made again and then repeat the message.
   * @param {psr.Message & { isRepeated?: boolean }} message
   * @param {Error} error
   */
  async #sendAgain(message, error) {
    if (!(error instanceof Gone) || message.isRepeated) throw error;
    await this.reopen();
    const [visit, again] = [this.#visit, { ...message, isRepeated: true }];
    this.#following.then(() => visit === this.#visit && this.send(again));
  }

  /** @param {psr.Message} message */
  async #handle(message) {
    const [view, here] = [this.#view, this.here];
    if (!view) return;
    const { screen } = view;
    if (message.do && screen.state === "working") {
      // It acts on a view that is still on its way. It waits outside the queue, so that Stop still works.
      this.#following.then(() => this.here.path === screen.path && this.send(message));
      return;
    }
    const responded = () => respond(view, message, this.#place);
    if (message.do === "undo" || message.do === "redo") {
      const next = this.undo.step(message.do, screen, this.#place, responded);
      return next && this.open(this.navigation.after(screen, next), { push: true, isUndo: true });
    }
    if (message.stop || message.again) {
      this.#stopped = [...this.#stopped.filter((each) => !isSameRun(each, here)), ...(message.stop ? [here] : [])];
      return this.reopen();
    }
    if (message.visit !== undefined) return this.open(this.#toPage(message.visit), { push: true });
    const leadsTo = () => this.navigation.after(screen, message.do ? responded() : message);
    return handleFiles(this, screen, message) ?? this.open(leadsTo(), { push: true });
  }

  /** @param {string} path */
  #toPage(path) {
    return this.navigation.toPage(path, this.backend.homeOf?.(path));
  }

  /** @param {Visit} visit @returns {Promise<void>} */
  async #refresh(visit) {
    // A snapshot may be gone by the time it is asked for, and then there is a later one.
    const view = await viewOf(this.backend, visit, this.#view, Boolean(visit.mustAsk)).catch(ifGone);
    const [player] = await Promise.all([this.player, view && visit === this.#visit && this.editor?.show(view.screen)]);
    if (visit !== this.#visit) return;
    if (!view) return this.#refresh(visit);
    const { refused } = view.screen;
    if (refused) this.editor?.pointAt(refused);
    if (refused && refused.reference === visit.uploaded) await files.remove(visit.uploaded);
    this.#draw(view, visit, player);
  }

  /**
   * @param {import("./views.js").View} view
   * @param {Visit} visit
   * @param {Player} player
   */
  #draw(view, visit, player) {
    const [{ screen, scene }, last, isFirst] = [view, this.#view, !visit.isPolling];
    const isFinished = screen.state === "ready" && !screen.missing;
    this.#awaited = this.#placeToOpenAt(view, visit);
    if (isFirst && visit.push && last && !isSameRun(screen, last.screen)) {
      if (!visit.isUndo) this.undo.record(last.screen, this.#place, screen);
      this.address.push({ ...screen, place: this.#awaited });
    }
    this.#view = view;
    if (isFinished) this.#finished = screen;
    if (isFinished && this.editor) keepOptions(screen);
    const problems = [...new Set([...(visit.problems ?? []), ...screen.problems])];
    Object.assign(visit, { query: screen.query, problems, isPolling: true });
    if (this.ownsPage) document.title = `${screen.title} · psrviz`;
    this.navigation.record(screen, this.#awaited);
    this.root.classList.toggle("few-panels", Boolean(screen.card?.show.length));
    this.chrome.draw(screen);
    this.chrome.warn(problems);
    player.annotate(screen.note, screen.card);

    const awaited = this.#awaited;
    if (isFinished) this.#awaited = null;
    this.#isShowing = true;
    if (scene !== last?.scene || (awaited && (isFinished || isFirst))) player.show(scene, awaited);
    else this.#moved(this.#place);
    this.#isShowing = false;
  }

  /**
   * The place at which a screen's scene should open, or null to leave the player where it is.
   * @param {import("./views.js").View} view
   * @param {Visit} visit
   */
  #placeToOpenAt({ screen, scene }, { push, origin, place, isPolling }) {
    // A refused change leaves the user where they were, even if progress has replaced the scene meanwhile.
    const isRefused = push && screen.problems.length > 0 && isSameRun(screen, origin);
    if (isRefused) return scene === this.#view?.scene ? null : (origin?.place ?? null);
    // A lesson's card has a place of its own, to which a link may add.
    if (screen.place) return { ...screen.place, ...(!isPolling && !screen.problems.length && place) };
    return isPolling ? this.#awaited : place;
  }

  /** @param {psr.Place} place */
  async #moved(place) {
    if (!this.#isShowing) this.#awaited = null; // the user has taken over
    this.#place = place;
    if (this.#view) this.navigation.record(this.#view.screen, this.here.place);
    if (this.#visit) this.address.replace(this.here);
    if (this.ownsPage) return;
    const { iteration, step } = place;
    const cell = (await this.player).selectedCell;
    this.onMove({ iteration: Number(iteration) || null, step: step ? String(step) : null, cell });
  }

  /** @param {psr.Question} question */
  async #ask(question) {
    const answer = this.#view && (await ask(this.backend, this.#view, question).catch(ifGone));
    // The new scene opens at the same place, and asks again.
    if (!answer && this.#view?.screen.state !== "working") this.#enqueue(() => this.reopen());
    return answer ?? { problem: "This view is no longer on the server." };
  }

  #link() {
    const [isPrivate, hasDraft] = [Boolean(this.#view?.screen.isPrivate), Boolean(this.editor?.hasDraft)];
    return { href: this.address.href(this.here), isPrivate, hasDraft };
  }

  /** @param {boolean} on */
  #present(on) {
    this.address.presenting = on;
    this.root.classList.toggle("presenting", on);
    this.address.replace(this.here);
  }
}

/** @param {Error} error @returns {undefined} */
function ifGone(error) {
  if (!(error instanceof Gone)) throw error;
}
