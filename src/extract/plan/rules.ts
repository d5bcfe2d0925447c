import type { Config, PropertyConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { viewName } from "../../cdf/ids.js";
import type { View, ViewProperty } from "../../cdf/types.js";
import { isEmpty } from "../merge/compare.js";
import type { Rule } from "../merge/types.js";
import type { Guidance } from "../values/types.js";
import { definitionSignature } from "./definition.js";
import { checkExamples, fieldOf } from "./fields.js";
import type { Findings } from "./findings.js";
import { learningOf } from "./learning.js";
import { storageId, underOneName, type Writability } from "./writability.js";

interface RuleContext {
  config: Config;
  source: View;
  target: View;
  guidance: Guidance;
  modelName: string;
  markers: string[];
  writability: Writability;
  findings: Findings;
}

/** A property to extract, with the config keys that name it and its target. */
interface PropertyEntry extends PropertyConfig {
  key: string;
  nameKey: string;
  targetKey: string;
}

const REFERENCE_TYPES = ["direct", "timeseries", "file", "sequence"];

export function resolveRules(context: RuleContext): Rule[] {
  const entries = entriesOf(context);
  if (entries.length === 0) {
    context.findings.refuse(
      "extraction.properties",
      `No property of ${viewName(context.target)} can be filled. Add one to the view, or name a targetView.`,
    );
  }
  const rules = entries.flatMap((entry, index) => {
    const isRepeat = entries.findIndex(({ property }) => property === entry.property) < index;
    if (isRepeat)
      return context.findings.refuse(entry.nameKey, `"${entry.property}" is listed twice. Keep one of them.`) ?? [];
    return ruleOf(entry, context) ?? [];
  });
  if (rules.length === entries.length) checkExamples(context.guidance, rules, context.findings);
  return rules;
}

function entriesOf(context: RuleContext): PropertyEntry[] {
  const { properties, propertiesToExtract, aiPropertyMapping = {} } = context.config.extraction;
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
  const names = propertiesToExtract?.length ? propertiesToExtract : fillableProperties(context);
  return names.map((property, index) => {
    const targetProperty = lookUp(aiPropertyMapping, property);
    const mappingKey = `extraction.aiPropertyMapping.${property}`;
    const key =
      propertiesToExtract?.length || !targetProperty ? `extraction.propertiesToExtract[${index}]` : mappingKey;
    return { property, targetProperty, key, nameKey: key, targetKey: targetProperty ? mappingKey : key };
  });
}

/** What an empty list stands for: the mapped properties, and every other one that a text could fill. */
function fillableProperties({ config, target, writability }: RuleContext): string[] {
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

function ruleOf(entry: PropertyEntry, context: RuleContext): Rule | undefined {
  const { source, target, guidance, findings } = context;
  const targetName = entry.targetProperty ?? entry.property;
  const stored = context.writability.claim(entry.targetKey, targetName);
  const described = [source, target].flatMap((view) => lookUp(view.properties, entry.property) ?? []);
  if (described.length === 0 && entry.targetProperty && !entry.description)
    findings.storedProperty(entry.nameKey, source, entry.property);
  if (!stored) return undefined;

  checkMode(entry, targetName, stored, findings);
  const field = fieldOf(entry, [...described, stored], stored.type, findings);
  return {
    name: entry.property,
    target: targetName,
    targetId: storageId(stored),
    type: stored.type,
    ...writePolicyOf(entry, context.config),
    isRequired: stored.nullable === false,
    markers: context.markers,
    field,
    definition: definitionSignature(field, guidance, context.modelName),
    lookup: lookupOf(entry, targetName, stored, context),
    learning: learningOf(entry, targetName, stored, context),
  };
}

/** Our values follow the text unless the mode that is named keeps them. Only the store knows which values are ours. */
function writePolicyOf(
  { writeMode, protectManualEdits, refreshOwnValues }: PropertyConfig,
  { stateStore }: Config,
): Pick<Rule, "mode" | "protectManualEdits" | "refillsRemoved" | "refreshOwnValues" | "isRefreshImplied"> {
  const keepsOwnValues = writeMode === "add_new_only" || writeMode === "append";
  const isRefreshImplied = refreshOwnValues === undefined && !keepsOwnValues && stateStore.enabled;
  return {
    mode: writeMode ?? "add_new_only",
    protectManualEdits: protectManualEdits === true,
    refillsRemoved: protectManualEdits === false,
    refreshOwnValues: refreshOwnValues ?? isRefreshImplied,
    isRefreshImplied,
  };
}

function checkMode(entry: PropertyEntry, targetName: string, stored: ViewProperty, findings: Findings): void {
  if (entry.writeMode === "append" && !stored.type.list) {
    findings.warnings.push(
      `${entry.key}.writeMode: "${targetName}" is not a list, so append keeps an existing value, as add_new_only does.`,
    );
  }
  if (entry.writeMode !== "overwrite" && !stored.type.list && !isEmpty(stored.defaultValue)) {
    findings.warnings.push(
      `${entry.targetKey}: "${targetName}" has a default, which counts as a value, so nodes that got it are not asked. Use writeMode: overwrite.`,
    );
  }
  if (entry.refreshOwnValues && stored.nullable === false) {
    findings.refuse(
      `${entry.key}.refreshOwnValues`,
      `"${targetName}" is required, so its value could never be withdrawn. Make it nullable, or turn this off.`,
    );
  }
}

function lookupOf(
  { key, lookup }: PropertyEntry,
  targetName: string,
  stored: ViewProperty,
  { config, findings }: RuleContext,
): Rule["lookup"] {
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
  const describedBy = ["name", "description"].filter((name) => lookUp(view.properties, name)?.container);
  if (lookup.spaces?.length) return { ...lookup, describedBy, spaces: lookup.spaces.toSorted() };
  const spaces = config.processing.spaces.toSorted();
  return { ...lookup, describedBy, ...(spaces.length > 0 ? { spaces, inheritsSpaces: true } : { spaces: undefined }) };
}
