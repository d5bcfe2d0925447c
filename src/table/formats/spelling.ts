import type { PropertyType } from "../../cdf/types.js";
import { isSame } from "../../extract/merge/compare.js";
import { numberReadings } from "../../extract/values/numbers.js";
import type { Conventions } from "../../extract/values/reading.js";
import { plainNumber, readCell } from "./cells.js";

/* A spreadsheet respells what it takes for a number, a date or a truth value. That is nobody's edit. */

const NUMBER = /^\+?(-?)0*(\d+?)(?:[.,](\d*?)0*)?$/;
const DATE = /^(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T](\d\d?):(\d\d)(?::[\d.]+)?(?: ?([ap])m)?)?$/i;
const ROUNDED = /^-?\d[.,]?\d*e[-+]?\d+$|^-?\d*[.,]\d{6,}$/i;

const AMOUNT_SIGN = /[%\p{Sc}]/u;
const TIME = /^(\d+):(\d\d?)(?::(\d\d)(?:[.,]0*)?)?(?: ?([ap])m)?$/i;
/** The languages in which a month's name is recognised. */
const LOCALES = ["en", "nb", "sv", "da", "de", "nl", "fr", "es", "it", "pt", "pl"];
let monthNames: Map<string, number> | undefined;

/** Equal for a text, number or full date before and after a spreadsheet has saved it. */
export function plainSpelling(cell: string): string {
  const text = cell.trim().replace(/\s+/g, " ");
  const [, sign, whole, fraction] = NUMBER.exec(text) ?? [];
  if (whole) return `${sign}${whole}${fraction ? `.${fraction}` : ""}`;
  const [date, first, second, third, hour = 0, minute = 0, half] = DATE.exec(text) ?? [];
  if (!date) return /^(true|false)$/i.test(text) ? text.toLowerCase() : text;
  return `${[first, second, third].map((part) => Number(part) % 100).sort()} ${hoursOf(hour, half)}:${Number(minute)}`;
}

/** Whether opening `was` in a spreadsheet and saving it could give `now`. Outputs and review sheets both go by this. */
export function isRespelled(before: string, after: string): boolean {
  const [was, now] = [before.trim(), after.trim()];
  if (was === now || isRounded(was, now)) return true;
  // A spreadsheet that changes the digits also changes the form. Only a person turns 10-11-12 into 10-12-11.
  if (was.replace(/\d/g, "0") === now.replace(/\d/g, "0")) return false;
  const tests = [isSameAmount, isSameTime, isReadAsDate, isSameTruthValue, isSavedInCodePage];
  return plainSpelling(was) === plainSpelling(now) || tests.some((test) => test(was, now));
}

