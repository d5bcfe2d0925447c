import type { Rule } from "../extract/merge/types.js";
import type { Fault } from "../extract/values/types.js";
import type { RecordSource } from "./answering.js";
import { needsAnswer } from "./cells.js";
import type { CellFormat } from "./formats/cells.js";
import { ConventionDetector } from "./formats/conventions.js";
import type { Row } from "./formats/table.js";
import type { History } from "./history/history.js";
import { type InputTable, rowBatches, type TargetColumn, targetsOf, textIn } from "./input-table.js";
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
  const texts: ScannedRow["text"][] = [];
  const wanted = new Map<string, Rule[]>();
  let refusedCount = 0;

  for await (const rows of rowBatches(input)) {
    for (const row of rows) {
      for (const [index, { column }] of targets.entries())
        if (column >= 0) detectors[index]?.see(row.cells[column] ?? "");
      for (const cell of row.cells) {
        longestCell = Math.max(longestCell, cell.length);
        if (table.delimiter !== ",") wholeFile.see(cell);
      }
      const text = input.isWanted(row) ? textIn(input, row) : undefined;
      texts.push(text && ("key" in text ? text.key : text.fault));
      if (!text) continue;
      const known = "key" in text ? wanted.get(text.key) : undefined;
      const open = targets.filter((each) => known?.includes(each.rule) || needs(row, each)).map(({ rule }) => rule);
      if ("key" in text) wanted.set(text.key, open.length === rules.length ? rules : open);
      else refusedCount++;
    }
  }

  async function* rows(): AsyncGenerator<ScannedRow[]> {
    let index = 0;
    for await (const batch of rowBatches(input)) yield batch.map((row) => ({ row, text: texts[index++] }));
  }
  return {
    ...{ wanted, refusedCount, longestCell, rows },
    rowCount: texts.length,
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
