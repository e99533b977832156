// Undo and redo, over the options that a page calls undoable.

export class Undo {
  past = [];
  future = [];

  /** The message that would bring back what a screen shows. */
  static restoring({ undoable, query }, { time }) {
    return { set: Object.fromEntries(undoable.map((key) => [key, query[key] ?? ""])), place: { time } };
  }

  /** The user has gone from one screen, where the player was at `place`, to another. */
  record(before, place, after) {
    if (before.path !== after.path || before.query.domain !== after.query.domain) return this.forget();
    if (before.undoable.every((key) => before.query[key] === after.query[key])) return;
    this.past.push(Undo.restoring(before, place));
    this.future = [];
  }

  forget() {
    Object.assign(this, { past: [], future: [] });
  }

  /** The message for an undo or a redo. With nothing to undo, `further` asks the page for one. */
  async step(kind, screen, place, further) {
    const [from, to] = kind === "undo" ? [this.past, this.future] : [this.future, this.past];
    const [now, message] = [Undo.restoring(screen, place), from.pop() ?? (kind === "undo" && (await further()))];
    const changes = message && Object.entries(message.set).some(([key, value]) => (value || "") != now.set[key]);
    if (changes) to.push(now);
    return changes ? message : null;
  }
}
