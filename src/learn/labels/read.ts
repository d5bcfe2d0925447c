import { extended, isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { nodeName } from "../../cdf/ids.js";
import type { NodeId } from "../../cdf/types.js";
import type { Learnable } from "../../dataset/training/data.js";
import { isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { TagIndex } from "../../extract/merge/links.js";
import { choicesOf } from "../../extract/values/choices.js";
import { coerce } from "../../extract/values/coerce.js";
import { isPlaceholder, isWordedPlaceholder } from "../../extract/values/placeholders.js";
import type { Conventions } from "../../extract/values/reading.js";
import { OWN_LABEL } from "../../extract/values/source.js";
import { tagKey } from "../../extract/values/tags.js";
import type { Field, Prediction } from "../../extract/values/types.js";
import type { Obstacle, Shape } from "../learners/types.js";

export type { Learnable };

export function shapeOf(field: Field): Shape {
  const { type, list, unit } = field.type;
  if (choicesOf(field) || type === "boolean") return list ? "classes" : "class";
  // Whole numbers may be codes. As for a text, the labels decide.
  if (type === "text" || (type.startsWith("int") && !unit)) return list ? "texts" : "text";
  return "other";
}

/** A person's value in the form of an answer, or why it cannot be one. An empty value says "there is none". */
export function readLabel(
  value: Json,
  { field, index }: Learnable,
  conventions: Conventions,
): { value: Json } | { problem: string } {
  const items = itemsOf(value).map((item) =>
    isNode(item) && field.type.type !== "json" ? codeOf(item, field, index) : item,
  );
  const result = coerce(
    field.type.list || items.length > 1 ? items : (items[0] ?? null),
    field,
    extended(conventions, { isLabel: true }),
  );
  // Where "Unknown" cannot be a value, it says that the record has none.
  if ("fault" in result && isOnly(value, isWordedPlaceholder)) return { value: null };
  return "fault" in result ? { problem: result.fault.message } : { value: comparable(result.value, field) };
}

/** A record's own label in `learnFrom`, as its answer. It is a person's word, so it is certain and never held. */
export function ownLabel(value: Json, learnable: Learnable, conventions: Conventions): Prediction | undefined {
  const label = readLabel(value, learnable, conventions);
  return "value" in label && !isEmpty(label.value) ? { value: label.value, by: OWN_LABEL, confidence: 1 } : undefined;
}

/**
 * What stands for a label that does not fit. Left out, it would flatter the accuracy: people will code such records
 * again, and whatever is written there is wrong. Undefined for one like "N/A", which is as good as blank.
 */
export function unfitLabel(value: Json): { value: null; isUnfit: true } | undefined {
  return saysNothing(value) ? undefined : { value: null, isUnfit: true };
}

export function saysNothing(value: Json): boolean {
  return isOnly(value, (text) => isPlaceholder(text) && !isWordedPlaceholder(text));
}

function isOnly(value: Json, test: (text: string) => boolean): boolean {
  return !isEmpty(value) && itemsOf(value).every((item) => typeof item === "string" && test(item.trim()));
}

export const UNFIT_REMEDY =
  "Correct them, or allow their values. Until then they lower the measured accuracy, except those like N/A, which count as blank.";

/** Tags are the same whatever their case and separators. */
export function comparable(value: Json, { isTag }: Field): Json {
  if (!isTag || value === null) return value;
  return Array.isArray(value) ? value.map((tag) => tagKey(String(tag))) : tagKey(String(value));
}

function isNode(item: Json): item is Json & NodeId {
  return isPlainObject(item) && typeof item.space === "string" && typeof item.externalId === "string";
}

function codeOf(node: NodeId, { choices }: Field, index: TagIndex | undefined): Json {
  const choice = index && choices?.find(({ value }) => index.find(String(value)).includes(nodeName(node)));
  return choice?.value ?? index?.tagOf(node) ?? node.externalId;
}

/** The cause and the remedy, with no label in it: values stay out of results and logs. */
export function describeObstacle(name: string, obstacle: Obstacle): string {
  switch (obstacle.reason) {
    case "type":
      return `${name} cannot be learned, as only classes, codes, texts and lists of them can.`;
    case "tooFewLabels": {
      const cause = `${name} has too few labels to learn from: ${obstacle.texts} different texts are coded, and it takes ${obstacle.needed}.`;
      return obstacle.unfit > obstacle.texts
        ? `${cause} Another ${obstacle.unfit} labels are outside the allowed values or do not fit the type: check allowedValues, the type and learnFrom.`
        : `${cause} Code more records, or check learnFrom.`;
    }
    case "singleClass":
      return `${name} cannot be learned, as all its coded records have the same value. Code some that have another.`;
    case "notInText":
      return `${name} cannot be learned: its labels hardly repeat, and only ${Math.round(obstacle.shareInText * 100)}% of them stand in their texts. Give it allowedValues, and code with those.`;
  }
}
