import type { Json } from "../../base/json.js";
import { itemsOf } from "../merge/compare.js";
import { exampleInputs, exampleValue } from "../prompt/examples.js";
import { coerce, isTextual } from "../values/coerce.js";
import { NUMBER_WORDS } from "../values/numbers.js";
import { findQuote, findWords, hasLetters, type Span } from "../values/spans.js";
import { numbersIn } from "../values/stated.js";
import type { Field, Guidance, Input, PromptExample } from "../values/types.js";
import type { FieldReply } from "./match.js";

const knownInputs = new WeakMap<PromptExample, Input[]>();

/** What a value is held against. */
export type Grounds = { field: Field; inputs: Input[]; guidance: Guidance };

/** For each item of a coerced value: the quote that the model gave for it, or else the item itself in the text. */
export function spansFor(items: Json[], claim: FieldReply, { field, inputs, guidance }: Grounds): (Span | undefined)[] {
  const quoted = itemsOf(claim.quotes ?? null).map((quote) =>
    typeof quote === "string" || typeof quote === "number" ? findQuote(String(quote), inputs) : undefined,
  );
  const given = itemsOf(claim.raw);
  const placeOf = (item: Json): number =>
    given.length === items.length ? items.indexOf(item) : given.findIndex((raw) => yields(raw, item, field, guidance));
  return items.map((item) => {
    const verbatim = ownSpan(item, inputs) ?? ownSpan(given[placeOf(item)] ?? null, inputs);
    if (!field.type.list) return quoted.find(Boolean) ?? verbatim;
    const paired = quoted.length === given.length ? quoted[placeOf(item)] : undefined;
    const holds = (span: Span | undefined): boolean => !!span && !!ownSpan(item, [{ name: "", text: span.quote }]);
    if (verbatim) return holds(paired) ? paired : (quoted.find(holds) ?? verbatim);
    return paired ?? (field.choices && typeof claim.quotes === "string" ? quoted[0] : undefined);
  });
}

/**
 * Whether an example holds `item` and the record does not. A word that an example gives as a value, but does not
 * have in its text, is a label that the model is meant to reuse.
 */
export function isFromExample(item: Json, { field, inputs, guidance }: Grounds): boolean {
  const heldBy = (example: PromptExample): boolean => {
    const ownInputs = knownInputs.get(example) ?? exampleInputs(example);
    knownInputs.set(example, ownInputs);
    const isItsValue = (): boolean =>
      itemsOf(exampleValue(example, field, guidance)).some((value) => yields(value, item, field, guidance));
    if (!isTextual(field)) return isItsValue() && (!!field.type.unit || mentions(ownInputs, item, field));
    const text = String(item);
    return /\d/.test(text) ? hasLetters(text, ownInputs) || isItsValue() : !!findWords(text, ownInputs);
  };
  // A coded record's words may well be a class, but its numbers and dates are its own.
  const examples = [...guidance.examples, ...((!isTextual(field) && guidance.similar) || [])];
  return typeof item !== "boolean" && examples.some(heldBy) && !mentions(inputs, item, field);
}

function yields(raw: Json, item: Json, field: Field, guidance: Guidance): boolean {
  const coerced = coerce(raw, field, guidance);
  return "value" in coerced && JSON.stringify(itemsOf(coerced.value)[0]) === JSON.stringify(item);
}

function ownSpan(item: Json, inputs: Input[]): Span | undefined {
  if (typeof item === "string") return findWords(item, inputs);
  if (typeof item !== "number") return undefined;
  return findWords(String(item), inputs) ?? findWords(String(item).replace(".", ","), inputs);
}

/** Generous, as a value and its source are often spelled differently: of a date, only the day is looked for. */
function mentions(inputs: Input[], item: Json, field: Field): boolean {
  if (typeof item === "number") return mentionsNumber(inputs, Math.abs(item));
  if (typeof item === "object" && item !== null) {
    return Object.values(item).some((inner) => inner !== null && mentions(inputs, inner, field));
  }
  if (field.type.type !== "date" && field.type.type !== "timestamp") return hasLetters(String(item), inputs);
  const day = Number(String(item).slice(8, 10));
  // In UTC, a timestamp may fall on the day before or after the one that the text names.
  const slack = field.type.type === "timestamp" ? 1 : 0;
  return inputs.some(({ text }) => text.match(/\d+/g)?.some((digits) => Math.abs(Number(digits) - day) <= slack));
}

function mentionsNumber(inputs: Input[], number: number): boolean {
  if (inputs.some(({ text }) => numbersIn(text).some(({ readings }) => readings.includes(number)))) return true;
  return NUMBER_WORDS[number]?.some((word) => findWords(word, inputs)) ?? false;
}
