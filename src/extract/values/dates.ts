import type { Conventions, Reading } from "./reading.js";

type Day = [year: number, month: number, day: number];

const LONGEST_DATE = 80;
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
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

const TIME =
  /(?:t|,? (?:at |kl\.? )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(am|pm)? ?(z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$/;

/** The day as written: a time of day after it is checked, then dropped. */
export function readDate(raw: unknown, conventions: Conventions): Reading<string> {
  const { date, time } = dateAndTime(raw);
  return time && timeOfDayMs(time) === undefined ? NOT_A_DATE : readDay(date, conventions);
}

/** The instant in UTC. A bare date is its midnight. */
export function readTimestamp(raw: unknown, conventions: Conventions): Reading<string> {
  const { date, time } = dateAndTime(raw);
  const day = readDay(date, conventions);
  const sinceMidnightMs = time ? timeOfDayMs(time) : 0;
  if (day === NOT_A_DATE || sinceMidnightMs === undefined) {
    return { problem: "is not a date and time (YYYY-MM-DDTHH:MM:SS)" };
  }
  if ("problem" in day) return day;
  const wallMs = Date.parse(`${day.value}T00:00:00Z`) + sinceMidnightMs;
  const offsetMs = time ? statedOffsetMs(time) : undefined;
  const [instant, other] = offsetMs === undefined ? instantsAt(wallMs, conventions.timeZone) : [wallMs - offsetMs];
  if (instant === undefined || other !== undefined) {
    return { problem: `falls in a change of clocks in ${conventions.timeZone}, and needs a UTC offset` };
  }
  const value = new Date(instant).toISOString();
  return /^(?!0000)\d{4}-/.test(value) ? { value } : { problem: "is outside the years 1 to 9999" };
}

function dateAndTime(raw: unknown): { date: string; time: RegExpExecArray | null } {
  const text = typeof raw === "string" && raw.length <= LONGEST_DATE ? raw.toLowerCase().replace(/\s+/g, " ") : "";
  const time = TIME.exec(text);
  return { date: text.slice(0, time?.index), time };
}

function readDay(text: string, { dateOrder }: Conventions): Reading<string> {
  const spelled = spellings(text);
  if (spelled.length === 0) return NOT_A_DATE;
  const [dayFirst, monthFirst] = new Set(spelled.flatMap(isoDay));
  if (dayFirst === undefined) return { problem: "is not a day in the calendar" };
  if (monthFirst === undefined) return { value: dayFirst };
  if (dateOrder) return { value: dateOrder === "DMY" ? dayFirst : monthFirst };
  return { problem: `can mean ${dayFirst} or ${monthFirst}, as no dateOrder is set` };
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
  const [, hours, minutes, seconds = "0", fraction = "", half, , , offsetHours = "0", offsetMinutes = "0"] = time;
  const onClock = half ? Number(hours) >= 1 && Number(hours) <= 12 : Number(hours) <= 23;
  if (!onClock || Number(offsetHours) > 14) return undefined;
  if ([minutes, seconds, offsetMinutes].some((part) => Number(part) > 59)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  return (hour * 60 + Number(minutes)) * MINUTE_MS + Number(seconds) * 1000 + milliseconds;
}

function statedOffsetMs(time: RegExpExecArray): number | undefined {
  const [utc, sign, hours, minutes = "0"] = time.slice(6);
  if (!sign) return utc ? 0 : undefined;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** When a zone's clocks show `wallMs`: never in the hour that spring skips, and twice in the one that autumn repeats. */
function instantsAt(wallMs: number, timeZone: string | undefined): number[] {
  if (!timeZone) return [wallMs];
  const offsets = new Set([wallMs - DAY_MS, wallMs + DAY_MS].map((near) => zoneOffsetMs(near, timeZone)));
  return [...offsets].filter((offset) => zoneOffsetMs(wallMs - offset, timeZone) === offset).map((ms) => wallMs - ms);
}

// Not Temporal, which refuses zone names that configs may hold, such as PST and IST.
const zoneFormats = new Map<string, Intl.DateTimeFormat>();

function zoneOffsetMs(instantMs: number, timeZone: string): number {
  const format = zoneFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  zoneFormats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([-+−])(\d\d):(\d\d)/.exec(format.format(instantMs)) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}
