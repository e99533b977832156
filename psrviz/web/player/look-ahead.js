// While nothing happens, have Plotly draw the figures that one key or one notch of a slider would show.
// Their sizes depend on the words around them, so each frame is laid out on a second stage, unseen.
import { Stage } from "./stage.js";

/** How many frames ahead are drawn. That is one iteration, so that a held key finds its figures too. */
const AHEAD = 6;
/** Milliseconds after a step before any is drawn, so that a quick run of steps is not held up. */
const QUIET = 80;

/** @type {(task: () => void) => void} Safari has no requestIdleCallback. */
const whenIdle = window.requestIdleCallback?.bind(window) ?? ((task) => setTimeout(task, 50));

export class LookAhead {
  /** @type {Generator<undefined> | null} */
  #work = null;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
    this.stage = new Stage(player);
    this.stage.root.classList.add("unseen");
  }

  /** Begin again from the frame on show. One figure is drawn at a time, so that keys stay quick. */
  restart() {
    const work = this.#figures();
    const next = () => {
      const { transport, root } = this.player;
      if (work === this.#work && root.isConnected && !transport.isFast && !this.#advance(work)) whenIdle(next);
    };
    this.#work = work;
    setTimeout(() => whenIdle(next), QUIET);
  }

  /**
   * Do one piece of the work, and say whether it was the last. The stage is in the page for no longer than this.
   * @param {Generator<undefined>} work
   */
  #advance(work) {
    const { root } = this.stage;
    const { width, height } = this.player.root.getBoundingClientRect();
    Object.assign(root.style, { width: `${width}px`, height: `${height}px` });
    this.player.root.after(root);
    try {
      return work.next().done;
    } finally {
      root.remove();
    }
  }

  *#figures() {
    const { transport, scene, note, guess, look, stage: shown } = this.player;
    const { index } = transport;
    const slid = shown.root.querySelector(".slides")
      ? [
          [index, 1],
          [index, -1],
        ]
      : [];
    const ahead = Array.from({ length: AHEAD - 1 }, (_, i) => [index + 2 + i, 0]);
    for (const [at, notches] of [[index + 1, 0], ...slid, [transport.leapFrom(1), 0], [index - 1, 0], ...ahead]) {
      if (!scene.frames[at]) continue;
      this.stage.assemble([note.cloneNode(true), guess.root.cloneNode(true)], transport.copyAt(at));
      this.stage.write(scene.frames[at], {}, notches);
      for (const { name, panels, paintable, size, picture } of this.stage.areas) {
        if (paintable && shown.areaFor(name, panels).plots.prepare(paintable, look, size, picture)) yield;
      }
      yield; // laying out a frame takes a while too
    }
  }
}
