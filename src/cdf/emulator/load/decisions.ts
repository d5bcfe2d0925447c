import { isoTime } from "../../../base/clock.js";
import { chunks, lookUp, signatureOf } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import { distinct, isEmpty, itemsOf, targetValue } from "../../../extract/merge/compare.js";
import { appendsItems } from "../../../extract/merge/merge.js";
import { type NodeReview, type Review, standing } from "../../../extract/merge/review.js";
import type { Rule, Snapshot } from "../../../extract/merge/types.js";
import { keyOf } from "../../../extract/plan/snapshot.js";
import { readSnapshots } from "../../../pipeline/commit/fresh.js";
import { readPipelineState } from "../../../pipeline/operate/pipeline-state.js";
import { metadataBefore } from "../../../pipeline/review/edit.js";
import { ReviewWriter } from "../../../pipeline/review/writing.js";
import { rowKey } from "../../../pipeline/state/tables.js";
import type { Call } from "../../../run/call.js";
import { readCellAt } from "../../../table/formats/cells.js";
import { findColumn } from "../../../table/formats/columns.js";
import { conventionsOf } from "../../../table/formats/conventions.js";
import { noteColumnsOf, notesIn } from "../../../table/formats/notes.js";
import { isFilled } from "../../../table/formats/row.js";
import type { Row } from "../../../table/formats/table.js";
import { authorOfCell } from "../../../table/history/history.js";
import type { TextState } from "../../../table/records.js";
import { nodeName } from "../../ids.js";
import { MAX_NODES_A_REQUEST } from "../../nodes.js";
import { withAnswersOf } from "./output.js";
import type { ReadTable } from "./rows.js";

/** The reviewer's name on a correction that was typed into the file. */
const IN_FILE = "file";

type Decision = Pick<Review, "value" | "verdict" | "answer"> & { reviewer?: string };

/**
 * Stores an output's review decisions and corrections as the pipeline's decisions, and writes them to the nodes. They
 * then train without measuring, and no run fills what a person has emptied. Returns how many were new.
 */
export async function loadDecisions(call: Call, read: ReadTable): Promise<number> {
  const { pipeline, store } = await readPipelineState(call);
  const { plan } = pipeline;
  const cdf = call.cdf();
  const time = isoTime(cdf.serverNow());
  await store.reviews.loadAll(cdf);
  const finders = new Map(plan.rules.map((rule) => [rule, decisionFinder(read, rule)]));
  let count = 0;
  await withAnswersOf(read.file, async (answers) => {
    for (const part of chunks(read.records, MAX_NODES_A_REQUEST)) {
      const snapshots = await readSnapshots(
        cdf,
        plan,
        part.map(({ id }) => id),
      );
      const states = answers?.read([...snapshots.values()].map(({ textHash }) => keyOf(textHash)));
      for (const [rule, find] of finders) {
        const reviews = part.flatMap(({ id, row }): NodeReview[] => {
          const snapshot = snapshots.get(nodeName(id));
          const decision = snapshot && find(row, states?.get(keyOf(snapshot.textHash)));
          if (!decision || snapshot.inputs.length === 0) return [];
          const review = { ...nodeReviewOf(decision, rule, snapshot, time), ...metadataBefore(plan, rule, snapshot) };
          const earlier = store.reviews.get(rowKey(id), rule.targetId);
          // A decision made in the project outranks the file's.
          if (earlier?.id === review.id || standing(earlier, snapshot)?.id.startsWith("load-") === false) return [];
          return [{ ...review, sequence: (earlier?.sequence ?? 0) + 1 }];
        });
        await store.reviews.put(cdf, reviews);
        await new ReviewWriter(cdf, plan, { rule, field: rule.field }, store).write(reviews);
        count += reviews.length;
      }
    }
  });
  return count;
}

/** Finds a person's decision or correction in a row's cell. An original label is neither. */
function decisionFinder(
  { table, history, options }: ReadTable,
  rule: Rule,
): (row: Row, state: TextState | undefined) => Decision | undefined {
  const column = findColumn(table, rule.target) ?? findColumn(table, rule.name);
  if (column === undefined) return () => undefined;
  const name = table.columns[column] ?? "";
  const noteColumns = noteColumnsOf(table, name);
  const conventions = conventionsOf(table, column, options);
  return (row, state) => {
    const past = history.at(row, name);
    const author = authorOfCell(row, noteColumns, past);
    const isBlank = !isFilled(row.cells[column] ?? "");
    if (author === "label" && !isBlank) return undefined;
    const review = lookUp(state?.decisions, rule.name);
    // A blank beside a suggestion is held. Without the answers file, only its Source tells that a person emptied it.
    const isEmptied = past.correction?.cell.trim() === "" || (!state && notesIn(row, noteColumns)[1] === "person");
    const isTyped = isBlank ? isEmptied : author === "correction";
    const reading = isTyped ? readCellAt(row, column, rule.type, { ...conventions, field: rule.field }) : review;
    // A file has a link's tags, and not its nodes.
    if (!reading || "problem" in reading || (rule.lookup && !isEmpty(reading.value))) return undefined;
    if (!isTyped) return review;
    const { value = null, by = "", definition = "" } = lookUp(state?.answers, rule.name) ?? {};
    return {
      value: reading.value,
      verdict: isBlank ? "no_value" : "corrected",
      answer: { value, model: by, definition },
    };
  };
}

function nodeReviewOf(
  { value, verdict, answer, reviewer = IN_FILE }: Decision,
  rule: Rule,
  snapshot: Snapshot,
  time: string,
): Omit<NodeReview, "provenance_before" | "confidence_before"> {
  const before = targetValue(snapshot, rule.target);
  const items: Json[] = appendsItems(rule) ? distinct([...itemsOf(before), ...itemsOf(value)], rule.type) : [];
  return {
    ...{ id: `load-${signatureOf([snapshot.textHash, value])}`, reviewer, time },
    ...{ property: rule.name, text_hash: snapshot.textHash, value, verdict, answer },
    ...{ instance_space: snapshot.id.space, instance_external_id: snapshot.id.externalId, target_id: rule.targetId },
    ...{ before, after: items.length > 0 ? items : value, is_written: false },
  };
}
