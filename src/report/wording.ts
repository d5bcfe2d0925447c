// What the page says about its chart. Nothing imported here may need Node.
import { type ClassTotal, sizeOf, type Totals } from "../learn/estimates/totals.js";
import { type Axes, classesIn, termOf } from "./chart.js";
import type { Facet } from "./facets.js";
import { counted, formatNumber, formatShare } from "./format.js";
import type { PageRow, Trust } from "./page-data.js";

/** The ranks that are shown first, and spoken of. */
export const TOP_RANKS = 10;
const VITAL_SHARE = 0.8;
/** Between two close classes any record decides, so only one that is this much of its class is flagged. */
const LARGE_SHARE = 0.1;
const MOST_FLAGS = 3;

const list = new Intl.ListFormat("en-GB");
const sumOf = (classes: ClassTotal[], amountOf: (one: ClassTotal) => number): number =>
  classes.reduce((sum, one) => sum + amountOf(one), 0);

/** Credits can leave a total below zero, which is no share of anything. */
const positive = (one: ClassTotal): number => Math.max(0, sizeOf(one));

/** For each class, its share and those of all above it, of a whole that includes the records with no value. */
export function runningShares(totals: Totals): number[] {
  const whole = sumOf(totals.values, positive);
  let running = 0;
  return classesIn(totals).map((one) => {
    running += positive(one);
    return whole > 0 ? running / whole : 0;
  });
}

/** Whether every value is a person's, so that nothing rests on predictions. */
export const isExact = ({ values }: Totals): boolean => values.every(({ low, high }) => low !== null && low === high);

export function findingOf(totals: Totals, sum?: Facet): string {
  const whole = sum ? `${formatNumber(totals.total)} in ${sum.name}` : counted(totals.total, "record");
  const shares = runningShares(totals);
  const valued = shares.at(-1);
  if (!valued) return "There is nothing to rank in these records.";
  if (!totals.isEstimated) {
    const all = sumOf(totals.values, sizeOf);
    const parts = (["coded", "written", "held"] as const).map((part): [string, number] => [
      part,
      sumOf(classesIn(totals), (one) => one[part]),
    ]);
    parts.push(["blank", all - sumOf(classesIn(totals), sizeOf)]);
    const present = parts.filter(([, amount]) => Math.abs(amount) > 1e-9 * Math.abs(all));
    return `Of ${whole}: ${list.format(present.map(([part, amount]) => `${formatNumber(amount)} ${part}`))}.`;
  }
  const count = shares.findIndex((share) => share >= VITAL_SHARE * valued) + 1;
  const share = `${isExact(totals) ? "" : "about "}${formatShare(shares[count - 1] ?? 0)}`;
  const isOfValues = !sum && Math.round(sumOf(totals.values, sizeOf)) > totals.total;
  const subject = `${formatNumber(count)} of ${counted(shares.length, "value")} ${count > 1 ? "make" : "makes"} up`;
  return `${subject} ${share} of ${isOfValues ? "what is counted in " : ""}all ${whole}.`;
}

/** A rank is settled where the class's interval overlaps no other's. */
export function describeRanks(totals: Totals): string {
  const classes = classesIn(totals);
  if (classes.length < 2 || isExact(totals)) return "";
  if (!totals.isEstimated) return "No rank is settled.";
  const top = Math.min(classes.length, TOP_RANKS);
  const unsettled: string[] = [];
  const settled: string[] = [];
  for (let first = 0, last = 0; first < top; last++) {
    const low = Math.min(...classes.slice(first, last + 1).map((one) => one.low ?? 0));
    const overlapsBelow = classes.slice(last + 1).some(({ high }) => (high ?? 0) >= low);
    if (overlapsBelow && last + 1 < top) continue;
    if (overlapsBelow) unsettled.push(`from rank ${first + 1} down`);
    else if (last === first) settled.push(String(first + 1));
    else unsettled.push(`among ranks ${first + 1} ${last > first + 1 ? "to" : "and"} ${last + 1}`);
    first = last + 1;
  }
  if (unsettled.length === 0) return `The ${top < classes.length ? `first ${top} ` : ""}ranks are settled.`;
  const sure = settled.length > 1 ? `Ranks ${list.format(settled)} are settled. ` : `Rank ${settled[0]} is settled. `;
  return `${settled.length > 0 ? sure : ""}The order is not settled ${unsettled.join(", nor ")}.`;
}

/** What the totals rest on, and how right the values are. */
export function describeTrust(
  totals: Totals,
  { basis, accuracy, looksDifferent }: Trust,
  sum?: Facet,
  hasReviewTab = false,
): string[] {
  if (isExact(totals)) return ["People gave all these values, so the totals are exact."];
  const checks = formatNumber(totals.checks);
  const audit = hasReviewTab
    ? "see the Review tab"
    : `"review --audit 200${sum?.kind === "column" ? ` --by ${sum.name}` : ""}"`;
  const grounds = {
    audit: `The totals are estimates for all records, corrected by a random audit of ${checks} of them.`,
    coded: `The totals are estimates for all records, corrected by ${checks} that people coded. This assumes that the others are like those.`,
  };
  const obstacle = basis
    ? "too few of these records were checked"
    : looksDifferent
      ? "the uncoded records look different from the coded ones"
      : "no sample of these values has been checked";
  return [
    totals.isEstimated && basis
      ? grounds[basis]
      : `There is no estimate, as ${obstacle}. An audit gives one: ${audit}.`,
    accuracy ? `Accuracy, over all records: ${accuracy}` : "The accuracy of the written values is not measured.",
  ];
}

/** Warnings about unreviewed records without which their class would fall behind the next. */
export function decidingRecords(totals: Totals, axes: Axes, rows: number[], records: PageRow[]): string[] {
  if (!axes.sum) return [];
  const largest = new Map<string, { row: number; amount: number }>();
  for (const row of rows) {
    const term = termOf(axes, row);
    if (!term || term.part === "coded") continue;
    const values = (totals.isEstimated && term.predicted) || term.values;
    const amount = term.amount / values.length;
    for (const value of values) if (amount > (largest.get(value)?.amount ?? 0)) largest.set(value, { row, amount });
  }
  const classes = classesIn(totals);
  const warnings = classes.slice(0, TOP_RANKS).flatMap((one, place) => {
    const { row = -1, amount = 0 } = largest.get(one.value) ?? {};
    const passing = classes.slice(place + 1).filter((other) => sizeOf(other) > sizeOf(one) - amount).length;
    if (passing === 0 || amount < LARGE_SHARE * sizeOf(one)) return [];
    return (
      `One unreviewed record decides rank ${place + 1}: without ${records[row]?.id} (${formatNumber(amount)}), ` +
      `${one.value} would fall to rank ${place + 1 + passing}.`
    );
  });
  return warnings.slice(0, MOST_FLAGS);
}

export function caveatsOf({ values }: Totals, { chart, sum }: Axes, rows: number[]): string[] {
  const lists = rows.filter((row) => (chart.labels[row]?.length ?? 0) > 1).length;
  const unmeasured = rows.filter((row) => sum && sum.amounts?.[row] === undefined).length;
  const treatment = sum ? `each value gets an equal part of its ${sum.name}` : "it counts once for each";
  return [
    lists > 0 && `Where a record has several values (${formatNumber(lists)} here), ${treatment}.`,
    unmeasured > 0 && `${sum?.name} is missing from ${counted(unmeasured, "record")}.`,
    values.some((one) => sizeOf(one) < 0) && "Totals below zero are left out of the shares.",
  ].filter((caveat) => caveat !== false);
}
