import { memoryTrainingStore } from "../dataset/training/store.js";
import type { Call } from "../run/call.js";
import { TableDataset } from "./dataset.js";
import type { InputTable } from "./input-table.js";
import { otherTablesOf, type TrainingFiles } from "./other-tables.js";
import { decisionsFor } from "./population.js";
import { readOutput, withAnswersBeside } from "./read-output.js";
import { waitFor } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { readDecisionsFile } from "./store/decisions-file.js";

/** A file with all that trains it, for a command that stores no answer and no model. It leaves no file locked. */
export async function readDataset(call: Call, input: InputTable, files: TrainingFiles): Promise<TableDataset> {
  const others = await otherTablesOf(call, input, files);
  const read = async (answers: AnswersFile | undefined): Promise<TableDataset> => {
    const output = await readOutput(input, answers, files.input);
    const decisions =
      answers?.decisions() ?? (await readDecisionsFile(files.decisions, (file) => decisionsFor(undefined, file.all())));
    return new TableDataset(output.input, output.history, memoryTrainingStore(), decisions, others);
  };
  return withAnswersBeside(files.input, waitFor(files.input, call), read, files.decisions);
}
