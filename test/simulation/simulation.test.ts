import { beforeAll, expect, test } from "vitest";
import { CDF_FAULTS, MODEL_FAULTS } from "./scenario.js";
import { describeFailure, simulate } from "./simulate.js";
import { POISONS } from "./texts.js";

const SEEDS = Array.from({ length: 201 }, (_, index) => index);
const TIME_LIMIT_MS = 900_000;

const KILLS = ["kill-before", "kill-after"];
const EVENTS = [
  ...[...CDF_FAULTS, ...KILLS].map((fault) => `cdf:${fault}`),
  ...[...MODEL_FAULTS, ...KILLS].map((fault) => `model:${fault}`),
  ...POISONS.map((poison) => `poison:${poison}`),
  ...["caught_up", "time_budget", "spend_budget", "busy", "error", "killed"].map((reason) => `end:${reason}`),
  ...["load", "shared-text", "text-edit", "text-revert", "text-blank", "contact-edit", "unrelated-edit"],
  ...[
    "target-edit",
    "target-clear",
    "target-restore",
    "source-sync",
    "delete",
    "re-creation",
    "late-asset",
    "child-move",
  ],
  ...["late-commit", "version-conflict", "refused-value", "page-timeout", "pack", "compared"],
  ...["edit-before-the-read", "edit-in-the-gap", "edit-after-the-write"],
  ...["overlap", "reset", "reset-with-clear", "deleted-metadata", "interrupt", "skewed-clock"],
  ...["expired-token", "expired-cursor", "tie-past-a-window", "load-past-a-window"],
  ...["undo", "redefinition", "text-reword", "write-after-removal"],
];

const journals = new Map();
beforeAll(async () => {
  for (const seed of SEEDS) journals.set(seed, await simulate(seed));
}, TIME_LIMIT_MS);

test("the promises hold in every seed", () => {
  const failed = [...journals].filter(([, { violations }]) => violations.length > 0);
  expect(failed.map(([seed, journal]) => describeFailure(seed, journal))).toEqual([]);
});

test("those seeds meet every kind of fault and change", () => {
  const met = new Set([...journals.values()].flatMap(({ counts }) => Object.keys(counts)));
  expect(EVENTS.filter((event) => !met.has(event))).toEqual([]);
});

test("one seed gives one trace, whatever ran before it", async () => {
  const traceOf = async (seed) => (await simulate(seed, { isTracing: true })).trace;
  const [first, other, again] = [await traceOf(7), await traceOf(8), await traceOf(7)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test("a failure names its seed, its check and the command that replays it", () => {
  const message = describeFailure(42, { violations: [{ check: "edits-stand", detail: "a value was replaced" }] });
  expect(message).toContain("Seed 42 fails edits-stand: a value was replaced");
  expect(message).toContain("npm run simulate -- --seed 42");
});
