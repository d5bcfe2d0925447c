import type { Json } from "../../base/json.js";
import { partOf } from "../values/parts.js";
import type { Field } from "../values/types.js";

const COARSEST = 0.01;

/** Whether a person's 10.34 is the exact conversion 10.3421 in fewer digits, and within 1% of it. */
export function isRoundingOf(label: number, exact: number): boolean {
  const decimals = /\.(\d+)$/.exec(String(label))?.[1]?.length ?? 0;
  return Number(exact.toFixed(decimals)) === label && Math.abs(exact - label) <= Math.abs(exact) * COARSEST;
}

/** `value`, with each quantity in the digits of the `label` that rounds it, so that the two can be compared. */
export function roundedLike(label: Json, value: Json, field: Field): Json {
  const labels = [label].flat();
  if (Array.isArray(value)) return value.map((item) => roundedLike(label, item, field));
  if (field.parts && value !== null) {
    const labelsOf = (name: string): Json => labels.flatMap((one) => partOf(one, name));
    return Object.fromEntries(
      field.parts.map((part) => [part.name, roundedLike(labelsOf(part.name), partOf(value, part.name), part)]),
    );
  }
  if (!field.type.unit || typeof value !== "number" || labels.includes(value)) return value;
  return labels.find((one) => typeof one === "number" && isRoundingOf(one, value)) ?? value;
}
