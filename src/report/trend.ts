// The chart's totals by period, for the page and for `report --json`. Nothing imported here may need Node.
import {
  type ClassTotal,
  estimateTotals,
  NO_VALUE,
  sizeOf,
  type Term,
  type Totals,
  Z_95,
} from "../learn/estimates/totals.js";
import { type Axes, classesIn, measureOf, termsOf } from "./chart.js";
import { add, type Facet, grouped } from "./facets.js";
import {
  type DayRange,
  daysOf,
  isWithin,
  overlapOf,
  PER_YEAR,
  periodName,
  periodOf,
  periodsIn,
  type Span,
  spanOf,
  type Unit,
  unitFor,
} from "./periods.js";

export type TrendAxes = Axes & { over: Facet };

export interface Period extends Required<DayRange> {
  name: string;
  /** The records begin or end within it, so it cannot be compared with the others. */
  isPartial: boolean;
  /** It has too few checks of its own. */
  borrowsChecks: boolean;
  totals: Totals;
}

/** Whole periods in a row, estimated from their own checks alone. */
interface Half extends DayRange {
  name: string;
  totals: Totals;
  /** The sum of the squared amounts of each class, and of all records under null. */
  squares: Map<string | null, number>;
}

export interface Timeline {
  periods: Period[];
  undated: Totals;
  /** Absent with fewer than two whole periods. */
  halves?: [earlier: Half, later: Half];
}

/** A class's total, or that of all records. It has no bounds where there is no estimate. */
export type Figure = Pick<ClassTotal, "low" | "high"> & { amount: number };

export interface Change {
  /** Null for all records. */
  value: string | null;
  earlier: { periods: string; amount: number };
  later: { periods: string; amount: number };
  /** The 95% interval of the later amount less the earlier. Null where either has no estimate. */
  low: number | null;
  high: number | null;
  /** `undated`: there is a change, but the undated records could make up for it. */
  verdict: "rising" | "falling" | "unclear" | "undated" | "unchecked";
}

/** Well above the fewest that give an estimate, so that one wrong prediction does not move a year of months. */
const BORROWED_CHECKS = 30;

export const hasDates = (axes: Axes): axes is TrendAxes => axes.over !== undefined;

export const daysIn = ({ labels }: Facet, rows: number[]): string[] => rows.flatMap((row) => labels[row]?.[0] || []);

/** `span` is that of the machines in question, since a class may be absent from periods that the records cover. */
export function timelineOf(axes: TrendAxes, rows: number[], span: Span, unit: Unit): Timeline {
  const byPeriod = grouped(rows, (row) => {
    const day = axes.over.labels[row]?.[0];
    return !day ? "undated" : isWithin(day, span) ? periodOf(day, unit) : "outside";
  });
  const [numbers, measure] = [periodsIn(span, unit), measureOf(axes)];
  const terms = numbers.map((number) => termsOf(axes, byPeriod.get(number) ?? []));
  const checks = terms.map((own) => own.filter(({ check, amount }) => check?.weight && amount));
  const periods = numbers.map((number, place): Period => {
    const [days, own] = [daysOf(number, unit), terms[place] ?? []];
    const alone = estimateTotals(own, measure);
    const totals = alone.isEstimated ? alone : estimateTotals(own, measure, checksNear(place, checks));
    const isPartial = !isWithin(days.from, span.covered) || !isWithin(days.to, span.covered);
    return {
      name: periodName(number, unit),
      ...(isPartial ? overlapOf(days, span) : days),
      isPartial,
      borrowsChecks: totals.isEstimated && !alone.isEstimated,
      totals,
    };
  });
  const halfOf = (places: number[]): Half => {
    const own = places.flatMap((place) => terms[place] ?? []);
    const [first, last] = [places[0], places.at(-1)].map((place = 0) => periods[place]);
    return {
      name: [...new Set([first?.name, last?.name])].join(" to "),
      from: first?.from,
      to: last?.to,
      totals: estimateTotals(own, measure),
      squares: squaresOf(own, axes),
    };
  };
  const whole = [...periods.keys()].filter((place) => !periods[place]?.isPartial);
  const length = halfLength(whole.length, unit);
  return {
    periods,
    undated: estimateTotals(termsOf(axes, byPeriod.get("undated") ?? []), measure),
    halves: length > 0 ? [halfOf(whole.slice(-2 * length, -length)), halfOf(whole.slice(-length))] : undefined,
  };
}

