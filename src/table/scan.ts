import type { Rule } from "../extract/merge/types.js";
import type { Fault } from "../extract/values/types.js";
import type { RecordSource } from "./answering.js";
import { needsAnswer } from "./cells.js";
import type { CellFormat } from "./formats/cells.js";
import { ConventionDetector } from "./formats/conventions.js";
import type { Row } from "./formats/table.js";
import type { History } from "./history/history.js";
import { type InputTable, rowBatches, type TargetColumn, targetsOf, textIn } from "./input-table.js";
import { KeyList } from "./key-list.js";
import { learningTargetsOf, ownLabelIn } from "./label-columns.js";

/** A row, with the key of its text, or the reason that the text cannot be sent. It has neither if it is left alone. */
export interface ScannedRow {
  row: Row;
  text?: string | Fault;
}

/** What a first pass over the rows finds. It holds no text. */
export interface InputScan extends RecordSource {
  rowCount: number;
  /** Rows whose text cannot be sent. */
  refusedCount: number;
  longestCell: number;
  /** For each target. */
  formats: CellFormat[];
  decimalSeparator: "." | ",";
  rows(): AsyncIterable<ScannedRow[]>;
}

export async function scanInput(input: InputTable, history: History): Promise<InputScan> {
  const { table, pipeline } = input;
  const { rules, guidance } = pipeline.plan;
  const targets = targetsOf(input);
  const learners = learningTargetsOf(input);
  const needs = (row: Row, { rule, name, column }: TargetColumn): boolean =>
    needsAnswer(row.cells[column] ?? "", rule, history.at(row, name)) &&
    !learners.some((learner) => learner.rule === rule && ownLabelIn(row, learner, history, guidance));
  const detectors = targets.map(() => new ConventionDetector());
  const wholeFile = new ConventionDetector();
  let longestCell = 0;
  const keys = new KeyList();
  /** By batch and row: the number of its text's key, or -1. */
  const numbers: Int32Array[] = [];
  /** By line. */
  const refused = new Map<number, Fault>();
  /** By the number of a key, where they are not all the rules. */
  const fewer = new Map<number, Rule[]>();
  const wantedBy = (number: number): Rule[] => (number < 0 ? [] : (fewer.get(number) ?? rules));

  for await (const rows of rowBatches(input)) {
    const own = new Int32Array(rows.length).fill(-1);
    numbers.push(own);
    for (const [at, row] of rows.entries()) {
      for (const [index, { column }] of targets.entries())
        if (column >= 0) detectors[index]?.see(row.cells[column] ?? "");
      for (const cell of row.cells) {
        longestCell = Math.max(longestCell, cell.length);
        if (table.delimiter !== ",") wholeFile.see(cell);
      }
      const text = input.isWanted(row) ? textIn(input, row) : undefined;
      if (text && "fault" in text) refused.set(row.line, text.fault);
      if (!text || "fault" in text) continue;
      const known = wantedBy(keys.indexOf(text.key));
      const open = targets.filter((each) => known.includes(each.rule) || needs(row, each)).map(({ rule }) => rule);
      own[at] = keys.add(text.key);
      if (open.length < rules.length) fewer.set(own[at], open);
      else fewer.delete(own[at]);
    }
  }

  async function* rows(): AsyncGenerator<ScannedRow[]> {
    let index = 0;
    for await (const batch of rowBatches(input)) {
      const own = numbers[index++];
      yield batch.map((row, at) => {
        const number = own?.[at] ?? -1;
        return { row, text: number < 0 ? refused.get(row.line) : keys.at(number) };
      });
    }
  }
  return {
    ...{ keys, longestCell, rows },
    wanted: (key) => wantedBy(keys.indexOf(key)),
    rowCount: numbers.reduce((sum, { length }) => sum + length, 0),
    refusedCount: refused.size,
    formats: detectors.map((each, at) => ({ ...each.conventions(table.delimiter, guidance), field: rules[at]?.field })),
    // A file whose own numbers have decimal commas goes back to a spreadsheet that wants them.
    decimalSeparator: guidance.decimalSeparator ?? wholeFile.decimalSeparator ?? ".",
    async *batches() {
      for await (const batch of rows()) {
        yield batch.flatMap(({ row, text }) =>
          typeof text === "string" ? { key: text, read: () => textIn(input, row) } : [],
        );
      }
    },
  };
}
