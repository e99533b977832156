// The text of a model, beside the player. Each keystroke is saved as a draft until it is applied.
import { drafts, listFiles } from "./files.js";
import { button, element, save } from "./text.js";

export class Editor {
  constructor(send) {
    this.box = element("textarea", { "aria-label": "The model's text", spellcheck: "false", wrap: "off" });
    this.box.oninput = () => this.keep();
    this.state = element("span", { class: "muted" });
    this.apply = button("Apply", () => send(() => this.edit()), { class: "primary" });
    this.discard = button("Back to the last good text", () => {
      this.box.value = this.model.text;
      this.keep();
    });
    this.bar = element("div", { class: "row" }, this.apply, this.discard, this.state);
    this.refusal = element("p");
    this.root = element("div", { class: "editor", hidden: true }, this.refusal, this.bar, this.box);
  }

  /** `model` has the `name` and `text` of `domain`, or a `refusal`. */
  async show(model, domain) {
    this.root.hidden = !model;
    this.refusal.textContent = model?.refusal ?? "";
    this.bar.hidden = this.box.hidden = !model?.text;
    if (!model?.text || domain === this.domain) return;
    const { applied } = this;
    if (applied?.reference === domain) await drafts.remove(applied.from);
    const draft = await drafts.get(domain).catch(() => null);
    // A box has no carriage returns, and would otherwise always seem to hold a draft.
    Object.assign(this, { model: { ...model, text: model.text.replaceAll("\r\n", "\n") }, domain, applied: null });
    this.box.value = draft ?? model.text;
    this.describe();
  }

  get hasDraft() {
    return !this.root.hidden && !this.box.hidden && this.box.value !== this.model.text;
  }

  async keep() {
    this.describe();
    const saving = this.hasDraft ? drafts.put(this.box.value, this.domain) : drafts.remove(this.domain);
    await saving.catch(() => (this.state.textContent = "This browser could not keep the draft."));
  }

  describe() {
    this.state.textContent = this.hasDraft ? "Not applied yet. This browser keeps the draft." : "";
  }

  /** The message that makes the text a model of its own. */
  async edit() {
    if (!this.hasDraft) return null;
    const stem = this.model.name.replace(/ \(edit \d+\)$/, "");
    const taken = (await listFiles()).map(({ name }) => name);
    let number = 1;
    while (taken.includes(`${stem} (edit ${number})`)) number++;
    const file = new File([this.box.value], `${stem} (edit ${number})`);
    const kept = (reference) => (this.applied = { reference, from: this.domain });
    return { upload: { option: "domain", file, edited: true, kept } };
  }

  /** Select the line at fault, if it was this text that was refused. */
  pointAt({ reference, line }) {
    if (reference !== this.applied?.reference) return;
    this.applied = null;
    if (!line) return;
    const lines = this.box.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
    this.box.focus();
    this.box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.box.scrollTop = ((line - 5) * this.box.scrollHeight) / lines.length;
  }

  saveDraft() {
    save(`${this.model.name.split(".")[0]}.pomdp`, this.box.value);
  }
}
