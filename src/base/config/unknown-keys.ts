import * as z from "zod";
import { isPlainObject, lookUp } from "../data.js";
import { didYouMean } from "../suggest.js";
import { coreOf } from "./fields.js";
import { checkedShape } from "./limits.js";

/** Keys that users may expect here, and that would let a config's editor redirect the model's key. */
const ENVIRONMENT_ONLY = /^llm\..*(key|url|endpoint|token|secret)/i;

export function keyPath(path: readonly PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part)}`))
    .join("");
}

/** A key as the user wrote it. */
export interface Key {
  path: (string | number)[];
  value: unknown;
  /** Only for a key that the schema does not know. */
  warning?: string;
}

/** The keys of `value`, down to the first that `schema` does not know. */
export function keysOf(schema: z.ZodType, value: unknown, path: Key["path"] = []): Key[] {
  const [core, parsed] = [coreOf(schema), orParsed(value)];
  if (core instanceof z.ZodArray) {
    const items = [parsed].flat().flatMap(orParsed);
    return items.flatMap((item, index) => keysOf(core.element as z.ZodType, item, [...path, index]));
  }
  if (!(core instanceof z.ZodObject) || !isPlainObject(parsed)) return [];
  return Object.entries(parsed).flatMap(([name, part]) => {
    const key = { path: [...path, name], value: part };
    const field = lookUp<z.ZodType>(core.shape, name);
    return field ? [key, ...keysOf(field, part, key.path)] : [{ ...key, warning: warningOf(key, core) }];
  });
}

/** A warning for each key of `value` that `schema` does not know. */
export function unknownKeys(schema: z.ZodType, value: unknown): string[] {
  return keysOf(schema, value).flatMap(({ warning }) => warning ?? []);
}

function warningOf({ path }: Key, { shape }: z.ZodObject): string {
  const name = keyPath(path);
  const advice = ENVIRONMENT_ONLY.test(name)
    ? " A model's address and key come only from the environment or the function's secrets."
    : didYouMean(String(path.at(-1)), Object.keys(shape));
  return `Unknown key ${name} is ignored.${advice}`;
}

/** A list or a map may be JSON in a string. */
export function orParsed(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? checkedShape(JSON.parse(value), "It") : value;
  } catch {
    return value;
  }
}
