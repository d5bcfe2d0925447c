import { randomUUID } from "node:crypto";

const MAY_HOLD_LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARK = randomUUID();
const MARKED_INTEGER = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** Like `JSON.parse`, but an integer past 2^53 becomes a bigint, as CDF keeps an int64 exact. */
export function parseJson<T>(text: string): T {
  const rounded = JSON.parse(text);
  if (!MAY_HOLD_LONG_INTEGER.test(text)) return rounded;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_key, value) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

/** A whole response that is JSON already. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** Like `JSON.stringify`, but a bigint becomes a bare number. */
export function toJson(value: unknown): string {
  if (value instanceof JsonText) return value.text;
  try {
    return JSON.stringify(value);
  } catch {
    const marked = JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? `${MARK}${item}` : item));
    return marked.replace(MARKED_INTEGER, "$1");
  }
}

/** Whether a database can hold it: no NUL, and no half of a surrogate pair. */
export function isStorableText(text: string): boolean {
  return !text.includes("\0") && !/\p{Surrogate}/u.test(text);
}
