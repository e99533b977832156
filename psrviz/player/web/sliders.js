// Prepared sliders. Python made a variant for every stop, so moving one needs no server.

export class Sliders {
  constructor(root, onMove) {
    Object.assign(this, { root, stops: {} });
    root.addEventListener("input", ({ target }) => {
      if (!target.slides) return;
      this.stops[target.slides[0]] = Number(target.value);
      onMove();
    });
  }

  /** The sliders that have been moved, as "name:stop,name:stop". */
  get place() {
    return Object.entries(this.stops).map((pair) => pair.join(":")).join();
  }

  set place(text) {
    const pairs = (text ?? "").split(",").map((pair) => pair.split(":"));
    this.stops = Object.fromEntries(pairs.filter(([, stop]) => /^\d+$/.test(stop)).map(([name, stop]) => [name, Number(stop)]));
  }

  /** The content itself or, if `scene.varied` made it, its variant at the slider's stop. */
  pick(content) {
    if (!content?.variants) return content;
    const { slider, variants, opening } = content;
    return this.pick(variants[Math.min(this.stops[slider] ?? opening, variants.length - 1)]);
  }

  draw() {
    for (const input of this.root.querySelectorAll(".slider input")) {
      const [name, labels, opening] = input.slides;
      input.value = this.stops[name] ?? opening;
      input.ariaValueText = input.nextElementSibling.textContent = labels[input.value];
    }
  }
}
