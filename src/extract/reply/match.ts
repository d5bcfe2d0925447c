import { isDeepStrictEqual } from "node:util";
import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { didYouMean } from "../../base/suggest.js";
import { recordId } from "../prompt/build.js";
import { FLAT_EVIDENCE_KEY } from "../prompt/schema.js";
import { bare } from "../values/reading.js";
import type { Field } from "../values/types.js";
import { isApology } from "./remarks.js";

type JsonObject = Record<string, Json>;

/** What the model said about one record, not yet checked. */
export interface ReplyEntry {
  values: JsonObject;
  evidence: Json | undefined;
  /** It was repaired, or came with an apology or an error, so a null in it may mean "I could not". */
  isDoubtful?: boolean;
  /** The prompt asked for a property with no value to be left out. */
  omitsNulls?: boolean;
}

/** One field's share of an entry. */
export interface FieldReply {
  raw: Json;
  quotes: Json | undefined;
  isLeftOut?: boolean;
}

/**
 * The entry for each of `count` records, by id and never by position. A record has none when the answer leaves it
 * out, gives it twice with different values, or says nothing about it that was asked.
 */
export function matchEntries(documents: Json[], count: number, fields: Field[]): (ReplyEntry | undefined)[] {
  const byId = new Map<string, ReplyEntry | "conflict">();
  for (const [id, entry] of documents.flatMap((document) => entriesIn(document, fields))) {
    const key = count === 1 && /^(|1)$/.test(id) ? recordId(0) : id;
    const earlier = byId.get(key);
    const agrees = !earlier || (earlier !== "conflict" && isDeepStrictEqual(earlier.values, entry.values));
    byId.set(key, agrees ? entry : "conflict");
  }
  return Array.from({ length: count }, (_, index) => {
    const entry = byId.get(recordId(index));
    return entry === "conflict" ? undefined : entry;
  });
}

/** Undefined when the entry seems to hold the field under a misspelt name. Otherwise a field left out is null. */
export function fieldReply(field: Field, { values, evidence }: ReplyEntry, fields: Field[]): FieldReply | undefined {
  const key = keyOf(field, values, fields);
  if (key === undefined) {
    const strays = Object.keys(values).filter((name) => name !== "id" && name.length < 300 && !isNameOf(fields, name));
    return didYouMean(field.name, strays) ? undefined : { raw: null, quotes: undefined, isLeftOut: true };
  }
  const raw = values[key] ?? null;
  const items = Array.isArray(raw) ? raw : [raw];
  if (field.type.type !== "json" && items.length > 0 && items.every(isQuotedValue)) {
    return { raw: items.flatMap(({ value }) => value ?? null), quotes: items.flatMap(quoteIn) };
  }
  return { raw, quotes: quotesOn(field, evidence, fields) };
}

/** The id is "" where the entry has none. */
function entriesIn(document: Json, fields: Field[]): [id: string, entry: ReplyEntry][] {
  if (Array.isArray(document)) return document.flatMap((item) => (isPlainObject(item) ? entryOf(item, fields) : []));
  if (!isPlainObject(document)) return [];
  const isEnvelope = (key: string, value: Json): boolean =>
    Array.isArray(value) &&
    value.some((item) => isPlainObject(item) && ((key === "records" && "values" in item) || !isNameOf(fields, key)));
  const members = Object.entries(document);
  const isEntry = members.some(
    ([key, value]) => (key === "values" || isNameOf(fields, key)) && !isEnvelope(key, value),
  );
  if (isEntry) return entryOf(document, fields);
  const entries = members.flatMap(([key, value]) => {
    if (/^r\d+$/i.test(key) && isPlainObject(value)) return entryOf({ id: key, ...nested(value) }, fields);
    return isEnvelope(key, value) || (key === "records" && isPlainObject(value)) ? entriesIn(value, fields) : [];
  });
  return entries.length > 0 ? entries : entryOf(document, fields);
}

const nested = (object: JsonObject): JsonObject => (isPlainObject(object.values) ? object : { values: object });

function entryOf(object: JsonObject, fields: Field[]): [id: string, entry: ReplyEntry][] {
  const isFlat = !isPlainObject(object.values) || (isNameOf(fields, "values") && !("id" in object));
  const values = isFlat ? object : (object.values as JsonObject);
  if (!namesAnyOf(fields, values)) return [];
  const id = isFlat && isNameOf(fields, "id") ? "" : (object.id ?? "");
  const evidence = object[FLAT_EVIDENCE_KEY] ?? object.evidence ?? object.quotes ?? values.evidence;
  const isDoubtful = [object, values].some((part) => reportsError(part, fields));
  return typeof id === "object" ? [] : [[String(id).trim().toLowerCase(), { values, evidence, isDoubtful }]];
}

/** Whether the model has added a key of its own to say that it failed. */
export function reportsError(document: Json, fields: Field[]): boolean {
  if (!isPlainObject(document)) return false;
  return Object.entries(document).some(
    ([key, value]) =>
      !isNameOf(fields, key) &&
      (/^(errors?|refusal)$/i.test(key) ? [value].flat().some(Boolean) : typeof value === "string" && isApology(value)),
  );
}

export function namesAnyOf(fields: Field[], values: JsonObject): boolean {
  return fields.some((field) => keyOf(field, values, fields) !== undefined);
}

const isNameOf = (fields: Field[], key: string): boolean => fields.some(({ name }) => name === key);

function keyOf(field: Field, object: JsonObject, fields: Field[]): string | undefined {
  if (Object.hasOwn(object, field.name)) return field.name;
  const names = [bare(field.name), bare(field.title ?? field.name)];
  const alike = Object.keys(object).filter((key) => !isNameOf(fields, key) && names.includes(bare(key)));
  return alike.length === 1 ? alike[0] : undefined;
}

function quotesOn(field: Field, evidence: Json | undefined, fields: Field[]): Json | undefined {
  if (isPlainObject(evidence)) {
    const key = keyOf(field, evidence, fields);
    const quotes = key === undefined ? undefined : evidence[key];
    if (field.parts) return quotes;
    return Array.isArray(quotes) ? quotes.flatMap(quoteIn) : quoteIn(quotes ?? null);
  }
  if (!Array.isArray(evidence)) return fields.length === 1 ? evidence : undefined;
  const isForField = (item: Json): boolean =>
    isPlainObject(item) ? (item.property ?? item.name ?? item.field) === field.name : fields.length === 1;
  return evidence.filter(isForField).flatMap(quoteIn);
}

function isQuotedValue(item: Json): item is JsonObject {
  return (
    isPlainObject(item) && "value" in item && Object.keys(item).every((key) => /^(value|quotes?|evidence)$/.test(key))
  );
}

function quoteIn(item: Json): Json {
  return isPlainObject(item) ? (item.quote ?? item.quotes ?? item.evidence ?? item.text ?? null) : item;
}
