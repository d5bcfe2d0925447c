import * as z from "zod";
import { isPlainObject, lookUp } from "../data.js";
import type { Problem } from "../errors.js";
import { didYouMean, listNames } from "../suggest.js";
import { coreOf } from "./fields.js";
import { checkedShape } from "./limits.js";
import { payloadSchema } from "./payload.js";
import { configSchema } from "./schema.js";

/** Marks a top-level key as the user's own, as in a Compose file. Nothing under it is read. */
export const OWN_KEY_PREFIX = "x-";
const MOST_REPORTED = 20;
/** Keys that users may expect here, and that would let a config's editor redirect the model's key. */
const ENVIRONMENT_ONLY = /^llm\..*(key|url|endpoint|secret)/i;

type Path = readonly PropertyKey[];

export function keyPath(path: Path): string {
  return path
    .map((part, index) => (typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part)}`))
    .join("");
}

/** A problem for each key of `value` that `schema` does not know. Ignoring one could drop a cap, a filter or a mask. */
export function unknownKeys(schema: z.ZodType, value: unknown, path: Path = []): Problem[] {
  const [core, parsed] = [coreOf(schema), orParsed(value)];
  if (core instanceof z.ZodArray) {
    const items = [parsed].flat().flatMap(orParsed);
    return items
      .flatMap((item, index) => unknownKeys(core.element as z.ZodType, item, [...path, index]))
      .slice(0, MOST_REPORTED);
  }
  if (!(core instanceof z.ZodObject) || !isPlainObject(parsed)) return [];
  const ownKeyHint = path.length === 0 ? ` Start a key of your own with "${OWN_KEY_PREFIX}".` : "";
  const problems: Problem[] = [];
  for (const [name, part] of Object.entries(parsed)) {
    const field = lookUp<z.ZodType>(core.shape, name);
    if (field) problems.push(...unknownKeys(field, part, [...path, name]));
    else if (part !== undefined && !(path.length === 0 && name.startsWith(OWN_KEY_PREFIX)))
      problems.push({
        key: keyPath([...path, name]),
        message: `Unknown key.${advice(path, name, Object.keys(core.shape))}${ownKeyHint}`,
      });
    if (problems.length >= MOST_REPORTED) break;
  }
  return problems;
}

/** The same for a function's options. */
export function unknownOptions(options: object, known: string[]): Problem[] {
  return Object.keys(options)
    .filter((name) => !known.includes(name))
    .map((name) => ({ key: `options.${name}`, message: `Unknown option.${advice([], name, known)}` }));
}

/** Where a key of this name is read, such as `spending.maxTokensPerRun in the config`. */
export function placeOfKey(name: string): string | undefined {
  const wanted = name.replace(/^.*\.|[_-]/g, "").toLowerCase();
  const find = (schema: z.ZodType): string | undefined =>
    pathsIn(schema).find((path) => path.replace(/^.*\./, "").toLowerCase() === wanted);
  const [inConfig, inPayload] = [find(configSchema), find(payloadSchema)];
  return inConfig ? `${inConfig} in the config` : inPayload && `${inPayload} in the payload`;
}

function advice(section: Path, name: string, known: string[]): string {
  if (ENVIRONMENT_ONLY.test(keyPath([...section, name])))
    return " A model's address and key come only from the environment or the function's secrets.";
  const place = placeOfKey(name);
  return didYouMean(name, known) || (place ? ` Did you mean ${place}?` : ` Use one of ${listNames(known)}.`);
}

function pathsIn(schema: z.ZodType, prefix = ""): string[] {
  const core = coreOf(schema);
  if (core instanceof z.ZodArray) return pathsIn(core.element as z.ZodType, prefix.replace(/\.$/, "[]."));
  return Object.entries<z.ZodType>(core instanceof z.ZodObject ? core.shape : {}).flatMap(([name, field]) => [
    prefix + name,
    ...pathsIn(field, `${prefix}${name}.`),
  ]);
}

/** A list or a map may be JSON in a string. */
function orParsed(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? checkedShape(JSON.parse(value), "It") : value;
  } catch {
    return value;
  }
}
