import { signatureOf } from "../../base/data.js";
import type { Draw } from "../../extract/merge/review.js";
import type { Input } from "../../extract/values/types.js";
import { inputLabel } from "../../report/input-label.js";

export const SHEET_COLUMNS = [
  "id",
  "property",
  "text",
  "value",
  "confidence",
  "correct",
  "rightValue",
  "records",
  "key",
] as const;
export type SheetColumn = (typeof SHEET_COLUMNS)[number];

/** A workbook's cell takes 32,767 characters. */
const MAX_TEXT_LENGTH = 30_000;

/** What finds a row again. It starts with a word, so that no spreadsheet takes it for a number or a date. */
export interface RowKey {
  item: string;
  /** The audit's name. */
  audit?: string;
  draw?: Draw;
  /** The export that the audit was drawn from. */
  population?: string;
  /** How many records the row stood for. */
  count: number;
}

export function writeKey({ item, audit, draw, population, count }: RowKey): string {
  const numbers = draw ? [draw.position, draw.key, draw.size, draw.even_size, draw.next ?? 0, item] : [];
  const place = draw ? `_${numbers.slice(0, -1).join("_")}_${signatureOf(numbers).slice(0, 4)}` : "";
  return audit ? `audit-${audit}-${item}${population ? `-${population}` : ""}${place}` : `held-${count}-${item}`;
}

export function readKey(cell: string): RowKey | undefined {
  const [name = "", ...numbers] = cell.trim().toLowerCase().split("_");
  const [, audit, count = "1", item, population] =
    /^(?:audit-(\d+n\w+)|held-(\d+))-([\da-f]{20})(?:-([\da-f]{6}))?$/.exec(name) ?? [];
  const [position = 0, key = 0, size = 0, even_size = 0, next] = numbers.map(Number);
  const draw = numbers.length > 0 ? { position, key, size, even_size, next: next || undefined } : undefined;
  const read = item ? { item, audit, draw, population, count: Number(count) } : undefined;
  // The key ends in a checksum of its numbers.
  return read && writeKey(read) === cell.trim().toLowerCase() ? read : undefined;
}

export function textCell(inputs: Input[]): string {
  const text = inputs
    .map((input) => (inputs.length > 1 || input.node ? `${inputLabel(input)}: ${input.text}` : input.text))
    .join("\n");
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
