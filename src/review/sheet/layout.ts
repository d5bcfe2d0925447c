import type { Input } from "../../extract/values/types.js";
import { inputLabel } from "../../report/input-label.js";
import type { Shown } from "../types.js";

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
  /** How many records the row stood for. */
  count: number;
}

export function writeKey({ item, audit, count }: RowKey): string {
  return audit ? `audit-${audit}-${item}` : `held-${count}-${item}`;
}

export function readKey(cell: string): RowKey | undefined {
  const [, audit, count = "1", item] =
    /^(?:audit-(\d+n\d+)|held-(\d+))-([\da-f]{20})$/.exec(cell.trim().toLowerCase()) ?? [];
  return item ? { item, audit, count: Number(count) } : undefined;
}

export function textCell(inputs: Input[]): string {
  const text = inputs
    .map((input) => (inputs.length > 1 || input.node ? `${inputLabel(input)}: ${input.text}` : input.text))
    .join("\n");
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** A list's items are parted by semicolons, unless that could be misread. */
export function valueCell({ value, entries }: Shown): string {
  const isPlain = !Array.isArray(value) || entries.every((entry) => !/[;,|\n[]/.test(entry));
  return isPlain ? entries.join("; ") : JSON.stringify(value);
}
