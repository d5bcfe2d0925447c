// A table to load may be an output of `extract`. Its answers file then tells our values from people's.
import { ExtractorError } from "../../../base/errors.js";
import type { NamedFile } from "../../../base/files/replace.js";
import type { Conventions } from "../../../extract/values/reading.js";
import type { OpenTable } from "../../../table/formats/table.js";
import { type History, NO_HISTORY } from "../../../table/history/history.js";
import { readHistory } from "../../../table/history/read.js";
import { fileHashOf } from "../../../table/output-file.js";
import { withAnswersBeside } from "../../../table/read-output.js";
import type { AnswersFile } from "../../../table/store/answers-file.js";

export function withAnswersOf<T>(file: NamedFile, use: (answers: AnswersFile | undefined) => Promise<T>): Promise<T> {
  const refuse = (): never => {
    throw new ExtractorError(`Another run is writing ${file.name}. Load it when that has ended.`);
  };
  return withAnswersBeside(file, refuse, use);
}

export function historyOf(file: NamedFile, table: OpenTable, conventions: Conventions): Promise<History> {
  return withAnswersOf(file, async (answers) => {
    if (!answers || answers.isEmpty) return NO_HISTORY;
    const saved = { fileHash: fileHashOf(file), isInput: true, open: async () => table };
    const { history, match } = await readHistory({ table, conventions }, answers.snapshots, saved);
    if (match) return history;
    throw new ExtractorError(
      `${file.name}.db does not tell which values in ${file.name} are the extractor's, and they would pass for people's. ` +
        'Run "extract" once more and load its output, or load the input.',
    );
  });
}
