import assert from "node:assert/strict";
import { test } from "node:test";
import { mark } from "../live/marking.js";
import { misreading, readNumbers, toggled } from "../live/typed.js";

test("numbers are read as students type them", () => {
  for (const text of ["0.5 0.25", "[.5, .25]", "1/2;1 / 4", "50% 25 %", "(5e-1,0.25)"]) {
    assert.deepEqual(readNumbers(text, 2), [0.5, 0.25]);
  }
});

test("an answer that cannot be read gets no verdict", () => {
  const key = { kind: "vector", known: [[[0.5, 0.25], true, ""]], tolerance: [0.01, 0.01], advice: "" };
  for (const text of ["0,5 0,25", "half 1", "1/0 1", "1", "٣ 1", "constructor", "😀".repeat(50)]) {
    const [correct, feedback] = mark(key, text);
    assert.equal(correct, null);
    assert.ok(feedback);
    assert.equal(misreading({ kind: "vector", size: 2 }, text), feedback);
  }
  assert.equal(mark(key, ".505 .245")[0], true);
  assert.equal(mark(key, ".52 .25")[0], false);
});

test("columns are right if they are independent and enough", () => {
  const columns = [
    [1, 0],
    [2, 0],
    [1, 1],
  ];
  const key = { kind: "columns", names: ["a", "b", "c"], spellings: { a: 0, b: 1, c: 2 }, columns, rank: 2 };
  const verdicts = ["a", "a; b", "b; c", "a; b; c", "__proto__"].map((answer) => mark(key, answer)[0]);
  assert.deepEqual(verdicts, [null, false, true, false, null]);
  assert.equal(toggled(key, toggled(key, "a", 2), 0), "c");
});
