import { chunksBySize } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { choicesOf } from "../values/choices.js";
import { withParts } from "../values/parts.js";
import type { Field, Guidance } from "../values/types.js";

type Schema = { [keyword: string]: Json };

/** Azure allows 100 properties in a schema, and `records`, `id`, `values` and `evidence` are four. */
const MOST_PROPERTIES = 96;
const MOST_ENUM_VALUES = 1000;
/** The providers' 120,000, less room for the properties' names. */
const MOST_ENUM_CHARACTERS = 90_000;
const LARGE_ENUM = { values: 250, characters: 15_000 };

/** Where a flat answer holds its quotes. A property's identifier starts with a letter, so none can have this name. */
export const FLAT_EVIDENCE_KEY = "_evidence";

const JSON_TYPES: Partial<Record<PropertyType["type"], string>> = {
  int32: "integer",
  int64: "integer",
  float32: "number",
  float64: "number",
  boolean: "boolean",
};

const knownGroups = new WeakMap<Field[], { size: number; groups: Field[][] }>();

/** The fields in as few sets as the limits on a schema allow. The same arrays come back, for the prompt's cache. */
export function fieldGroups(fields: Field[], { evidence }: Guidance): Field[][] {
  const size = evidence === "off" ? MOST_PROPERTIES : MOST_PROPERTIES / 2;
  const sizeOf = (field: Field): number => withParts(field).length;
  if (fields.flatMap(withParts).length <= size) return fields.length > 0 ? [fields] : [];
  const known = knownGroups.get(fields);
  if (known?.size === size) return known.groups;
  const groups = chunksBySize(fields, size, size, sizeOf);
  knownGroups.set(fields, { size, groups });
  return groups;
}

/** Within Azure's subset of strict schemas: ranges, sizes and formats are checked when the answer is read. */
export function answerSchema(fields: Field[], guidance: Guidance): Schema {
  const enums = enumsWithinLimits(fields.flatMap(withParts));
  const values = fields.map((field): [string, Schema] => [field.name, valueSchema(field, enums)]);
  const quotes = strictObject(fields.map((field) => [field.name, quoteSchema(field)]));
  const evidenceAs = (key: string): [string, Schema][] => (guidance.evidence === "off" ? [] : [[key, quotes]]);
  if (guidance.template) return strictObject([...values, ...evidenceAs(FLAT_EVIDENCE_KEY)]);
  const record = strictObject([
    ["id", { type: "string" }],
    ["values", strictObject(values)],
    ...evidenceAs("evidence"),
  ]);
  return strictObject([["records", { type: "array", items: record }]]);
}

function strictObject(properties: [string, Schema][]): Schema {
  const required = properties.map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false };
}

/** A quantity is a string, as it comes with its unit. */
function valueSchema(field: Field, enums: Map<Field, Json[]>): Schema {
  const { type, parts } = field;
  if (parts) return nullable(strictObject(parts.map((part) => [part.name, valueSchema(part, enums)])), type.list);
  const choices = enums.get(field);
  return nullable(
    { type: (!type.unit && JSON_TYPES[type.type]) || "string", ...(choices && { enum: choices }) },
    type.list,
  );
}

function quoteSchema({ type, parts }: Field): Schema {
  return nullable(
    parts ? strictObject(parts.map((part) => [part.name, quoteSchema(part)])) : { type: "string" },
    type.list,
  );
}

function nullable(item: Schema, isList = false): Schema {
  if (isList) return { type: ["array", "null"], items: item };
  return {
    ...item,
    type: [item.type ?? null, "null"],
    ...(Array.isArray(item.enum) && { enum: [...item.enum, null] }),
  };
}

/** Smallest first. Choices that do not fit are still in the prompt, and still enforced on the answer. */
function enumsWithinLimits(fields: Field[]): Map<Field, Json[]> {
  const enums = new Map<Field, Json[]>();
  const left = { values: MOST_ENUM_VALUES, characters: MOST_ENUM_CHARACTERS };
  const candidates = fields.map((field) => ({ field, values: enumValues(field) }));
  for (const { field, values } of candidates.sort((a, b) => a.values.length - b.values.length)) {
    const count = values.length + 1;
    const characters = values.join("").length;
    if (values.length === 0 || count > left.values || characters > left.characters) continue;
    if (count > LARGE_ENUM.values && characters > LARGE_ENUM.characters) continue;
    enums.set(field, values);
    left.values -= count;
    left.characters -= characters;
  }
  return enums;
}

function enumValues(field: Field): Json[] {
  if (field.type.unit) return [];
  const jsonType = JSON_TYPES[field.type.type];
  const texts = [...new Set(choicesOf(field)?.map(({ value }) => String(value)))];
  // OpenAI refuses a strict schema with a quote, backslash or line break in an enum value.
  if (jsonType === undefined) return texts.some((text) => JSON.stringify(text) !== `"${text}"`) ? [] : texts;
  const numbers = texts.map(Number);
  return jsonType !== "boolean" && numbers.every(Number.isFinite) ? numbers : [];
}
