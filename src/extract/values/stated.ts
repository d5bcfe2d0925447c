import { type ByOrder, dayReadings } from "./dates.js";
import { numberReadings, withAsciiDigits } from "./numbers.js";
import { offsetsOf, ZONE } from "./zones.js";

/** Digits in a text, with each number that they can mean. Of two, a convention chooses. */
interface StatedNumber {
  spelling: string;
  readings: number[];
}

export interface StatedDate {
  spelling: string;
  /** As the text orders them. */
  numbers: number[];
  days: ByOrder<string>;
}

/** A time of day in a text. */
export interface Clock {
  spelling: string;
  hour: number;
  minute: number;
  /** What the zone beside it can mean. Empty where it has none. */
  offsets: number[];
  /** The capitals that stand where a zone would, if no known one does: "WIB" is a zone, and "ESD" is not. */
  word?: string;
}

const REACH = 40;
const NUMBER = /\d+(?:[.,]\d+)*/g;
const SPACED_NUMBER = /\b\d{1,3}(?:[ \u00a0\u202f']\d{3}){1,6}(?:[.,]\d+)?/g;
const DATE = new RegExp(
  [
    // A full year shows a date with any separators, and at either end of a range.
    String.raw`(?<!\d[/.]?)\d\d?(?: ?[-–/.\\] ?\d\d? ?[-–/.\\] ?| \d\d )(?:19|20)\d\d(?!\d)`,
    String.raw`(?<!\d[-/.]?)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?-\d\d?-\d\d)(?![-/.]?\d)`,
    String.raw`(?<!\d)\d{4}[.\p{Lo}] ?\d\d?[.\p{Lo}] ?\d\d?(?!\d)`,
    String.raw`(?<!\d[.,]?)(?:\d{4}(?:19|20)\d\d|(?:19|20)\d{6}|\d{6})(?![.,]?\d)`,
    // With no year, only "3/4" and "3.4." are dates.
    String.raw`(?<!\d[/.]?)(?:\d\d?([/.])( ?)\d\d?\1\2\d\d|\d\d?/\d\d?|\d\d?\.\d\d?\.)(?![/.]?\d)`,
  ].join("|"),
  "gu",
);
/** What may be an abbreviation or a name such as "Asia/Tokyo", and is not the start of a tag. */
const CAPITALS = String.raw`(?:\p{Lu}{2,4}|[A-Z][a-z]{3,}/[A-Z][a-z]\w+)(?!\p{LC}|-?\d)`;
const DATE_END = String.raw`(?:(?<=\d.{0,11}\D|^ ?)(?:19|20)\d\d|\d[-/.]\d\d?[-/.]\d\d?|\d/\d\d?),? ?[(\[（]?`;
/** The dash of "08:00-10:00" is no offset, but that of "08:00:00-05:00" is. */
const CLOCK = new RegExp(
  String.raw`(?<!\d[/.:]?|\d-(?!\d\d?:))(\d\d?)(?:[:.h時时]?(\d\d))?(:\d\d(?:[.,]\d+)?)?(?!\d) ?([AaPp]\.?[Mm]\b\.?|[Hh](?:rs?|RS?|ours|OURS)?\b\.?|Uhr|UHR|[時时点分])?,? ?[(\[（]?((?:(?<=:\d\d:\d\d(?:[.,]\d+)? ?|\dT\d\d:\d\d)|(?![-−])(?!\+\d\d(?!:?\d\d)))${ZONE}|[Uu]tc|[Gg]mt|[Cc]es?t|Zulu)?(?:(?<!\p{Lu})(?=(${CAPITALS}))|(?![\d\p{Lu}]|(?<=Z)[-\p{Ll}]))`,
  "gu",
);
/** "08:00 on 15 January 2024 CET": a date, with no other time or end of a sentence before it. */
const ZONE_AFTER_DATE = new RegExp(
  String.raw`^(?:[^.:;\n]|\.(?! \p{Lu})|(?<=\d)\.){0,24}?${DATE_END}((?=\p{Lu})${ZONE}(?!\p{L}|-?\d)|${CAPITALS})`,
  "u",
);
/** "UTC 08:00" and "2024-01-15 CET 08:00". With no date, other zones are words too often: "EST 1:30". */
const ZONE_BEFORE = new RegExp(
  String.raw`(?<!:\d\d ?)\b((?:UTC|GMT)|(?<=${DATE_END})(?=\p{Lu})${ZONE})[)\]）]?:? ?$`,
  "u",
);

export function numbersIn(text: string): StatedNumber[] {
  const plain = withAsciiDigits(text);
  const spellings = [NUMBER, SPACED_NUMBER].flatMap((pattern) => plain.match(pattern) ?? []);
  return spellings.map((spelling) => ({ spelling, readings: numberReadings(spelling) }));
}

/** Dates in digits. `year` is that of a date with none, and gives its century to a year of two digits. */
export function datesIn(text: string, year: number): StatedDate[] {
  const inFull = (own = year): number => (own < 100 ? year - (year % 100) + own : own);
  return (withAsciiDigits(text).match(DATE) ?? []).map((spelling) => {
    const parts = spelling.match(/^\d+$/.test(spelling) ? digitGroups(spelling) : /\d+/g) ?? [];
    const [first = 0, second = 0, third] = parts.map(Number);
    const mayStartWithYear = third !== undefined && third < 100 && parts[0]?.length !== 1;
    const days = dayReadings({
      DMY: [inFull(third), second, first],
      MDY: [inFull(third), first, second],
      YMD: mayStartWithYear ? [inFull(first), second, third] : undefined,
    });
    return { spelling, numbers: parts.map(Number), days };
  });
}

/** Of a date with no separators. No month is 19 or 20, so the year of "20032024" is at its end. */
const digitGroups = (digits: string): RegExp =>
  /^(?:19|20)\d\d(?:19|20)\d\d$|^(?!19|20)/.test(digits) ? /(?<=^\d{4})\d{4}|\d\d/g : /^\d{4}(?=\d{4})|\d\d/g;

/** Whether a number stands in the text by itself, as the day of "3 avril" does. */
export function hasLoneNumber(text: string, number: number): boolean {
  const lone = withAsciiDigits(text)
    .replace(DATE, "")
    .match(/\d+(?:[.,:]\d+)*/g);
  return !!lone?.some((digits) => Number(digits) === number);
}

export function clocksIn(text: string): Clock[] {
  const plain = withAsciiDigits(text);
  const matches = [...plain.matchAll(CLOCK)];
  // In a text that is all capitals, only the end of a phrase sets a zone apart.
  const prose = /\p{Ll}/u.test(text) || !/\p{Lu}{2}\P{L}+\p{Lu}{2}/u.test(text) ? /^ \p{Lu}{2}/u : /^ ?[\p{L}\d]/u;
  return matches.flatMap((match, at) => {
    const { 0: spelling, 1: hour, 2: minute, 4: suffix, 5: own, index } = match;
    if (!(minute ?? suffix ?? own) || Number(hour) > 24 || Number(minute) > 59) return [];
    // A range has its zone at the end: "08:00-10:00 CET".
    const next = matches.slice(at + 1, at + 2).find((one) => one[5] ?? /\d[:.]\d/.test(one[0]));
    const isRange = next && /^ ?(?:[-–]|\p{L}{1,3}) ?$/u.test(plain.slice(index + spelling.length, next.index));
    const before = ZONE_BEFORE.exec(plain.slice(Math.max(index - REACH, 0), index))?.slice(1) ?? [];
    const zones = [...(isRange ? [match, next] : [match]).flatMap((one) => zonesAfter(one, prose)), ...before];
    const offsets = zones.map(offsetsOf).find(({ length }) => length > 0);
    const zone = offsets ? { offsets } : { offsets: [], word: zones[0] };
    return [{ spelling: spelling.trim(), hour: Number(hour), minute: Number(minute ?? 0), ...zone }];
  });
}

/** What may be a zone after a time or its date. Unknown capitals are a plain word if `prose` follows: "08:00 THE PUMP". */
function zonesAfter({ 0: spelling, 5: own, 6: word = "", index, input }: RegExpExecArray, prose: RegExp): string[] {
  if (own) return [own];
  const rest = input.slice(index + spelling.length, index + spelling.length + REACH);
  const [withDate = "", afterDate = ""] = ZONE_AFTER_DATE.exec(rest) ?? [];
  const counted = (zone: string, end: number): string[] =>
    zone && (offsetsOf(zone).length > 0 || !prose.test(rest.slice(end))) ? [zone] : [];
  return [...counted(word, word.length), ...counted(afterDate, withDate.length)];
}
