// Values as a person sees, picks and types them.
import type { Json } from "../base/json.js";
import { isEmpty, itemsOf } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import { unitOf } from "../extract/units/scale.js";
import { choicesOf } from "../extract/values/choices.js";
import { coerce } from "../extract/values/coerce.js";
import type { Conventions } from "../extract/values/reading.js";
import type { Field } from "../extract/values/types.js";
import { agree } from "../learn/index.js";
import { comparable, type Learnable, shapeOf } from "../learn/labels/read.js";
import { readCell } from "../table/formats/cells.js";
import type { Checked, PropertyInfo, Shown } from "./types.js";

export const entryOf = (item: Json): string => (typeof item === "object" ? JSON.stringify(item) : String(item));

export function shown(value: Json): Shown {
  return { value: isEmpty(value) ? null : value, entries: itemsOf(value).map(entryOf) };
}

export function describeProperty({ rule, field, index }: Learnable): PropertyInfo {
  const hasOptions = choicesOf(field) !== undefined || index !== undefined;
  return { name: rule.name, description: field.description, type: rule.type, hasOptions, form: formOf(field) };
}

/** What a person must know to type a value: its unit, or a finding's keys. */
function formOf(field: Field): string | undefined {
  if (!field.parts) return field.type.unit && `in ${unitOf(field.type)}, or with another unit`;
  const keys = field.parts.map((part) => {
    const detail =
      choicesOf(part)
        ?.map(({ value }) => value)
        .join(", ") ?? unitOf(part.type);
    return detail ? `${part.name} (${detail})` : part.name;
  });
  return `with the keys ${keys.join(", ")}`;
}

/** The value that a person means. A link must name exactly one node. */
export function checkValue({ field, index }: Learnable, given: Json, conventions: Conventions): Checked {
  const result = coerce(given, field, conventions);
  if ("fault" in result) return { problem: result.fault.message };
  for (const tag of index ? itemsOf(result.value).map(String) : []) {
    const matches = index?.find(tag) ?? [];
    if (matches.length === 0) return { problem: `"${tag}" matches no node.` };
    if (matches.length > 1) return { problem: `"${tag}" matches several nodes: ${matches.join(", ")}.` };
  }
  return shown(result.value);
}

/** The same for a sheet's cell, where a list's items share one cell and a locale has its own words. */
export function checkCell(reviewed: Learnable, cell: string, conventions: Conventions): Checked {
  const { type } = reviewed.field;
  const whole = choicesOf(reviewed.field) && checkValue(reviewed, cell, conventions);
  if (whole && "value" in whole) return whole;
  // An enum's items are checked afterwards, by name and meaning as well.
  const reading = readCell(cell, type.type === "enum" ? { type: "text", list: type.list } : type, {
    ...conventions,
    needsZone: true,
  });
  return "problem" in reading ? reading : checkValue(reviewed, reading.value, conventions);
}

/** A correction that equals the suggestion confirms it, or an audit would count a right answer as wrong. */
export function verdictOn({ field }: Learnable, suggestion: Json, value: Json): Pick<Review, "verdict" | "value"> {
  if (isEmpty(value)) return { verdict: "no_value", value: null };
  const isSuggested = agree(shapeOf(field), comparable(value, field), comparable(suggestion, field));
  return { verdict: isSuggested ? "confirmed" : "corrected", value };
}
