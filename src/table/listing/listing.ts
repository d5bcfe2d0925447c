import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileError } from "../../base/files/errors.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { ListableDataset } from "../../dataset/dataset.js";
import type { Invocation } from "../../run/operation.js";
import { operate } from "../../run/operation.js";
import { type CsvConfig, tableOptionsOf } from "../config.js";
import { findColumn } from "../formats/columns.js";
import { openTable, type TableFormat } from "../formats/table.js";
import { inputTableOf } from "../input.js";
import { answersName, decisionsFileOf, defaultOutput } from "../job-files.js";
import { checkTrainedOn } from "../other-tables.js";
import { fileHashOf } from "../output-file.js";
import { readOutput, withAnswersBeside } from "../read-output.js";
import { waitFor } from "../resume.js";
import type { AnswersFile } from "../store/answers-file.js";
import { RowReader } from "./rows.js";

export interface FileRequest {
  /** An output of `extract`, or the input of one that lies beside it under its usual name. */
  file: string;
  config: CsvConfig;
  /** The config's name, beside which its decisions are. */
  configName?: string;
  learnFrom?: string[];
  format: TableFormat;
  cwd: string;
}

/** Opens an output of `extract` as it is now, people's corrections included. No model is asked. */
export function withOutput<T>(
  { payload, options }: Invocation,
  request: FileRequest,
  use: (data: ListableDataset) => Promise<T>,
): Promise<T> {
  return operate(payload, options, async (call) => {
    const { file, config, cwd } = request;
    const named = (name: string): { name: string; path: string } => ({ name, path: resolve(cwd, name) });
    const exists = (name: string): boolean => existsSync(named(name).path);
    const isInput = !exists(answersName(cwd, file)) && exists(defaultOutput(file));
    const output = named(isInput ? defaultOutput(file) : file);
    const table = await openTable(output.path, output.name, {
      // How the input had to be read says nothing of the output.
      ...(!isInput && request.format),
      ...tableOptionsOf(config),
      warn: (message) => call.log.warn(message),
    });
    // A filter on a target held before the output filled it, so every row counts as wanted.
    const input = {
      ...(await inputTableOf(call, table, config, { checksModel: false, hasOtherLabels: true })),
      isWanted: () => true,
    };
    const missing = input.layout.outputs.find(({ header }) => findColumn(table, header) === undefined);
    if (missing) {
      const remedy = 'Run "extract" with this config first, and name its output if you gave it --out.';
      throw fileError(
        output.name,
        table.headerLine,
        `There is no column "${missing.header}", so it has not been extracted yet. ${remedy}`,
      );
    }
    const list = async (answers: AnswersFile | undefined): Promise<T> => {
      checkTrainedOn((request.learnFrom ?? []).map(named), answers, output);
      const read = await readOutput(input, answers, output);
      return use({
        async listing(narrowing) {
          const listing = new RowReader(read.input, read.history, answers, narrowing, options.signal).listing();
          listing.notes.push(...notesOnInput(output, answers));
          return listing;
        },
      });
    };
    const decisions = request.configName ? decisionsFileOf(cwd, request.configName, output.name) : undefined;
    return withAnswersBeside(output, waitFor(output, call), list, decisions);
  });
}

function notesOnInput(output: NamedFile, answers: AnswersFile | undefined): string[] {
  const { name, fileHash } = answers?.snapshots.list()[0]?.input ?? {};
  const now = name && fileHashOf({ name, path: resolve(dirname(output.path), name) });
  if (!now || now === fileHash) return [];
  return [`The input ${name} is newer than these rows, which are those of ${output.name}. Run "extract" again.`];
}
