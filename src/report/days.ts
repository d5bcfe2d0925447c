// The day of each record, from a column of dates as exports write them.
import type { Json } from "../base/json.js";
import { localTime } from "../extract/values/dates.js";
import type { Conventions } from "../extract/values/reading.js";
import { DAY_MS, zoneOffsetMs } from "../extract/values/zones.js";
import { ConventionDetector, SERIAL_DAY } from "../table/formats/conventions.js";
import { counted } from "./format.js";
import { dayAt, daysBetween } from "./periods.js";

export interface DateCell {
  id: string;
  value: Json;
}

interface Context extends Conventions {
  /** Now, which settles the century of a year of two digits. */
  time: string;
  redact: (text: string) => string;
}

const SHORT_YEAR = /^(\d\d?([-/. ])(?:\d\d?|\p{L}{3,9})\2)(\d\d)(?![\d:])/u;
const SERIAL_OF_1970 = 25_569;
const EPOCH_MS = /^\d{12,13}$/;

const GAP_DAYS = 2 * 365;
const FAR_DAYS = 25 * 365;
const STRAY_SHARE = 0.02;

/** In the order of `cells`. A day that is missing, unreadable or stray is undefined, and a note says which. */
export function readDays(
  column: string,
  cells: DateCell[],
  context: Context,
): { days: (string | undefined)[]; notes: string[] } | { problem: string } {
  const texts = cells.map(({ value }) => respelled(String(value ?? "").trim(), context.time));
  const distinct = [...new Set(texts)].filter(Boolean);
  const detector = new ConventionDetector();
  for (const text of distinct) detector.see(text);
  const conventions = detector.conventions(",", context);
  const dayByText = new Map(distinct.map((text) => [text, dayIn(text, conventions)]));
  const example = (text: string): string => {
    const { id, value } = cells[texts.indexOf(text)] as DateCell;
    return `${JSON.stringify(context.redact(String(value)).slice(0, 40))} in ${id}`;
  };

  const unread = texts.filter((text) => text && !dayByText.get(text));
  const twoWay = conventions.dateOrder ? undefined : unread.find((text) => dayIn(text, { dateOrder: "DMY" }));
  if (twoWay) {
    const meanings = (["DMY", "MDY"] as const).map((dateOrder) => dayIn(twoWay, { dateOrder })).join(" or ");
    return {
      problem: `${example(twoWay)} can mean ${meanings}. Set extraction.dateOrder to DMY or MDY in the config.`,
    };
  }
  const days = texts.map((text) => dayByText.get(text));
  const read = [...dayByText.values()].filter((day) => day !== undefined);
  if (read.length <= distinct.length / 2) {
    const found = unread[0] ? `it holds no dates, but values such as ${example(unread[0])}` : "it is blank throughout";
    return { problem: `${found}. Name a column of dates, such as 2024-03-31.` };
  }

  const strays = straysIn(read);
  const note = (why: string, some: string[]): string[] =>
    some[0]
      ? [
          `${column} ${why} in ${counted(some.length, "record")}, such as ${example(some[0])}. The trend counts them as undated.`,
        ]
      : [];
  const far = texts.filter((_, row) => strays.has(days[row] ?? ""));
  return {
    days: days.map((day) => (day && strays.has(day) ? undefined : day)),
    notes: [...note("is not a date", unread), ...note("lies years from all the other dates", far)],
  };
}

/** Spellings that only a column of dates makes clear. */
function respelled(text: string, now: string): string {
  if (SERIAL_DAY.test(text)) return dayAt((Number.parseInt(text, 10) - SERIAL_OF_1970) * DAY_MS);
  if (EPOCH_MS.test(text)) return new Date(Number(text)).toISOString();
  if (/^\d{4}-\d\d$/.test(text)) return `${text}-01`;
  const latestYear = Number(now.slice(0, 4)) + 10;
  return text.replace(SHORT_YEAR, (_, start, _separator, year) => start + (latestYear - ((latestYear - year) % 100)));
}

/** A time that names its zone is moved to the config's. Any other is on the day that it shows. */
function dayIn(text: string, conventions: Conventions): string | undefined {
  const local = localTime(text, conventions);
  // The time of day may be in a form of its own, as in "31.03.2024 14.30".
  if ("problem" in local) return text.includes(" ") ? dayIn(text.split(" ")[0] ?? "", conventions) : undefined;
  const [{ timeZone }, [offset, other]] = [conventions, local.offsets];
  if (!timeZone || offset === undefined || other !== undefined) return dayAt(local.wallMs);
  return dayAt(local.wallMs - offset + zoneOffsetMs(local.wallMs - offset, timeZone));
}

/** Placeholders such as 9999-12-31, and mistyped years. They would add empty periods, which read as a fall. */
function straysIn(days: string[]): Set<string> {
  const runs: string[][] = [];
  for (const day of [...new Set(days)].sort()) {
    const previous = runs.at(-1)?.at(-1);
    if (!previous || daysBetween(previous, day) > GAP_DAYS) runs.push([]);
    runs.at(-1)?.push(day);
  }
  const main = runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
  const distance = (run: string[]): number =>
    Math.max(daysBetween(run.at(-1) ?? "", main[0] ?? ""), daysBetween(main.at(-1) ?? "", run[0] ?? ""));
  return new Set(runs.filter((run) => run.length < STRAY_SHARE * main.length || distance(run) > FAR_DAYS).flat());
}
