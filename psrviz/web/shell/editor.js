// The text of a model, beside the player. Each keystroke is saved as a draft until it is applied.
// A model that is a maze is shown as a grid instead, unless the user asks for its text.
import { button, element, save } from "../player/text.js";
import { drafts, keepOwnDraft, listFiles, ownDraft } from "./files.js";
import { MazeEditor } from "./maze-editor.js";

/** How many lines are left in view above a line that is at fault. */
const LINES_ABOVE = 5;

export class Editor {
  box = element("textarea", { "aria-label": "The model's text", spellcheck: "false", wrap: "off" });
  state = element("span", { class: "muted" });
  refusal = element("p");
  /** The model that the text in the box began as. */
  model = { domain: "", name: "", text: "" };
  /** @type {{ reference: string, text: string } | null} The edit that Apply has sent, until it is shown or refused. */
  applied = null;
  /** Tabs share one draft for each model, so one that deletes it tells the others to save theirs again. */
  tabs = new BroadcastChannel("psrviz-drafts");
  /** Whether the model is a maze, and whether the user has asked for its text all the same. */
  isMaze = false;
  wantsText = false;

  /**
   * @param {(message: psr.Sent) => void} send
   * @param {psr.Backend} backend
   */
  constructor(send, backend) {
    const apply = button("Apply", () => send(() => this.#edit()), { class: "primary" });
    const discard = button("Back to the last good text", () => this.#discard());
    const draw = button("Draw a maze", () => (this.isMaze ? this.#arrange(false) : this.maze.open()));
    this.textTools = [apply, discard, this.state, this.box];
    this.maze = new MazeEditor(
      send,
      backend,
      button("Edit as text", () => this.#arrange(true)),
    );
    const bar = element("div", { class: "row" }, apply, discard, draw, this.state);
    this.text = element("div", { class: "text-editor" }, bar, this.refusal, this.box);
    this.root = element("div", { class: "editor", hidden: true }, this.text, this.maze.root);
    this.box.oninput = () => this.#keep();
    this.tabs.onmessage = () => this.hasDraft && this.#keep();
  }

  /** @param {psr.Screen & { editor?: { maze?: import("./maze.js").Maze | null } | null }} screen */
  async show({ editor, query: { domain }, state }) {
    const { applied, model } = this;
    if (applied?.reference === domain && state === "working") return; // the user may go on typing
    if (!editor && state === "working" && this.maze.isAwaiting(domain)) return; // or drawing
    this.root.hidden = !editor;
    this.isMaze = Boolean(editor?.maze);
    if (editor?.maze) this.maze.show(domain, editor.maze);
    this.refusal.textContent = editor?.refusal ?? "";
    for (const tool of this.textTools) tool.hidden = !editor?.text;
    if (!editor?.text || domain === model.domain) return this.#arrange(this.wantsText);
    const stored = ownDraft(domain) ?? (await drafts.get(domain));
    const isApplied = applied?.reference === domain;
    const typedSince = isApplied && this.box.value !== applied.text ? this.box.value : undefined;
    if (isApplied) this.#drop(model.domain, this.box.value);
    // A box has no carriage returns, and would otherwise always seem to hold a draft.
    this.model = { domain, name: editor.name ?? "", text: editor.text.replaceAll("\r\n", "\n") };
    this.applied = null;
    if (typedSince === undefined) this.box.value = stored ?? this.model.text;
    else await this.#keep();
    this.#arrange(isApplied || this.box.value !== this.model.text);
  }

  get hasDraft() {
    return [this.root, this.text, this.box].every(({ hidden }) => !hidden) && this.box.value !== this.model.text;
  }

  /**
   * Select the line at fault, if it was this text that was refused.
   * @param {{ reference: string, line: number | null }} refused
   */
  pointAt({ reference, line }) {
    if (reference !== this.applied?.reference) return;
    this.applied = null;
    if (!line) return;
    const lines = this.box.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
    this.box.focus();
    this.box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.box.scrollTop = ((line - LINES_ABOVE) * this.box.scrollHeight) / lines.length;
  }

  saveDraft() {
    save(`${this.model.name.split(".")[0]}.pomdp`, this.box.value);
  }

  /** Show the grid or the text. @param {boolean} wantsText */
  #arrange(wantsText) {
    const showsGrid = this.isMaze && !wantsText;
    const losesFocus = (showsGrid ? this.text : this.maze.root).contains(document.activeElement);
    this.wantsText = wantsText;
    this.text.hidden = showsGrid;
    this.maze.root.hidden = !showsGrid;
    if (losesFocus && !showsGrid) this.box.setSelectionRange(0, 0); // or the focus would scroll to the end
    if (losesFocus) (showsGrid ? this.maze.grid : this.box).focus();
    this.#describe();
  }

  #discard() {
    this.box.value = this.model.text;
    this.#keep();
  }

  async #keep() {
    this.#describe();
    if (!this.hasDraft) return this.#drop(this.model.domain);
    keepOwnDraft(this.model.domain, this.box.value);
    const isKept = await drafts.put(this.model.domain, this.box.value);
    if (!isKept) this.state.textContent = "This browser could not keep the draft.";
  }

  /**
   * Delete a model's draft.
   * @param {string} domain
   * @param {string} [own] If given, a draft that differs from this is another tab's, and stays.
   */
  async #drop(domain, own) {
    keepOwnDraft(domain, null);
    if (own !== undefined && own !== (await drafts.get(domain))) return;
    await drafts.remove(domain);
    this.tabs.postMessage(domain);
  }

  #describe() {
    this.state.textContent = this.hasDraft ? "Not applied yet. This browser keeps the draft." : "";
  }

  /** Return the message that makes the text a model of its own. @returns {Promise<psr.Message | null>} */
  async #edit() {
    const text = this.box.value;
    if (!this.hasDraft || text === this.applied?.text) return null;
    const stem = this.model.name.replace(/ \(edit \d+\)$/, "");
    const taken = (await listFiles()).map(({ name }) => name);
    let number = 1;
    while (taken.includes(`${stem} (edit ${number})`)) number++;
    /** @param {string} reference */
    const kept = (reference) => {
      this.applied = { reference, text };
    };
    return { upload: { option: "domain", file: new File([text], `${stem} (edit ${number})`), edited: true, kept } };
  }
}
