import { isPlainObject } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { PropertyType } from "../cdf/types.js";
import type { ColumnRecord, StoredValue } from "../dataset/columns.js";
import { isPerson } from "../extract/merge/authorship.js";
import { itemsOf } from "../extract/merge/compare.js";
import { unitOf } from "../extract/units/scale.js";
import { readChoice } from "../extract/values/choices.js";
import { coerce } from "../extract/values/coerce.js";
import { partOf } from "../extract/values/parts.js";
import type { Conventions } from "../extract/values/reading.js";
import { saysNothing } from "../learn/index.js";
import { nodeFor } from "./asking.js";
import { meansNoValue } from "./scoring/match.js";
import type { Sampling, Subject } from "./scoring/types.js";
import { isBlankNone } from "./subjects.js";

const EMPTY_LIST = /^\s*\[\s*]\s*$/;
const REMEDY = "Correct the label or the property's type, or name it in --none.";

/** Why a value is not scored, or what to know about one that is. */
export type Remark = "machine" | "unknown" | "correction" | "unreadable" | "heldDecision";

/** `items` is absent where the record is not scored, and empty for "no value". */
export interface Label {
  items?: Json[];
  remark?: Remark;
}

/** What a record is scored against. `seen` has the record as each config reads it, the first config's first. */
export function labelOf(subject: Subject, seen: ColumnRecord[], sampling: Sampling, conventions: Conventions): Label {
  const values = seen.flatMap((record) => record.get(subject.label) ?? []);
  const [stored] = values as [StoredValue];
  if (stored.author === "decision")
    return { items: itemsOf(stored.value), remark: stored.isAudit ? undefined : "heldDecision" };

  const isNone = meansNoValue(stored.value ?? [], sampling.matching) || isEmptyList(stored.value);
  const isBlank = !isNone && isAsGoodAsBlank(stored, subject);
  if (isBlank && !isBlankNone(subject, sampling.labelling)) return {};
  const authors = values.map(({ author }) => author);
  const notPerson = authors.find((author) => !isPerson(author));
  if (notPerson) return { remark: notPerson as Remark };
  if (subject.learns && authors.includes("correction")) return { remark: "correction" };
  if (isBlank || isNone) return { items: [] };

  const { value, type } = stored.read(subject.type, REMEDY, subject);
  if (value === null) return isBlankNone(subject, sampling.labelling) ? { items: [] } : {};
  const stated = itemsOf(value).filter((item) => !meansNoValue(item, sampling.matching));
  const items = stated.flatMap((item) =>
    [converted(item, type, subject, conventions)].filter((one) => one !== undefined),
  );
  if (items.length < stated.length || (items.length > 1 && !subject.type.list)) return { remark: "unreadable" };
  return { items: items.map((item) => asFinding(asChoice(item, subject), subject)) };
}

/** Whether every `--listed-in` column that applies to the property names it. */
export function isListed({ name, label }: Subject, record: ColumnRecord, { labelling }: Sampling): boolean {
  const namesIn = (source: string): Json[] =>
    itemsOf(record.get(source)?.read({ type: "text", list: true }, REMEDY).value ?? null);
  return labelling.listings
    .filter(({ properties }) => properties?.includes(name) ?? true)
    .every(({ source }) => namesIn(source).some((listed) => listed === name || listed === label));
}

function isEmptyList(value: Json): boolean {
  return Array.isArray(value) ? value.length === 0 : typeof value === "string" && EMPTY_LIST.test(value);
}

/** Training takes a default value for a blank, and also a label like "N/A" unless that is one of the classes. */
function isAsGoodAsBlank({ value, isDefault }: StoredValue, subject: Subject): boolean {
  if (value === null) return true;
  const isClass = (item: Json): boolean => subject.choices?.some((one) => one === asChoice(item, subject)) === true;
  return subject.learns === true && (isDefault || (saysNothing(value) && !itemsOf(value).some(isClass)));
}

/** A label may be stored in another type than its target: a number as text or in another unit, a link as its tag. */
function converted(
  item: Json,
  from: PropertyType,
  { name, type, index }: Subject,
  conventions: Conventions,
): Json | undefined {
  const isOtherUnit = type.unit && from.unit && from.unit.externalId !== type.unit.externalId;
  if (from.type === type.type && !isOtherUnit) return item;
  const stated = isOtherUnit ? `${Number(item).toExponential()} ${unitOf(from)}` : item;
  const plain = from.type === "direct" && isPlainObject(item) ? String(item.externalId) : stated;
  if (index) return nodeFor(plain, index);
  if (type.type === "text" || type.type === "enum") return typeof plain === "object" ? undefined : String(plain);
  const result = coerce(plain, { name, type: { ...type, list: false } }, conventions);
  return "value" in result ? (result.value ?? undefined) : undefined;
}

/** A labelled finding's parts are read as an answer's are: "3 cm" is 30 in mm. One that does not fit stays, as a miss. */
function asFinding(item: Json, { parts }: Subject): Json {
  if (!parts || !isPlainObject(item)) return item;
  return Object.fromEntries(
    parts.map(({ name, field }) => {
      const result = coerce(partOf(item, name), field, {});
      return [name, "value" in result ? result.value : partOf(item, name)];
    }),
  );
}

/** "MECHANICAL" is the class `mechanical`, in a label as in an answer. */
function asChoice(item: Json, { name, type, choices }: Subject): Json {
  if (!choices || typeof item === "object") return item;
  const allowed = choices.map((value) => ({ value }));
  const reading = readChoice(String(item), allowed, { name, type });
  return "value" in reading ? reading.value : item;
}
