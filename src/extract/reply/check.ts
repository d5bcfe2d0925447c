import type { Json } from "../../base/json.js";
import { itemsOf } from "../merge/compare.js";
import { Scale } from "../units/scale.js";
import { coerce, invalid, isTextual, rawItems } from "../values/coerce.js";
import { bare, shown } from "../values/reading.js";
import { findQuote, hasLetters, hasOtherGrouping, hasTag, overlaps, placesOf, type Span } from "../values/spans.js";
import type { Evidence, Fault, Field, FieldResult, Guidance, Input } from "../values/types.js";
import { checkFindings } from "./findings.js";
import { type Grounds, isFromExample, spansFor } from "./grounding.js";
import { groundTimestamp, guessedDay, guessedNumber } from "./guesses.js";
import { type FieldReply, fieldReply, type ReplyEntry } from "./match.js";
import { corruptedPart } from "./mojibake.js";
import { badAnswer } from "./parse.js";
import { groundQuantity } from "./quantities.js";

export type Results = Map<string, FieldResult>;

/** Each field's valid value in an entry, or why it has none. `inputs` is the whole record, also for a part of it. */
export function checkEntry(entry: ReplyEntry, fields: Field[], inputs: Input[], guidance: Guidance): Results {
  return new Map(
    fields.map((field) => {
      const claim = fieldReply(field, entry, fields);
      if (!claim) return [field.name, { fault: badAnswer("The answer does not have this property under its name.") }];
      const result = checkField(claim, { field, inputs, guidance });
      const isImplied = entry.isDoubtful || (claim.isLeftOut && !entry.omitsNulls);
      return [field.name, isImplied && "value" in result && result.value === null ? { ...result, isImplied } : result];
    }),
  );
}

function checkField(claim: FieldReply, grounds: Grounds): FieldResult {
  const { parts, type } = grounds.field;
  if (parts) return checkFindings(claim, grounds, checkField);
  return type.unit
    ? checkQuantities(claim, new Scale(type.unit, grounds.guidance.units), grounds)
    : checkValue(claim, grounds);
}

function checkValue(claim: FieldReply, grounds: Grounds): FieldResult {
  const { field, guidance } = grounds;
  const coerced =
    field.type.type === "timestamp" ? coerceTimestamps(claim.raw, grounds) : coerce(claim.raw, field, guidance);
  if ("fault" in coerced || coerced.value === null) return coerced;
  const items = itemsOf(coerced.value);
  for (const item of field.choices ? [] : items) {
    const isDay = field.type.type === "date";
    const guess = typeof item === "number" ? guessedNumber(item, grounds) : isDay && guessedDay(String(item), grounds);
    if (guess) return invalid(item, guess);
  }
  return supported(coerced.value, guidance.evidence === "off" ? [] : spansFor(items, claim, grounds), grounds);
}

function coerceTimestamps(given: Json, grounds: Grounds): ReturnType<typeof coerce> {
  const instants: unknown[] = [];
  for (const raw of rawItems(given, grounds.field) ?? [given]) {
    const reading = typeof raw === "string" && /\d/.test(raw) ? groundTimestamp(raw.trim(), grounds) : { value: raw };
    if ("problem" in reading) return invalid(raw, reading.problem);
    instants.push(reading.value);
  }
  return coerce(instants, grounds.field, grounds.guidance);
}

function checkQuantities(claim: FieldReply, scale: Scale, grounds: Grounds): FieldResult {
  const { field, inputs, guidance } = grounds;
  const given = rawItems(claim.raw, field) ?? [claim.raw];
  const quotes = itemsOf(claim.quotes ?? null).map((quote) =>
    typeof quote === "string" ? findQuote(quote, inputs) : undefined,
  );
  const spans = new Map<unknown, Span | undefined>();
  for (const [index, raw] of given.entries()) {
    const quote = quotes.length === given.length ? quotes[index] : undefined;
    const isStated = typeof raw === "number" || (typeof raw === "string" && /\p{N}/u.test(raw));
    const grounded = isStated ? groundQuantity(raw, { ...grounds, scale, quote }) : undefined;
    if (grounded && "problem" in grounded) return invalid(raw, grounded.problem);
    // Adding zero turns -0 into 0, as `coerce` will.
    spans.set(grounded ? grounded.value + 0 : raw, spanOf(quote, grounded?.span, inputs));
  }
  const coerced = coerce([...spans.keys()], field, guidance);
  if ("fault" in coerced || coerced.value === null) return coerced;
  return supported(
    coerced.value,
    itemsOf(coerced.value).map((item) => spans.get(item)),
    grounds,
  );
}

/** The model's quote, at the place of the quantity if it stands there too. */
function spanOf(quote: Span | undefined, quantity: Span | undefined, inputs: Input[]): Span | undefined {
  if (!quote || !quantity) return quote ?? quantity;
  return placesOf(quote, inputs).find((place) => overlaps(place, quantity)) ?? quote;
}

/** The value with its evidence, if each item is grounded. `spans` has the words behind each. */
function supported(value: Json, spans: (Span | undefined)[], grounds: Grounds): FieldResult {
  const evidence: Evidence[] = [];
  for (const [index, item] of itemsOf(value).entries()) {
    const span = spans[index];
    const fault = groundingFault(item, span, grounds);
    if (fault) return { fault };
    if (span && grounds.guidance.evidence !== "off") evidence.push({ value: item, ...span });
  }
  return evidence.length > 0 ? { value, evidence } : { value };
}

function groundingFault(item: Json, span: Span | undefined, grounds: Grounds): Fault | undefined {
  const { field, inputs, guidance } = grounds;
  const isChoice = field.isCatalogue
    ? field.choices?.some(({ value }) => value === item)
    : field.choices !== undefined || field.type.type === "enum";
  const corrupted = !isChoice && corruptedPart(item, inputs);
  if (corrupted) {
    const message = `${shown(item)} has ${shown(corrupted)}, which the text does not. Copy letters as they are, with no escapes.`;
    return { cause: "invalid_value", message };
  }
  const isWrongTag = isChoice
    ? field.isCatalogue && isCutFromChoice(String(item), field, inputs)
    : field.isTag && !hasTag(String(item), inputs);
  if (isWrongTag) {
    const problem = hasLetters(String(item), inputs)
      ? "is only part of a tag in the text. Give the whole tag, as the text has it"
      : "is not in the text";
    return { cause: "invalid_value", message: `${shown(item)} ${problem}.` };
  }
  // A number or date can follow from words that do not spell it, as from "a dozen".
  const isDerived = span !== undefined && !isTextual(field);
  if (!isChoice && !isDerived && isFromExample(item, grounds)) {
    return { cause: "invalid_value", message: `${shown(item)} is from an example, and is not in the text.` };
  }
  if (guidance.evidence !== "require" || span) return undefined;
  return { cause: "no_evidence", message: `${shown(item)} has no quote that stands in the text.` };
}

/** A choice need not stand in the text, but "P-101" is wrong where the text has only the choice "P-101-A", or "P-10-1". */
function isCutFromChoice(tag: string, { choices = [] }: Field, inputs: Input[]): boolean {
  if (!/\d/.test(tag) || hasTag(tag, inputs) || !hasLetters(tag, inputs)) return false;
  const part = bare(tag);
  return (
    hasOtherGrouping(tag, inputs) ||
    choices.some(({ value }) => bare(String(value)).includes(part) && hasTag(String(value), inputs))
  );
}
