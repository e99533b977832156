import assert from "node:assert/strict";
import { test } from "node:test";
import { advance, dot, follow, outcome } from "../live/operators.js";
import { cellText, probability, suggestion } from "../live/words.js";

/** Tiger's two steps of listening. */
const TIGER = {
  start: [0.5, 0.5],
  operators: [
    [
      [0.85, 0],
      [0, 0.15],
    ],
    [
      [0.15, 0],
      [0, 0.85],
    ],
  ],
  oneStep: [
    [0.85, 0.15],
    [0.15, 0.85],
  ],
  floor: 0,
};

const assertNear = (value, expected) => assert.ok(Math.abs(value - expected) < 1e-9, `${value} is not ${expected}`);

test("a test's probability is the state times its outcome vector", () => {
  assertNear(dot(advance(TIGER, TIGER.start, 0), outcome(TIGER, [0])), 0.745);
  assertNear(dot(TIGER.start, outcome(TIGER, [0, 1])), 0.85 * 0.15);
});

test("a belief comes back from below the smallest double", () => {
  assertNear(follow(TIGER, [...Array(500).fill(0), ...Array(500).fill(1)]).at(-1)[0], 0.5);
});

test("a learned PSR keeps its state in range, and starts again from zeros", () => {
  const psr = { start: [0.5], operators: [[[3]], [[-1]]], oneStep: [[1], [1]], floor: 1e-12, clipped: true };
  assert.deepEqual(follow(psr, [0, 1]), [[0.5], [1], [0.5]]);
});

test("numbers and suggestions", () => {
  assert.deepEqual(
    [0.5, -0.1234, 1e-5, 2].map((value) => cellText(value)),
    [".5", "−.123", "≈0", "2"],
  );
  assert.deepEqual(
    [1 + 1e-12, 1e-17].map((value) => probability(value)),
    ["1", "0"],
  );
  assert.doesNotMatch(probability(1.2), /\d/);
  assert.match(suggestion("flaot", ["reset", "float"]), /'float'\?/);
});
