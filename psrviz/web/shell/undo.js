// Undo and redo, over the options that a page calls undoable.

export class Undo {
  /** @type {psr.Message[]} */
  past = [];
  /** @type {psr.Message[]} */
  future = [];

  /**
   * The user has gone from one screen, where the player was at `place`, to another.
   * @param {psr.Screen} before
   * @param {psr.Place} place
   * @param {psr.Screen} after
   */
  record(before, place, after) {
    if (before.path !== after.path || before.query.domain !== after.query.domain) return this.forget();
    if (before.undoable.every((key) => before.query[key] === after.query[key])) return;
    this.past.push(restoring(before, place));
    this.future = [];
  }

  forget() {
    this.past = [];
    this.future = [];
  }

  /**
   * The message for an undo or a redo, or null if it would change nothing.
   * @param {"undo" | "redo"} kind
   * @param {psr.Screen} screen
   * @param {psr.Place} place
   * @param {() => psr.Message} further Asks the view for an undo, when none is remembered.
   */
  step(kind, screen, place, further) {
    const [from, to] = kind === "undo" ? [this.past, this.future] : [this.future, this.past];
    const message = from.pop() ?? (kind === "undo" ? further() : {});
    const changes = Object.entries(message.set ?? {}).some(([key, value]) => `${value}` !== (screen.query[key] ?? ""));
    if (changes) to.push(restoring(screen, place));
    return changes ? message : null;
  }
}

/**
 * The message that would bring back what a screen shows.
 * @param {psr.Screen} screen
 * @param {psr.Place} place
 * @returns {psr.Message}
 */
function restoring({ undoable, query }, { time }) {
  return { set: Object.fromEntries(undoable.map((key) => [key, query[key] ?? ""])), place: { time } };
}
