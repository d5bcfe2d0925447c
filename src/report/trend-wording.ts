// What the page says about its trend. Nothing imported here may need Node.
import { counted, formatCompact, formatNumber } from "./format.js";
import { type DayRange, daysBetween, type Span, spanOf } from "./periods.js";
import { bySplit, type Change, daysIn, type Figure, type Period, type Timeline, type TrendAxes } from "./trend.js";

const VERDICTS: Record<Change["verdict"], [verdict: string, reason: string]> = {
  rising: ["Rising", ""],
  falling: ["Falling", ""],
  unclear: ["No clear change", ""],
  undated: ["Cannot tell", " The undated records could make up the difference."],
  unchecked: ["Cannot tell", " These are predictions, and too few were checked."],
};

const MOST_NAMES = 6;
/** With fewer records, their first and last say little about when a machine was in use. */
const FEWEST_RECORDS = 20;
/** Of the compared days, the share that a machine's records must cover. */
const STEADY_SHARE = 0.9;

const list = new Intl.ListFormat("en-GB");
const signed = (amount: number): string => `${amount < 0 ? "−" : "+"}${formatCompact(Math.abs(amount))}`;

export function describeChange(change: Change | undefined): [verdict: string, grounds: string] {
  if (!change) return ["Cannot tell", "There are not two whole periods to compare."];
  const { earlier, later, low, high } = change;
  const [verdict, reason] = VERDICTS[change.verdict];
  const amounts = [earlier, later].map(({ amount, periods }) => `${formatCompact(amount)} in ${periods}`);
  const interval = low === null || high === null ? "" : ` Change: ${signed(low)} to ${signed(high)}.`;
  return [verdict, `${amounts.join(", then ")}.${interval}${reason}`];
}

export function describeFigure({ amount, low, high }: Figure): string {
  if (low === null || high === null) return `${formatNumber(amount)} (no estimate)`;
  return low === high
    ? formatNumber(amount)
    : `${formatCompact(amount)} (${formatCompact(low)} to ${formatCompact(high)})`;
}

export const describePeriod = ({ name, isPartial }: Period): string => (isPartial ? `${name}, partial` : name);

export function describeRange({ from, to }: DayRange): string {
  return from && to ? `${from} to ${to}` : from ? `from ${from}` : `up to ${to}`;
}

export function describeUndated({ over, sum }: TrendAxes, rows: number[], { from, to }: DayRange): string[] {
  const undated = rows.filter((row) => !over.labels[row]?.[0]);
  if (undated.length === 0) return [];
  const amount = undated.reduce((all, row) => all + (sum?.amounts?.[row] ?? 0), 0);
  const worth = sum ? `, with ${formatNumber(amount)} in ${sum.name}` : "";
  return [
    `Undated, and so in no period${from || to ? " nor in the chart" : ""}: ${counted(undated.length, "record")}${worth}.`,
  ];
}

/** A total also rises when a machine arrives, and falls when one is sold. */
export function describeTurnover({ over, split }: TrendAxes, rows: number[], { halves }: Timeline): string | undefined {
  const [from, to] = [halves?.[0].from, halves?.[1].to];
  if (!split || !from || !to) return undefined;
  const absent = [...bySplit(split, rows)].flatMap(([label, own]) => {
    const days = daysIn(over, own);
    const { covered } = (days.length >= FEWEST_RECORDS && spanOf(days, { from, to })) || {};
    const isAbsent = covered && daysBetween(covered.from, covered.to) < STEADY_SHARE * daysBetween(from, to);
    return label && isAbsent ? label : [];
  });
  if (absent.length === 0) return undefined;
  const names =
    absent.length > MOST_NAMES ? `${absent.length} values of ${split.name}` : `${split.name} ${list.format(absent)}`;
  return `The records of ${names} begin or end between ${from} and ${to}, which moves these totals too. See each ${split.name} below.`;
}

export function trendCaveats({ from, to }: Span): string[] {
  return [
    `The records are from ${from} to ${to}.`,
    "Each change compares the later half of the whole periods with the earlier. Its 95% interval allows for wrong predictions and for chance.",
    "Each panel has its own scale. Nothing is adjusted for prices, running hours or the number of machines.",
  ];
}
