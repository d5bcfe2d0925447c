import { isPlainObject, memoized } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { ReportRecord, ReportValue } from "../dataset/listing.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { Prediction } from "../learn/estimates/terms.js";
import { highlighted } from "./highlight.js";
import { labelOf, recordName } from "./labels.js";
import type { PageRow, PageValue } from "./page-data.js";
import { remarkOn } from "./reasons.js";

/** Most values are one of a few classes, so the rows share their lists. */
const labelsOfText = memoized((text) => itemsOf(text).map(labelOf), 10_000);
const labelsOf = (value: Json = null): string[] =>
  typeof value === "string" ? labelsOfText(value) : itemsOf(value).map(labelOf);
const unlessEmpty = (labels: string[]): string[] | undefined => (labels.length > 0 ? labels : undefined);

/** A record as the page gets it. What is absent or false is left out, as it is paid for in every row. */
export function rowOf(record: ReportRecord, hasEvidence: boolean): PageRow {
  const { inputs = [], properties, note, cells } = record;
  return {
    id: recordName(record),
    note,
    inputs: inputs.map((input) => ({ name: input.name, node: input.node, stretches: highlighted(input, properties) })),
    values: properties.map((value) => pageValue(value, hasEvidence && !note, inputs.length > 0)),
    cells: cells?.map((cell) => (typeof cell === "number" ? cell : labelsOf(cell).join(", ") || null)),
  };
}

/** What was predicted is left out where the value itself tells it. */
export function notePrediction(value: PageValue, { predicted, check, group }: Prediction): void {
  const { after, suggestion = [], source } = value;
  const labels = labelsOf(predicted as Json);
  const isOther = labels.join("\n") !== (after.length > 0 ? after : suggestion).join("\n");
  if (check || (source !== "person" && isOther)) value.predicted = labels;
  if (check) value.check = check;
  if (group !== undefined) value.group = group;
}

function pageValue(value: ReportValue, expectsQuotes: boolean, hasText: boolean): PageValue {
  const { target, before, after, isChanged, source, confidence, suggestion, fault, reason } = value;
  return {
    target,
    before: unlessEmpty(labelsOf(before)),
    after: labelsOf(after),
    suggestion: unlessEmpty(labelsOf(suggestion)),
    unquoted: expectsQuotes ? unlessEmpty(unquotedItems(value)) : undefined,
    amount: typeof after === "number" ? after : undefined,
    isChanged: isChanged || undefined,
    takenBack: unlessEmpty(labelsOf(value.undone)),
    isUndone: reason === "undone" || undefined,
    source,
    confidence,
    cause: fault?.cause,
    remark: remarkOn(value) || undefined,
    hasNoText: !hasText || undefined,
  };
}

function unquotedItems({ before, after, isChanged, ownItems, evidence = [] }: ReportValue): string[] {
  const earlier = new Set(labelsOf(before));
  const ours = ownItems ?? (isChanged ? itemsOf(after).filter((item) => !earlier.has(labelOf(item))) : []);
  // The quote of a link supports the tag in the text, which is not spelled as the node is.
  if (evidence.length > 0 && (!Array.isArray(after) || ours.some(isPlainObject))) return [];
  const quoted = new Set(evidence.flatMap(({ value }) => labelsOf(value)));
  return ours.map(labelOf).filter((label) => !quoted.has(label));
}
