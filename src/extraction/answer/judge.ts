import type { Json } from "../../cdf/types.js";
import type { Evidence, Fault, Field, FieldResult, Guidance, Input } from "../types.js";
import { coerce, isTextual } from "../values/coerce.js";
import { shown } from "../values/reading.js";
import { isFromExample, itemsIn, spansFor } from "./grounding.js";
import { type Claim, claimOn, type Entry } from "./match.js";
import { badAnswer } from "./parse.js";
import { hasTag, type Span } from "./spans.js";

export type Results = Map<string, FieldResult>;

/** Each field's valid value in an entry, or why it has none. `inputs` is the whole record, also for a part of it. */
export function judgeEntry(entry: Entry, fields: Field[], inputs: Input[], guidance: Guidance): Results {
  return new Map(
    fields.map((field) => {
      const claim = claimOn(field, entry, fields);
      if (!claim) return [field.name, { fault: badAnswer("The answer does not have this property under its name.") }];
      return [field.name, judgeClaim(claim, field, inputs, guidance)];
    }),
  );
}

function judgeClaim(claim: Claim, field: Field, inputs: Input[], guidance: Guidance): FieldResult {
  const coerced = coerce(claim.raw, field, guidance);
  if ("fault" in coerced || coerced.value === null) return coerced;
  const items = itemsIn(coerced.value);
  const spans = guidance.evidence === "off" ? [] : spansFor(items, claim, field, inputs, guidance);
  const evidence: Evidence[] = [];
  for (const [index, item] of items.entries()) {
    const span = spans[index];
    const fault = groundingFault(item, span, field, inputs, guidance);
    if (fault) return { fault };
    if (span) evidence.push({ value: item, ...span });
  }
  return evidence.length > 0 ? { ...coerced, evidence } : coerced;
}

function groundingFault(
  item: Json,
  span: Span | undefined,
  field: Field,
  inputs: Input[],
  guidance: Guidance,
): Fault | undefined {
  const isChoice = field.isCatalogue
    ? field.choices?.some(({ value }) => value === item)
    : field.choices !== undefined || field.type.type === "enum";
  if (field.isTag && !isChoice && !hasTag(String(item), inputs)) {
    return { cause: "invalid_value", message: `${shown(item)} is not in the text.` };
  }
  // A number or date can follow from words that do not spell it, as from "a dozen".
  const isDerived = span !== undefined && !isTextual(field);
  if (!isChoice && !isDerived && isFromExample(item, field, inputs, guidance)) {
    return { cause: "invalid_value", message: `${shown(item)} is from an example, and is not in the text.` };
  }
  if (guidance.evidence !== "require" || span) return undefined;
  return { cause: "no_evidence", message: `${shown(item)} has no quote that stands in the text.` };
}
