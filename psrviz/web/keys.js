// The keyboard. Keys work with no click first, but never at the cost of a control in use.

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

const PAGE_KEYS = { ArrowRight: "PageDown", ArrowLeft: "PageUp" };

export function listenToKeys(player) {
  let tabbed = false; // whether the focus was put where it is on purpose
  const options = { capture: true };
  document.addEventListener("pointerdown", () => (tabbed = false), options);
  document.addEventListener(
    "keydown",
    (event) => {
      if (event.key === "Tab") tabbed = true;
      if (!player.scene || event.ctrlKey || event.metaKey || event.altKey || isTaken(event, tabbed)) return;
      const action = actionFor(player, event);
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      if (!tabbed) event.target.blur?.();
      action();
    },
    options,
  );
}

function isTaken({ target, key }, tabbed) {
  if (document.querySelector("dialog[open], :popover-open, [role=dialog], [role=menu]")) return true;
  if (key.startsWith("Page")) return target.matches("textarea");
  if (target.matches("textarea, input:is([type=text], [type=number], :not([type]))")) return true;
  if (!tabbed) return false;
  if (key === " ") return target.matches("button, a, input, select, summary");
  return target.matches("input, select");
}

function actionFor(player, { key, shiftKey, target }) {
  const { transport, pointer, card } = player;
  // Some remotes send arrows. Under a card that chooses its panels, those turn cards too.
  const meant = card.choosesPanels && !shiftKey ? (PAGE_KEYS[key] ?? key) : key;
  const claimed = player.root.querySelector(`[data-key="${CSS.escape(meant)}"]`);
  if (claimed) return () => claimed.click();
  const move = (by) => () => (shiftKey ? transport.leap(by) : transport.step(by));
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
  const isOnControl = target.matches("button, a, input, select");
  return {
    ...(card.showsCaption && moves),
    w: () => pointer.moveCell(-1, 0),
    s: () => pointer.moveCell(1, 0),
    a: () => pointer.moveCell(0, -1),
    d: () => pointer.moveCell(0, 1),
    Enter: player.cell && !isOnControl && (() => player.inspect({}, { commit: true })),
    "+": () => pointer.zoomIn(),
    "=": () => pointer.zoomIn(),
    "-": () => player.inspect({ zoom: null }),
    Escape: () => player.inspect({ zoom: null, cell: null, enlarged: null }),
  }[key];
}
