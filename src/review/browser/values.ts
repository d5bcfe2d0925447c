import type { PropertyInfo, ReviewItem, Shown } from "../types.js";
import { about } from "./api.js";

export const NO_VALUE: Shown = { value: null, entries: [] };

const EXCERPT_LENGTH = 80;

export const targets = (): string[] => about.properties.map(({ name }) => name);

export function propertyOf({ property }: ReviewItem): PropertyInfo {
  return about.properties[targets().indexOf(property)] ?? { name: property, type: { type: "text" }, hasOptions: false };
}

export function isSame(one: Shown, other: Shown): boolean {
  return JSON.stringify(one.value) === JSON.stringify(other.value);
}

export function formatValue({ entries }: Shown): string {
  return entries.join("; ") || "no value";
}

export function excerptOf({ inputs }: ReviewItem): string {
  const text = inputs.map((input) => input.text).join(" · ");
  return text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text;
}
