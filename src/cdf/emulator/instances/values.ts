import * as z from "zod";
import { isPlainObject } from "../../../base/data.js";
import { nestsDeeperThan } from "../../../extract/values/reading.js";
import { refuse } from "../errors.js";
import { isStorableText, toJson } from "../json.js";
import { type ContainerProperty, MOST_TEXT_BYTES, nodeReference } from "../modeling/definitions.js";

export type ValueType = ContainerProperty["type"];
type Reject = (reason: string) => never;

const JSON_LIMITS = { bytes: 40_960, keys: 256, keyLength: 128, valueBytes: 10_240 };
/** The local project's own limit: one deeper value would keep SQLite from filtering any node. */
const DEEPEST_JSON = 900;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,3})?(Z|[+-]\d\d:\d\d)?$/;
const calendarDate = z.iso.date();

/** Checks a value that is not null against its type, and returns it as CDF reads it back. */
export function storedValue(name: string, type: ValueType, value: unknown): unknown {
  const reject: Reject = (reason) => refuse(`Invalid value for property '${name}'. ${reason}`);
  if (Array.isArray(value) !== !!type.list) reject(type.list ? "Expected a list." : "Expected one value, not a list.");
  const items = (Array.isArray(value) ? value : [value]).map((item) => storedItem(type, item, reject));
  checkSizes(type, items, reject);
  return type.list ? items : items[0];
}

/** One value or one item of a list, whatever its size. */
export function storedItem(type: ValueType, value: unknown, reject: Reject): unknown {
  switch (type.type) {
    case "enum":
      if (value === type.unknownValue) reject("The enum's unknownValue cannot be written.");
      if (typeof value === "string" && Object.hasOwn(type.values, value)) return value;
      return reject(`Expected one of the enum values ${Object.keys(type.values).join(", ")}.`);
    case "boolean":
      return typeof value === "boolean" ? value : reject("Expected a boolean.");
    case "int32":
      return isInteger(value, 32) ? value : reject("Expected an int32.");
    case "int64":
      return isInteger(value, 64) ? value : reject("Expected an int64.");
    case "float32":
    case "float64":
      return storedFloat(type.type, value) ?? reject(`Expected a ${type.type}.`);
    case "date":
      return isDate(value) ? value : reject("Expected a date as YYYY-MM-DD.");
    case "timestamp":
      return storedTimestamp(value) ?? reject("Expected a timestamp as YYYY-MM-DDTHH:MM:SS[.mmm][Z|+HH:MM].");
    case "json":
      if (nestsDeeperThan(value, DEEPEST_JSON)) reject(`The JSON nests over ${DEEPEST_JSON} levels deep.`);
      return isPlainObject(value) ? value : reject("Expected a JSON object.");
    case "direct":
      return nodeReference.safeParse(value).data ?? reject("Expected a direct relation as {space, externalId}.");
    default:
      if (typeof value !== "string") reject("Expected text.");
      return isStorableText(value) ? value : reject("Text must be valid Unicode without NUL.");
  }
}

function isInteger(value: unknown, bits: number): boolean {
  if (typeof value !== "bigint" && !Number.isInteger(value)) return false;
  const integer = BigInt(value as bigint | number);
  return BigInt.asIntN(bits, integer) === integer;
}

function storedFloat(type: string, value: unknown): number | undefined {
  if (typeof value !== "number" && typeof value !== "bigint") return undefined;
  const float = type === "float32" ? Math.fround(Number(value)) : Number(value);
  if (!Number.isFinite(float)) return undefined;
  // A float32 reads back as the shortest decimal that stands for it.
  for (let digits = 1; type === "float32" && digits <= 9; digits++) {
    const decimal = Number(float.toPrecision(digits));
    if (Math.fround(decimal) === float) return decimal;
  }
  return float;
}

function isDate(value: unknown): boolean {
  return calendarDate.safeParse(value).data?.startsWith("0000") === false;
}

/** In UTC, in a form that sorts as text. */
export function storedTimestamp(value: unknown): string | undefined {
  const match = typeof value === "string" && TIMESTAMP.exec(value);
  if (!match || !isDate(match[1])) return undefined;
  const instant = new Date(match[3] ? value : `${value}Z`);
  const year = instant.getUTCFullYear();
  return year >= 1 && year <= 9999 ? instant.toISOString().replace(/(\.000)?Z$/, "+00:00") : undefined;
}

function checkSizes(type: ValueType, items: unknown[], reject: Reject): void {
  if (type.type === "enum") return;
  const mostItems = type.maxListSize ?? (type.type === "direct" ? 100 : 1000);
  if (items.length > mostItems) reject(`The list has ${items.length} items, and its maximum size is ${mostItems}.`);
  if (type.type === "json") checkJsonSizes(items as Record<string, unknown>[], reject);
  if (type.type !== "text") return;
  const sizes = (items as string[]).map((text) => Buffer.byteLength(text));
  const mostBytes = type.maxTextSize ?? MOST_TEXT_BYTES;
  if (sizes.some((size) => size > mostBytes)) reject(`The text exceeds its maximum size of ${mostBytes} bytes.`);
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_TEXT_BYTES) {
    reject(`The list's texts together exceed ${MOST_TEXT_BYTES} bytes.`);
  }
}

function checkJsonSizes(objects: Record<string, unknown>[], reject: Reject): void {
  const { bytes, keys, keyLength, valueBytes } = JSON_LIMITS;
  const size = (value: unknown): number => Buffer.byteLength(typeof value === "string" ? value : toJson(value));
  if (objects.reduce((sum, object) => sum + size(object), 0) > bytes) reject(`The JSON exceeds ${bytes} bytes.`);
  for (const entries of objects.map(Object.entries)) {
    if (entries.length > keys) reject(`The JSON has more than ${keys} keys.`);
    if (entries.some(([key]) => key.length > keyLength)) reject(`A JSON key exceeds ${keyLength} characters.`);
    if (entries.some(([, value]) => size(value) > valueBytes)) reject(`A JSON value exceeds ${valueBytes} bytes.`);
  }
}
