import { isPlainObject, jsonIn, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { readQuantity } from "../units/quantity.js";
import { Scale } from "../units/scale.js";
import { choicesOf, notAChoice, readChoice } from "./choices.js";
import { readDate, readTimestamp } from "./dates.js";
import { limitBreach } from "./limits.js";
import { readNumber } from "./numbers.js";
import { findingOf } from "./parts.js";
import { isMask, isPlaceholder, isWordedPlaceholder } from "./placeholders.js";
import { type Conventions, nestsDeeperThan, type Reading, shown } from "./reading.js";
import type { Choice, Fault, Field } from "./types.js";

const DEEPEST_VALUE = 40;

const BOOLEANS = new Map([
  ...["true", "yes", "y", "ja", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "nei", "0"].map((word) => [word, false] as const),
]);

/** A bracket that closes at the very end, unlike that of "[A] pump [B]". */
const BRACKETED = /^\[(?:[^[\]]|\[[^[\]]*])*]$/;
/** A comma between digits may be a decimal comma, so it ends no item. */
const LISTED_ITEM = /\s*(?:'([^']*)'\s*|"([^"\\]*)"\s*|([^\s,'"[\]][^,[\]]*))(?:,(?!(?<=\d,)\d)|$)/gy;

const knownChoices = new WeakMap<Field, Choice[] | undefined>();

/** The one value of the field's type that `raw` can mean. Null when it is empty; a fault when it has several or none. */
export function coerce(raw: unknown, field: Field, conventions: Conventions): { value: Json } | { fault: Fault } {
  if (nestsDeeperThan(raw, DEEPEST_VALUE)) return invalid(raw, "nests too deeply");
  const distinct = new Map<string, Json>();
  const given = rawItems(raw, field);
  if (!given) return invalid(raw, "is a list inside a string. Give a JSON list");
  for (const item of given) {
    const reading = readItem(typeof item === "string" ? item.trim() : item, field, conventions);
    if ("problem" in reading) return invalid(item, reading.problem);
    if (reading.value !== null) distinct.set(JSON.stringify(reading.value), reading.value);
  }
  const items = [...distinct.values()];
  if (items.length > 1 && !field.type.list) return invalid(raw, "is several values, and the property holds one");
  const value = field.type.list && items.length > 0 ? items : (items[0] ?? null);
  const breach = limitBreach(value, field.type);
  return breach ? invalid(raw, breach) : { value };
}

export function invalid(raw: unknown, problem: string): { fault: Fault } {
  return { fault: { cause: "invalid_value", message: `${shown(raw)} ${problem}.` } };
}

