import type { Conventions, Reading } from "./reading.js";
import { DAY_MS, MINUTE_MS, offsetsAt, offsetsOf, ZONE } from "./zones.js";

type Day = [year: number, month: number, day: number];

/** What a date's digits mean in each order that they can have. */
export type ByOrder<T> = Partial<Record<NonNullable<Conventions["dateOrder"]>, T>>;

/** A date and time as a clock shows them, with each offset that their own zone can mean. */
export type LocalTime = { wallMs: number; offsets: number[] };

const LONGEST_DATE = 80;
export const NO_ZONE = { problem: "can be in any zone, as no timeZone is set" };
const NOT_A_DATE = { problem: "is not a full date (YYYY-MM-DD)" };

const MONTHS = [
  "january januar",
  "february februar",
  "march mars",
  "april",
  "may mai",
  "june juni",
  "july juli",
  "august",
  "september",
  "october oktober",
  "november",
  "december desember",
].map((names) => names.split(" "));

const TIME = new RegExp(
  String.raw`(?:t|,? (?:at |kl\.? )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(am|pm)? ?(${ZONE})?$`,
  "i",
);

/** The day as written: a time of day after it is checked, then dropped. */
export function readDate(raw: unknown, conventions: Conventions): Reading<string> {
  const { date, time } = dateAndTime(raw);
  return time && timeOfDayMs(time) === undefined ? NOT_A_DATE : readDay(date, conventions);
}

/** The instant in UTC. A bare date is its midnight, and needs no zone. */
export function readTimestamp(raw: unknown, conventions: Conventions): Reading<string> {
  const local = localTime(raw, conventions);
  if ("problem" in local) return local;
  const { wallMs, offsets } = local;
  const { timeZone } = conventions;
  if (offsets.length === 0 && !timeZone) return wallMs % DAY_MS === 0 ? timestampAt(wallMs) : NO_ZONE;
  const configured = timeZone ? offsetsAt(wallMs, timeZone) : [];
  const [offset, other] =
    offsets.length === 1 ? offsets : configured.filter((one) => offsets.length === 0 || offsets.includes(one));
  if (offset !== undefined && other === undefined) return timestampAt(wallMs - offset);
  const cause = offsets.length > 0 ? "names several zones" : `falls in a change of clocks in ${timeZone}`;
  return { problem: `${cause}, and needs a UTC offset` };
}

export function localTime(raw: unknown, conventions: Conventions): LocalTime | { problem: string } {
  const { date, time } = dateAndTime(raw);
  const day = readDay(date, conventions);
  const sinceMidnightMs = time ? timeOfDayMs(time) : 0;
  if (day === NOT_A_DATE || sinceMidnightMs === undefined) {
    return { problem: "is not a date and time (YYYY-MM-DDTHH:MM:SS)" };
  }
  if ("problem" in day) return day;
  return { wallMs: Date.parse(`${day.value}T00:00:00Z`) + sinceMidnightMs, offsets: offsetsOf(time?.[6] ?? "") };
}

export function timestampAt(instantMs: number): Reading<string> {
  const value = new Date(instantMs).toISOString();
  return /^(?!0000)\d{4}-/.test(value) ? { value } : { problem: "is outside the years 1 to 9999" };
}

function dateAndTime(raw: unknown): { date: string; time: RegExpExecArray | null } {
  const text = typeof raw === "string" && raw.length <= LONGEST_DATE ? raw.toLowerCase().replace(/\s+/g, " ") : "";
  const time = TIME.exec(text);
  return { date: text.slice(0, time?.index), time };
}

function readDay(text: string, conventions: Conventions): Reading<string> {
  const [DMY, MDY] = spellings(text);
  return DMY ? chosenDay(dayReadings({ DMY, MDY }), conventions) : NOT_A_DATE;
}

/** Those of the days that are in the calendar. */
export function dayReadings(days: ByOrder<Day>): ByOrder<string> {
  return Object.fromEntries(
    Object.entries(days).flatMap(([order, day]) => (day ? isoDay(day) : []).map((iso) => [order, iso])),
  );
}

export function chosenDay(days: ByOrder<string>, { dateOrder }: Conventions): Reading<string> {
  const all = [...new Set(Object.values(days))];
  const value = all.length > 1 ? dateOrder && days[dateOrder] : all[0];
  if (value) return { value };
  if (all.length === 0) return { problem: "is not a day in the calendar" };
  return {
    problem: `can mean ${all.join(" or ")}, as ${dateOrder ? `it is not ${dateOrder}` : "no dateOrder is set"}`,
  };
}

/** Where there are two, the one with the day first leads. */
function spellings(text: string): Day[] {
  const yearFirst = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(text) ?? /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(text);
  if (yearFirst) return [[Number(yearFirst[1]), Number(yearFirst[2]), Number(yearFirst[3])]];
  const [, first, second, year] = (/^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(text) ?? []).map(Number);
  if (first && second && year) {
    return [
      [year, second, first],
      [year, first, second],
    ];
  }
  const named = (
    /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?:of )?(?<month>[a-z]{3,9})[.,]?[- ]?(?<year>\d{4})$/.exec(text) ??
    /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/.exec(text)
  )?.groups;
  const month = MONTHS.findIndex((names) => names.some((name) => named?.month && name.startsWith(named.month))) + 1;
  return named && month > 0 ? [[Number(named.year), month, Number(named.day)]] : [];
}

function isoDay([year, month, day]: Day): string[] {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const exists = year > 0 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? [date.toISOString().slice(0, 10)] : [];
}

function timeOfDayMs(time: RegExpExecArray): number | undefined {
  const [, hours, minutes, seconds = "0", fraction = "", half, zone] = time;
  const onClock = half ? Number(hours) >= 1 && Number(hours) <= 12 : Number(hours) <= 23;
  if (!onClock || (zone && offsetsOf(zone).length === 0)) return undefined;
  if ([minutes, seconds].some((part) => Number(part) > 59)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  return (hour * 60 + Number(minutes)) * MINUTE_MS + Number(seconds) * 1000 + milliseconds;
}
