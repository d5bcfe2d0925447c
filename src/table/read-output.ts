// An output of `extract` as another command's input, with what its answers file knows about each cell.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { lookUp } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { NamedFile } from "../base/files/replace.js";
import { traceOf } from "../extract/merge/authorship.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import { copyDecisions } from "./config-decisions.js";
import { valueInCell } from "./formats/cells.js";
import type { Row } from "./formats/table.js";
import { type CellHistory, type History, NO_HISTORY, OWN_CELL } from "./history/history.js";
import { readHistory } from "./history/read.js";
import { answerKeyOf, type InputTable, targetsOf } from "./input-table.js";
import { answersName, defaultOutput } from "./job-files.js";
import { Output } from "./output.js";
import { fileHashOf, historyInputOf } from "./output-file.js";
import { answerFor } from "./records.js";
import { asLastRun } from "./resume.js";
import { scanInput } from "./scan.js";
import { AnswersFile } from "./store/answers-file.js";
import { readDecisionsFile } from "./store/decisions-file.js";
import { ForeignFileError } from "./store/sqlite.js";

const PERMISSIONS_AS_THEY_ARE = 0o666;

/**
 * Lends `use` the answers that `extract` has left beside a file, if there are any. It creates none. `wait` is called
 * while another run has them. They get the latest decisions of the config that made them, or else those in `decisions`.
 */
export async function withAnswersBeside<T>(
  { path, name }: NamedFile,
  wait: () => Promise<void>,
  use: (file: AnswersFile | undefined) => Promise<T>,
  decisions?: NamedFile,
): Promise<T> {
  const answers = { path: resolve(dirname(path), answersName(dirname(path), path)), name: `${name}.db` };
  const file = existsSync(answers.path)
    ? await AnswersFile.open(answers, PERMISSIONS_AS_THEY_ARE, wait).catch((error) => {
        if (error instanceof ForeignFileError) return undefined;
        throw error;
      })
    : undefined;
  try {
    const own = file?.notes.decisionsFile;
    const latest = own ? { name: own, path: resolve(dirname(answers.path), own) } : decisions;
    if (file && latest) await copyDecisions(file, latest);
    return await use(file);
  } finally {
    file?.close();
  }
}

/** The decisions in a config's file of them, or those of an input or output of `extract`. Undefined for any other file. */
export async function decisionsOfFile(cwd: string, name: string): Promise<Review[] | undefined> {
  const named = (one: string): NamedFile => ({ name: one, path: resolve(cwd, one) });
  if (name.endsWith(".decisions.db")) return readDecisionsFile(named(name), (file) => file.all());
  const output = [name.replace(/\.db$/, ""), defaultOutput(name)].find((one) =>
    existsSync(resolve(cwd, answersName(cwd, one))),
  );
  const refuse = (): never => {
    throw new ExtractorError(`Another run is writing ${output}. Run this again when it has ended.`);
  };
  return output === undefined
    ? undefined
    : withAnswersBeside(named(output), refuse, async (file) => file?.reviews.all());
}

/** The history of a table that was read from the output at `location`. */
export async function historyOfOutput(input: InputTable, file: AnswersFile, location: NamedFile): Promise<History> {
  const saved = { fileHash: fileHashOf(location), isInput: true, open: async () => input.table };
  const { history, match } = await readHistory(historyInputOf(input), file.snapshots, saved);
  return match ? history : historyByAnswers(input, file);
}

/** Format 1 kept no snapshot. A cell that has the answer to its text may then be ours, and must not pass for a label. */
function historyByAnswers(input: InputTable, file: AnswersFile): History {
  const targets = targetsOf(input);
  const ownLines = new Map(targets.map(({ name }) => [name, new Set<number>()]));
  for (const rows of input.table.batches()) {
    const keys = rows.map((row) => answerKeyOf(input, row) ?? "");
    const states = file.read(keys);
    for (const { rule, name, column } of targets) {
      for (const [at, { line, cells }] of rows.entries()) {
        const answer = lookUp(states.get(keys[at] ?? "")?.answers, rule.name)?.value ?? null;
        const value = valueInCell(cells[column] ?? "", rule.type, input.pipeline.plan.guidance);
        if (traceOf(value, itemsOf(answer), rule.type) === "written") ownLines.get(name)?.add(line);
      }
    }
  }
  return { ...NO_HISTORY, at: ({ line }, name) => (ownLines.get(name)?.has(line) ? OWN_CELL : {}) };
}

/**
 * An output and its history, as it will read once its stored review decisions are written to it. The file lacks them
 * while a review is open, and after one was killed. Nothing is written.
 */
export async function readOutput(
  input: InputTable,
  file: AnswersFile | undefined,
  location: NamedFile,
): Promise<{ input: InputTable; history: History }> {
  const history = file ? await historyOfOutput(input, file, location) : NO_HISTORY;
  if (!file || file.reviews.areInOutput) return { input, history };
  const { table } = input;
  const pipeline = asLastRun(input.pipeline, file.notes);
  const scan = await scanInput(input, history);
  const output = new Output({
    input,
    scan,
    history,
    store: file,
    answerIn: (state, rule) => answerFor(pipeline, rule, state),
  });
  const { targets, noteColumns = [] } = output.shape;
  const columns = new Set([...targets.map(({ column }) => column), ...noteColumns]);
  const reviewed = new Map<number, { row: Row; cells: Map<string, CellHistory> }>();
  for await (const rows of output.batches()) {
    for (const { source, written, filled } of rows.filter(({ isReviewed }) => isReviewed)) {
      const cells = table.columns.map((_, column) => (columns.has(column) ? written : source).cells[column] ?? "");
      const typed = source.typed?.map((cell, column) =>
        cells[column] === source.cells[column] ? cell : (cells[column] ?? null),
      );
      const histories = filled.map(({ target, owner, correction, decided }): [string, CellHistory] => [
        target.name,
        { correction, decided, own: owner === "extractor" ? OWN_CELL.own : undefined },
      ]);
      reviewed.set(source.line, { row: { ...source, cells, typed }, cells: new Map(histories) });
    }
  }
  function* batches(): Generator<Row[]> {
    for (const rows of table.batches()) yield rows.map((row) => reviewed.get(row.line)?.row ?? row);
  }
  return {
    input: { ...input, table: { ...table, batches } },
    history: { ...history, at: (row, name) => reviewed.get(row.line)?.cells.get(name) ?? history.at(row, name) },
  };
}
