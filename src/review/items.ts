// Which answers are shown together, and in what order.
import { hash } from "node:crypto";
import type { ReviewCandidate } from "../dataset/review.js";
import type { Draw } from "../extract/merge/review.js";
import type { Input } from "../extract/values/types.js";

/** One suggestion for one text. In an audit it has one candidate. */
export interface Item {
  id: string;
  candidates: ReviewCandidate[];
  /** Once they are read. Candidates that turn out to have changed are then gone. */
  inputs?: Input[];
  /** The suggestion as it is shown, once a filter has needed it. */
  entries?: string[];
  /** Where an audit drew it. */
  draw?: Draw;
}

const digestOf = (text: string): string => hash("sha256", text, "hex").slice(0, 20);

export function itemId(
  candidate: Pick<ReviewCandidate, "record" | "textHash" | "answer">,
  property: string,
  isAudit: boolean,
): string {
  const { record, textHash, answer } = candidate;
  return digestOf(JSON.stringify([property, textHash, answer.value, isAudit && record]));
}

export function itemsFrom(candidates: ReviewCandidate[], isAudit: boolean): Map<string, Item> {
  const items = new Map<string, Item>();
  for (const candidate of candidates) {
    const id = itemId(candidate, candidate.rule.name, isAudit);
    const item = items.get(id);
    if (item) item.candidates.push(candidate);
    else items.set(id, { id, candidates: [candidate] });
  }
  return items;
}

export const recordCount = (candidates: ReviewCandidate[]): number =>
  candidates.reduce((count, { rows }) => count + (rows?.length ?? 1), 0);

/**
 * A decision is worth most where many records share the text and the answer is in doubt. Among equals the suggestions
 * take turns, so that a rare one is not buried under a common one.
 */
export function mostInformativeFirst(items: Item[]): Item[] {
  const ranked = items.map((item) => {
    const { answer, rule } = item.candidates[0] as ReviewCandidate;
    return { item, rule, answer, worth: recordCount(item.candidates) * (1 - (answer.confidence ?? 0)), turn: 0 };
  });
  ranked.sort((a, b) => b.worth - a.worth);
  const turns = new Map<string, number>();
  ranked.forEach((one, at) => {
    if (one.worth !== ranked[at - 1]?.worth) turns.clear();
    const kind = `${one.rule.name} ${JSON.stringify(one.answer.value)}`;
    one.turn = turns.get(kind) ?? 0;
    turns.set(kind, one.turn + 1);
  });
  return ranked.sort((a, b) => b.worth - a.worth || a.turn - b.turn).map(({ item }) => item);
}
