// A card's question: it takes a number or a choice, and then shows the answer beside it.
import { button, element, explained, render } from "./text.js";

/** Whether the answer is on show is kept as a slider of this name, and so is in the address. */
const SLIDER = "answer";

export class Guess {
  root = element("div", { class: "guess", hidden: true });
  /** @type {psr.Guess | null} */
  question = null;
  /** What the viewer guessed. It is empty if they went straight to the answer. */
  #given = "";
  /** Names the card that the guess was made on. */
  #card = "";
  #drawn = "";

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
  }

  /** @param {psr.Card | null | undefined} card */
  ask(card) {
    const key = JSON.stringify(card?.subject ?? null);
    if (key !== this.#card) this.#given = "";
    this.#card = key;
    this.question = card?.guess ?? null;
    this.root.hidden = !this.question;
  }

  get isAnswered() {
    return this.player.sliders.moved.get(SLIDER) === 1;
  }

  /** Show the answer, or take it away again. A guess that is half typed counts. @param {boolean} isAnswered */
  answer(isAnswered, given = this.root.querySelector("input")?.value ?? "") {
    this.#given = given.trim();
    this.player.slide(SLIDER, Number(isAnswered));
  }

  draw() {
    const { question, isAnswered } = this;
    const key = JSON.stringify([this.#card, question, isAnswered]);
    if (key === this.#drawn || !question) return;
    this.#drawn = key;
    this.root.replaceChildren(...(isAnswered ? this.#outcome(question) : this.#form(question)));
  }

  /** @param {psr.Guess} question */
  #form({ choices }) {
    const label = element("strong", {}, "Your guess");
    if (choices.length) return [label, ...choices.map((choice) => button(choice, () => this.answer(true, choice)))];
    const box = element("input", { type: "text", inputmode: "decimal", maxlength: 20, "aria-label": "Your guess" });
    box.onkeydown = ({ key }) => key === "Enter" && this.answer(true);
    return [label, box, button("Show the answer", () => this.answer(true))];
  }

  /** @param {psr.Guess} question */
  #outcome({ answer, why }) {
    const given = this.#given;
    const isRight = given === answer || Number(given.replace(",", ".")) === Number(answer);
    const reason = element("p", { role: "status" });
    render(reason, explained(why));
    const yours = element("span", { class: "yours" }, "You said ", element("strong", {}, given));
    const truth = element(
      "span",
      { class: "answer" },
      given && isRight ? "✓ Answer " : "Answer ",
      element("strong", {}, answer),
    );
    return [...(given ? [yours] : []), truth, reason];
  }
}
