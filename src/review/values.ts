// Values as a person sees them. Each entry is written in the config's conventions, and reads back as its value.
import { isPlainObject, lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { ReviewedProperty } from "../dataset/review.js";
import { isEmpty, itemsOf } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import { unitOf } from "../extract/units/scale.js";
import { choicesOf } from "../extract/values/choices.js";
import { readTimestamp } from "../extract/values/dates.js";
import type { Conventions } from "../extract/values/reading.js";
import type { Choice, Field } from "../extract/values/types.js";
import { zoneOffsetMs } from "../extract/values/zones.js";
import { agree } from "../learn/index.js";
import { comparable, type Learnable, shapeOf } from "../learn/labels/read.js";
import { writeCell } from "../table/formats/cells.js";
import type { PropertyInfo, Shown } from "./types.js";

export interface EditedProperty extends ReviewedProperty {
  conventions: Conventions;
  /** The classes that people have coded, where free text is used as a class. Another must be confirmed. */
  classes?: Choice[];
}

export function shown({ field, conventions }: EditedProperty, value: Json): Shown {
  const entries = itemsOf(value).map((item) =>
    writeCell(withLocalTimes(item, field, conventions), conventions.decimalSeparator ?? "."),
  );
  return { value: isEmpty(value) ? null : value, entries };
}

/** For a sheet. A number has its unit. A list's items are parted by semicolons, unless that could be misread. */
export function valueCell(edited: EditedProperty, value: Json): string {
  const { entries } = shown(edited, value);
  const unit = unitOf(edited.field.type);
  const isMisread = (item: Json): boolean => typeof item === "object" || /[;,|\n[]/.test(String(item));
  if (!Array.isArray(value) || !value.some(isMisread))
    return entries.map((entry) => (unit ? `${entry} ${unit}` : entry)).join("; ");
  return edited.field.type.type === "json" ? `[${entries.join()}]` : JSON.stringify(entries);
}

function withLocalTimes(value: Json, { type, parts }: Field, conventions: Conventions): Json {
  if (Array.isArray(value)) return value.map((item) => withLocalTimes(item, { name: "", type, parts }, conventions));
  if (type.type === "timestamp" && typeof value === "string") return localTime(value, conventions);
  if (!parts || !isPlainObject(value)) return value;
  return Object.fromEntries(
    parts.map((part) => [part.name, withLocalTimes(lookUp(value, part.name) ?? null, part, conventions)]),
  );
}

/** It names its offset only where it must: with no `timeZone`, and in the hour that autumn repeats. */
function localTime(timestamp: string, { timeZone }: Conventions): string {
  const instantMs = Date.parse(timestamp);
  if (Number.isNaN(instantMs)) return timestamp;
  const offsetMs = timeZone ? zoneOffsetMs(instantMs, timeZone) : 0;
  const clock = new Date(instantMs + offsetMs).toISOString().replace("T", " ");
  const time = clock.replace(/(:00)?\.000Z|Z/, "");
  if (!timeZone) return `${time} UTC`;
  const offset = new Date(Math.abs(offsetMs)).toISOString().slice(11, 16);
  return "value" in readTimestamp(time, { timeZone }) ? time : `${time} ${offsetMs < 0 ? "-" : "+"}${offset}`;
}

/** What stands beside a value: its unit, or its time zone. */
export function unitShown({ field: { type }, conventions }: EditedProperty): string | undefined {
  return type.type === "timestamp" ? conventions.timeZone : unitOf(type);
}

/** The allowed values, or the known classes. */
export function knownValues({ field, classes }: EditedProperty): Choice[] | undefined {
  const booleans = field.type.type === "boolean" ? [{ value: "true" }, { value: "false" }] : undefined;
  return choicesOf(field) ?? booleans ?? classes;
}

export function describeProperty(edited: EditedProperty): PropertyInfo {
  const { rule, field, index } = edited;
  const hasOptions = knownValues(edited) !== undefined || index !== undefined;
  const { title, description } = field;
  const [unit, form] = [unitShown(edited), formOf(field)];
  return { name: rule.name, title, description, type: rule.type, hasOptions, unit, form };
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

/** A correction that equals the suggestion confirms it, or an audit would count a right answer as wrong. */
export function verdictOn(
  { field, index }: Learnable,
  suggestion: Json,
  value: Json,
): Pick<Review, "verdict" | "value"> {
  if (isEmpty(value)) return { verdict: "no_value", value: null };
  const meaningOf = (given: Json): Json =>
    index ? itemsOf(given).map((tag) => index.find(String(tag)).join() || tag) : comparable(given, field);
  const isSuggested = agree(index ? "classes" : shapeOf(field), meaningOf(value), meaningOf(suggestion));
  return { verdict: isSuggested ? "confirmed" : "corrected", value };
}

export function isAlike(reviewed: EditedProperty, one: Json, other: Json): boolean {
  return one === null || other === null ? one === other : verdictOn(reviewed, one, other).verdict === "confirmed";
}
