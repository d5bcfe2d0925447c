// How an answer meets one cell of the input. The write modes are applied to it anew in each run.
import { memoized } from "../base/data.js";
import type { Json } from "../base/json.js";
import { isEmpty, isSame } from "../extract/merge/compare.js";
import { appendsItems, isWritable, mergeAnswer, type Ownership, type Policy } from "../extract/merge/merge.js";
import type { Rule } from "../extract/merge/types.js";
import { type CellFormat, readCell, valueInCell } from "./formats/cells.js";
import type { CellHistory } from "./history/history.js";

/** Our own values are taken out of a cell before it is filled again, so none of what is left is ours. */
const NOTHING_OURS: Ownership = { own: [], others: [], textHash: "", isRefresh: false };
const CELLS_REMEMBERED = 1000;

/** A person has set or cleared the cell, for the text that its row has now. No answer changes it. */
export function isSettled({ correction }: CellHistory): boolean {
  return correction !== undefined && !correction.isOutdated;
}

/** The cell without our own value. */
export function peoplesCell(cell: string, { correction, own }: CellHistory): string {
  return correction?.cell ?? own?.given ?? cell;
}

/** Most cells are blank, or hold one of a few codes. */
const openCells = new WeakMap<Policy, (cell: string) => boolean>();

/** Whether an answer could change the cell. */
export function isOpen(cell: string, policy: Policy): boolean {
  const test =
    openCells.get(policy) ??
    memoized((text) => isWritable(policy, valueInCell(text, policy.type, {}), NOTHING_OURS), CELLS_REMEMBERED);
  openCells.set(policy, test);
  return test(cell);
}

export function needsAnswer(cell: string, rule: Rule, history: CellHistory): boolean {
  const keepsOwnValue = history.own !== undefined && !rule.refreshOwnValues;
  return !isSettled(history) && isOpen(keepsOwnValue ? cell : peoplesCell(cell, history), rule);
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
