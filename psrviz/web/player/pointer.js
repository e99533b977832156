// @ts-nocheck
// Pointing, selecting and zooming: what is under the pointer is lit in every figure that has it.
import { cellAt, clamped, idsOf, isHeatmap, metaOf, offsetOf, placesOf, sentenceFor, windowAround, windowOf } from "./cells.js";
import { barAt, groupAt, marksFor } from "./marks.js";
import { followDrag } from "./zoom-box.js";

export class Pointer {
  constructor(player) {
    this.player = player;
    for (const type of ["pointerover", "focusin"]) {
      player.root.addEventListener(type, ({ target }) => {
        if (!target.closest(".plot")) this.draw({ pointed: target.closest(".points")?.points });
      });
    }
  }

  /** The area that keys select and zoom in: the heatmap last clicked, and Z before any other. */
  get area() {
    const heatmaps = this.player.areas.filter(({ plot }) => isHeatmap(plot));
    const explained = heatmaps.filter(({ plot }) => metaOf(plot).rows.ids);
    const candidates = explained.length ? explained : heatmaps;
    return candidates.includes(this.clicked) ? this.clicked : candidates[0];
  }

  /** Whether the host can explain that area's cells, and draw a window of it. */
  get canAsk() {
    return Boolean(metaOf(this.area?.plot)?.rows.ids);
  }

  get selectedIds() {
    return this.player.cell?.split(",").map(Number);
  }

  get selected() {
    return this.selectedIds && this.area ? placesOf(metaOf(this.area.plot), this.selectedIds) : null;
  }

  watch(area) {
    const { picture } = area;
    picture.onpointermove = picture.onpointerdown = (event) => {
      if (!area.plot) return;
      if (area.content.heights && event.buttons) this.slide(area, event);
      const { plot } = area;
      const beginsZoom = event.type === "pointerdown" && !event.button && plot.figure.layout.dragmode === "zoom";
      if (beginsZoom) followDrag(plot, event, (...corners) => this.zoomTo(area, corners));
      this.draw({ plot, cell: cellAt(plot, event), group: groupAt(plot, event), pointed: barAt(plot, event) });
    };
    // A finger leaves as soon as it has tapped, so what it pointed at stays marked.
    picture.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.draw();
    picture.ondblclick = () => {
      if (isHeatmap(area.plot)) this.player.inspect({ zoom: null });
    };
    picture.onclick = (event) => {
      const cell = isHeatmap(area.plot) && cellAt(area.plot, event);
      if (cell) this.clicked = area;
      if (cell && area === this.area) this.player.inspect({ cell: idsOf(metaOf(area.plot), cell).join() }, { commit: true });
    };
  }

  /** Dragging on a spectrum takes its slider to the stop that is nearest in height. */
  slide({ plot, picture, content: { heights, slider } }, event) {
    picture.setPointerCapture(event.pointerId);
    const power = plot.axis("yaxis").valueAt(offsetOf(plot, event)[1]);
    const distances = heights.map((height) => Math.abs(Math.log10(height) - power));
    this.player.slide(slider, distances.indexOf(Math.min(...distances)));
  }

  /**
   * Zoom to the rectangle between two corners, which was dragged.
   * @type {(area: import("./areas.js").Area, corners: number[][]) => void}
   */
  zoomTo(area, corners) {
    this.clicked = area; // which makes it `this.area`, unless Z takes precedence
    if (area === this.area && this.canAsk) this.player.inspect({ zoom: windowOf(metaOf(area.plot), ...corners) });
  }

  moveCell(down, across) {
    if (!this.area) return;
    const meta = metaOf(this.area.plot);
    const [row, column] = this.selected ?? [-down, -across];
    this.player.inspect({ cell: idsOf(meta, clamped(meta, [row + down, column + across])).join() });
  }

  zoomIn() {
    if (!this.canAsk) return;
    const meta = metaOf(this.area.plot);
    this.player.inspect({ zoom: windowAround(meta, this.selectedIds ?? idsOf(meta, [0, 0])) });
  }

  /** Spell out what is pointed at, or else the selected cell, and mark it in every figure. */
  draw({ plot, cell, group, pointed } = {}) {
    const { player, area, selected } = this;
    if (!cell && !pointed && group === undefined) [plot, cell] = [area?.plot, selected];
    pointed ??= cell ? pointedAt(plot, cell) : { group };
    player.say(cell && isHeatmap(plot) ? sentenceFor(plot, cell) : groupSentence(plot, group));
    for (const each of player.areas) {
      const marks = each.plot ? marksFor(each.plot, pointed, each === area && selected, player.card.highlight) : [];
      if (marks.length || each.overlay.firstChild) each.overlay.replaceChildren(...marks);
    }
  }
}

function pointedAt(plot, [row, column]) {
  const { rows, columns, sources } = metaOf(plot);
  if (sources) return { regions: sources[column] };
  return { [rows?.kind]: rows?.names[row], [columns?.kind]: columns?.names[column] };
}

function groupSentence(plot, group) {
  if (group === undefined) return "";
  const count = metaOf(plot).groups.filter((each) => each === group).length;
  return `${count === 1 ? "One of the points drawn on the left falls" : `${count} points on the left fall`} on this prediction vector.`;
}
