// RAW keeps where a quote stands, and never its words. They are read from the present text, so none outlives it.
import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Evidence, Input } from "../values/types.js";
import { isSame } from "./compare.js";
import type { StoredAnswer } from "./property-state.js";
import type { Rule, Snapshot } from "./types.js";

export type RecordText = Pick<Snapshot, "inputs" | "textHash">;

/** A value with its quote, as the provenance lists it. */
export type ListedQuote = { value: Json; quote?: string; node?: string };

/** The answer's evidence with its words, or none once the text has changed or is gone. */
export function evidenceIn(answer: StoredAnswer | undefined, text: RecordText | undefined): Evidence[] {
  return text && answer?.text_hash === text.textHash ? withWords(answer.evidence ?? [], text.inputs) : [];
}

/** `inputs` must be the text that the evidence was found in. */
export function withWords(evidence: Evidence[], inputs: Input[]): Evidence[] {
  return evidence.flatMap((found) => {
    // A single input keeps its hash under another name.
    const input = inputs.length === 1 ? inputs[0] : inputs.find(({ name }) => name === found.input);
    const quote = found.quote || (input?.isUnread ? "" : input?.text.slice(found.start, found.end));
    return quote ? [{ ...found, quote }] : [];
  });
}

/** Where a listed quote stands in the text. One from a file that was not read is taken to be still there. */
export function locate({ value, quote, node }: ListedQuote, inputs: Input[]): Evidence | undefined {
  if (!quote) return undefined;
  const input = inputs.find((one) => (one.isUnread ? one.node === node : one.text.includes(quote)));
  if (!input) return undefined;
  const start = Math.max(0, input.text.indexOf(quote));
  return { value, quote, input: input.name, start, end: start + quote.length, ...(input.node && { node: input.node }) };
}

/** The words of the present text that support one of our values: the latest answer's, or else the provenance's. */
export function evidenceFor(
  value: Json,
  type: Rule["type"],
  { answer, listed }: { answer?: StoredAnswer; listed: ListedQuote[] },
  text: RecordText,
): Evidence[] {
  const said = answer?.links?.find(({ node }) => isSame(node, value, type))?.mention ?? value;
  const latest = evidenceIn(answer, text).filter((found) => isSame(found.value, said, type));
  const earlier = listed.filter((one) => isSame(one.value, value, type));
  const found = latest.length > 0 ? latest : earlier.flatMap((one) => locate(one, text.inputs) ?? []);
  // A finding has a quote for each of its parts.
  return found.filter(({ part }, index) => part || index === 0).map((one) => ({ ...one, value }));
}

/** A target's entries in the provenance, with each quote replaced by its place, to be stored with a decision. */
export function withoutQuotes(entries: Json, inputs: Input[]): Json {
  return mapEntries(entries, (entry) => {
    if (typeof entry.quote !== "string") return entry;
    const { input = "", start = 0, end = 0 } = locate({ value: null, quote: entry.quote }, inputs) ?? {};
    return { ...entry, quote: null, quote_at: { input, start, end } };
  });
}

/** The reverse, given the same text. */
export function withQuotes(entries: Json, inputs: Input[]): Json {
  return mapEntries(entries, ({ quote_at: place, ...entry }) => {
    if (!isPlainObject(place)) return entry;
    const [found] = withWords([{ ...(place as Evidence), quote: "" }], inputs);
    return { ...entry, quote: found?.quote ?? null };
  });
}

export function hasQuotes(entries: Json): boolean {
  return Array.isArray(entries) && entries.some((entry) => isPlainObject(entry) && typeof entry.quote === "string");
}

function mapEntries(entries: Json, convert: (entry: Record<string, Json>) => Json): Json {
  if (!Array.isArray(entries)) return entries;
  return entries.map((entry) => (isPlainObject(entry) ? convert(entry as Record<string, Json>) : entry));
}
