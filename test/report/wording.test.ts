import { expect, it } from "vitest";
import { describeRanks } from "../../src/report/wording.js";

const totalsOf = (intervals) => ({
  isEstimated: true,
  values: intervals.map(([low, high], place) => ({
    value: "abcdefghijkl"[place],
    low,
    high,
    estimate: (low + high) / 2,
  })),
});
const apart = (count) => Array.from({ length: count }, (_, place) => [100 - 5 * place, 102 - 5 * place]);

it.each([
  [apart(3), "The ranks are settled."],
  [apart(12), "The first 10 ranks are settled."],
  [
    [...apart(1), [50, 60], [45, 55], [1, 2]],
    "Ranks 1 and 4 are settled. The order is not settled among ranks 2 and 3.",
  ],
  [
    [
      [80, 90],
      [60, 70],
      [10, 85],
    ],
    "The order is not settled among ranks 1 to 3.",
  ],
  [[...apart(1), ...Array(11).fill([1, 5])], "Rank 1 is settled. The order is not settled from rank 2 down."],
])("says which ranks are settled, by their intervals: %#", (intervals, words) => {
  expect(describeRanks(totalsOf(intervals))).toBe(words);
});
