import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { nestsDeeperThan } from "./reading.js";

const TEXT_BYTES = 128_000;
const LIST_ITEMS = 1000;
const RELATION_LIST_ITEMS = 100;
const EXTERNAL_ID_CHARACTERS = 255;
const JSON_BYTES = 40_960;
const JSON_KEYS = 256;
const JSON_KEY_BYTES = 128;
const JSON_VALUE_BYTES = 10_240;
const JSON_LEVELS = 32;
const LARGEST_FLOAT32 = 3.4028234663852886e38;

const bytes = (text: string): number => Buffer.byteLength(text);

/** Why CDF would refuse a value of the right kind, as the rest of a sentence about it. It never quotes the value. */
export function limitBreach(value: Json, type: PropertyType): string | undefined {
  if (value === null) return undefined;
  if (!type.list || !Array.isArray(value)) return itemBreach(value, type);
  const most = type.maxListSize ?? (type.type === "direct" ? RELATION_LIST_ITEMS : LIST_ITEMS);
  if (value.length > most) return `has ${value.length} items, and the property holds at most ${most}`;
  for (const item of value) {
    const breach = itemBreach(item, type);
    if (breach) return `has an item that ${breach}`;
  }
  if (type.type === "json") return sizeBreach(bytes(JSON.stringify(value)), JSON_BYTES);
  return type.type === "text" ? sizeBreach(bytes(value.join("")), TEXT_BYTES) : undefined;
}

function itemBreach(item: Json, type: PropertyType): string | undefined {
  switch (type.type) {
    case "text":
      return characterBreach(String(item)) ?? sizeBreach(bytes(String(item)), type.maxTextSize ?? TEXT_BYTES);
    case "timeseries":
    case "file":
    case "sequence":
      if (String(item).length <= EXTERNAL_ID_CHARACTERS) return characterBreach(String(item));
      return `is longer than the ${EXTERNAL_ID_CHARACTERS} characters of an external id`;
    case "enum":
      if (item === type.unknownValue) return "is the enum's unknownValue, which cannot be written";
      return Object.hasOwn(type.values ?? {}, String(item)) ? undefined : "is not one of the enum's values";
    case "int32":
      return rangeBreach(Number(item), -(2 ** 31), 2 ** 31 - 1);
    case "int64":
      // Past 2^53 a JSON number has already lost its last digits.
      return rangeBreach(Number(item), Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    case "float32":
      return rangeBreach(Number(item), -LARGEST_FLOAT32, LARGEST_FLOAT32);
    case "float64":
      return rangeBreach(Number(item), -Number.MAX_VALUE, Number.MAX_VALUE);
    case "json":
      return jsonBreach(item);
    default:
      return undefined;
  }
}

function sizeBreach(size: number, most: number): string | undefined {
  return size > most ? `takes ${size} bytes, and the limit is ${most}` : undefined;
}

function rangeBreach(number: number, least: number, most: number): string | undefined {
  return number >= least && number <= most ? undefined : `is outside the range from ${least} to ${most}`;
}

function characterBreach(text: string): string | undefined {
  return text.includes("\0") || /\p{Surrogate}/u.test(text) ? "holds a NUL or half of a character" : undefined;
}

function jsonBreach(value: Json): string | undefined {
  if (!isPlainObject(value)) return "is not a JSON object";
  if (nestsDeeperThan(value, JSON_LEVELS)) return `nests more than ${JSON_LEVELS} levels deep`;
  const tooLarge = sizeBreach(bytes(JSON.stringify(value)), JSON_BYTES);
  if (tooLarge) return tooLarge;
  const { keys, leaves } = contentsOf(value);
  if (keys.length > JSON_KEYS) return `has ${keys.length} keys, and the limit is ${JSON_KEYS}`;
  if (keys.some((key) => bytes(key) > JSON_KEY_BYTES)) return `has a key of over ${JSON_KEY_BYTES} bytes`;
  if (leaves.some((leaf) => typeof leaf === "number" && !Number.isFinite(leaf))) return "has a number out of range";
  const texts = leaves.filter((leaf) => typeof leaf === "string");
  if (texts.some((text) => bytes(text) > JSON_VALUE_BYTES)) return `has a value of over ${JSON_VALUE_BYTES} bytes`;
  return characterBreach([...keys, ...texts].join(" "));
}

function contentsOf(value: Json): { keys: string[]; leaves: Json[] } {
  if (typeof value !== "object" || value === null) return { keys: [], leaves: [value] };
  const inner = Object.values(value).map(contentsOf);
  const ownKeys = Array.isArray(value) ? [] : Object.keys(value);
  return { keys: ownKeys.concat(inner.flatMap(({ keys }) => keys)), leaves: inner.flatMap(({ leaves }) => leaves) };
}