/** The items of a raw value. Undefined for a list in a string whose items cannot be told apart. */
export function rawItems(raw: unknown, field: Field): unknown[] | undefined {
  const { type } = field;
  if (Array.isArray(raw)) return raw;
  const mayBeList = typeof raw === "string" && (type.list ? /^\s*\[/ : /^\s*\[\s*]\s*$/).test(raw);
  const parsed = mayBeList ? parsedJson(raw) : undefined;
  if (Array.isArray(parsed)) return parsed;
  const text = mayBeList && isTextual(field) ? raw.trim() : "";
  const isOneItem = !BRACKETED.test(text) || isMask(text) || field.choices?.some(({ value }) => value === text);
  return isOneItem ? [raw] : looseItems(text.slice(1, -1).trim());
}

/** The items of "'a', 'b'" or "a, b". */
function looseItems(text: string): string[] | undefined {
  const matches = [...text.matchAll(LISTED_ITEM)];
  if (matches.map(([all]) => all).join("") !== text) return undefined;
  return matches.map(([, single, double, unquoted]) => single ?? double ?? unquoted ?? "");
}

function readItem(raw: unknown, field: Field, conventions: Conventions): Reading {
  if (raw === null || raw === undefined || raw === "") return { value: null };
  if (!knownChoices.has(field)) knownChoices.set(field, choicesOf(field));
  const choices = knownChoices.get(field);
  const saysNull = typeof raw === "string" && raw.toLowerCase() === "null";
  const reading = choices ? readChosen(raw, choices, field, conventions) : readTyped(raw, field, conventions);
  return saysNull && (!choices || "problem" in reading) ? { value: null } : reading;
}

function readChosen(raw: unknown, choices: Choice[], field: Field, conventions: Conventions): Reading {
  if (typeof raw === "object") return notAChoice(choices);
  const chosen = readChoice(String(raw), choices, field);
  if (field.isCatalogue && "problem" in chosen) return readText(raw);
  if (isTextual(field)) return "value" in chosen ? { value: String(chosen.value) } : chosen;
  if ("value" in chosen) return readTyped(chosen.value, field, { ...conventions, decimalSeparator: "." });
  const typed = readTyped(raw, field, conventions);
  const isChoice = ({ value }: Choice): boolean => {
    const choice = readTyped(value, field, conventions);
    return "value" in choice && "value" in typed && choice.value === typed.value;
  };
  return choices.some(isChoice) ? typed : chosen;
}

export function isTextual({ type }: Field): boolean {
  return ["text", "enum", "direct", "timeseries", "file", "sequence"].includes(type.type);
}

function readTyped(raw: unknown, field: Field, conventions: Conventions): Reading {
  if (isTextual(field)) return readText(raw, conventions.isLabel && field.type.type === "text" && !field.isTag);
  switch (field.type.type) {
    case "boolean":
      return readBoolean(raw);
    case "date":
      return readDate(raw, conventions);
    case "timestamp":
      return readTimestamp(raw, conventions);
    case "json":
      return field.parts ? readFinding(raw, field.parts, conventions) : readObject(raw);
    default:
      return readMeasured(raw, field, conventions);
  }
}

function readMeasured(raw: unknown, { type }: Field, conventions: Conventions): Reading {
  if (!type.unit || typeof raw !== "string") return readNumber(raw, type, conventions);
  const reading = readQuantity(raw, new Scale(type.unit, conventions.units), conventions);
  return "value" in reading ? readNumber(reading.value, type, conventions) : reading;
}

function readFinding(raw: unknown, parts: Field[], conventions: Conventions): Reading {
  const given = typeof raw === "string" ? parsedJson(raw) : raw;
  const names = parts.map(({ name }) => name);
  if (!isPlainObject(given)) return { problem: `is not a JSON object with the keys ${listNames(names)}` };
  const stray = Object.keys(given).find((key) => !names.includes(key));
  if (stray !== undefined) {
    return { problem: `has the key ${shown(stray)}.${didYouMean(stray, names)} Use only ${listNames(names)}` };
  }
  const values: [string, Json][] = [];
  for (const part of parts) {
    const result = coerce(lookUp(given, part.name), part, conventions);
    if ("fault" in result) return { problem: `has a wrong ${part.name}: ${result.fault.message.slice(0, -1)}` };
    values.push([part.name, result.value]);
  }
  return { value: findingOf(values) };
}

function readText(raw: unknown, mayBeClass = false): Reading {
  if (typeof raw === "number" && Math.abs(raw) <= Number.MAX_SAFE_INTEGER) return { value: String(raw) };
  if (typeof raw !== "string") return { problem: "is not text" };
  if (isMask(raw)) return { problem: "stands for redacted text, and is not a value" };
  if (mayBeClass && isWordedPlaceholder(raw)) return { value: raw };
  return isPlaceholder(raw) ? { problem: "is a placeholder, not a value" } : { value: raw };
}

function readBoolean(raw: unknown): Reading {
  const value = typeof raw === "object" ? undefined : BOOLEANS.get(String(raw).toLowerCase());
  return value === undefined ? { problem: "is neither true nor false" } : { value };
}

/** A strict schema cannot hold a free object, so models under one send it inside a string. */
function readObject(raw: unknown): Reading {
  const value = typeof raw === "string" ? parsedJson(raw) : raw;
  if (!isPlainObject(value)) return { problem: "is not a JSON object" };
  return { value: Object.keys(value).length > 0 ? (value as Json) : null };
}

function parsedJson(text: string): unknown {
  const parsed = jsonIn(text);
  return nestsDeeperThan(parsed, DEEPEST_VALUE) ? undefined : parsed;
}
