import * as z from "zod";
import { ExtractorError } from "../../base/errors.js";
import { isStorableText } from "./json.js";

/** A refusal in CDF's form. `fields` join `code` and `message` in the response's `error`. */
export class ApiError extends ExtractorError {
  constructor(
    readonly status: number,
    message: string,
    readonly fields: { missing?: unknown[]; duplicated?: unknown[]; notices?: unknown[] } = {},
  ) {
    super(message, { retryable: status === 429 || status >= 500 });
  }
}

export function refuse(message: string, fields?: ApiError["fields"]): never {
  throw new ApiError(400, message, fields);
}

export function firstDuplicate<T>(items: readonly T[], keyOf: (item: T) => string): T | undefined {
  const seen = new Set<string>();
  return items.find((item) => seen.size === seen.add(keyOf(item)).size);
}

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const violations = result.error.issues.slice(0, 5).map((issue) => {
    const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
    return [z.core.toDotPath(issue.path), message].filter(Boolean).join(": ");
  });
  return refuse(`Request had constraint violations. ${violations.join("; ")}`);
}

export function identifier(maxLength: number): z.ZodString {
  return z.string().min(1).max(maxLength).refine(isStorableText, "must be valid Unicode without NUL");
}

type ItemsBody<T> = z.ZodObject<{ items: z.ZodArray<z.ZodType<T>> }>;

/** Zod compiles each new schema, which costs more than most requests do. */
const knownBodies = new WeakMap<z.ZodType, { most: number; body: z.ZodType }>();

export function itemsBody<T>(item: z.ZodType<T>, most: number): ItemsBody<T> {
  const known = knownBodies.get(item);
  if (known?.most === most) return known.body as ItemsBody<T>;
  const body = z.object({ items: z.array(item).min(1).max(most) });
  knownBodies.set(item, { most, body });
  return body;
}

export function queryFlag(byDefault: boolean): z.ZodType<boolean> {
  return z.stringbool({ truthy: ["true"], falsy: ["false"] }).default(byDefault);
}

export function queryLimit(byDefault: number, most: number): z.ZodType<number> {
  return z.coerce.number().int().min(1).max(most).default(byDefault);
}
