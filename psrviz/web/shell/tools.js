// The buttons beside the player's own: one copies the link, and one hides all but the view.
import { button, dialog, element } from "../player/text.js";

/**
 * @param {() => { href: string, isPrivate: boolean, hasDraft: boolean }} describe The view on show.
 * @param {(on: boolean) => void} present
 */
export function viewTools(describe, present) {
  const link = element("input", { type: "text", readonly: true, "aria-label": "Link to this view" });
  const said = element("p");
  const shown = dialog("Link", said, link);
  function copy() {
    const { href, isPrivate, hasDraft } = describe();
    link.value = href;
    shown.showModal();
    link.select();
    // navigator.clipboard is missing on plain http, which is how a class connects.
    const words = [document.execCommand("copy") ? "Copied." : "Copy this link."];
    if (hasDraft) words.push("It does not hold your edit, which is not applied yet. Press Apply first.");
    if (isPrivate)
      words.push("A link cannot hold an uploaded or large file: for anyone else, the file has to be sent along.");
    said.textContent = (words.length > 1 ? words : [...words, "It restores this very view, for anyone."]).join(" ");
  }
  return [
    button("Link", copy, { class: "offstage" }),
    shown,
    button("Present", () => present(true), { class: "offstage" }),
    button("Leave", () => present(false), { class: "onstage" }),
  ];
}
