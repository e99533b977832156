// @ts-nocheck
// Prepared sliders: each stop has its variant of a panel or a caption (see scene.py).

export class Sliders {
  constructor() {
    this.moved = new Map(); // the stops that the viewer has chosen, by name
  }

  /** As a URL has it: "name:stop,name:stop". */
  get text() {
    return [...this.moved].map((pair) => pair.join(":")).join();
  }

  set text(text) {
    const pairs = [...(text ?? "").matchAll(/([^:,]+):(\d+)/g)];
    this.moved = new Map(pairs.map(([, name, stop]) => [name, Number(stop)]));
  }

  stopOf(name, stops, opening) {
    return Math.min(stops - 1, this.moved.get(name) ?? opening);
  }

  /** The content at the slider's stop, or `by` stops further on. */
  variantOf(content, by = 0) {
    if (!content?.variants) return content;
    const { slider, variants, opening } = content;
    return variants[this.stopOf(slider, variants.length, opening) + by];
  }

  /** Put the controls under `root` at their stops. */
  draw(root) {
    for (const control of root.querySelectorAll(".slides")) {
      const [name, stops, opening] = control.slides;
      const stop = (control.value = this.stopOf(name, stops.length, opening));
      const output = control.nextElementSibling; // a chooser has none, and names its own stop
      if (output && output.textContent !== stops[stop]) control.ariaValueText = output.textContent = stops[stop];
    }
  }
}
