import type { Json } from "../../base/json.js";
import type { Origin } from "../../dataset/listing.js";
import { among, isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { Rule } from "../../extract/merge/types.js";
import { sourceOf, type ValueSource } from "../../extract/values/source.js";
import type { Evidence } from "../../extract/values/types.js";
import { numberFor, placesOf } from "../edits/pairing.js";
import { plainSpelling } from "../formats/spelling.js";
import type { Header, Row } from "../formats/table.js";
import type { StoredAnswer } from "../records.js";
import type { Editions } from "../store/editions.js";
import { writtenColumns } from "../store/editions.js";

const SOURCES: ValueSource[] = ["person", "learned", "model"];

/** All that there is to go by, for one extracted cell. */
export interface Clues {
  value: Json;
  /** The cells of `<property>Confidence`, `<property>Source` and `<property>Suggestion`. */
  stated: Record<"confidence" | "source" | "suggestion", Json>;
  /** To the row's text. */
  answer?: StoredAnswer;
  /** Undefined without the file of answers. */
  wasGiven?: boolean;
}

/** The columns say how things stood when the file was written. The stored answer shows a correction made since. */
export function originOfCell({ type }: Rule, clues: Clues): Origin & { evidence?: Evidence[] } {
  const { value, stated, answer, wasGiven } = clues;
  const confidence = typeof stated.confidence === "number" ? stated.confidence : undefined;
  const source = SOURCES.find((known) => known === stated.source);
  if (isEmpty(value)) {
    // A person has said that there is no value, or has cleared the one that was written.
    const isEmptied =
      source === "person" || sourceOf(answer?.by ?? "") === "person" || (source && !isEmpty(answer?.value));
    if (isEmpty(stated.suggestion)) return isEmptied ? { source: "person" } : {};
    return { source, confidence, suggestion: stated.suggestion, evidence: answer?.evidence };
  }
  const ownItems = itemsOf(value).filter(among(itemsOf(answer?.value ?? null), type));
  const isPersons = source === "person" || wasGiven || (answer && ownItems.length === 0);
  if (isPersons || (!type.list && !isEmpty(stated.suggestion))) return { source: "person" };
  if (!answer) return { source: source ?? (wasGiven === undefined ? undefined : "person"), confidence };
  const isOwn = among(ownItems, type);
  const evidence = answer.evidence?.filter((one) => !type.list || isOwn(one.value));
  return { source: source ?? sourceOf(answer.by), confidence, ownItems, evidence };
}

/**
 * Tells the cells that people had filled when the output was written. Their value alone cannot, as the model may
 * have given the same to another row with that text. The file may have been sorted since, so rows go by their cells.
 */
export function givenCells(editions: Editions, table: Header): (row: Row, column: number) => boolean {
  const [edition] = editions.list();
  if (!edition) return () => false;
  const places = placesOf(edition.columns, table.columns);
  const written = writtenColumns(edition);
  const identifying = [...places.entries()].filter(([was, now]) => now >= 0 && !written.includes(was));
  const keyOf = (cells: string[], side: 0 | 1, column: number): number =>
    numberFor([String(column), ...identifying.map((pair) => plainSpelling(cells[pair[side]] ?? ""))]);
  const keys = new Set<number>();
  for (const rows of editions.rows(edition)) {
    for (const { cells, own } of rows) {
      const given = edition.targets.filter(({ column }) => cells[column] && !own?.includes(column));
      for (const { column } of given) keys.add(keyOf(cells, 0, places[column] ?? -1));
    }
  }
  return ({ cells }, column) => keys.size > 0 && keys.has(keyOf(cells, 1, column));
}
