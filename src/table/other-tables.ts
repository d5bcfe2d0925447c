// The files besides the input that train: those of --learn-from, and earlier exports that have decided texts.
import { dirname, resolve } from "node:path";
import { ExtractorError } from "../base/errors.js";
import { isSameFile, type NamedFile } from "../base/files/replace.js";
import type { Call } from "../run/call.js";
import { tableOptionsOf } from "./config.js";
import type { OtherTable } from "./dataset.js";
import { openTable } from "./formats/table.js";
import { NO_HISTORY } from "./history/history.js";
import { readLike } from "./input.js";
import type { InputTable } from "./input-table.js";
import { readOutput, withAnswersBeside } from "./read-output.js";
import { waitFor } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { readDecisionsFile, type TableFile } from "./store/decisions-file.js";

export interface TrainingFiles {
  input: NamedFile;
  decisions: NamedFile;
  learnFrom: NamedFile[];
}

/** None is read until it is trained on. No text is copied, so a deleted export stops training. */
export async function otherTablesOf(call: Call, main: InputTable, files: TrainingFiles): Promise<OtherTable[]> {
  if (files.learnFrom.length > 0 && !main.pipeline.plan.rules.some(({ learning }) => learning))
    throw new ExtractorError("No property learns, so --learn-from has no use. Give one learnFrom: true.");
  const read = async (file: TableFile, warn?: (message: string) => void): Promise<InputTable> =>
    readLike(main, await openTable(file.path, file.name, { ...file, ...tableOptionsOf(main.config), warn }));

  const coded = files.learnFrom.map(
    (file): OtherTable => ({
      name: file.name,
      async open() {
        const input = await read(file, (message) => call.log.warn(message));
        return withAnswersBeside(file, waitFor(file, call), async (answers) => ({
          ...(await readOutput(input, answers, file)),
          reviews: answers?.reviews.all(),
        }));
      },
    }),
  );
  const exports = (await readDecisionsFile(files.decisions, (file) => file.exports())) ?? [];
  const earlier = exports.map(
    ({ file, keys }): OtherTable => ({
      name: file.name,
      decidedKeys: keys,
      async open() {
        try {
          return isSameFile(file, files.input) ? undefined : { input: await read(file), history: NO_HISTORY };
        } catch (error) {
          if (!(error instanceof ExtractorError)) throw error;
          call.log.debug(error.message);
          return undefined;
        }
      },
    }),
  );
  return [...coded, ...earlier];
}

/** The files that the last run had in --learn-from. `beside` is in the folder of the answers. */
export function trainedOn(answers: AnswersFile | undefined, beside: NamedFile): NamedFile[] {
  return (answers?.notes.learnFrom ?? []).map((name) => ({ name, path: resolve(dirname(beside.path), name) }));
}

/** Only `extract` trains. A command that works on its answers must not seem to have learned from another file. */
export function checkTrainedOn(learnFrom: NamedFile[], answers: AnswersFile | undefined, beside: NamedFile): void {
  const known = trainedOn(answers, beside);
  const other = learnFrom.find((file) => !known.some((one) => one.path === file.path || isSameFile(one, file)));
  if (other) {
    throw new ExtractorError(
      `The last "extract" did not learn from ${other.name}. Run it with that --learn-from first.`,
    );
  }
}
