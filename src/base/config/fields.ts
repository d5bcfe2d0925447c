import * as z from "zod";
import { messageOf } from "../errors.js";
import { didYouMean } from "../suggest.js";
import { checkedShape } from "./limits.js";

/*
 * Field types as forgiving as the Toolkit's text substitution needs: a variable may arrive as a string, an
 * empty string or null, and a list or map as JSON inside a string.
 */

const isBlank = (value: unknown): boolean => value === null || (typeof value === "string" && value.trim() === "");

export function optional<T extends z.ZodType>(schema: T) {
  return z.preprocess((value) => (isBlank(value) ? undefined : value), schema.optional());
}

export function withDefault<T extends z.ZodType>(schema: T, fallback: z.input<T>) {
  return z.preprocess((value) => (isBlank(value) ? undefined : value), schema.prefault(fallback as never));
}

function expecting(what: string): { error: (issue: { input?: unknown }) => string } {
  return {
    error: ({ input }) =>
      input === undefined || isBlank(input)
        ? `Missing. Give ${what}.`
        : `${JSON.stringify(input).slice(0, 80)} will not do. Give ${what}.`,
  };
}

const numberAsText = (value: unknown): unknown => (typeof value === "number" ? String(value) : value);

export const prose = z.preprocess(numberAsText, z.string(expecting("text")));

export function name(what: string, maxLength = 255) {
  const expected = expecting(what);
  const tooLong = `Too long. Use at most ${maxLength} characters.`;
  return z.preprocess(numberAsText, z.string(expected).trim().min(1, expected).max(maxLength, tooLong));
}

function flagOf(value: unknown): unknown {
  const word = String(value).trim().toLowerCase();
  if (typeof value === "object") return value;
  if (["true", "yes", "on", "1"].includes(word)) return true;
  return ["false", "no", "off", "0"].includes(word) ? false : value;
}

export const flag = z.preprocess(flagOf, z.boolean(expecting("true or false")));

const textAsNumber = (value: unknown): unknown =>
  typeof value === "string" && /^\s*[-+]?\d+(_\d{3})*(\.\d+)?\s*$/.test(value)
    ? Number(value.replaceAll("_", ""))
    : value;

export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER) {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  const expected = expecting(`a whole number ${range}`);
  return z.preprocess(textAsNumber, z.number(expected).int(expected).min(min, expected).max(max, expected));
}

export function amount(min: number, max: number) {
  const expected = expecting(`a number from ${min} to ${max}`);
  return z.preprocess(textAsNumber, z.number(expected).min(min, expected).max(max, expected));
}

/** One of `words`, in any case. */
export function oneOf<const T extends readonly [string, ...string[]]>(words: T) {
  const choices = `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
  const spelled = (value: unknown): unknown =>
    words.find((word) => word.toLowerCase() === String(value).trim().toLowerCase()) ?? value;
  const error = ({ input }: { input?: unknown }): string =>
    input === undefined
      ? `Missing. Use ${choices}.`
      : `Unknown value ${JSON.stringify(input)}. Use ${choices}.${didYouMean(String(input), words)}`;
  return z.preprocess(spelled, z.enum(words, { error }));
}

function parseJsonText(value: unknown, context: z.RefinementCtx): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return checkedShape(JSON.parse(value), "It");
  } catch (error) {
    context.addIssue({
      code: "custom",
      message: `Malformed JSON (${messageOf(error)}). Correct it, or write it as YAML.`,
    });
    return z.NEVER;
  }
}

/** A list, JSON of a list in a string, or one item by itself. */
export function listOf<T extends z.ZodType>(item: T) {
  const asList = (value: unknown, context: z.RefinementCtx): unknown => {
    const parsed = parseJsonText(value, context);
    return parsed === undefined || parsed === z.NEVER || Array.isArray(parsed) ? parsed : [parsed];
  };
  return z.preprocess(asList, z.array(item, expecting("a name or a list")));
}

/** As `listOf`, and a list inside it is spliced in: that is how a partition adds to a variable's list. */
export function joinedListOf<T extends z.ZodType>(item: T) {
  const join = (value: unknown, context: z.RefinementCtx): unknown =>
    Array.isArray(value) ? value.flatMap((part) => (isBlank(part) ? [] : parseJsonText(part, context))) : value;
  return z.preprocess(join, listOf(item));
}

export function orJsonText<T extends z.ZodType>(schema: T) {
  return z.preprocess(parseJsonText, schema);
}

export function mapOf<T extends z.ZodType>(value: T) {
  return orJsonText(z.record(z.string(), value, expecting("a map of names to values")));
}

export function section<T extends z.ZodRawShape>(shape: T) {
  return z.object(shape, expecting(`a map with the keys ${Object.keys(shape).join(", ")}`));
}

/** A field's own type, under its defaults and leniency. */
export function coreOf(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodPipe) return coreOf(schema.out as z.ZodType);
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodPrefault || schema instanceof z.ZodNullable;
  return isWrapper ? coreOf(schema.unwrap() as z.ZodType) : schema;
}
