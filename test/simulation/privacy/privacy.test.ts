import { expect, test } from "vitest";
import { describeFailure } from "../simulate.js";
import { simulatePrivacy } from "./story.js";

const EVENTS = [
  "delete",
  "text-edit",
  "text-blank",
  "child-delete",
  "file-delete",
  "file-replace",
  "mask",
  "example",
  "look",
];

test("no deleted or masked text is sent, shown or kept, in seeds that meet every way for one to go", async () => {
  const [failures, met] = [[], new Set()];
  for (let seed = 0; seed < 12; seed++) {
    const journal = await simulatePrivacy(seed);
    if (journal.violations.length > 0) failures.push(describeFailure(seed, journal));
    for (const event of Object.keys(journal.counts)) met.add(event);
  }
  expect([failures, EVENTS.filter((event) => !met.has(event))]).toEqual([[], []]);
}, 900_000);
