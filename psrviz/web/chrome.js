// What surrounds the player: the menu, the toolbar, progress and messages. It only draws.
import { button, dialog, element, render } from "./text.js";

export class Chrome {
  constructor(send, hrefOf) {
    Object.assign(this, { send, hrefOf });
    this.links = element("div", { class: "links" });
    this.status = element("div", { class: "status", role: "status" });
    this.nav = element("nav", {}, element("strong", { class: "logo" }, "psrviz"), this.links, this.status);
    this.own = element("div", { class: "own" });
    this.common = element("div", { class: "common" });
    this.toolbar = element("div", { class: "toolbar" }, this.own, this.common);
    this.problems = element("div", { class: "problems", role: "alert" });
    this.root = element("header", {}, this.nav, this.toolbar, this.problems);
    this.root.addEventListener("click", (event) => this.follow(event));
    this.root.addEventListener("beforetoggle", ({ target }) => placeUnderItsButton(target), true);
  }

  draw(screen) {
    document.title = `${screen.title} · psrviz`;
    const links = screen.menu.map(([title, page, here]) => ["a", { page, "aria-current": here ? "page" : "" }, title]);
    render(this.links, links, this.send);
    render(this.own, screen.toolbar, this.send);
    render(this.common, [screen.files, screen.downloads].filter(Boolean), this.send);
    for (const link of this.root.querySelectorAll("a")) link.href = this.hrefOf(link.given.page);
    const offers = { working: ["Stop", { stop: true }], stopped: ["Run again", { again: true }] };
    this.tell(screen.progress, offers[screen.state]);
    this.root.dataset.state = screen.state;
  }

  /** A line of progress, with a button. */
  tell(words, [label, send] = []) {
    const nodes = [["span", {}, words ?? ""], ...(label ? [["button", { class: "", send }, label]] : [])];
    render(this.status, nodes, this.send);
  }

  warn(problems) {
    render(this.problems, problems.map((text) => ["p", { class: "problem" }, text]));
  }

  closeMenus() {
    this.root.querySelector(":popover-open")?.hidePopover();
  }

  follow(event) {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.send({ visit: link.given.page });
  }
}

function placeUnderItsButton(panel) {
  const { bottom, left, right } = panel.previousElementSibling.getBoundingClientRect();
  const side = left < innerWidth / 2 ? `auto auto ${left}px` : `${innerWidth - right}px auto auto`;
  panel.style.inset = `${bottom + 4}px ${side}`;
}

/** The buttons beside the player's own: one copies the link, and one hides all but the view. */
export function viewTools(shell) {
  const link = element("input", { type: "text", readonly: true, "aria-label": "Link to this view" });
  const said = element("p");
  const shown = dialog("Link", said, link);
  const copy = () => {
    link.value = shell.address.href(shell.here);
    shown.showModal();
    link.select();
    // navigator.clipboard is missing on plain http, which is how a class connects.
    const done = document.execCommand("copy") ? "Copied." : "Copy this link.";
    const reach = shell.screen.isPrivate
      ? "A link cannot hold an uploaded or large file: for anyone else, the file has to be sent along."
      : "It restores this very view, for anyone.";
    said.textContent = `${done} ${reach}`;
  };
  return [
    button("Link", copy, { class: "offstage" }),
    shown,
    button("Present", () => shell.present(true), { class: "offstage" }),
    button("Leave", () => shell.present(false), { class: "onstage" }),
  ];
}
