// The shell's backend in the app: this server. It holds nothing that the browser cannot send again.
import { files, listFiles } from "./files.js";

const GONE = 410;
const RETRY_AFTER = 1000;

/** The server no longer has a view or a model. Opening the address again brings it back. */
export class Gone extends Error {}

export class Server {
  constructor(base, megabytes) {
    const user = [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(16).padStart(8, 0)).join("");
    Object.assign(this, { base, megabytes, user, onConnection: () => {} });
  }

  /** Wait out a lost connection. A refusal is thrown, with the server's words. */
  async call(route, body) {
    const options = { method: body === undefined ? "GET" : "POST", body, headers: { "Psrviz-User": this.user } };
    for (;;) {
      const response = await fetch(new URL(`psrviz/${route}`, this.base), options).catch(() => null);
      const isLost = !response || [502, 503, 504].includes(response.status); // a proxy answers so
      this.onConnection(!isLost);
      if (response?.ok) return response;
      if (response?.status === GONE) throw new Gone();
      if (response?.status === 400) throw new Error((await response.json()).problem);
      if (!isLost) throw new Error(`The server could not do that (status ${response.status}).`);
      await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
    }
  }

  post(route, visit) {
    return this.call(route, JSON.stringify(visit));
  }

  /** What an address shows. A file that the server lacks is sent first, if this browser has it. */
  async screen(visit) {
    const kept = await listFiles().catch(() => []); // a browser may forbid storage; built-ins need none
    const stored = kept.map(({ reference, name, option }) => ({ reference, name, option }));
    const screen = await (await this.post("screen", { ...visit, stored })).json();
    const latest = kept.findLast(({ option }) => option === "domain");
    if (screen.missing === "yours" && latest && visit.query.domain === "yours") {
      return this.screen({ ...visit, query: { ...visit.query, domain: latest.reference } });
    }
    const missing = kept.find(({ reference }) => reference === screen.missing);
    if (!missing || visit.sent?.includes(missing.reference)) return screen;
    await this.send(missing);
    return this.screen({ ...visit, sent: [...(visit.sent ?? []), missing.reference] });
  }

  async scene(token) {
    return (await this.call(`views/${token}`)).json();
  }

  async ask(token, question) {
    const given = Object.entries(question).filter(([, value]) => value || value === 0);
    return (await this.call(`views/${token}/answer?${new URLSearchParams(given)}`)).json();
  }

  async respond(visit) {
    return (await this.post("respond", visit)).json();
  }

  async download(token, visit) {
    const response = await this.post(`views/${token}/download`, visit);
    return [decodeURIComponent(response.headers.get("Psrviz-File-Name")), await response.blob()];
  }

  /** Keep a file in this browser. A link carries an edited one that is small. */
  async keep({ option, file, edited }) {
    if (file.size > this.megabytes << 20) throw new Error(`${file.name} is past the limit of ${this.megabytes} MB.`);
    const blob = new Blob([await file.arrayBuffer()]); // a copy, since the file on disk may change
    const reference = await this.send({ name: file.name, blob }, edited);
    const isNew = !(await files.get(reference));
    await files.put({ reference, name: file.name, option, blob, saved: Date.now() }, reference);
    return { reference, isNew };
  }

  async send({ name, blob }, edited) {
    const query = new URLSearchParams(edited ? { name, edited } : { name });
    return (await (await this.call(`files?${query}`, blob)).json()).reference;
  }
}
