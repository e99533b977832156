// Lists the text in the player that is too small, cut off, or on top of other text.
() => {
  const SMALLEST = 12;
  const SLACK = 1; // pixels
  const root = document.querySelector(".psr-player");
  const faults = [];
  for (const motion of document.getAnimations()) if (motion.effect.getTiming().iterations === 1) motion.finish();
  const pieces = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    const words = node.data.replaceAll("\u200b", "").trim();
    if (!words || parent.closest("option, dialog, .tools, .hoverlayer, .spelled, [display=none]")) continue;
    if (!parent.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const matrix = parent.getScreenCTM?.() ?? { a: 1, b: 0 };
    const size = parseFloat(getComputedStyle(parent).fontSize) * Math.hypot(matrix.a, matrix.b);
    if (size < SMALLEST - 0.01) faults.push(`small: "${words}" is ${size.toFixed(1)} px`);
    const range = new Range();
    range.selectNodeContents(node);
    const upright = Math.abs(matrix.b) > 0.5;
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters, which take about one font size.
      const blank = Math.max(0, ((upright ? box.width : box.height) - size) / 2);
      const [dx, dy] = upright ? [blank, 0] : [0, blank];
      const ink = { left: box.left + dx, right: box.right - dx, top: box.top + dy, bottom: box.bottom - dy };
      const scroller = parent.closest(".head:not([hidden]) + .text");
      const bounds = (parent.closest(".plot, .area") ?? root).getBoundingClientRect();
      if (scroller && ink.bottom > scroller.getBoundingClientRect().bottom) continue; // it scrolls into view
      const bottom = innerWidth > 800 ? Math.min(bounds.bottom, innerHeight) : bounds.bottom;
      const past = Math.max(bounds.left - ink.left, ink.right - Math.min(bounds.right, innerWidth), bounds.top - ink.top, ink.bottom - bottom);
      if (past > SLACK + 1) faults.push(`clipped: "${words}" by ${past.toFixed(0)} px`);
      pieces.push({ words, ink, line: parent.closest("text, p, .formula") ?? parent });
    }
  }
  pieces.forEach((a, i) => {
    for (const b of pieces.slice(i + 1)) {
      const across = Math.min(a.ink.right, b.ink.right) - Math.max(a.ink.left, b.ink.left);
      const down = Math.min(a.ink.bottom, b.ink.bottom) - Math.max(a.ink.top, b.ink.top);
      if (a.line !== b.line && across > SLACK && down > SLACK) faults.push(`overlap: "${a.words}" and "${b.words}"`);
    }
  });
  return faults;
}