/** The nearest in time, since wording and so the errors drift. */
function checksNear(place: number, checks: Term[][]): Term[] {
  let near = checks[place] ?? [];
  for (let distance = 1; distance < checks.length && near.length < BORROWED_CHECKS; distance++)
    near = near.concat(checks[place - distance] ?? [], checks[place + distance] ?? []);
  return near;
}

/** Whole years where there are two, so that both halves have the same seasons. */
function halfLength(periods: number, unit: Unit): number {
  const half = Math.floor(periods / 2);
  return half < PER_YEAR[unit] ? half : half - (half % PER_YEAR[unit]);
}

function squaresOf(terms: Term[], { sum }: Axes): Half["squares"] {
  const squares: Half["squares"] = new Map();
  for (const { amount, values } of terms) {
    add(squares, null, amount ** 2);
    for (const value of values) add(squares, value, (sum ? amount / values.length : amount) ** 2);
  }
  return squares;
}

export function figureOf(totals: Totals, value: string | null): Figure {
  if (value === null) return { amount: totals.total, low: totals.total, high: totals.total };
  const own = totals.values.find((one) => one.value === value) ?? totals.unseen;
  return { amount: sizeOf(own), low: own.low, high: own.high };
}

/**
 * A change must exceed both the error of the two estimates and chance: failures come at random, so even exact totals
 * differ from year to year. For chance, a total's variance is the sum of its squared amounts (compound Poisson).
 */
export function changeOf({ halves, undated }: Timeline, value: string | null): Change | undefined {
  if (!halves) return undefined;
  const [before, after] = halves.map(({ totals }) => figureOf(totals, value)) as [Figure, Figure];
  const compared = {
    value,
    earlier: { periods: halves[0].name, amount: before.amount },
    later: { periods: halves[1].name, amount: after.amount },
  };
  if (before.low === null || before.high === null || after.low === null || after.high === null)
    return { ...compared, low: null, high: null, verdict: "unchecked" };
  const chance = Z_95 * Math.sqrt(halves.reduce((sum, { squares }) => sum + (squares.get(value) ?? 0), 0));
  const difference = after.amount - before.amount;
  const low = difference - Math.hypot(chance, after.amount - after.low, before.high - before.amount);
  const high = difference + Math.hypot(chance, after.high - after.amount, before.amount - before.low);
  const least = Math.max(low, -high);
  const direction = low > 0 ? "rising" : "falling";
  const verdict = least <= 0 ? "unclear" : least <= Math.abs(figureOf(undated, value).amount) ? "undated" : direction;
  return { ...compared, low, high, verdict };
}

export const bySplit = ({ labels }: Facet, rows: number[]): Map<string, number[]> =>
  grouped(rows, (row) => labels[row]?.[0] ?? NO_VALUE);

/** The trend of all records, and of each value of the split. Null where no record has a date. */
export function trendOf(axes: TrendAxes, per: string | undefined): object | null {
  const { over, split } = axes;
  const all = [...over.labels.keys()];
  const whole = spanOf(daysIn(over, all));
  if (!whole) return null;
  const unit = unitFor(per, whole);
  const summaryOf = (rows: number[]): object => {
    const timeline = timelineOf(axes, rows, spanOf(daysIn(over, rows)) ?? whole, unit);
    const figures = (totals: Totals): object => ({ total: totals.total, values: classesIn(totals) });
    const values = new Set(timeline.halves?.flatMap(({ totals }) => classesIn(totals).map(({ value }) => value)));
    return {
      periods: timeline.periods.map(({ totals, ...period }) => ({ ...period, ...figures(totals) })),
      undated: figures(timeline.undated),
      changes: [null, ...values].flatMap((value) => changeOf(timeline, value) ?? []),
    };
  };
  const splits = split ? [...bySplit(split, all)].map(([value, rows]) => ({ value, ...summaryOf(rows) })) : [];
  return { over: over.name, per: unit, ...summaryOf(all), split: split?.name ?? null, splits };
}
