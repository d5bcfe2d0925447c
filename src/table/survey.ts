import type { Clock } from "../base/clock.js";
import type { Rule } from "../extract/merge/types.js";
import type { Conventions } from "../extract/values/reading.js";
import type { Fault } from "../extract/values/types.js";
import type { Pipeline } from "../run/pipeline.js";
import type { RecordSource } from "./answering.js";
import { isOpen } from "./cells.js";
import { ColumnHabits } from "./formats/conventions.js";
import type { OpenTable, Row } from "./formats/table.js";
import type { Layout } from "./layout.js";
import { type RecordText, rowText } from "./records.js";

/** The input, and how it is to be read. */
export interface InputTable {
  table: OpenTable;
  layout: Layout;
  pipeline: Pipeline;
  isWanted(row: Row): boolean;
  /** The same without the filters on extracted columns and labels, which would leave none to learn from. */
  mayTeach(row: Row): boolean;
  clock: Clock;
}

/** An extracted column. */
export interface TargetColumn {
  rule: Rule;
  /** As the output spells it. */
  name: string;
  /** As the config does. */
  header: string;
  /** Its place in the input, or -1. */
  column: number;
}

/** A row, with the key of its text, or the reason that the text cannot be sent. It has neither if it is left alone. */
export interface SurveyedRow {
  row: Row;
  text?: string | Fault;
}

/** What a first pass over the rows finds. It holds no text. */
export interface Survey extends RecordSource {
  rowCount: number;
  /** Rows whose text cannot be sent. */
  refusedCount: number;
  longestCell: number;
  /** For each target. */
  formats: Conventions[];
  decimalSeparator: "." | ",";
  rows(): AsyncIterable<SurveyedRow[]>;
}

export function targetsOf({ table, layout, pipeline }: InputTable): TargetColumn[] {
  return layout.outputs.map(({ header, column = -1 }, index) => ({
    rule: pipeline.plan.rules[index] as Rule,
    name: table.columns[column] ?? header,
    header,
    column,
  }));
}

/** `isEdited` tells the cells that a person has settled in the output. */
export async function surveyOf(
  input: InputTable,
  isEdited: (row: Row, target: TargetColumn) => boolean,
): Promise<Survey> {
  const { table, pipeline } = input;
  const { rules, guidance } = pipeline.plan;
  const targets = targetsOf(input);
  const habits = targets.map(() => new ColumnHabits());
  const wholeFile = new ColumnHabits();
  let longestCell = 0;
  const texts: SurveyedRow["text"][] = [];
  const wanted = new Map<string, Rule[]>();
  let refusedCount = 0;

  for await (const rows of paced(input)) {
    for (const row of rows) {
      for (const [index, { column }] of targets.entries()) if (column >= 0) habits[index]?.see(row.cells[column] ?? "");
      for (const cell of row.cells) {
        longestCell = Math.max(longestCell, cell.length);
        if (table.delimiter !== ",") wholeFile.see(cell);
      }
      const text = input.isWanted(row) ? textIn(input, row) : undefined;
      texts.push(text && ("key" in text ? text.key : text.fault));
      if (!text) continue;
      const known = "key" in text ? wanted.get(text.key) : undefined;
      const needs = (each: TargetColumn): boolean =>
        isOpen(row.cells[each.column] ?? "", each.rule) && !isEdited(row, each);
      const open = targets.filter((each) => known?.includes(each.rule) || needs(each)).map(({ rule }) => rule);
      if ("key" in text) wanted.set(text.key, open.length === rules.length ? rules : open);
      else refusedCount++;
    }
  }

  async function* rows(): AsyncGenerator<SurveyedRow[]> {
    let index = 0;
    for await (const batch of paced(input)) yield batch.map((row) => ({ row, text: texts[index++] }));
  }
  return {
    ...{ wanted, refusedCount, longestCell, rows },
    rowCount: texts.length,
    formats: habits.map((each) => each.conventions(table.delimiter, guidance)),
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

export function textIn({ layout, pipeline }: InputTable, { cells }: Row): RecordText | undefined {
  const texts = layout.inputs.map(({ identifier, column }) => [identifier, cells[column]?.trim() ?? ""]);
  return rowText(pipeline.plan, Object.fromEntries(texts));
}

/** Lets timers and Ctrl-C be heard between batches. */
export async function* paced({ table, clock }: InputTable): AsyncGenerator<Row[]> {
  for (const rows of table.batches()) {
    yield rows;
    await new Promise<void>((resolve) => clock.after(0, resolve));
  }
}
