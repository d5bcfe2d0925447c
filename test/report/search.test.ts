import { expect, test } from "vitest";
import { wordMatcher } from "../../src/report/search.js";

test.each([
  ["air", "Air-line and AIRBAG", "repair the stairs"],
  ["leak oil", "oil is leaking", "boiler leak"],
  ['"oil leak"', "An OIL\nleak.", "leak of oil, oil leaking"],
  ["“air” hose", "hoses, air", "airbag hose"],
  ['"oil le', "oil leak", "leak, oil"],
  ["23p1", "at 23-P-101", "123-P-101"],
  ["P-1-23", "p 1.23", "P-123 and P-12-3"],
  ["101", "P101", "P-2101"],
  ["ØL", "øl", "søl"],
  ["泄漏", "液压油泄漏", "泄压"],
  ["ｐｕｍｐ (a", "ＰＵＭＰ a", "pump"],
])("%s finds %j, and not %j", (query, found, other) => {
  expect([found, other].map(wordMatcher(query))).toEqual([true, false]);
});

test("punctuation alone is no search", () => {
  expect(["", " ? - ", '""', ".*"].map(wordMatcher)).toEqual(Array(4).fill(undefined));
});
