// What only the host knows of a frame: the explanation of the selected cell, and the window of a zoom.

/** Milliseconds after which an answer that has not come is said to be on its way. */
const PATIENCE = 150;

const OFFLINE = { problem: "The server did not answer. Reload the page." };

export class Details {
  /** @type {{ zoom?: psr.Panels, cell?: psr.Panels }} */
  #answers = {};
  /** The question that those answer, as text. */
  #answered = "";
  #asking = Promise.resolve({});
  #turn = 0;
  /** @type {string | undefined} A sentence to show in place of the footnote. */
  problem;

  /**
   * @param {psr.Host["ask"]} ask
   * @param {() => void} onChange
   */
  constructor(ask, onChange) {
    this.ask = ask;
    this.onChange = onChange;
  }

  /** The panels to show over the frame's. */
  get panels() {
    return { ...this.#answers.zoom, ...this.#answers.cell };
  }

  /**
   * Drop any answer that is on its way, and those that no longer apply.
   * @param {{ cell?: string | null, zoom?: string | null }} selection
   */
  keepFor({ cell, zoom }) {
    this.#turn++;
    this.#answers = { zoom: zoom ? this.#answers.zoom : undefined, cell: cell ? this.#answers.cell : undefined };
    if (!cell) this.#answered = "";
    this.problem = undefined;
  }

  /**
   * Ask about the zoom, and then about the cell.
   * @param {psr.Question} question
   * @returns {Promise<psr.Message | undefined>} What the page wants sent if the viewer commits to the cell.
   */
  async fetch(question) {
    const turn = this.#turn;
    /** @type {psr.Answer} */
    let answer = {};
    const asked = JSON.stringify(question);
    // The last answer stays for a moment, to avoid a flicker, but must not pass for this one.
    const waiting = setTimeout(() => {
      if (turn !== this.#turn || asked === this.#answered) return;
      [this.#answers.cell, this.problem] = [undefined, question.cell ? "Working out this cell…" : "Zooming in…"];
      this.onChange();
    }, PATIENCE);
    for (const kind of /** @type {const} */ (["zoom", "cell"])) {
      if (!question[kind]) continue;
      await this.#asking; // one at a time, so that a held key cannot pile up work on the server
      if (turn !== this.#turn) return;
      this.#asking = this.ask(kind === "cell" ? question : { ...question, cell: undefined }).catch(() => OFFLINE);
      answer = await this.#asking;
      if (turn !== this.#turn) return;
      [this.#answers[kind], this.problem] = [answer.panels, answer.problem];
      this.onChange();
    }
    clearTimeout(waiting);
    this.#answered = asked;
    return answer.send;
  }
}
