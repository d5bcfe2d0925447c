import { lookUp } from "../base/data.js";
import { writeCell } from "./formats/cells.js";
import { NO_HISTORY } from "./history/history.js";
import type { InputTable } from "./input-table.js";
import { type FilledRow, Output } from "./output.js";
import { scanInput } from "./scan.js";
import type { AnswersFile } from "./store/answers-file.js";
import type { WrittenRow } from "./store/snapshots.js";

/** Format 1 kept no snapshot of its output. This works out what it wrote, so that corrections in it can be found. */
export async function recordFormat1Output(input: InputTable, file: AnswersFile, isInPlace: boolean): Promise<void> {
  const scan = await scanInput(input, NO_HISTORY);
  const output = new Output({
    ...{ input, scan, history: NO_HISTORY, store: file },
    answerIn: (state, { name }) => lookUp(state?.answers, name),
  });
  await output.addErrorColumnIfNeeded(false);
  const asWritten = ({ written, filled }: FilledRow): WrittenRow => {
    // In place, a cell that equals the answer may be ours.
    const own = filled.filter(
      ({ cell, stored }) => cell && cell === writeCell(stored?.value ?? null, scan.decimalSeparator),
    );
    if (isInPlace) return { ...written, own: own.map(({ target }) => target.index) };
    // The input may have changed since. Unless its cell is one to overwrite, it outranks an edit in the output.
    const overwritten = filled.flatMap(({ target }) => (target.rule.mode === "overwrite" ? target.index : []));
    return { ...written, given: Object.fromEntries(overwritten.map((index) => [index, written.given?.[index] ?? ""])) };
  };
  async function* batches(): AsyncGenerator<{ written: WrittenRow[] }> {
    for await (const rows of output.batches()) yield { written: rows.map(asWritten) };
  }
  for await (const _ of file.snapshots.record(output.shape, batches()));
}
