import type { FilterConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { propertyPath } from "../../cdf/ids.js";
import type { Filter, View } from "../../cdf/types.js";
import type { Rule } from "../merge/types.js";
import type { Findings } from "./findings.js";
import { storageId } from "./writability.js";

const MOST_VALUES = 1000;

export function hasAnyInput(source: View, inputs: string[]): Filter {
  // A record with no text of its own may have some in a related node or a file.
  if (inputs.some((name) => !lookUp(source.properties, name))) return { matchAll: {} };
  const present = inputs.map((name) => ({ exists: { property: propertyPath(source, name) } }));
  return present.length === 1 && present[0] ? present[0] : { or: present };
}

export function userFilters(filters: FilterConfig[], source: View, findings: Findings): Filter[] {
  return filters
    .map((filter, index) => toFilter(`processing.filters[${index}]`, filter, source, findings))
    .filter((filter) => filter !== undefined);
}

export function warnOfFilteredTargets(filters: FilterConfig[], source: View, rules: Rule[], findings: Findings): void {
  for (const [index, { property: path }] of filters.entries()) {
    const property = path.length === 2 ? undefined : lookUp(source.properties, path.at(-1) ?? "");
    if (!property || !rules.some(({ targetId }) => targetId === storageId(property))) continue;
    findings.warnings.push(
      `processing.filters[${index}] is on the target ${path.at(-1)}. A node that stops matching once that is written gets no retry ` +
        "and no new text. To fill only empty targets, add_new_only is enough.",
    );
  }
}

function toFilter(key: string, filter: FilterConfig, source: View, findings: Findings): Filter | undefined {
  const { type, property: path, value = null } = filter;
  const [name] = path;
  if (name === undefined || path.length > 3) {
    return findings.refuse(`${key}.property`, "Give a property of the view, or a path such as [node, space].");
  }
  if (path.length === 1) findings.storedProperty(`${key}.property`, source, name);
  const property = path.length === 1 ? propertyPath(source, name) : path;
  if (type === "exists") return { exists: { property } };
  if (type === "not_exists") return { not: { exists: { property } } };
  if (type === "equals") return { equals: { property, value } };
  if (type === "prefix") return { prefix: { property, value: typeof value === "number" ? String(value) : value } };
  const values = Array.isArray(value) ? value : [value];
  if (values.length === 0 || values.length > MOST_VALUES) {
    return findings.refuse(`${key}.value`, `The list has ${values.length} values. Give 1 to ${MOST_VALUES}.`);
  }
  return { in: { property, values } };
}

/** A filter on a target or a label picks what is left to do, and would hide the very records that people have coded. */
export function filtersBesides(filters: FilterConfig[], names: (string | undefined)[]): FilterConfig[] {
  return filters.filter(({ property }) => !names.includes(property.at(-1)));
}
