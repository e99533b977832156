import assert from "node:assert/strict";
import { test } from "node:test";
import { Navigation } from "../shell/navigation.js";
import { Undo } from "../shell/undo.js";

const data = (query) => ({ path: "data", query, example: "", subjects: { log: ["cuts", "model"], model: [] } });
const chapter = (path, example, domain) => ({ path, query: { domain }, example, subjects: { domain: ["test"] } });

test("options stay with their file, and come back with it", () => {
  const navigation = new Navigation();
  const first = data({ log: "a", cuts: "3", seed: "1" });
  navigation.record(first, {});
  assert.deepEqual(navigation.after(first, { set: { model: "tiger" } }).query, { ...first.query, model: "tiger" });
  const second = navigation.after(first, { set: { log: "b" } });
  assert.deepEqual(second, { path: "data", query: { log: "b", seed: "1" }, place: {} });
  navigation.record(data(second.query), {});
  assert.deepEqual(navigation.after(data(second.query), { set: { log: "a" } }).query, first.query);
});

test("a picked domain goes through the chapters, and an example does not", () => {
  for (const [domain, kept] of [
    ["paint", "paint"],
    ["float-reset", undefined],
  ]) {
    const navigation = new Navigation();
    const screens = [chapter("matrix", "float-reset", domain), chapter("factors", "paint", domain)];
    for (const screen of screens) navigation.record(screen, {});
    assert.equal(navigation.after(screens[1], { page: "oom", fresh: true, example: true }).query.domain, kept);
  }
});

test("the domain of a lesson's card does not replace the user's", () => {
  const navigation = new Navigation();
  navigation.record(chapter("", "tiger", "text-mine"), {});
  navigation.record({ path: "lessons", query: { domain: "tiger" }, example: "", subjects: {} }, {});
  assert.deepEqual(navigation.toPage("track").query, { domain: "text-mine" });
});

test("undo and redo walk through the changes", () => {
  const screen = (history) => ({ path: "track", query: { domain: "tiger", history }, undoable: ["history"] });
  const undo = new Undo();
  undo.record(screen("a"), { time: 1 }, screen("b"));
  assert.deepEqual(undo.step("undo", screen("b"), { time: 2 }), { set: { history: "a" }, place: { time: 1 } });
  assert.deepEqual(undo.step("redo", screen("a"), { time: 1 }), { set: { history: "b" }, place: { time: 2 } });
  assert.equal(undo.step("redo", screen("b"), { time: 2 }), null);
});
