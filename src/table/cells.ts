import type { Json } from "../base/json.js";
import { isEmpty, isSame } from "../extract/merge/compare.js";
import { appendsItems, isWritable, mergeAnswer, type Ownership, type Policy } from "../extract/merge/merge.js";
import { type CellFormat, readCell } from "./formats/cells.js";

/** The write modes meet the input's cells anew in each run, so none of them is ours. */
const NOTHING_OURS: Ownership = { own: [], others: [], textHash: "", isRefresh: false };

/** Whether an answer could change the cell. One such as "approx. 5" is filled, though it is no number. */
export function isOpen(cell: string, policy: Policy): boolean {
  const present = readCell(cell, policy.type, {});
  return isWritable(policy, "value" in present ? present.value : cell, NOTHING_OURS);
}

/** The cell's value after the answer has met it. Undefined if it stays, so that it keeps its spelling. */
export function nextValue(
  cell: string,
  answer: Json,
  policy: Policy,
  format: CellFormat,
): { value: Json } | { problem: string } | undefined {
  if (isEmpty(answer)) return undefined;
  const present = readCell(cell, policy.type, format);
  if ("problem" in present && appendsItems(policy)) return { problem: `Nothing was appended. ${present.problem}` };
  const current = "value" in present ? present.value : cell;
  const value = mergeAnswer(policy, current, answer, NOTHING_OURS);
  return isSame(value, current, policy.type) ? undefined : { value };
}
