import { lookUp, signatureOf } from "../../base/data.js";
import { viewName } from "../../cdf/ids.js";
import type { Rule } from "../merge/types.js";
import { withParts } from "../values/parts.js";
import type { Field, Guidance } from "../values/types.js";

/** Covers what, besides the text, decides a property's answer. */
export function definitionSignature(field: Field, guidance: Guidance, modelName: string): string {
  const { customInstructions, template, examples } = guidance;
  const shown = examples.map(({ text, values }) => [text, lookUp(values, field.name)]);
  return signatureOf([modelName, customInstructions, template, shown, field, ...readingRules(field, guidance)]);
}

/** The rules as they were signed under 0.1.0's default model, if this is its successor, which takes over its answers. */
export function formerRules({ rules, guidance }: { rules: Rule[]; guidance: Guidance }, modelName: string): Rule[] {
  if (modelName !== "openai/gpt-6-luna") return [];
  return rules.map((rule) => ({
    ...rule,
    definition: definitionSignature(rule.field, guidance, "openai/gpt-4.1-mini"),
  }));
}

/** By property name, for the links. */
export function lookupSignatures(rules: Rule[]): Record<string, string> {
  return Object.fromEntries(
    rules.flatMap(({ name, lookup }) =>
      lookup
        ? [[name, signatureOf([viewName(lookup.view), [...new Set(lookup.matchOn)].sort(), lookup.offerChoices])]]
        : [],
    ),
  );
}

/**
 * A lookup enters a definition only where it differs from the first that the pipeline saw. Stored answers do not say
 * which lookup they had, and this way they keep their signature through an upgrade.
 */
export function withLookupsDefined(rules: Rule[], firstLookups: Record<string, string> | undefined): Rule[] {
  const lookups = lookupSignatures(rules);
  return rules.map((rule) => {
    const lookup = lookUp(lookups, rule.name);
    if (!lookup || lookup === (lookUp(firstLookups, rule.name) ?? lookup)) return rule;
    return { ...rule, definition: signatureOf([rule.definition, lookup]) };
  });
}

/** Only those that are set and apply to the field, so that one property's convention does not outdate another's answers. */
function readingRules(field: Field, guidance: Guidance): string[] {
  const has = (types: RegExp): boolean => withParts(field).some(({ type }) => types.test(type.type));
  return [
    has(/^(int|float)/) && guidance.decimalSeparator,
    has(/^(date|timestamp)$/) && guidance.dateOrder,
    has(/^timestamp$/) && guidance.timeZone,
    guidance.evidence === "require" && "quoted",
  ].filter((rule) => typeof rule === "string");
}
