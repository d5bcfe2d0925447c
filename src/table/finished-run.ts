// A run that leaves nothing to do is noted, so that the same command on the same files ends at once.
import { signatureOf } from "../base/data.js";
import { packageVersion } from "../base/files/package.js";
import { isSameFile } from "../base/files/replace.js";
import { FORMAT } from "../learn/learners/pack.js";
import type { Call } from "../run/call.js";
import { predictorFor } from "../run/pipeline.js";
import { type CallOutcome, noCounts, summarise } from "../run/result.js";
import type { InputTable } from "./input-table.js";
import type { JobFiles } from "./job-files.js";
import type { AnswersFile, FinishedRun } from "./store/answers-file.js";
import { readDecisionsFile, type TableFile } from "./store/decisions-file.js";

/** A hash of all that a run starts from, apart from the output. Undefined where other tables bear on it too. */
export async function basisOf(
  { table, config, pipeline }: InputTable,
  answers: AnswersFile,
  { input, files }: { input: TableFile; files: JobFiles },
): Promise<string | undefined> {
  const exports = (await readDecisionsFile(files.decisions, (file) => file.exports())) ?? [];
  const hasOthers = files.learnFrom.length > 0 || exports.some(({ file }) => !isSameFile(file, input));
  if (hasOthers || files.output.isInput) return undefined;
  return signatureOf([
    [packageVersion(), FORMAT],
    [config, pipeline.config, pipeline.plan.rules.map(({ definition }) => definition)],
    [table.fileHash, input.path, input.sheet, input.encoding, files.decisions.path, files.mode],
    JSON.stringify([answers.reviews.all(), exports.map(({ keys }) => keys.sort())]),
  ]);
}

/** The outcome of a run that follows `last`, and finds every text answered. It repeats the warnings. */
export function outcomeAfter(last: FinishedRun, call: Call, { pipeline }: InputTable): CallOutcome {
  for (const warning of last.warnings) call.log.warn(warning);
  const counts = { ...noCounts(), skipped: last.texts };
  const { usage } = predictorFor(call, pipeline);
  return { counts, usage, summary: summarise(counts, new Map()), learning: last.learning };
}
