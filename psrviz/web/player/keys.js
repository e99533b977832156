// The keyboard. On a page of the player's own, keys work with no click first. In someone else's
// page they work only while the player has the focus. A control that is in use keeps its keys.

/** @typedef {import("./player.js").Player} Player */

/** @type {[string, string][]} */
export const KEYS = [
  ["← →", "One step back or forward; so do Page Up and Page Down"],
  ["Shift ← →", "One whole iteration"],
  ["Space", "Play or pause"],
  ["Home, End", "The first or last step"],
  ["[ ]", "Slower or faster"],
  ["W A S D", "Move the selected cell; Enter is a click on it"],
  ["+ −", "Zoom in on it, or back out; dragging zooms too"],
  ["Esc", "Clear the selection and the zoom"],
];

/** @type {Record<string, string>} Some remotes send arrows in place of these. */
const PAGE_KEYS = { ArrowRight: "PageDown", ArrowLeft: "PageUp" };

/**
 * @param {Player} player
 * @param {Document | HTMLElement} scope The whole page, or the element that must have the focus.
 */
export function listenToKeys(player, scope) {
  let isTabbed = false; // whether the focus was put where it is on purpose
  /** @param {HTMLElement} control */
  const release = (control) => (scope instanceof HTMLElement ? scope.focus({ preventScroll: true }) : control.blur());
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const listen = (type, listener) => scope.addEventListener(type, listener, { capture: true });

  if (scope instanceof HTMLElement) {
    scope.tabIndex = 0;
    // Plotly keeps a click from giving the focus, and a button that is replaced takes the focus with it.
    const claim = () => scope.contains(document.activeElement) || release(scope);
    listen("pointerdown", claim);
    listen("click", () => setTimeout(claim));
  }
  listen("pointerdown", () => {
    isTabbed = false;
  });
  listen("keydown", (event) => {
    if (event.key === "Tab") isTabbed = true;
    if (!player.hasScene || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = !isTaken(player, scope, event, isTabbed) && actionFor(player, event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isTabbed) release(event.target);
    action();
  });
}

/** @type {(player: Player, scope: ParentNode, event: KeyboardEvent, isTabbed: boolean) => boolean} */
function isTaken({ card }, scope, event, isTabbed) {
  const [{ key }, target] = [event, /** @type {HTMLInputElement} */ (event.target)];
  if (scope.querySelector("dialog[open], :popover-open, [role=dialog], [role=menu]")) return true;
  if (key.startsWith("Page")) return target.matches("textarea");
  if (target.matches("textarea, input:is([type=text], [type=number], :not([type]))")) {
    return !(card.isGiven && key in PAGE_KEYS && !target.value); // an empty box has no use for an arrow
  }
  if (key.startsWith("Arrow") && target.matches("input.slides") && !card.isGiven) return true;
  return isTabbed && target.matches(key === " " ? "button, a, input, select, summary" : "input, select");
}

/** @type {(player: Player, event: KeyboardEvent) => (() => unknown) | undefined} */
function actionFor(player, { key, shiftKey, target }) {
  const { transport, pointer, card } = player;
  // An arrow turns a card, unless the card shows a whole view that has a frame left that way.
  const turnsCard = !shiftKey && (card.choosesPanels || !transport.canStep(key === "ArrowLeft" ? -1 : 1));
  const meant = turnsCard ? (PAGE_KEYS[key] ?? key) : key;
  const claimed = player.root.querySelector(`[data-key="${CSS.escape(meant)}"]`);
  if (claimed instanceof HTMLElement) return () => claimed.click();
  const move = (/** @type {number} */ by) => () => (shiftKey ? transport.leap(by) : transport.step(by));
  const moves = {
    ArrowRight: move(1),
    ArrowLeft: move(-1),
    PageDown: move(1),
    PageUp: move(-1),
    Home: () => transport.seek(0),
    End: () => transport.seek(Infinity),
    " ": () => transport.toggle(),
    "[": () => transport.changeSpeed(-1),
    "]": () => transport.changeSpeed(1),
  };
  const isOnControl = /** @type {Element} */ (target).matches("button, a, input, select");
  /** @type {Record<string, () => unknown>} */
  const actions = {
    ...(card.showsCaption && moves),
    ...(player.cell && !isOnControl && { Enter: () => player.inspect({}, { commit: true }) }),
    w: () => pointer.moveCell(-1, 0),
    s: () => pointer.moveCell(1, 0),
    a: () => pointer.moveCell(0, -1),
    d: () => pointer.moveCell(0, 1),
    "+": () => pointer.zoomIn(),
    "=": () => pointer.zoomIn(),
    "-": () => player.inspect({ zoom: null }),
    Escape: () => player.inspect({ zoom: null, cell: null, enlarged: null }),
  };
  return actions[key];
}
