// Years, quarters and months. A day is YYYY-MM-DD. Nothing imported here may need Node.
import { DAY_MS } from "../extract/values/zones.js";

export const UNITS = ["year", "quarter", "month"] as const;
export type Unit = (typeof UNITS)[number];
export const PER_YEAR: Record<Unit, number> = { year: 1, quarter: 4, month: 12 };

/** Both days are included. */
export interface DayRange {
  from?: string;
  to?: string;
}

/** From the first to the last day of some records. */
export interface Span extends Required<DayRange> {
  /** The days that they cover in full. A period that reaches beyond these is partial. */
  covered: Required<DayRange>;
}

/** The share of the gaps between records that count as ordinary. */
const ORDINARY_GAPS = 0.95;
/** A break is a gap of this many ordinary ones, and of more than a shutdown. */
const BREAK = { gaps: 4, days: 45 };
/** The share of the days, at either end, that a break can cut off. */
const STRAGGLERS = 0.02;

export const dayAt = (ms: number): string => new Date(ms).toISOString().slice(0, 10);
export const daysBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / DAY_MS;
export const isWithin = (day: string, { from, to }: DayRange): boolean => (!from || from <= day) && (!to || day <= to);

/** Periods are numbered from the year 0, so that neighbours differ by one. */
export function periodOf(day: string, unit: Unit): number {
  const months = Number(day.slice(0, 4)) * 12 + Number(day.slice(5, 7)) - 1;
  return Math.floor((months * PER_YEAR[unit]) / 12);
}

export function daysOf(period: number, unit: Unit): Required<DayRange> {
  const startMs = (one: number): number => new Date(0).setUTCFullYear(0, (one * 12) / PER_YEAR[unit]);
  return { from: dayAt(startMs(period)), to: dayAt(startMs(period + 1) - DAY_MS) };
}

/** Such as 2024, 2024-Q1 or 2024-03. */
export function periodName(period: number, unit: Unit): string {
  const { from } = daysOf(period, unit);
  return unit === "month" ? from.slice(0, 7) : from.slice(0, 4) + (unit === "year" ? "" : `-Q${(period % 4) + 1}`);
}

export function periodsIn({ from, to }: Required<DayRange>, unit: Unit): number[] {
  const first = periodOf(from, unit);
  return Array.from({ length: periodOf(to, unit) - first + 1 }, (_, place) => first + place);
}

/** Undefined where the days lie outside `range`, or there are none. */
export function spanOf(days: string[], range: DayRange = {}): Span | undefined {
  const sorted = [...new Set(days)].sort();
  const [from, to] = [sorted[0], sorted.at(-1)];
  if (!from || !to) return undefined;
  const span = overlapOf({ from, to }, range);
  return span.from <= span.to ? { ...span, covered: overlapOf(coveredBy(sorted), range) } : undefined;
}

export function overlapOf({ from, to }: Required<DayRange>, other: DayRange): Required<DayRange> {
  return { from: other.from && other.from > from ? other.from : from, to: other.to && other.to < to ? other.to : to };
}

/**
 * Many days have no record, so the cover reaches an ordinary gap beyond the ends. A few records beyond a break, such
 * as orders planned for next year, do not extend it.
 */
function coveredBy(sorted: string[]): Required<DayRange> {
  const gaps = sorted.slice(1).map((day, place) => daysBetween(sorted[place] ?? day, day));
  const ordinary = gaps.toSorted((a, b) => a - b)[Math.floor(ORDINARY_GAPS * (gaps.length - 1))] ?? 1;
  const stragglers = (inwards: number[]): number =>
    inwards
      .slice(0, Math.ceil(STRAGGLERS * gaps.length))
      .findLastIndex((gap) => gap > Math.max(BREAK.days, BREAK.gaps * ordinary)) + 1;
  const moved = (day = "", days: number): string => dayAt(Date.parse(day) + days * DAY_MS);
  return {
    from: moved(sorted[stragglers(gaps)], 1 - ordinary),
    to: moved(sorted.at(-1 - stragglers(gaps.toReversed())), ordinary - 1),
  };
}

/** The chosen unit, or else the longest that gives enough periods to see a trend in. */
export function unitFor(chosen: string | undefined, { from, to }: Span): Unit {
  const years = daysBetween(from, to) / 365;
  return UNITS.find((unit) => unit === chosen) ?? (years > 5 ? "year" : years > 2 ? "quarter" : "month");
}
