// The explorer in the browser. The address says what is on show, and everything else follows from
// it: a message from a control makes a new address, and the backend answers that with a screen.
import { Chrome, viewTools } from "./chrome.js";
import { Editor } from "./editor.js";
import { drafts, files } from "./files.js";
import { Player } from "./player.js";
import { Gone } from "./server.js";
import { element, save } from "./text.js";
import { Undo } from "./undo.js";

export class Shell {
  /** `plotly` is a promise, so that the first screen can be fetched while Plotly loads. */
  constructor(backend, address, plotly) {
    Object.assign(this, { backend, address, visits: 0, lastOn: {}, undo: new Undo() });
    const send = (message) => this.send(message);
    this.chrome = new Chrome(send, (path) => address.href(this.addressOf(path)));
    this.editor = new Editor(send);
    this.stage = element("main", {}, this.editor.root);
    this.root = element("div", { class: "psr-shell" }, this.chrome.root, this.stage);
    backend.onConnection = (isUp) => isUp || this.chrome.tell("No connection. Trying again…");
    this.loaded = plotly.then((Plotly) => {
      const host = { send, ask: (question) => this.ask(question), moved: (place) => this.moved(place) };
      this.player = new Player(this.stage, Plotly, host);
      this.player.transport.root.append(...viewTools(this));
    });
    this.queue = Promise.resolve();
    this.openLocation();
  }

  async setDark(dark) {
    await this.loaded;
    this.player.setDark(dark);
  }

  /** The address on show. A place that an unfinished run has yet to reach is kept for it. */
  get here() {
    const { path, query } = this.screen;
    return { path, query, place: this.awaited ?? this.place };
  }

  /** On loading, and after Back or Forward. */
  openLocation() {
    const address = this.address.read();
    document.body.classList.toggle("presenting", this.address.presenting);
    this.undo.forget();
    this.visit = null; // an answer that is on its way is for the address that the user has left
    this.enqueue(() => this.open(address));
  }

  /** Messages take turns, so that each acts on what the one before it led to. */
  send(message) {
    this.enqueue(async () => this.handle(message instanceof Function ? await message() : message));
  }

  enqueue(task) {
    const retry = async (error) => {
      if (!(error instanceof Gone)) throw error;
      if (this.visit?.isDrawn) await this.open(this.here);
      await task();
    };
    this.root.ariaBusy = "true";
    const last = this.queue.then(task).catch(retry).catch((error) => this.fail(error));
    this.queue = last;
    last.then(() => this.queue === last && (this.root.ariaBusy = "false"));
  }

  fail(error) {
    this.chrome.warn([error.message || "The server no longer has this view. Reload the page."]);
    if (error.constructor !== Error && !(error instanceof Gone)) reportError(error);
  }

  async handle(message) {
    if (!message) return;
    const { here, backend } = this;
    const asked = { ...here, message: { ...message, from: this.place } };
    if (message.do === "undo" || message.do === "redo") {
      const next = await this.undo.step(message.do, this.screen, this.place, () => backend.respond(asked));
      if (next) await this.open(this.after(next), { push: true, isUndo: true });
    } else if (message.do) await this.handle(await backend.respond(asked));
    else if (message.stop || message.again) await this.open(here, { stop: message.stop });
    else if (message.into) await this.handOver(asked);
    else if (message.download) await this.download(asked);
    else if (message.upload) await this.upload(message);
    else if (message.save) await files.get(message.save).then(({ name, blob }) => save(name, blob));
    else if (message.remove) await this.remove(message.remove);
    else if ("visit" in message) await this.open(this.addressOf(message.visit), { push: true });
    else await this.open(this.after(message), { push: true });
  }

  /** The address that a message leads to. */
  after({ page = this.screen.path, fresh, set, place }) {
    const merged = { ...(fresh ? { domain: this.domain } : this.screen.query), ...set };
    const query = Object.fromEntries(Object.entries(merged).filter(([, value]) => (value ?? "") !== ""));
    return { path: page, query, place: place ?? (page === this.screen.path ? null : {}) };
  }

  /** Where the menu leads: to the page as the user left it, unless the domain has changed since. */
  addressOf(path) {
    const last = this.lastOn[path];
    const isCurrent = last && (!last.hasDomain || last.query.domain === this.domain);
    return isCurrent ? last : this.backend.homeOf?.(path) || { path, query: this.domain ? { domain: this.domain } : {}, place: {} };
  }

  async download(asked) {
    this.chrome.closeMenus();
    if (asked.message.download === "The model" && this.editor.hasDraft) return this.editor.saveDraft();
    save(...(await this.backend.download(this.screen.token, asked)));
  }

