import type { PropertyType } from "../../cdf/types.js";
import { isSame } from "../../extract/merge/compare.js";
import type { Conventions } from "../../extract/values/reading.js";
import { readCell } from "../formats/cells.js";

/* A spreadsheet respells what it takes for a number, a date or a truth value. That is nobody's edit. */

const NUMBER = /^\+?(-?)0*(\d+?)(?:[.,](\d*?)0*)?$/;
const DATE = /^(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T](\d\d?):(\d\d)(?::[\d.]+)?(?: ?([ap])m)?)?$/i;
const ROUNDED = /^-?\d[.,]?\d*e[-+]?\d+$|^-?\d*[.,]\d{6,}$/i;

/** Equal for a cell before and after a spreadsheet has saved it. */
export function plainSpelling(cell: string): string {
  const text = cell.trim().replace(/\s+/g, " ");
  const [, sign, whole, fraction] = NUMBER.exec(text) ?? [];
  if (whole) return `${sign}${whole}${fraction ? `.${fraction}` : ""}`;
  const [date, first, second, third, hour = 0, minute = 0, half] = DATE.exec(text) ?? [];
  if (!date) return /^(true|false)$/i.test(text) ? text.toLowerCase() : text;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return `${[first, second, third].map((part) => Number(part) % 100).sort()} ${hours}:${Number(minute)}`;
}

export function isRespelled(was: string, now: string): boolean {
  if (was === now || isRounded(was.trim(), now.trim())) return true;
  return plainSpelling(was) === plainSpelling(now) && !isReordered(was.trim(), now.trim());
}

/** A spreadsheet that moves the parts of a date also changes its form. Only a person turns 10-11-12 into 10-12-11. */
function isReordered(was: string, now: string): boolean {
  return was !== now && was.replace(/\d/g, "0") === now.replace(/\d/g, "0");
}

/** As in 1.23457E+11 for a long id. */
function isRounded(was: string, now: string): boolean {
  const [exact, shown] = [was, now].map((cell) => Number(cell.replace(",", "."))) as [number, number];
  return ROUNDED.test(now) && Math.abs(exact - shown) <= Math.abs(exact) * 1e-5;
}

/** Whether an extracted cell still holds its value. Each side is read by the conventions of its own file. */
export function isSameValue(
  type: PropertyType,
  [was, wasFormat]: [string, Conventions],
  [now, nowFormat]: [string, Conventions],
): boolean {
  if (was.trim() === now.trim()) return true;
  // A spreadsheet drops the zeros of a code such as 007. Only a person adds them.
  if (type.type === "text" && !type.list)
    return isRespelled(was, now) && !(NUMBER.test(now) && now.length > was.length);
  const before = readCell(was, type, wasFormat);
  const orders = nowFormat.dateOrder ? [nowFormat.dateOrder] : (["DMY", "MDY"] as const);
  const after = orders.map((dateOrder) => readCell(now, type, { ...nowFormat, dateOrder }));
  const values = after.flatMap((reading) => ("value" in reading ? [reading.value] : []));
  if ("problem" in before || values.length === 0) return isRespelled(was, now);
  return values.some((value) => isSame(value, before.value, type)) || isRounded(was, now);
}
