import type { Conventions, Reading } from "../values/reading.js";
import { type Amount, amountsAt } from "./amounts.js";
import type { Scale, WrittenUnit } from "./scale.js";

/** A number, perhaps with a unit. "5 ft 6 in" has two. */
export interface Term extends Amount {
  sign: 1 | -1;
  unit?: WrittenUnit;
}

export type TermReader = (term: Term) => Reading<number>;

const LONGEST_QUANTITY = 400;
const LONGEST_SUM = 40;
const LEAD = /^(?:(?:about|approx(?:imately|\.)?|around|ca\.?|max\.?|min\.?|[~≈])\s*)?([-−–+]?)\s*/i;
/** How it was measured, which changes no unit. */
const TRAILER = /(?<=\p{L}) (?:rms|pk|peak|ac|dc)$/iu;
/** The quantities that are written as a sum of a larger and a smaller unit. */
const SUMMED = ["length", "time", "mass"];

/** A number and its unit, in the property's unit. `readTerm` can hold each term against a text. */
export function readQuantity(raw: string | number, scale: Scale, readTerm: TermReader): Reading<number> {
  // A JSON number has one reading, whatever the text's conventions.
  const terms: Term[] | undefined =
    typeof raw === "number"
      ? [{ spelling: String(Math.abs(raw)), readings: [Math.abs(raw)], sign: raw < 0 ? -1 : 1 }]
      : termsOf(raw.trim().replace(TRAILER, ""), scale);
  if (!terms) return { problem: `is not one number with a unit that converts to ${scale.symbol}` };
  let sum = 0;
  for (const term of terms) {
    const reading = readTerm(term);
    if ("problem" in reading || terms.length === 1) return reading;
    sum += reading.value;
  }
  return { value: Number(sum.toPrecision(12)) };
}

/** Takes a term at its word. With no unit, it is in the property's. */
export function termValue(term: Term, scale: Scale, conventions: Conventions, isDifference = false): Reading<number> {
  const { spelling, readings, sign, unit } = term;
  const [first = Number.NaN, second] = readings;
  if (second !== undefined && !conventions.decimalSeparator) {
    const clear = `${spelling.replace(/\D/, "")} or ${spelling}0`;
    return { problem: `can mean ${first} or ${second}, as no decimalSeparator is set. Write the number as ${clear}` };
  }
  const number = sign * (conventions.decimalSeparator === "," ? (second ?? first) : first);
  return unit ? scale.convert(number, unit, isDifference) : { value: number };
}

/** The sum that `text` begins with, such as "5 ft 6 in". "6 m 50 mm" is left out, as it is more often two sizes. */
export function sumAt(text: string, scale: Scale): { quote: string; value: number } | undefined {
  if (!SUMMED.includes(scale.quantity)) return undefined;
  const ends = [...text.slice(0, LONGEST_SUM).matchAll(/\p{L}(?![\p{L}/])(?<! in(?= \p{L}{1,4} ))|["”″]/gu)];
  for (const { index } of ends.reverse()) {
    const quote = text.slice(0, index + 1);
    const terms = termsOf(quote, scale) ?? [];
    const [larger, smaller] = terms.map(({ unit }) => unit?.units[0]?.conversion.multiplier);
    if (!larger || !smaller || Number.isInteger(Number(Math.log10(larger / smaller).toFixed(6)))) continue;
    const sum = readQuantity(quote, scale, (term) => termValue(term, scale, {}));
    if ("value" in sum) return { quote, ...sum };
  }
  return undefined;
}

function termsOf(text: string, scale: Scale): Term[] | undefined {
  if (text.length > LONGEST_QUANTITY) return undefined;
  const [lead = "", mark = ""] = LEAD.exec(text) ?? [];
  const terms: Term[] = [];
  let rest = text.slice(lead.length);
  do {
    const [amount] = amountsAt(rest);
    if (!amount) return undefined;
    const after = rest.slice(amount.spelling.length).replace(/^\s+|^-(?=\p{L})/u, "");
    const unit = scale.unitAt(after);
    terms.push({ ...amount, sign: /[-−–]/.test(mark) ? -1 : 1, unit });
    rest = unit ? after.slice(unit.spelling.length).replace(/^\.?(?:\s*(?:-|and |og )\s*(?=\d)|\s*)/, "") : after;
  } while (rest !== "" && terms.length < 3);
  return rest === "" && (terms.length === 1 || isSum(terms, scale)) ? terms : undefined;
}

/** Each later term is less than one of the unit before it, so "10 mm 3 in" is no sum. */
function isSum(terms: Term[], { quantity }: Scale): boolean {
  const sizes = terms.map(({ unit }) => unit?.units[0]?.conversion.multiplier ?? Number.NaN);
  const isSmaller = ({ readings: [number = 0] }: Term, index: number): boolean =>
    Math.max(number, 1) * (sizes[index + 1] ?? 0) < (sizes[index] ?? 0);
  return SUMMED.includes(quantity) && terms.slice(1).every(isSmaller);
}
