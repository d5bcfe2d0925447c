import type { PropertyType } from "../../cdf/types.js";
import type { Conventions, Reading } from "./reading.js";

const LONGEST_NUMBER = 400;
const NOT_A_NUMBER = { problem: "is not a number" };

/** Groups of three digits, then decimals, then an exponent. */
const SPELLINGS = {
  ".": /^([-+]?)([1-9]\d{0,2}(?:[, ']\d{3})+|\d*)(?:\.(\d+))?(e[-+]?\d+)?$/i,
  ",": /^([-+]?)([1-9]\d{0,2}(?:[. ']\d{3})+|\d*)(?:,(\d+))?(e[-+]?\d+)?$/i,
};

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

/** Every number that a spelling can stand for: "1,500" has two. */
export function numberReadings(text: string): number[] {
  const readings = [readWith(text, "."), readWith(text, ",")];
  return [...new Set(readings.filter((reading) => reading !== undefined))];
}

/** The same for a model's spelling. */
export function readingsFor(raw: string): number[] {
  return raw.length > LONGEST_NUMBER ? [] : numberReadings(raw.replace(/\s/g, " ").replaceAll("−", "-"));
}

export function readNumber(raw: unknown, type: PropertyType, conventions: Conventions): Reading<number> {
  const reading = typeof raw === "number" ? { value: raw } : readSpelling(raw, conventions);
  if ("problem" in reading) return reading;
  if (Number.isNaN(reading.value)) return NOT_A_NUMBER;
  if (type.type.startsWith("int") && !Number.isInteger(reading.value)) return { problem: "is not a whole number" };
  // Adding zero turns -0 into 0.
  return { value: reading.value + 0 };
}

function readSpelling(raw: unknown, { decimalSeparator }: Conventions): Reading<number> {
  if (typeof raw !== "string" || raw.length > LONGEST_NUMBER) return NOT_A_NUMBER;
  const [first, second] = readingsFor(raw);
  if (first === undefined) return NOT_A_NUMBER;
  if (second === undefined) return { value: first };
  if (decimalSeparator) return { value: decimalSeparator === "." ? first : second };
  return { problem: `can mean ${first} or ${second}, as no decimalSeparator is set` };
}

function readWith(text: string, decimalSeparator: "." | ","): number | undefined {
  const [, sign, whole = "", decimals = "", exponent = ""] = SPELLINGS[decimalSeparator].exec(text) ?? [];
  if (whole === "" && decimals === "") return undefined;
  const groupSeparators = new Set(whole.replace(/\d/g, ""));
  if (groupSeparators.size > 1) return undefined;
  return Number(`${sign}${whole.replace(/\D/g, "") || 0}.${decimals || 0}${exponent}`);
}
