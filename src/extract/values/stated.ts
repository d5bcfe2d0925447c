import { dayReadings } from "./dates.js";
import { numberReadings, withAsciiDigits } from "./numbers.js";
import { offsetsOf, ZONE } from "./zones.js";

/** Digits in a text, with each thing that they can mean. Of two, a convention chooses. */
export interface Stated<T> {
  spelling: string;
  readings: T[];
}

/** A time of day in a text. */
export interface Clock {
  spelling: string;
  hour: number;
  minute: number;
  /** What the zone beside it can mean. Empty where it has none. */
  offsets: number[];
}

const NUMBER = /\d+(?:[.,]\d+)*/g;
const SPACED_NUMBER = /\b\d{1,3}(?:[ \u00a0\u202f']\d{3}){1,6}(?:[.,]\d+)?/g;
const DATE = new RegExp(
  [
    // A full year shows a date with any separators, and at either end of a range.
    String.raw`(?<!\d[/.]?)\d\d?(?: ?[-–/.\\] ?\d\d? ?[-–/.\\] ?| \d\d )(?:19|20)\d\d(?!\d)`,
    String.raw`(?<!\d[-/.]?)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?-\d\d?-\d\d)(?![-/.]?\d)`,
    // With no year, only "3/4" and "3.4." are dates.
    String.raw`(?<!\d[/.]?)(?:\d\d?([/.])( ?)\d\d?\1\2\d\d|\d\d?/\d\d?|\d\d?\.\d\d?\.)(?![/.]?\d)`,
  ].join("|"),
  "g",
);
/** The dash of "08:00-10:00" is no offset, but that of "08:00:00-05:00" is. */
const CLOCK = new RegExp(
  String.raw`(?<!\d[/.:]?|\d-(?!\d\d?:))(\d\d?)(?:[:.h時时]?(\d\d))?(:\d\d(?:[.,]\d+)?)?(?!\d) ?([AaPp]\.?[Mm]\b\.?|[Hh](?:rs?|RS?|ours|OURS)?\b\.?|Uhr|[時时点分])?,? ?[(\[（]?((?:(?<=:\d\d:\d\d(?:[.,]\d+)? ?|\dT\d\d:\d\d)|(?![-−])(?!\+\d\d(?!:?\d\d)))${ZONE}|[Uu]tc|[Gg]mt|[Cc]es?t|Zulu)?(?![\d\p{Lu}]|(?<=Z)[-\p{Ll}])`,
  "gu",
);
/** "UTC 08:00". Other zones are words too often to count before a time: "EST 1:30". */
const ZONE_BEFORE = /\b(?:UTC|GMT)(?=:? ?$)/;

export function numbersIn(text: string): Stated<number>[] {
  const plain = withAsciiDigits(text);
  const spellings = [NUMBER, SPACED_NUMBER].flatMap((pattern) => plain.match(pattern) ?? []);
  return spellings.map((spelling) => ({ spelling, readings: numberReadings(spelling) }));
}

/** Dates in digits, each read as falling in `year`. */
export function datesIn(text: string, year: string): Stated<string>[] {
  return (withAsciiDigits(text).match(DATE) ?? []).map((spelling) => {
    const [first = "", second, third] = spelling.match(/\d+/g) ?? [];
    return {
      spelling,
      readings: dayReadings(first.length === 4 ? `${year}-${second}-${third}` : `${first}/${second}/${year}`),
    };
  });
}

export function clocksIn(text: string): Clock[] {
  const matches = [...withAsciiDigits(text).matchAll(CLOCK)];
  return matches.flatMap(({ 0: spelling, 1: hour, 2: minute, 4: suffix, 5: own, index }, at) => {
    // A range has its zone at the end: "08:00-10:00 CET".
    const next = matches[at + 1];
    const isRange = next && /^ ?(?:[-–]|\p{L}{1,3}) ?$/u.test(text.slice(index + spelling.length, next.index));
    const previous = matches[at - 1];
    const before = ZONE_BEFORE.exec(text.slice(previous ? previous.index + previous[0].length : 0, index))?.[0];
    const offsets = offsetsOf(own ?? (isRange ? next[5] : undefined) ?? before ?? "");
    const clock = { spelling: spelling.trim(), hour: Number(hour), minute: Number(minute ?? 0), offsets };
    return (minute ?? suffix ?? own) && clock.hour <= 24 && clock.minute <= 59 ? [clock] : [];
  });
}
