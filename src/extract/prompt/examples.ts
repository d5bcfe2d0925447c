import type { Json } from "../../base/json.js";
import { mentionWorth } from "../units/mentions.js";
import { Scale } from "../units/scale.js";
import { coerce } from "../values/coerce.js";
import { partOf } from "../values/parts.js";
import { findWords } from "../values/spans.js";
import type { Field, Guidance, Input, PromptExample } from "../values/types.js";
import { FLAT_EVIDENCE_KEY } from "./schema.js";

/** A longer example is not shown as its own quote, which would teach the model to quote whole texts. */
const LONGEST_QUOTE = 120;
const STEM_LETTERS = 5;

type ItemMap = (item: Json, field: Field) => Json;

export function exampleInputs({ text }: PromptExample): Input[] {
  return typeof text === "string" ? [{ name: "", text }] : Object.entries(text).map(([name, text]) => ({ name, text }));
}

/** In the form in which the model should give it. */
export function exampleValue({ values }: PromptExample, field: Field, guidance: Guidance): Json {
  const given = Object.hasOwn(values, field.name) ? (values[field.name] ?? null) : null;
  const coerced = coerce(given, field, guidance);
  // Coercion moves a timestamp to UTC, which the model is not asked to do.
  return "value" in coerced && field.type.type !== "timestamp" ? coerced.value : given;
}

/** The answer that a model should give to the example, for these fields alone. */
export function exampleAnswer(example: PromptExample, fields: Field[], guidance: Guidance): string {
  const inputs = exampleInputs(example);
  const forEachItem = (map: ItemMap): Record<string, Json> =>
    Object.fromEntries(
      fields.map((field) => [field.name, mapItems(exampleValue(example, field, guidance), field, map)]),
    );
  const values = forEachItem((item, field) => asAnswered(item, field, inputs, guidance));
  const quote: ItemMap = (item, field) =>
    quoteFor(field.type.unit ? String(asAnswered(item, field, inputs, guidance)).replace("Δ", "") : item, inputs);
  const evidence = guidance.evidence === "off" ? undefined : forEachItem(quote);
  if (guidance.template) return JSON.stringify({ ...values, [FLAT_EVIDENCE_KEY]: evidence });
  return JSON.stringify({ records: [{ id: "r1", values, evidence }] });
}

/** A coded record's value, with its quantities as its text has them. */
export function withUnitsAsWritten(value: Json, field: Field, text: string, guidance: Guidance): Json {
  const inputs = [{ name: "", text }];
  return mapItems(value, field, (item, own) => (own.type.unit ? asAnswered(item, own, inputs, guidance) : item));
}

/** Maps each item of a value, and of a finding each part. */
function mapItems(value: Json, field: Field, map: ItemMap): Json {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => mapItems(item, field, map));
  if (!field.parts) return map(value, field);
  return Object.fromEntries(field.parts.map((part) => [part.name, mapItems(partOf(value, part.name), part, map)]));
}

/** A quantity is shown as the text has it, or the example would teach the model to convert. */
function asAnswered(item: Json, { type }: Field, inputs: Input[], guidance: Guidance): Json {
  if (type.type === "json") return JSON.stringify(item);
  if (!type.unit || typeof item !== "number") return item;
  const scale = new Scale(type.unit, guidance.units);
  for (const mark of ["", "Δ"]) {
    const { sum } = mentionWorth(item, inputs, scale, guidance, mark !== "") ?? {};
    const terms = sum?.map(({ spelling, unit }) => `${spelling} ${unit?.spelling}`);
    if (terms) return `${mark}${sum?.[0]?.hasMinus ? "-" : ""}${terms.join(" ")}`;
  }
  return `${item} ${scale.symbol}`;
}

function quoteFor(item: Json, inputs: Input[]): string {
  const verbatim = typeof item === "object" ? undefined : findWords(String(item), inputs);
  const quote = verbatim?.quote ?? (typeof item === "string" ? wordOfSameStem(item, inputs) : undefined);
  if (quote) return quote;
  const text = inputs[0]?.text.trim() ?? "";
  return text.length <= LONGEST_QUOTE ? text : text.slice(0, LONGEST_QUOTE).replace(/\s+\S*$/, "");
}

/** "blocked" for "blockage". */
function wordOfSameStem(value: string, inputs: Input[]): string | undefined {
  const wordsOf = (text: string): string[] => text.match(/\p{L}{4,}/gu) ?? [];
  const stems = wordsOf(value).map((word) => word.toLowerCase().slice(0, STEM_LETTERS));
  const words = inputs.flatMap(({ text }) => wordsOf(text));
  return words.find((word) => stems.some((stem) => word.toLowerCase().startsWith(stem)));
}
