// While nothing happens, draw the figures that one key or one notch of a slider would show. Their
// sizes depend on the words around them, so each frame is laid out on a second stage, unseen.
import { Stage } from "./stage.js";

const whenIdle = window.requestIdleCallback ?? ((task) => setTimeout(task, 50)); // Safari has none

export class LookAhead {
  constructor(player) {
    Object.assign(this, { player, stage: new Stage(player) });
    this.stage.root.classList.add("unseen");
  }

  /** Begin again from the frame on show. One figure is drawn at a time, so that keys stay quick. */
  restart() {
    const work = (this.work = this.figures());
    const next = () => work === this.work && !this.player.transport.isFast && !this.advance() && whenIdle(next);
    whenIdle(next);
  }

  /** True if there is no more to draw. The stage is in the page for no longer than this. */
  advance() {
    const { root } = this.stage;
    const { width, height } = this.player.root.getBoundingClientRect();
    Object.assign(root.style, { width: `${width}px`, height: `${height}px` });
    this.player.root.after(root);
    try {
      return this.work.next().done;
    } finally {
      root.remove();
    }
  }

  *figures() {
    const { transport, scene, note, look, stage: shown } = this.player;
    const { index } = transport;
    const slid = shown.root.querySelector(".slides") ? [[index, 1], [index, -1]] : [];
    for (const [at, notches] of [[index + 1, 0], ...slid, [transport.leapFrom(1), 0], [index - 1, 0]]) {
      if (!scene.frames[at]) continue;
      this.stage.assemble(note.cloneNode(true), transport.copyAt(at));
      this.stage.write(scene.frames[at], { notches });
      for (const { name, panels, figure, size, picture, canPaint } of this.stage.areas) {
        if (canPaint && shown.areaFor(name, panels).plots.prepare(figure, look, size, picture)) yield;
      }
    }
  }
}
