// What surrounds the player: the menu, the toolbar, progress and messages. It only draws.
import { element, render } from "../player/text.js";

/** @type {Record<string, psr.Tree>} The button that goes with the progress of a run, by its state. */
const OFFERS = {
  working: ["button", { send: { stop: true } }, "Stop"],
  stopped: ["button", { send: { again: true } }, "Run again"],
};

export class Chrome {
  links = element("div", { class: "links" });
  status = element("div", { class: "status", role: "status" });
  own = element("div", { class: "own" });
  common = element("div", { class: "common" });
  problems = element("div", { class: "problems", role: "alert" });
  /** @type {psr.Tree[]} */
  #progress = [];

  /**
   * @param {(message: psr.Sent) => void} send
   * @param {(path: string) => string} hrefOf
   * @param {boolean} hasToolbar
   */
  constructor(send, hrefOf, hasToolbar) {
    this.send = send;
    this.hrefOf = hrefOf;
    this.hasToolbar = hasToolbar;
    const nav = element("nav", {}, element("strong", { class: "logo" }, "psrviz"), this.links, this.status);
    const toolbar = hasToolbar ? [element("div", { class: "toolbar" }, this.own, this.common)] : [];
    this.root = element("header", {}, nav, ...toolbar, this.problems);
    this.root.addEventListener("click", (event) => this.#follow(event));
    this.root.addEventListener("beforetoggle", ({ target }) => placeUnderItsButton(target), true);
  }

  /** @param {psr.Screen} screen */
  draw({ menu, toolbar, files, downloads, progress, state }) {
    /** @type {psr.Tree[]} */
    const groups = [...new Set(menu.map(([, , , group]) => group))].map((name) => [
      "div",
      { role: "group", "aria-label": name },
      ...menu.flatMap(([title, page, here, group]) => (group === name ? [link(title, page, here)] : [])),
    ]);
    render(this.links, groups, this.send);
    render(this.own, toolbar, this.send);
    render(this.common, files && downloads ? [files, downloads] : [], this.send);
    for (const each of this.root.querySelectorAll("a")) each.href = this.hrefOf(each.getAttribute("page") ?? "");
    this.#progress = [["span", {}, progress ?? ""], ...(OFFERS[state] ? [OFFERS[state]] : [])];
    this.showConnection(true);
    this.root.dataset.state = state;
  }

  /**
   * Say that the connection is lost, or else show the progress of the run.
   * @param {boolean} isUp
   */
  showConnection(isUp) {
    render(this.status, isUp ? this.#progress : [["span", {}, "No connection. Trying again…"]], this.send);
  }

  /** @param {string[]} problems */
  warn(problems) {
    /** @type {psr.Tree[]} */
    const paragraphs = problems.map((text) => ["p", { class: "problem" }, text]);
    render(this.problems, paragraphs);
  }

  closeMenus() {
    /** @type {HTMLElement | null} */ (this.root.querySelector(":popover-open"))?.hidePopover();
  }

  /** @param {MouseEvent} event */
  #follow(event) {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.send({ visit: link.getAttribute("page") ?? "" });
  }
}

/** @type {(title: string, page: string, isHere: boolean) => psr.Tree} */
const link = (title, page, isHere) => ["a", { page, "aria-current": isHere ? "page" : "" }, title];

/** @param {EventTarget | null} panel */
function placeUnderItsButton(panel) {
  if (!(panel instanceof HTMLElement) || !panel.previousElementSibling) return;
  const { bottom, left, right } = panel.previousElementSibling.getBoundingClientRect();
  const side = left < innerWidth / 2 ? `auto auto ${left}px` : `${innerWidth - right}px auto auto`;
  panel.style.inset = `${bottom + 4}px ${side}`;
}