/** 50% as 50.00%, $5 as $5.00, (5) as -5, 1,000 as 1000. Percentages and money are rounded to two decimals. */
function isSameAmount(was: string, now: string): boolean {
  const sign = AMOUNT_SIGN.exec(was)?.[0];
  if (sign !== AMOUNT_SIGN.exec(now)?.[0]) return false;
  const readings = (cell: string): number[] => {
    const digits = plainNumber(cell.replace(/\s?%$/, ""));
    return /^[-+]?[\d.,'\s]+$/.test(digits) ? numberReadings(digits) : [];
  };
  const tolerance = sign ? 0.005001 : 0;
  return readings(was).some((exact) => readings(now).some((shown) => Math.abs(exact - shown) <= tolerance));
}

/** 14:30 as 02:30:00 PM. */
function isSameTime(was: string, now: string): boolean {
  const [first, second] = [was, now].map((cell) => {
    const [, hour, minute, seconds = 0, half] = TIME.exec(cell) ?? [];
    return hour && `${hoursOf(hour, half)}:${Number(minute)}:${Number(seconds)}`;
  });
  return first !== undefined && first === second;
}

/** 3/4 as 03/04/27 or 4-Mar, and SEPT2 as 2-Sep. A spreadsheet fills in this year, or the month's first day. */
function isReadAsDate(was: string, now: string): boolean {
  const [given, shown] = [dateParts(was), dateParts(now)];
  if (!given || !shown || !/\p{L}|[-/.]\d\d+$|^\d{4}-/u.test(now)) return false;
  if (shown.length === 2 && !/\p{L}/u.test(now)) return false;
  const take = (part: number): boolean => shown.includes(part) && shown.splice(shown.indexOf(part), 1).length > 0;
  return given.every(take);
}

/** The two or three numbers of a date, with a month's name as its number and a year without its century. */
function dateParts(cell: string): number[] | undefined {
  if (!/^[\p{L}\d][-/., \p{L}\d]{2,20}$/u.test(cell)) return undefined;
  const words = cell.toLowerCase().match(/\d+|\p{L}+/gu) ?? [];
  if (words.length < 2 || words.length > 3) return undefined;
  const parts = words.map((word) => (/^(\d\d?|\d{4})$/.test(word) ? Number(word) % 100 : monthNamed(word)));
  return parts.includes(undefined) ? undefined : (parts as number[]);
}

function monthNamed(word: string): number | undefined {
  monthNames ??= new Map([
    ["mrz", 3],
    ...LOCALES.flatMap((locale) =>
      Array.from({ length: 12 }, (_, month) => {
        const name = new Date(2001, month, 15).toLocaleString(locale, { month: "long" }).toLowerCase();
        return [name, name.slice(0, 3), name.slice(0, 4)].map((each): [string, number] => [each, month + 1]);
      }).flat(),
    ),
  ]);
  return monthNames.get(word);
}

/** true as WAHR. */
function isSameTruthValue(was: string, now: string): boolean {
  if (!/^(true|false)$/i.test(was) || !/^\p{Lu}{4,}$/u.test(now)) return false;
  const reading = readCell(now, { type: "boolean" }, {});
  return "value" in reading && String(reading.value) === was.toLowerCase();
}

/** A CSV that is not saved as UTF-8 has a question mark for each character that its code page lacks. */
function isSavedInCodePage(was: string, now: string): boolean {
  const isKept = (unit: string, at: number): boolean => unit === now[at] || (unit > "\x7f" && now[at] === "?");
  return was.length === now.length && was.split("").every(isKept);
}

function hoursOf(hour: string | number, half: string | undefined): number {
  return half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
}

/** 1.23457E+11 for a long id, and 1.23E+07 for the code 1234E4. */
function isRounded(was: string, now: string): boolean {
  const [exact, shown] = [was, now].map((cell) => Number(cell.replace(",", "."))) as [number, number];
  const digitsShown = /^-?\d[.,]\d\de/i.test(now) && /e/i.test(was) ? 3 : 6;
  return ROUNDED.test(now) && Math.abs(exact - shown) <= Math.abs(exact) * 10 ** (1 - digitsShown);
}

/** Whether an extracted cell still holds its value. Each side is read by the conventions of its own file. */
export function isSameValue(
  type: PropertyType,
  [was, wasFormat]: [string, Conventions],
  [now, nowFormat]: [string, Conventions],
): boolean {
  if (was.trim() === now.trim()) return true;
  // A spreadsheet drops the zeros of a code such as 007. Only a person adds them.
  const isPadded = NUMBER.test(was) && NUMBER.test(now) && now.length > was.length;
  if (type.type === "text" && !type.list) return isRespelled(was, now) && !isPadded;
  const before = readCell(was, type, wasFormat);
  const orders = nowFormat.dateOrder ? [nowFormat.dateOrder] : (["DMY", "MDY"] as const);
  const after = orders.map((dateOrder) => readCell(now, type, { ...nowFormat, dateOrder }));
  const values = after.flatMap((reading) => ("value" in reading ? [reading.value] : []));
  if ("problem" in before || values.length === 0) return isRespelled(was, now);
  return values.some((value) => isSame(value, before.value, type)) || isRounded(was, now);
}
