import { beforeAll, expect, test } from "vitest";
import { describeFailure } from "../simulate.js";
import { STAGES } from "./calls.js";
import { simulateLearning } from "./story.js";

const SEEDS = Array.from({ length: 24 }, (_, index) => index);
const EVENTS = [
  ...STAGES.map((stage) => `killed-${stage}`),
  ...["code", "correction", "clear", "text-edit", "re-creation", "decision", "audit", "own-label", "example"],
  ...[
    "held",
    "released",
    "withdrawn",
    "threshold-opened",
    "end:undone",
    "overlap",
    "interrupt",
    "reset",
    "reset-with-clear",
  ],
];

const journals = [];
beforeAll(async () => {
  for (const seed of SEEDS) journals.push(await simulateLearning(seed));
}, 900_000);

const total = (event) => journals.reduce((sum, { counts }) => sum + (counts[event] ?? 0), 0);

test("the promises hold in every seed", () => {
  const failed = SEEDS.filter((seed) => journals[seed].violations.length > 0);
  expect(failed.map((seed) => describeFailure(seed, journals[seed]))).toEqual([]);
});

test("those seeds meet every step of learning, and every deed", () => {
  expect(EVENTS.filter((event) => total(event) === 0)).toEqual([]);
});

test.each([0.7, 0.8])("across the seeds, what is written under minAccuracy %s is that often right", (accuracy) => {
  const [right, wrong] = [total(`right-under-${accuracy}`), total(`wrong-under-${accuracy}`)];
  expect(right + wrong).toBeGreaterThan(30);
  expect(right / (right + wrong)).toBeGreaterThanOrEqual(accuracy);
});
