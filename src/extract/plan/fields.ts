import type { Config, PartConfig, PropertyConfig } from "../../base/config/schema.js";
import type { Problem } from "../../base/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import type { PropertyType, ViewProperty } from "../../cdf/types.js";
import type { Rule } from "../merge/types.js";
import { UnitCatalogue } from "../units/catalogue.js";
import { coerce } from "../values/coerce.js";
import type { Choice, Field, Guidance } from "../values/types.js";
import type { Findings } from "./findings.js";

export type KeyedProperty = PropertyConfig & { key: string };
type Typed = Pick<KeyedProperty, "key" | "type" | "unit" | "fields" | "allowedValues">;

const STORED_TYPES: Record<string, PropertyType["type"]> = { integer: "int64", number: "float64" };
/** With their quotes, this many still fit one strict schema. */
const MOST_PARTS = 40;

/** The type of a file's column or a finding's part, which no view gives. */
export function statedType({
  unit,
  fields,
  type = fields ? "json[]" : unit ? "number" : "text",
}: Omit<Typed, "key">): PropertyType {
  const single = type.replace("[]", "");
  const stored = STORED_TYPES[single] ?? (single as PropertyType["type"]);
  return { type: stored, list: single !== type, ...(unit && isNumber(stored) && { unit: { externalId: unit } }) };
}

const isNumber = (type: PropertyType["type"]): boolean => /^(int|float)/.test(type);

/** How the model is asked about a property. The first of `described` that has a name or description gives it. */
export function fieldOf(
  configured: KeyedProperty,
  described: ViewProperty[],
  type: PropertyType,
  findings: Findings,
): Field {
  const title = described.find(({ name }) => name?.trim())?.name;
  const isLink = type.type === "direct";
  const field: Field = {
    name: configured.property,
    title: title?.replace(/\W/g, "").toLowerCase() === configured.property.toLowerCase() ? undefined : title,
    description: configured.description ?? described.find(({ description }) => description?.trim())?.description,
    type: isLink
      ? { type: "text", list: type.list, maxListSize: type.maxListSize }
      : essentialsOf(withUnit(configured, type, findings)),
    parts: partsOf(configured, type, findings),
  };
  const choices = choicesOf(configured, field, findings);
  return { ...field, choices, isTag: (isLink && !choices) || undefined };
}

function withUnit({ key, unit }: Typed, type: PropertyType, findings: Findings): PropertyType {
  const refuse = (message: string): PropertyType => findings.refuse(`${key}.unit`, message) ?? type;
  if (!unit) return type;
  if (!isNumber(type.type))
    return refuse(`Only a number has a unit, and this has the type ${type.type}. Change the type, or remove the key.`);
  if (!/^\w+:\S+$/.test(unit)) return refuse(UnitCatalogue.standard.adviceOn(unit));
  if (!type.unit) return { ...type, unit: { externalId: unit } };
  if (type.unit.externalId === unit) return type;
  return refuse(
    `The view stores this property in ${type.unit.externalId}, so that is what is written. Remove the key.`,
  );
}

function partsOf({ key, fields }: KeyedProperty, { type }: PropertyType, findings: Findings): Field[] | undefined {
  const refuse = (message: string): undefined => findings.refuse(`${key}.fields`, message);
  if (!fields) return undefined;
  if (type !== "json")
    return refuse(`The target has the type ${type}. Name a json or json[] target, or remove the key.`);
  if (fields.length === 0) return refuse("It is empty. List the parts, or remove the key.");
  if (fields.length > MOST_PARTS) return refuse(`It lists ${fields.length} parts. Keep at most ${MOST_PARTS}.`);
  const repeated = fields.find(({ name }, index) => fields.findIndex((other) => other.name === name) < index);
  if (repeated) return refuse(`"${repeated.name}" is listed twice. Keep one of them.`);
  return fields.map((part, index) => partField({ ...part, key: `${key}.fields[${index}]` }, findings));
}

function partField(part: PartConfig & { key: string }, findings: Findings): Field {
  const { key, name, description } = part;
  const type = essentialsOf(withUnit(part, statedType(part), findings));
  if (type.type === "json")
    findings.refuse(`${key}.type`, "A part holds a plain value. List its own parts beside it instead.");
  if (!/^\p{L}[\p{L}\p{N}_ -]*$/u.test(name)) {
    findings.refuse(
      `${key}.name`,
      `"${name}" will not do. Begin with a letter, and use letters, digits, spaces, _ and -.`,
    );
  }
  return { name, description, type, choices: choicesOf(part, { name, type }, findings) };
}

/** The units that the config names and `catalogue` lacks. A view's own are CDF's to check. */
export function unknownUnits({ extraction }: Config, catalogue: UnitCatalogue): Problem[] {
  return (extraction.properties ?? []).flatMap(({ unit, fields = [] }, index) => {
    const key = `extraction.properties[${index}]`;
    const named = [{ key, unit }, ...fields.map(({ unit }, place) => ({ key: `${key}.fields[${place}]`, unit }))];
    return named.flatMap(({ key, unit }) =>
      unit && !catalogue.unit(unit) ? [{ key: `${key}.unit`, message: catalogue.adviceOn(unit) }] : [],
    );
  });
}

/** Leaves out what CDF may add to a type over time, which must not count as a changed definition. */
function essentialsOf(given: PropertyType): PropertyType {
  const { type, list, maxListSize, maxTextSize, values, unknownValue, unit } = given;
  return { type, list: list || undefined, maxListSize, maxTextSize, values, unknownValue, unit };
}

function choicesOf({ key, allowedValues }: Typed, field: Field, findings: Findings): Choice[] | undefined {
  if (!allowedValues) return undefined;
  const refuse = (message: string): undefined => findings.refuse(`${key}.allowedValues`, message);
  const given: [string | number, string | null][] = Array.isArray(allowedValues)
    ? allowedValues.map((value) => [value, null])
    : Object.entries(allowedValues);
  if (given.length === 0) return refuse("It is empty. List the values, or remove the key.");
  const isText = field.type.type === "text";
  const single = { ...field, type: { ...field.type, list: false } };
  return given.flatMap(([raw, meaning]): Choice[] => {
    // Any text can be a code, even one such as "NA" that would otherwise read as no value.
    const result = isText ? { value: String(raw) } : coerce(raw, single, {});
    if ("fault" in result)
      return refuse(`${JSON.stringify(raw)} cannot be written to the target: ${result.fault.message}`) ?? [];
    const { value } = result;
    if (typeof value === "string" || typeof value === "number") return [{ value, meaning: meaning ?? undefined }];
    return refuse(`A ${field.type.type} property takes no list of values. Remove the key.`) ?? [];
  });
}

export function checkExamples(guidance: Guidance, rules: Rule[], findings: Findings): void {
  const names = rules.map(({ name }) => name);
  guidance.examples.forEach(({ values }, index) => {
    for (const [name, value] of Object.entries(values)) {
      const key = `prompt.examples[${index}].values.${name}`;
      const field = rules.find((rule) => rule.name === name)?.field;
      const result = field && coerce(value, field, guidance);
      if (!result)
        findings.refuse(key, `"${name}" is not extracted.${didYouMean(name, names)} Use one of: ${listNames(names)}.`);
      else if ("fault" in result)
        findings.refuse(key, `The example shows a value that would be rejected: ${result.fault.message}`);
    }
  });
}
