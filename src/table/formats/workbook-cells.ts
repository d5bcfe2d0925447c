import { serialToDate } from "hucre";
import { format as formatted, getFormatInfo } from "numfmt";
import { plainNumber } from "./cells.js";
import { type Cell, cellText, FormattedValue } from "./row.js";

interface SheetCell {
  text: string;
  /** Absent where the text is all that the cell holds. */
  typed?: Cell;
  format?: string;
}

/** The day after 31 December 9999. */
const END_OF_DATES = 2_958_466;
const PLAIN = { throws: false, nbsp: false };
const PADDED = /^[^#.;]*00/;
const ELAPSED = /\[[hms]+]/i;
const WITH_UNIT = /^(0|[1-9]\d*)(\.\d+)?(\s\D|[^\d\s./A-Z-])\D*[23]?$/;

/** A cell is what the sheet shows, except that a date is written year first and an amount is its full value. */
export function sheetCell(stored: Cell, is1904: boolean): SheetCell {
  if (typeof stored === "string") return { text: stored.replace(/\r\n?/g, "\n") };
  if (!(stored instanceof FormattedValue)) return { text: cellText(stored), typed: stored ?? undefined };
  const { value, format } = stored;
  const { type, isDate } = getFormatInfo(format);
  if (typeof value === "string" || (type === "text" && addsToText(format)))
    return { ...sheetCell(formatted(format, cellText(value), PLAIN).trim(), is1904), typed: value, format };
  const shown = (pattern = format): string => formatted(pattern, value, PLAIN).trim();
  if (!isDate) {
    const text = ["number", "general"].includes(type) && shown();
    return { text: text !== false && isCode(text, value, format) ? text : cellText(value), typed: value, format };
  }
  if (Math.abs(value) >= END_OF_DATES) return { text: cellText(value), typed: value };
  // A time of day hides the date that it has, unless that is in the calendar's first year.
  if (ELAPSED.test(format) || (type === "time" && value >= 0 && value < 366))
    return { text: shown(), typed: value, format };
  if (value < 1) return { text: shown("[hh]:mm:ss"), typed: value, format: "[hh]:mm:ss" };
  const date = serialToDate(value, is1904);
  return { text: cellText(date), typed: date };
}

/** Whether a format shows a text with more around it, as "F-"@ does. */
export const addsToText = (format: string): boolean =>
  format.includes("@") && /.\uFFFC|\uFFFC./.test(formatted(format, "\uFFFC", PLAIN).trim());

/** Unlike an amount, a code shows all of its digits, with no currency or unit: 0007, 1.10, 01.02.03 or WO-12. */
function isCode(shown: string, value: number, format: string): boolean {
  if (shown === "") return value === 0;
  // Amounts are not padded with zeros, so the "a" of 00"a" is no unit.
  const hasUnit = WITH_UNIT.test(shown) && (shown.includes(" ") || !PADDED.test(format));
  if (value < 0 || plainNumber(shown) !== shown || hasUnit) return false;
  // A format may name its values, as [=1]"Leak";[=2]"Wear" does.
  if (!/\d/.test(shown)) return /\p{L}/u.test(shown);
  const digitsOf = (text: string): string => text.replace(/\D/g, "");
  return digitsOf(shown).includes(digitsOf(cellText(value)));
}
