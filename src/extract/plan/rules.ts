import type { Config, PropertyConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { didYouMean } from "../../base/suggest.js";
import { viewName } from "../../cdf/ids.js";
import type { View, ViewProperty } from "../../cdf/types.js";
import { predecessorsOf } from "../../models/default-model.js";
import { isEmpty } from "../merge/compare.js";
import type { Rule } from "../merge/types.js";
import type { Guidance } from "../values/types.js";
import { definitionSignature } from "./definition.js";
import { checkExamples, fieldOf } from "./fields.js";
import type { Findings } from "./findings.js";
import { learningOf } from "./learning.js";
import { storageId, underOneName, type Writability } from "./writability.js";

interface Setting {
  config: Config;
  source: View;
  target: View;
  guidance: Guidance;
  modelName: string;
  writability: Writability;
  findings: Findings;
}

/** A property to extract, with the config keys that name it and its target. */
interface Wish extends PropertyConfig {
  key: string;
  nameKey: string;
  targetKey: string;
}

const REFERENCE_TYPES = ["direct", "timeseries", "file", "sequence"];

export function resolveRules(setting: Setting): Rule[] {
  const wishes = wishesOf(setting);
  if (wishes.length === 0) {
    setting.findings.refuse(
      "extraction.properties",
      `No property of ${viewName(setting.target)} can be filled. Add one to the view, or name a targetView.`,
    );
  }
  const rules = wishes.flatMap((wish, index) => {
    const isRepeat = wishes.findIndex(({ property }) => property === wish.property) < index;
    if (isRepeat)
      return setting.findings.refuse(wish.nameKey, `"${wish.property}" is listed twice. Keep one of them.`) ?? [];
    return ruleOf(wish, setting) ?? [];
  });
  if (rules.length === wishes.length) checkExamples(setting.guidance, rules, setting.findings);
  return rules;
}

function wishesOf(setting: Setting): Wish[] {
  const { properties, propertiesToExtract, aiPropertyMapping = {} } = setting.config.extraction;
  if (properties?.length) {
    return properties.map((property, index) => {
      const key = `extraction.properties[${index}]`;
      return {
        ...property,
        key,
        nameKey: `${key}.property`,
        targetKey: `${key}.${property.targetProperty ? "targetProperty" : "property"}`,
      };
    });
  }
  const names = propertiesToExtract?.length ? propertiesToExtract : fillableProperties(setting);
  for (const unused of Object.keys(aiPropertyMapping).filter((name) => !names.includes(name))) {
    setting.findings.warnings.push(
      `extraction.aiPropertyMapping.${unused} is ignored, as propertiesToExtract does not list it.${didYouMean(unused, names)}`,
    );
  }
  return names.map((property, index) => {
    const targetProperty = lookUp(aiPropertyMapping, property);
    const mappingKey = `extraction.aiPropertyMapping.${property}`;
    const key =
      propertiesToExtract?.length || !targetProperty ? `extraction.propertiesToExtract[${index}]` : mappingKey;
    const defaults = { writeMode: "add_new_only", protectManualEdits: false, refreshOwnValues: false } as const;
    return { property, targetProperty, ...defaults, key, nameKey: key, targetKey: targetProperty ? mappingKey : key };
  });
}

/** What an empty list stands for: the mapped properties, and every other one that a text could fill. */
function fillableProperties({ config, target, writability }: Setting): string[] {
  const { aiPropertyMapping = {}, aiTimestampProperty } = config.extraction;
  const taken = [...Object.entries(aiPropertyMapping).flat(), aiTimestampProperty];
  const takenIds = taken.flatMap((name) => lookUp(target.properties, name ?? "") ?? []).map(storageId);
  const others = underOneName(target).filter(
    ([name, property]) =>
      !REFERENCE_TYPES.includes(property.type.type) &&
      !takenIds.includes(storageId(property)) &&
      !writability.obstacle(name, property),
  );
  return [...Object.keys(aiPropertyMapping), ...others.map(([name]) => name)];
}

function ruleOf(wish: Wish, setting: Setting): Rule | undefined {
  const { source, target, guidance, findings } = setting;
  const targetName = wish.targetProperty ?? wish.property;
  const stored = setting.writability.claim(wish.targetKey, targetName);
  const described = [source, target].flatMap((view) => lookUp(view.properties, wish.property) ?? []);
  if (described.length === 0 && wish.targetProperty && !wish.description)
    findings.storedProperty(wish.nameKey, source, wish.property);
  if (!stored) return undefined;

  checkMode(wish, targetName, stored, findings);
  const field = fieldOf(wish, [...described, stored], stored.type, findings);
  return {
    name: wish.property,
    target: targetName,
    targetId: storageId(stored),
    type: stored.type,
    mode: wish.writeMode,
    protectManualEdits: wish.protectManualEdits,
    refreshOwnValues: wish.refreshOwnValues,
    field,
    definition: definitionSignature(field, guidance, setting.modelName),
    formerDefinitions: predecessorsOf(setting.modelName).map((name) => definitionSignature(field, guidance, name)),
    lookup: lookupOf(wish, targetName, stored, findings),
    learning: learningOf(wish, targetName, stored, setting),
  };
}

function checkMode(wish: Wish, targetName: string, stored: ViewProperty, findings: Findings): void {
  if (wish.writeMode === "append" && !stored.type.list) {
    findings.warnings.push(
      `${wish.key}.writeMode: "${targetName}" is not a list, so append keeps an existing value, as add_new_only does.`,
    );
  }
  if (wish.writeMode !== "overwrite" && !stored.type.list && !isEmpty(stored.defaultValue)) {
    findings.warnings.push(
      `${wish.targetKey}: "${targetName}" has a default, which counts as a value, so nodes that got it are not asked. Use writeMode: overwrite.`,
    );
  }
  if (wish.refreshOwnValues && stored.nullable === false) {
    findings.refuse(
      `${wish.key}.refreshOwnValues`,
      `"${targetName}" is required, so its value could never be withdrawn. Make it nullable, or turn this off.`,
    );
  }
}

function lookupOf({ key, lookup }: Wish, targetName: string, stored: ViewProperty, findings: Findings): Rule["lookup"] {
  const isLink = stored.type.type === "direct";
  if (isLink && !lookup) {
    return findings.refuse(
      `${key}.lookup`,
      `"${targetName}" is a direct relation. List it under extraction.properties with lookup: {view, matchOn}.`,
    );
  }
  if (!lookup) return undefined;
  if (!isLink)
    return findings.refuse(
      `${key}.lookup`,
      `"${targetName}" is not a direct relation. Remove the lookup, or choose another target.`,
    );
  const view = findings.view(`${key}.lookup.view`, lookup.view);
  if (!view) return undefined;
  const matchKey = `${key}.lookup.matchOn`;
  if (lookup.matchOn.length === 0)
    findings.refuse(matchKey, "The list is empty. Name the properties that hold the tag or code.");
  for (const name of lookup.matchOn.filter((name) => name !== "externalId")) {
    const type = findings.storedProperty(matchKey, view, name)?.type.type;
    if (type && !["text", "enum", "int32", "int64"].includes(type)) {
      findings.refuse(matchKey, `"${name}" has the type ${type}. Name a text or integer property, or externalId.`);
    }
  }
  return { ...lookup, describedBy: ["name", "description"].filter((name) => lookUp(view.properties, name)?.container) };
}
