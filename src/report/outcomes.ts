// The figures at the top of a report. Each record has one outcome, so they add up.
import type { ReportValue } from "../dataset/listing.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Outcomes } from "./page-data.js";

type Test = (value: ReportValue) => unknown;

const isHeld: Test = ({ suggestion = null }) => !isEmpty(suggestion);
const isFrom =
  (wanted: ReportValue["source"]): Test =>
  ({ source }) =>
    source === wanted;

const OF_A_RUN: Record<string, Test> = {
  Failed: ({ fault }) => fault,
  Updated: ({ isChanged }) => isChanged,
  Held: isHeld,
  Unchanged: ({ after }) => !isEmpty(after),
};
const OF_A_LISTING: Record<string, Test> = {
  Failed: ({ fault }) => fault,
  Held: isHeld,
  "From the model": isFrom("model"),
  Learned: isFrom("learned"),
  "From a person": isFrom("person"),
  "Source unknown": ({ after }) => !isEmpty(after),
};
const ORDER = ["Failed", "Updated", "Held", "Unchanged", ...Object.keys(OF_A_LISTING), "Nothing found", "No value"];

const firstOf = (tests: Record<string, Test>, values: ReportValue[]): string | undefined =>
  Object.entries(tests).find(([, test]) => values.some(test))?.[0];

export const runOutcome = (values: ReportValue[]): string => firstOf(OF_A_RUN, values) ?? "Nothing found";

export const listedOutcome = (values: ReportValue[]): string => firstOf(OF_A_LISTING, values) ?? "No value";

/** `records` may be more than there are outcomes, where later runs have replaced a run's state. */
export function outcomesOf(outcomes: string[], records = outcomes.length): Outcomes {
  const counts: Outcomes = [...new Set(ORDER)].map((name) => [name, outcomes.filter((one) => one === name).length]);
  counts.push(["Redone since", records - outcomes.length]);
  return counts.filter(([, count]) => count > 0);
}
