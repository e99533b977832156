// The grid of areas: which are on show in this frame, and drawing the next frames ahead of time.
import { Area } from "./areas.js";
import { rowsOf } from "./card.js";
import { element } from "./text.js";

const whenIdle = window.requestIdleCallback ?? ((task) => setTimeout(task, 50)); // Safari has none

export class Stage {
  constructor(player) {
    Object.assign(this, { player, areas: [], made: new Map() });
    this.root = element("div", { class: "grid" });
  }

  /** A card's choice of panels, else the frame's own grid, else the scene's. */
  layoutOf(frame) {
    const { card, scene, enlarged } = this.player;
    const own = { areas: scene.areas, grid: frame.grid || scene.grid };
    const { grid, areas } = card.choosesPanels ? card.layoutOf(own.areas, own.grid) : own;
    const names = new Set(rowsOf(grid).flatMap((row) => row.names));
    const shown = [...names].filter((name) => areas[name]).map((name) => [name, areas[name]]);
    return names.has(enlarged) ? { grid: `"${enlarged}" 1fr`, shown: [[enlarged, areas[enlarged]]] } : { grid, shown };
  }

  areaFor([name, panels]) {
    const known = this.made.get(name);
    if (known?.panels.join() === panels.join()) return known;
    known?.plots.clear();
    const area = new Area(name, panels, this.player);
    this.made.set(name, area);
    this.player.pointer.watch(area);
    return area;
  }

  /** `details` are panels from the host, shown over the frame's. */
  draw(details) {
    const { frame, tabs, card, sliders, look, root } = this.player;
    const { grid, shown } = this.layoutOf(frame);
    const areas = shown.map((each) => this.areaFor(each));
    for (const area of this.areas) if (!areas.includes(area)) area.root.remove();
    areas.forEach((area, i) => this.root.children[i] === area.root || this.root.insertBefore(area.root, this.root.children[i]));
    if (grid !== this.grid) this.root.style.gridTemplate = grid;
    Object.assign(this, { areas, grid });
    for (const area of areas) {
      area.write((name) => details[name] ?? frame.panels[name], tabs);
      area.root.classList.toggle("at-work", area.name === frame.at_work);
      area.root.classList.toggle("highlighted", card.highlight.includes(area.open?.replace("_", "")));
    }
    sliders.draw(root);
    areas.forEach((area) => area.measure(grid));
    areas.forEach((area) => area.paint(look));
    this.lookAhead();
  }

  /** While nothing happens, draw what one key or one notch of a slider would show. */
  lookAhead() {
    const { transport, scene, tabs, look } = this.player;
    const ticket = (this.ticket = {});
    const nearby = [[transport.index + 1, 0], [transport.index, 1], [transport.index, -1]];
    nearby.push([transport.leapFrom(1), 0], [transport.index - 1, 0]);
    const prepareOne = () =>
      nearby.some(([index, notches]) => {
        const frame = scene.frames[index];
        const { grid, shown } = frame ? this.layoutOf(frame) : { shown: [] };
        return shown.some(([name]) => {
          const area = this.made.get(name);
          return area?.prepare(grid, area.choose((panel) => frame.panels[panel], tabs).content, notches, look);
        });
      });
    const next = () => ticket === this.ticket && !transport.isFast && prepareOne() && whenIdle(next);
    whenIdle(next);
  }
}
