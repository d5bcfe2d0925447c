import { existsSync } from "node:fs";
import type { Call } from "../../run/call.js";
import type { Edits } from "../edits/placing.js";
import type { FilePlace, Places } from "../places.js";
import { openAnswers } from "../resume.js";
import type { AnswersFile } from "../store/answers-file.js";
import type { InputTable } from "../survey.js";
import { learningTargetsOf } from "./columns.js";
import { readTableLabels, type TableLabels } from "./labels.js";

interface Job {
  input: FilePlace;
  places: Places;
  watcher: { note(message: string): void };
}

/** Undefined where no property learns. An input that was an output is read with its own answers, if they lie beside it. */
export async function labelsOfJob(
  call: Call,
  { input: place, places, watcher }: Job,
  found: { input: InputTable; edits: Edits; file: AnswersFile },
): Promise<TableLabels | undefined> {
  if (learningTargetsOf(found.input).length === 0) return undefined;
  const answers = { path: `${place.path}.db`, name: `${place.name}.db` };
  if (places.output.isInput) return readTableLabels({ ...found, earlier: found.file, log: call.log });
  const earlier = existsSync(answers.path)
    ? await openAnswers(call, { ...places, answers, output: { ...place, isInput: true } }, (message) =>
        watcher.note(message),
      )
    : undefined;
  return readTableLabels({ ...found, earlier, log: call.log }).finally(() => earlier?.close());
}
