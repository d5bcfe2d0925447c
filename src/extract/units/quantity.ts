import { chosenReading, withAsciiDigits } from "../values/numbers.js";
import type { Conventions, Reading } from "../values/reading.js";
import { type Amount, amountAt } from "./amounts.js";
import type { Scale, WrittenUnit } from "./scale.js";

/** A number, perhaps with a unit. */
export interface Term extends Amount {
  unit?: WrittenUnit;
}

export interface Quantity {
  /** "5 ft 6 in" has two. */
  terms: Term[];
  isNegative?: boolean;
  /** Marked with Δ. It is converted without the offset of °F or of a gauge pressure. */
  isDifference?: boolean;
}

const LONGEST_QUANTITY = 400;
const LEAD = /^[-−–+~≈Δ∆\s]*/;
/** How it was measured, which changes no unit. */
const TRAILER = /(?<=\p{L}) (?:rms|pk|peak|ac|dc)$/iu;
/** The quantities that are written as a sum of a larger and a smaller unit. */
export const SUMMED = ["length", "time", "mass"];

/** A typed quantity, in the property's unit. */
export function readQuantity(raw: string, scale: Scale, conventions: Conventions): Reading<number> {
  const quantity = parseQuantity(raw, scale);
  return "problem" in quantity ? quantity : converted(quantity, scale, conventions);
}

export function parseQuantity(raw: string | number, scale: Scale): Quantity | { problem: string } {
  // A JSON number has one reading, whatever the text's conventions.
  if (typeof raw === "number")
    return { terms: [{ spelling: `${raw}`, readings: [Math.abs(raw)] }], isNegative: raw < 0 };
  const text = withAsciiDigits(raw.trim()).replace(TRAILER, "");
  const lead = LEAD.exec(text)?.[0] ?? "";
  const terms = text.length > LONGEST_QUANTITY ? undefined : termsOf(text.slice(lead.length), scale);
  if (!terms) return { problem: `is not one number with the symbol of a unit of ${scale.quantityName}` };
  return { terms, isNegative: /[-−–]/.test(lead), isDifference: /[Δ∆]/.test(lead) };
}

/** A term with no unit is in the property's. */
export function converted(quantity: Quantity, scale: Scale, conventions: Conventions): Reading<number> {
  let sum = 0;
  for (const { readings, unit } of quantity.terms) {
    const number = chosenReading(readings, conventions);
    if ("problem" in number) return number;
    const value = quantity.isNegative ? -number.value : number.value;
    const reading = unit ? scale.convert(value, unit, quantity.isDifference) : { value };
    if ("problem" in reading || quantity.terms.length === 1) return reading;
    sum += reading.value;
  }
  return { value: Number(sum.toPrecision(12)) };
}

/** How many of the next term's units make one of this term's, if the two can be a sum. "10 mm 3 in" is none. */
export function sumRatio(term: Term, next: Term, { quantity }: Scale): number | undefined {
  const sizeOf = ({ unit }: Term): number => unit?.units[0]?.conversion.multiplier ?? Number.NaN;
  const ratio = sizeOf(term) / sizeOf(next);
  return SUMMED.includes(quantity) && Math.max(next.readings[0] ?? 0, 1) < ratio ? ratio : undefined;
}

function termsOf(text: string, scale: Scale): Term[] | undefined {
  const amount = amountAt(text);
  if (!amount?.readings.length) return undefined;
  const after = text.slice(amount.spelling.length).replace(/^\s+|^-(?=\p{L})/u, "");
  const term = { ...amount, unit: scale.unitAt(after) };
  const rest = term.unit ? after.slice(term.unit.spelling.length).replace(/^\.?\s*(?:-\s*(?=\d))?/, "") : after;
  if (rest === "") return [term];
  const others = termsOf(rest, scale) ?? [];
  return others[0] && sumRatio(term, others[0], scale) ? [term, ...others] : undefined;
}
