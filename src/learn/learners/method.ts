import { isWordedPlaceholder } from "../../extract/values/placeholders.js";
import { MOST_CLASSES } from "./classifier.js";
import { spansOfLabel } from "./spans.js";
import { tokensOf } from "./text.js";
import type { Method, Obstacle, Shape, Value } from "./types.js";
import { itemsOf, votesOf } from "./values.js";

/** Distinct texts. */
export const FEWEST_LABELS = 10;
/** So many labels show whether they stand in their texts. */
const LABELS_INSPECTED = 1000;

export interface LabelledText {
  text: string;
  value: Value;
}

export type Approach = { method: Method; obstacle?: undefined } | { method?: undefined; obstacle: Obstacle };

/** `labels` has one for each distinct text, in no telling order. `unfit` counts the labels that were left out. */
export function approachFor(shape: Shape, labels: readonly LabelledText[], unfit: number): Approach {
  if (shape === "other") return { obstacle: { reason: "type" } };
  if (labels.length < FEWEST_LABELS) {
    return { obstacle: { reason: "tooFewLabels", texts: labels.length, needed: FEWEST_LABELS, unfit } };
  }
  const values = labels.map(({ value }) => value);
  const [commonest, second] = votesOf(shape, values);
  if (!second) return { obstacle: { reason: "singleClass", value: commonest?.value ?? null } };
  if (shape === "class" || shape === "classes") return { method: shape };
  const shareInText = shareThatStands(labels);
  const shareRepeated = shareThatRepeats(values);
  // Numbers that stand in their texts, or hardly repeat, are amounts and no codes.
  const isNumeric = typeof values.flatMap(itemsOf)[0] === "number";
  if (isNumeric && (shareInText >= 0.5 || shareRepeated < 0.5)) return { obstacle: { reason: "type" } };
  // Spans come first, since a tagger also finds values that nobody has written yet.
  if (shareInText >= 0.9 || (shareInText >= 0.5 && shareInText >= shareRepeated)) {
    return { method: shape === "text" ? "span" : "spans" };
  }
  if (shareRepeated >= 0.5) return { method: shape === "text" ? "class" : "classes" };
  return { obstacle: { reason: "notInText", shareInText } };
}

/** A tagger finds parts of the text, so to it a label such as "Unknown" says that there is none. */
export function asSpans(label: Value): Value {
  return itemsOf(label).every((item) => isWordedPlaceholder(String(item))) ? null : label;
}

function shareThatStands(labels: readonly LabelledText[]): number {
  const stated = labels.filter(({ value }) => itemsOf(asSpans(value)).length > 0).slice(0, LABELS_INSPECTED);
  return (
    stated.filter(({ text, value }) => spansOfLabel(tokensOf(text), itemsOf(value).map(String))).length / stated.length
  );
}

/** Estimates how often a new record's value is among the classes that would be learned. */
function shareThatRepeats(values: readonly Value[]): number {
  const items = values.flatMap(itemsOf);
  const classes = votesOf("text", items).slice(0, MOST_CLASSES);
  return classes.reduce((sum, { count }) => sum + (count > 1 ? count : 0), 0) / items.length;
}
