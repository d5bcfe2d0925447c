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
  /** By row, with each key as its number. */
  const texts: (number | Fault | undefined)[] = [];
  const wanted: Rule[][] = [];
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
      const number = text && ("key" in text ? keys.add(text.key) : text.fault);
      texts.push(number);
      if (typeof number === "object") refusedCount++;
      if (typeof number !== "number") continue;
      const open = targets.filter((each) => wanted[number]?.includes(each.rule) || needs(row, each));
      wanted[number] = open.length === rules.length ? rules : open.map(({ rule }) => rule);
    }
  }

  async function* rows(): AsyncGenerator<ScannedRow[]> {
    let index = 0;
    const scanned = (row: Row, text?: number | Fault): ScannedRow => ({
      row,
      text: typeof text === "number" ? keys.at(text) : text,
    });
    for await (const batch of rowBatches(input)) yield batch.map((row) => scanned(row, texts[index++]));
  }
  return {
    ...{ keys, refusedCount, longestCell, rows },
    wanted: (key) => wanted[keys.indexOf(key)] ?? [],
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
