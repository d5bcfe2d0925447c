import type { PropertyType } from "../../cdf/types.js";
import type { Conventions, Reading } from "./reading.js";

const LONGEST_NUMBER = 400;
const NOT_A_NUMBER = { problem: "is not a number" };

/** Groups of three digits (or of two, as in India), then decimals, then an exponent. */
const SPELLINGS = {
  ".": /^([-+]?)([1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.(\d+))?(e[-+]?\d+)?$/i,
  ",": /^([-+]?)([1-9]\d{0,2}(?:[. ']\d{3})+|\d*)(?:,(\d+))?(e[-+]?\d+)?$/i,
};

/** The raised dot of "2·10⁵" is no decimal point. */
const FOREIGN_MARK =
  /(?![0-9\u{10000}-\u{10ffff}])\p{Nd}|[，．：／](?<=\p{Nd}.)(?=\p{Nd})|·(?<=\d.)(?=\d)(?!10[\^*⁻\p{No}])|[٫٬－﹣]/gu;

/** In English and Norwegian, by their value. */
export const NUMBER_WORDS = [
  "zero null",
  "one en ett én",
  "two to",
  "three tre",
  "four fire",
  "five fem",
  "six seks",
  "seven sju syv",
  "eight åtte",
  "nine ni",
  "ten ti",
].map((words) => words.split(" "));

/** Digits of any script, and their separators and signs, as ASCII. Every offset into the text stays the same. */
export function withAsciiDigits(text: string): string {
  return text.replace(FOREIGN_MARK, (mark) => {
    if (!/\p{Nd}/u.test(mark)) return { "٫": ".", "·": ".", "٬": "'" }[mark] ?? mark.normalize("NFKC");
    // Unicode lists each script's digits in order, from zero.
    let zero = mark.charCodeAt(0);
    while (/\p{Nd}/u.test(String.fromCharCode(zero - 1))) zero--;
    return String((mark.charCodeAt(0) - zero) % 10);
  });
}

/** Every number that a spelling can stand for. "1,500" has two: with a decimal point, then with a decimal comma. */
export function numberReadings(spelling: string): number[] {
  if (spelling.length > LONGEST_NUMBER) return [];
  const text = withAsciiDigits(spelling).replace(/\s/g, " ").replaceAll("−", "-").replaceAll("’", "'");
  const readings = [readWith(text, "."), readWith(text, ",")];
  return [...new Set(readings.filter((reading) => reading !== undefined))];
}

export function chosenReading([first, second]: number[], { decimalSeparator }: Conventions): Reading<number> {
  if (first === undefined) return NOT_A_NUMBER;
  if (second === undefined) return { value: first };
  if (decimalSeparator) return { value: decimalSeparator === "." ? first : second };
  return { problem: `can mean ${first} or ${second}, as no decimalSeparator is set` };
}

export const isPowerOfTen = (number: number): boolean => Number.isInteger(Number(Math.log10(number).toFixed(6)));

export function readNumber(raw: unknown, type: PropertyType, conventions: Conventions): Reading<number> {
  const reading =
    typeof raw === "number"
      ? { value: raw }
      : chosenReading(typeof raw === "string" ? numberReadings(raw) : [], conventions);
  if ("problem" in reading) return reading;
  if (Number.isNaN(reading.value)) return NOT_A_NUMBER;
  if (type.type.startsWith("int") && !Number.isInteger(reading.value)) return { problem: "is not a whole number" };
  // Adding zero turns -0 into 0.
  return { value: reading.value + 0 };
}

function readWith(text: string, decimalSeparator: "." | ","): number | undefined {
  const [, sign, whole = "", decimals = "", exponent = ""] = SPELLINGS[decimalSeparator].exec(text) ?? [];
  if (whole === "" && decimals === "") return undefined;
  const groupSeparators = new Set(whole.replace(/\d/g, ""));
  if (groupSeparators.size > 1) return undefined;
  return Number(`${sign}${whole.replace(/\D/g, "") || 0}.${decimals || 0}${exponent}`);
}
