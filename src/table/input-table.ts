import type { Clock } from "../base/clock.js";
import type { Rule } from "../extract/merge/types.js";
import type { Pipeline } from "../run/pipeline.js";
import type { CsvConfig } from "./config.js";
import type { OpenTable, Row } from "./formats/table.js";
import type { Layout } from "./layout.js";
import { type RecordText, rowText } from "./records.js";

/** The input, and how it is to be read. */
export interface InputTable {
  table: OpenTable;
  /** By column: what stands for a blank in it. A target's marks are cleared in `table`, so that those cells are filled. */
  blankMarks: Map<number, string>;
  config: CsvConfig;
  layout: Layout;
  pipeline: Pipeline;
  isWanted(row: Row): boolean;
  /** The same without the filters on extracted columns and labels, which would leave none to learn from. */
  mayTrain(row: Row): boolean;
  clock: Clock;
}

/** An extracted column. */
export interface TargetColumn {
  rule: Rule;
  /** As the output spells it. */
  name: string;
  /** As the config does. */
  header: string;
  /** Its index in the input, or -1. */
  column: number;
}

export function targetsOf({ table, layout, pipeline }: InputTable): TargetColumn[] {
  return layout.outputs.map(({ header, column = -1 }, index) => ({
    rule: pipeline.plan.rules[index] as Rule,
    name: table.columns[column] ?? header,
    header,
    column,
  }));
}

export function textIn({ layout, pipeline }: InputTable, { cells }: Row): RecordText | undefined {
  const texts = layout.inputs.map(({ identifier, column }) => [identifier, cells[column]?.trim() ?? ""]);
  return rowText(pipeline.plan, Object.fromEntries(texts));
}

/** Undefined if the row has no text that can be sent. */
export function answerKeyOf(input: InputTable, row: Row): string | undefined {
  const text = textIn(input, row);
  return text && "key" in text ? text.key : undefined;
}

/** Yields to the event loop between batches, for timers and Ctrl-C. */
export async function* rowBatches({ table, clock }: InputTable): AsyncGenerator<Row[]> {
  for (const rows of table.batches()) {
    yield rows;
    await new Promise<void>((resolve) => clock.after(0, resolve));
  }
}
