import type { Json } from "../../../base/json.js";
import type { Pattern } from "./pattern.js";

/** The part of JSON Schema that shapes an answer. */
export interface Schema {
  type?: string | string[];
  enum?: Json[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  maxItems?: number;
}

const FREE_JSON_DEPTH = 3;

const sequence = (...parts: Pattern[]): Pattern => ({ sequence: parts });
const choice = (...options: Pattern[]): Pattern => ({ choice: options });
const upTo = (atMost: number, repeat: Pattern): Pattern => ({ repeat, atMost });

/** A model that is denied the space that it wants before a value tends to answer null. */
const SPACE = upTo(1, " ");
const DIGIT = { oneCharacter: /[0-9]/ };
const HEX = { oneCharacter: /[0-9a-fA-F]/ };
const INTEGER = sequence(upTo(1, "-"), choice("0", sequence({ oneCharacter: /[1-9]/ }, upTo(18, DIGIT))));
const NUMBER = sequence(INTEGER, upTo(1, sequence(".", DIGIT, upTo(15, DIGIT))));
const ESCAPE = sequence("\\", choice({ oneCharacter: /["\\/bfnrt]/ }, sequence("u", HEX, HEX, HEX, HEX)));
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids exactly these in a string.
const STRING = sequence('"', upTo(Infinity, choice({ oneCharacter: /[^"\\\x00-\x1f]/ }, ESCAPE)), '"');
const BOOLEAN = choice("true", "false");
const SCALARS: Record<string, Pattern> = {
  string: STRING,
  integer: INTEGER,
  number: NUMBER,
  boolean: BOOLEAN,
  null: "null",
};

/** The one-line answers that fit `schema`. A list of records is pinned to `r1` to `rN`, each once and in order. */
export function answerPattern(schema: Schema, recordCount: number, mostItems: number): Pattern {
  const record = schema.properties?.records?.items?.properties;
  if (!record?.id || !record.values) return valuePattern(schema, mostItems);
  const members = memberPatterns(record, mostItems);
  const records = Array.from({ length: recordCount }, (_, index) => object({ ...members, id: `"r${index + 1}"` }));
  return object({ records: sequence("[", joined(records), "]") });
}

function valuePattern(schema: Schema, mostItems: number): Pattern {
  if (schema.enum) return choice(...schema.enum.map((value) => JSON.stringify(value)));
  if (schema.anyOf) return choice(...schema.anyOf.map((option) => valuePattern(option, mostItems)));
  if (!schema.type) return freeJson(FREE_JSON_DEPTH, mostItems);
  return choice(...[schema.type].flat().map((type) => SCALARS[type] ?? containerPattern(type, schema, mostItems)));
}

function containerPattern(type: string, { properties, items = {}, maxItems }: Schema, mostItems: number): Pattern {
  if (type === "array") {
    const atMost = Math.min(maxItems ?? Infinity, items.enum?.length ?? mostItems);
    return list("[", valuePattern(items, mostItems), atMost, "]");
  }
  if (properties) return object(memberPatterns(properties, mostItems));
  return freeObject(freeJson(FREE_JSON_DEPTH - 1, mostItems), mostItems);
}

function memberPatterns(properties: Record<string, Schema>, mostItems: number): Record<string, Pattern> {
  const member = (schema: Schema): Pattern => sequence(schema.properties ? "" : SPACE, valuePattern(schema, mostItems));
  return Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, member(schema)]));
}

function freeJson(depth: number, mostItems: number): Pattern {
  const scalar = choice(STRING, NUMBER, BOOLEAN, "null");
  if (depth === 0) return scalar;
  const inner = freeJson(depth - 1, mostItems);
  return choice(scalar, list("[", inner, mostItems, "]"), freeObject(inner, mostItems));
}

function freeObject(value: Pattern, mostItems: number): Pattern {
  return list("{", sequence(STRING, ":", value), mostItems, "}");
}

function object(members: Record<string, Pattern>): Pattern {
  const pairs = Object.entries(members).map(([key, value]) => sequence(`${JSON.stringify(key)}:`, value));
  return sequence("{", joined(pairs), "}");
}

function list(open: string, item: Pattern, atMost: number, close: string): Pattern {
  if (atMost === 0) return open + close;
  return sequence(open, upTo(1, sequence(item, upTo(atMost - 1, sequence(",", SPACE, item)))), close);
}

function joined(parts: Pattern[]): Pattern {
  return sequence(...parts.flatMap((part, index) => (index === 0 ? [part] : [",", part])));
}
