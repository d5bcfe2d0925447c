import type { Log } from "../base/log.js";
import type { Row } from "./formats/table.js";
import { Output } from "./output.js";
import { OutputFile } from "./output-file.js";
import type { FilePlace } from "./places.js";
import { answerFor } from "./records.js";
import { asLastRun } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { type InputTable, surveyOf } from "./survey.js";

/**
 * An output, as it will read once its stored review decisions are written to it. The file lacks them while a review is
 * open, and after one was killed. Nothing is written.
 */
export async function withDecisions(
  input: InputTable,
  file: AnswersFile,
  place: FilePlace,
  log: Log,
): Promise<InputTable> {
  if (file.reviews.areInOutput) return input;
  const { table } = input;
  const pipeline = asLastRun(input.pipeline, file.notes);
  const edits = await new OutputFile({ ...place, isInput: true }, input, file.editions, log).edits();
  const survey = await surveyOf(input, () => false);
  const output = new Output({
    input,
    survey,
    edits,
    store: file,
    answerIn: (state, rule) => answerFor(pipeline, rule, state),
  });
  const { targets, noteColumns = [] } = output.shape;
  const columns = new Set([...targets.map(({ column }) => column), ...noteColumns]);
  const decided = new Map<number, Row>();
  for await (const rows of output.batches()) {
    for (const { source, written, isReviewed } of rows) {
      if (!isReviewed) continue;
      const cells = table.columns.map((_, column) => (columns.has(column) ? written : source).cells[column] ?? "");
      const typed = source.typed?.map((cell, column) =>
        cells[column] === source.cells[column] ? cell : (cells[column] ?? null),
      );
      decided.set(source.line, { ...source, cells, typed });
    }
  }
  function* batches(): Generator<Row[]> {
    for (const rows of table.batches()) yield rows.map((row) => decided.get(row.line) ?? row);
  }
  return { ...input, table: { ...table, batches } };
}
