// A lesson's card in the player: the panels that it shows, and the steps that a remote walks.

const CAPTION = "Caption";

const STRIPS = ["Working"];
const isStrip = (name) => name.startsWith("_") || STRIPS.includes(name);

export class Card {
  /** From teaching/lesson.py. Without a card, everything is shown. */
  constructor({ show = [], highlight = [], steps = 0, slide = "", place = {} } = {}) {
    Object.assign(this, { show: [...show], highlight: [...highlight], steps, slide, place });
  }

  get choosesPanels() {
    return this.show.length > 0;
  }

  get showsCaption() {
    return !this.choosesPanels || this.show.includes(CAPTION);
  }

  /** Strips of text, each on a row of its own, above the other panels side by side. */
  layoutOf({ areas }) {
    const known = Object.values(areas).flat();
    const named = this.show.map((name) => (known.includes(`_${name}`) ? `_${name}` : name));
    const strips = named.filter(isStrip);
    const panels = named.filter((name) => known.includes(name) && !strips.includes(name));
    const areaOf = (name) => `card${named.indexOf(name)}`;
    const columns = Math.max(1, panels.length);
    const strip = (name) => `"${Array(columns).fill(areaOf(name)).join(" ")}" auto`;
    const [above, below] = [true, false].map((first) =>
      strips.filter((name) => named.indexOf(name) < named.indexOf(panels[0]) === first).map(strip),
    );
    const middle = `"${panels.map(areaOf).join(" ") || "."}" 1fr`;
    const widths = panels.map((name) => (/\bZ\b/.test(name) ? "1.5fr" : "1fr")).join(" ") || "1fr";
    return {
      grid: `${[...above, middle, ...below].join(" ")} / ${widths}`,
      areas: Object.fromEntries([...strips, ...panels].map((name) => [areaOf(name), [name]])),
    };
  }

  /** Take one of the card's own steps, on or back. False if there is none left that way. */
  walk(player, direction) {
    const slider = [...player.root.querySelectorAll(".slides")].find(({ slides }) => slides[0] === this.slide);
    if (this.slide && !slider) return false;
    const start = slider ? slider.slides[2] : player.frameAt(this.place);
    const last = (slider ? slider.slides[1] : player.scene.frames).length - 1;
    const end = Math.max(0, Math.min(last, start + this.steps));
    const now = slider ? Number(slider.value) : player.transport.index;
    const target = direction > 0 ? end : start;
    const way = direction * Math.sign(this.steps);
    if (!way || (target - now) * way <= 0) return false;
    if (slider) player.slide(this.slide, now + way);
    else player.transport.seek(now + way);
    return true;
  }
}
