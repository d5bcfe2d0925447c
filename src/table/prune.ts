import { chunks, stableJson } from "../base/data.js";
import type { Json } from "../base/json.js";
import { maskedValue } from "../extract/merge/free-text.js";
import { reviseDecisions } from "./config-decisions.js";
import { answerKeyOf, type InputTable, rowBatches } from "./input-table.js";
import type { JobFiles } from "./job-files.js";
import { KEYS_A_READ, type TextState } from "./records.js";
import type { InputScan } from "./scan.js";
import type { AnswersFile } from "./store/answers-file.js";

type Mask = (property: string, value: Json) => Json;

/**
 * Erases what the answers file has of texts that the input no longer has: those of deleted rows, and those that
 * `redact` has changed. Their values and decisions stay, so that a row that comes back costs nothing.
 */
export async function pruneAnswers(
  file: AnswersFile,
  files: JobFiles,
  input: InputTable,
  scan: InputScan,
): Promise<void> {
  const { rules, redact } = input.pipeline.plan;
  const mask: Mask = (property, value) =>
    maskedValue(
      value,
      rules.find(({ name }) => name === property),
      redact,
    );
  const gone = new Set<string>();
  for (const keys of [file.keys(), file.reviews.standing().keys()])
    for (const key of keys) if (!scan.keys.has(key)) gone.add(key);
  for await (const rows of gone.size > 0 ? rowBatches(input) : []) {
    for (const row of rows) if (!input.isWanted(row)) gone.delete(answerKeyOf(input, row) ?? "");
  }
  for (const keys of chunks([...gone], KEYS_A_READ)) {
    const changed = [...file.read(keys)].flatMap(([key, { answers, failure }]): [string, TextState][] => {
      const pruned = withoutText({ answers, failure }, mask);
      return stableJson(pruned) === stableJson({ answers, failure }) ? [] : [[key, pruned]];
    });
    if (changed.length > 0) file.write(new Map(changed));
  }
  await reviseDecisions(file, files, (review) => {
    if (!gone.has(review.text_hash)) return review;
    const [value, shown] = [mask(review.property, review.value), mask(review.property, review.answer.value)];
    return { ...review, value, answer: { ...review.answer, value: shown } };
  });
  if (!rules.some(({ learning }) => learning)) file.training.dropModel();
}

/** Evidence, rejections and failures quote the text. An answer that is itself masked text goes whole. */
function withoutText({ answers }: TextState, mask: Mask): TextState {
  const kept = Object.entries(answers)
    .filter(([name, { value }]) => stableJson(mask(name, value)) === stableJson(value))
    .map(([name, { evidence, rejection, ...answer }]) => [name, answer]);
  return { answers: Object.fromEntries(kept), failure: undefined };
}
