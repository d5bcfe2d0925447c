import { lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Rule } from "../extract/merge/types.js";
import { sourceOf } from "../extract/values/source.js";
import type { Fault } from "../extract/values/types.js";
import { isOpen, isSettled, nextValue, peoplesCell } from "./cells.js";
import { type CellFormat, valueInCell, writeCell } from "./formats/cells.js";
import type { CellHistory } from "./history/history.js";
import { removedItems, withoutRemoved } from "./history/removed.js";
import type { StoredAnswer, TextState } from "./records.js";
import type { Correction, Decided } from "./store/snapshots.js";

/** One extracted cell of the input, and all that bears on it. */
export interface CellToFill {
  rule: Rule;
  cell: string;
  format: CellFormat;
  history: CellHistory;
  /** The key of the row's text, or why it cannot be sent. Undefined if it has none, or is filtered out. */
  text?: string | Fault;
  isFilteredOut: boolean;
  state?: TextState;
  answer?: StoredAnswer;
}

export interface FilledCell {
  cell: string;
  /** `person`: the cell shows their correction. Undefined where it is as the input has it, and not ours. */
  owner?: "person" | "extractor";
  /** What this run put in. */
  value?: Json;
  /** The answer that this run wrote or holds. */
  answer?: StoredAnswer;
  /** Why a cell that wanted a value has none. */
  fault?: Fault | "pending";
  correction?: Correction;
  decided?: Decided;
}

/** Merges the answer into the cell by the write mode. It never puts back what a person has removed from that cell. */
export function fillCell(toFill: CellToFill, decimalSeparator: "." | ","): FilledCell {
  const { rule, history, text, state, format } = toFill;
  const { correction } = history;
  if (correction && isSettled(history)) {
    const value = valueInCell(correction.cell, rule.type, format);
    const removed = removedItems(toFill.answer?.value ?? null, value, rule.type, correction.removed);
    return { cell: correction.cell, owner: "person", correction: { ...correction, removed } };
  }
  const keepsOwn = history.own !== undefined && !isRefilled(toFill);
  const cell = keepsOwn ? toFill.cell : peoplesCell(toFill.cell, history);
  const filled: FilledCell = { cell, correction, owner: keepsOwn ? "extractor" : correction && "person" };
  const answer = toFill.answer && permitted(toFill.answer, rule, correction);
  if (!answer) {
    const failure = typeof text === "string" ? (lookUp(state?.failure?.faults, rule.name) ?? "pending") : text;
    return Object.assign(filled, { decided: history.decided, fault: isOpen(cell, rule) ? failure : undefined });
  }
  const next = answer.isHeld ? undefined : nextValue(cell, answer.value, rule, format);
  if (next && "problem" in next) return { ...filled, fault: { cause: "invalid_value", message: next.problem } };
  if (next)
    Object.assign(filled, { value: next.value, cell: writeCell(next.value, decimalSeparator), owner: "extractor" });
  const review = lookUp(state?.decisions, rule.name);
  const isSuggested = answer.isHeld && !isEmpty(answer.value);
  if (!next && !((isSuggested || review) && isOpen(cell, rule))) return filled;
  const removed = review && removedItems(review.answer.value, review.value, rule.type);
  return Object.assign(filled, { answer, decided: review && { key: review.text_hash, cell: filled.cell, removed } });
}

/**
 * Whether our value in an input that is an earlier output makes way for the answer to the present text. A reviewed
 * text's always does, so that a decision can be taken back, and so does one in doubt after an audit.
 * With no answer, only a value that outlived its text goes.
 */
function isRefilled({ rule, history, answer, state, isFilteredOut }: CellToFill): boolean {
  if (answer) return rule.refreshOwnValues || state?.decisions !== undefined || answer.audit !== undefined;
  return rule.refreshOwnValues && history.own?.isTextChanged === true && !isFilteredOut;
}

function permitted(answer: StoredAnswer, { type, refillsRemoved }: Rule, correction?: Correction): StoredAnswer {
  if (!correction?.removed || refillsRemoved || sourceOf(answer.by) === "person") return answer;
  const value = withoutRemoved(answer.value, correction.removed, type);
  return { ...answer, value, isHeld: isEmpty(value) ? undefined : answer.isHeld };
}
