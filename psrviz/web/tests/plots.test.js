import assert from "node:assert/strict";
import { test } from "node:test";
import { axisIn } from "../plots/axis.js";
import { asCss, colourScale, inkOn } from "../plots/direct/colours.js";

const layout = {
  ...{ width: 500, height: 300, margin: { l: 60, r: 40, t: 20, b: 80 } },
  xaxis2: { range: [0, 10], domain: [0.5, 1] },
  yaxis: { range: [3.5, -0.5] },
};

test("an axis fills its domain, and a matrix's rows run downward", () => {
  const [across, down] = [axisIn(layout, "xaxis2"), axisIn(layout, "yaxis")];
  assert.deepEqual([across.start, across.length, across.pixelOf(5), across.valueAt(460)], [260, 200, 360, 10]);
  assert.deepEqual([down.pixelOf(0), down.pixelOf(3), down.valueAt(120)], [45, 195, 1.5]);
  assert.equal(axisIn(layout, "xaxis"), null);
});

test("a colour scale may jump, stops at its ends, and leaves a missing value clear", () => {
  const stops = [0, 0.5, 0.5, 1];
  const colorscale = ["#ff0000", "#640000", "#ffffff", "#0000ff"].map((colour, i) => [stops[i], colour]);
  const colourOf = colourScale({ colorscale, zmin: -1, zmax: 1 });
  const found = [-Infinity, -1e-9, 1e-9, 0.2, 7].map((value) => asCss(colourOf(value)));
  assert.deepEqual(found, ["rgb(255,0,0)", "rgb(100,0,0)", "rgb(255,255,255)", "rgb(204,204,255)", "rgb(0,0,255)"]);
  assert.deepEqual([colourOf(Number.NaN), colourOf(null)], [0, 0]);
  assert.deepEqual([inkOn(colourOf(1e-9)), inkOn(colourOf(1))], ["#000", "#fff"]);
});
