import type { Config, PropertyConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import type { PropertyType, View, ViewProperty } from "../../cdf/types.js";
import type { LabelPlace, Learning, Rule } from "../merge/types.js";
import type { KeyedProperty } from "./fields.js";
import type { Findings } from "./findings.js";
import { storageId, type Writability } from "./writability.js";

interface Setting {
  config: Config;
  source: View;
  target: View;
  writability: Writability;
  findings: Findings;
}

const NEVER_LEARNED = ["float32", "float64", "date", "timestamp", "json"];
const CODES = ["text", "enum", "int32", "int64", "direct"];

/** How a property learns from people's values. Undefined where it does not. */
export function learningOf(
  configured: KeyedProperty,
  target: string,
  stored: ViewProperty,
  setting: Setting,
): Learning | undefined {
  const { key, minAccuracy, confidenceProperty, learnFrom = minAccuracy !== undefined } = configured;
  const { config, findings, writability } = setting;
  if (config.llm?.provider === "none") checkWithoutModel(configured, learnFrom !== false, stored, findings);
  if (learnFrom === false) {
    const dependent = (["minAccuracy", "confidenceProperty"] as const).filter((name) => configured[name] !== undefined);
    for (const name of dependent) {
      findings.refuse(
        `${key}.${name}`,
        "It is measured on records that people have coded. Set learnFrom, or remove it.",
      );
    }
    return undefined;
  }
  writability.claimBookkeeping(`${key}.confidenceProperty`, confidenceProperty, ["float64", "float32"]);
  const from = labelSource(`${key}.learnFrom`, learnFrom === true ? target : learnFrom, stored, setting);
  return from && { from, target: placeOf(setting.target, target, stored), minAccuracy, confidenceProperty };
}

export function learns({ minAccuracy, learnFrom = minAccuracy !== undefined }: PropertyConfig): boolean {
  return learnFrom !== false;
}

/** As `checkWithoutModel`, for a caller that has no view to tell the types. */
export function checkSomethingAnswers({ llm, extraction: { properties = [] } }: Config, findings: Findings): void {
  if (llm?.provider !== "none" || (properties.length > 0 && properties.every(learns))) return;
  findings.refuse(
    "llm.provider",
    "It is none, so each of extraction.properties needs learnFrom. Set it, or name a model.",
  );
}

export function canBeLearned({ allowedValues }: PropertyConfig, { type }: PropertyType): boolean {
  return allowedValues !== undefined || !NEVER_LEARNED.includes(type);
}

function checkWithoutModel(
  configured: KeyedProperty,
  learns: boolean,
  { type }: ViewProperty,
  findings: Findings,
): void {
  const remedy = "name a model in llm.provider, or remove the property";
  if (!canBeLearned(configured, type)) {
    findings.refuse(configured.key, `A ${type.type} cannot be learned, and llm.provider is none. So ${remedy}.`);
  } else if (!learns) {
    findings.refuse(
      configured.key,
      `Nothing can answer "${configured.property}", as llm.provider is none. Set learnFrom, ${remedy}.`,
    );
  }
}

function labelSource(key: string, name: string, stored: ViewProperty, setting: Setting): LabelPlace | undefined {
  const { config, source, target, findings } = setting;
  const view = lookUp(target.properties, name) ? target : source;
  const property = findings.storedProperty(key, view, name);
  if (!property) return undefined;
  const id = storageId(property);
  const inputs = config.extraction.textProperty.flatMap((input) => lookUp(source.properties, input) ?? []);
  if (inputs.some((input) => storageId(input) === id)) {
    return findings.refuse(
      key,
      `"${name}" is also an input, so every record would give its own answer away. Name the property that people have coded.`,
    );
  }
  if (!canHoldLabels(property, stored)) {
    const [has, wanted] = [property, stored].map(({ type }) => type.type + (type.list ? "[]" : ""));
    return findings.refuse(
      key,
      `"${name}" has the type ${has}, and the target has ${wanted}. Name a property of that type, or of text.`,
    );
  }
  const [held, wanted] = [property.type.unit?.externalId, stored.type.unit?.externalId];
  if (held && wanted && held !== wanted) {
    return findings.refuse(key, `"${name}" is in ${held}, and the target in ${wanted}. Name a property in that unit.`);
  }
  return placeOf(view, name, property);
}

function placeOf({ space, externalId, version }: View, name: string, property: ViewProperty): LabelPlace {
  const { type, defaultValue } = property;
  const blanks = [defaultValue, type.unknownValue].filter((value) => value !== undefined && value !== null);
  return { view: { space, externalId, version }, name, id: storageId(property), type, blanks };
}

/** Labels may be kept in another type than the target's: a code as text, a link as its tag. */
function canHoldLabels({ type: held }: ViewProperty, { type: wanted }: ViewProperty): boolean {
  if (held.list && !wanted.list) return false;
  if (held.type === wanted.type || held.type === "text") return true;
  if (wanted.type.startsWith("float")) return /^(int|float)/.test(held.type);
  return CODES.includes(held.type) && CODES.includes(wanted.type);
}

/** The properties whose labels are in a place that the pipeline itself writes to. */
export function learningFromTargets(rules: Rule[]): Rule[] {
  return rules.filter(({ learning }) => rules.some(({ targetId }) => targetId === learning?.from.id));
}

/** The other properties that learn, with the place of their labels. */
export function codedElsewhere(rules: Rule[]): { name: string; from: LabelPlace }[] {
  const shared = learningFromTargets(rules);
  return rules.flatMap((rule) =>
    rule.learning && !shared.includes(rule) ? [{ name: rule.name, from: rule.learning.from }] : [],
  );
}