  /** Keep a download as one of the user's files, and open it on a page: `into` is [page, option]. */
  async handOver(asked) {
    if (!this.backend.keep) throw new Error("That needs Python. Run “psrviz app”.");
    const [page, option] = asked.message.into;
    const [name, blob] = await this.backend.download(this.screen.token, asked);
    const { reference } = await this.backend.keep({ option, file: new File([blob], name) });
    await this.open(this.after({ page, fresh: true, set: { [option]: reference } }), { push: true });
  }

  async upload({ upload, set }) {
    this.chrome.closeMenus();
    const { reference, isNew } = await this.backend.keep(upload);
    upload.kept?.(reference);
    // If a link was waiting for a file, this is it, and the link's view comes back.
    const rest = this.screen.missing ? { place: this.here.place } : { set };
    const address = this.after({ ...rest, set: { ...rest.set, [upload.option]: reference } });
    await this.open(address, { push: true, uploaded: isNew && reference });
  }

  async remove(reference) {
    await Promise.all([files.remove(reference), drafts.remove(reference)]);
    const uses = Object.keys(this.screen.query).filter((key) => this.screen.query[key] === reference);
    if (this.domain === reference) this.domain = undefined;
    this.lastOn = {};
    await this.open(uses.length ? this.after({ fresh: true, place: {} }) : this.here, { push: uses.length });
  }

  /** Show an address. It returns at the first screen, and goes on following work that is under way. */
  async open({ path, query, place }, how = {}) {
    const before = this.finished?.path === path ? this.finished.query : null;
    const visit = { path, query, place, before, number: ++this.visits, problems: [], ...how };
    this.visit = visit;
    const follow = async () => {
      while (visit === this.visit && this.screen.state === "working") await this.refresh(visit);
    };
    await this.refresh(visit);
    follow().catch((error) => visit === this.visit && this.fail(error));
  }

  async refresh(visit) {
    const screen = await this.backend.screen({ ...visit, waiting: visit.isDrawn });
    const isNew = screen.token !== this.screen?.token;
    // A snapshot may be gone by the time it is asked for, and then there is a later one.
    const packed = isNew ? await this.backend.scene(screen.token).catch(orGone) : this.packed;
    await Promise.all([this.loaded, visit === this.visit && this.editor.show(screen.editor, screen.query.domain)]);
    if (visit !== this.visit) return;
    if (!packed) return this.refresh(visit);
    if (screen.refused) {
      this.editor.pointAt(screen.refused);
      if (screen.refused.reference === visit.uploaded) await files.remove(visit.uploaded);
    }
    this.draw(screen, packed, visit);
  }

  draw(screen, packed, visit) {
    const [last, isNew] = [this.screen, packed !== this.packed];
    const isElsewhere = last && JSON.stringify([last.path, last.query]) !== JSON.stringify([screen.path, screen.query]);
    if (!visit.isDrawn) {
      // A refused change leaves the user where they were, and a message may only move the player.
      const isRefused = visit.push && !isElsewhere && screen.problems.length;
      this.awaited = isRefused ? null : visit.place;
      if (visit.push && isElsewhere && !visit.isUndo) this.undo.record(last, this.place ?? {}, screen);
      if (visit.push && isElsewhere) this.address.push({ ...screen, place: this.awaited });
    }
    if (screen.place) this.awaited = visit.isDrawn || screen.problems.length ? screen.place : { ...screen.place, ...visit.place };
    Object.assign(this, { screen, packed, domain: screen.query.domain ?? this.domain });
    Object.assign(visit, { query: screen.query, problems: [...new Set([...visit.problems, ...screen.problems])] });
    const isFinished = screen.state === "ready" && !screen.missing;
    if (isFinished) this.finished = screen;
    this.chrome.draw(screen);
    this.chrome.warn(visit.problems);
    this.player.annotate(screen.note);

    this.isShowing = true;
    const { awaited } = this;
    if (isFinished) this.awaited = null;
    if (isNew || (awaited && (isFinished || !visit.isDrawn))) this.player.show(packed, awaited);
    else this.moved(this.place);
    this.isShowing = false;
    visit.isDrawn = true;
  }

  moved(place) {
    if (!this.isShowing) this.awaited = null; // the user has taken over
    this.place = place;
    this.lastOn[this.screen.path] = { ...this.here, hasDomain: this.screen.hasDomain };
    if (this.visit) this.address.replace(this.here);
  }

  async ask(question) {
    const answer = await this.backend.ask(this.screen.token, question).catch(orGone);
    // The new scene opens at the same place, and asks again.
    if (!answer && this.screen.state === "ready") this.enqueue(() => this.open(this.here));
    return answer ?? { problem: "This view is no longer on the server." };
  }

  present(on) {
    this.address.presenting = on;
    document.body.classList.toggle("presenting", on);
    this.address.replace(this.here);
  }
}

function orGone(error) {
  if (!(error instanceof Gone)) throw error;
}
