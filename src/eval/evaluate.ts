import { codeOf, messageOf } from "../base/errors.js";
import { recordsPerPrompt } from "../extract/predictor.js";
import { LABEL_CAP } from "../learn/index.js";
import { askAll } from "./asking.js";
import { type Candidates, type EvalConfig, withCandidates } from "./candidate.js";
import { askWithLearners } from "./learning/predict.js";
import { type Learners, trainLearners } from "./learning/train.js";
import { drawSample, type SampledRecord, sampleSize } from "./sample.js";
import { type ConfigAnswers, type Scorecard, scorecardOf } from "./scoring/scorecard.js";
import type { Sampling } from "./scoring/types.js";
import { labelWarnings } from "./scoring/warnings.js";
import { isBlankNone, subjectsOf } from "./subjects.js";

type OnProgress = (label: string, done: number, total: number) => void;

/** Scores each config on one sample. If the work stops early, the records that all have answered are scored. */
export function evaluate(evalConfigs: EvalConfig[], sampling: Sampling, onProgress: OnProgress): Promise<Scorecard> {
  return withCandidates(evalConfigs, async (candidates) => {
    const { labelling, matching, misses } = sampling;
    const subjects = subjectsOf(candidates, labelling);
    // A run does not read "no value" from a blank or a word, so the training labels are then drawn with the sample.
    const relabels = subjects.some((one) => one.learns && (isBlankNone(one, labelling) || matching.noValue.length > 0));
    const size = sampleSize(candidates, sampling);
    const drawn = await drawSample(candidates, subjects, sampling, relabels ? Math.max(size, LABEL_CAP.labels) : size);
    const records = drawn.slice(0, size);
    const examples = candidates.flatMap(({ pipeline }) => pipeline.plan.guidance.examples);
    for (const warning of labelWarnings(records, subjects, examples, matching)) candidates[0].call.log.warn(warning);

    const learners: (Learners | undefined)[] = [];
    for (const [index, candidate] of candidates.entries()) {
      const relabelled = relabels ? drawn.map((one) => ({ ...one, inputs: one.inputs[index] ?? [] })) : undefined;
      learners.push(await trainLearners(candidate, relabelled, onProgress.bind(null, `Training ${candidate.name}`)));
    }
    const { asked, ...ending } = await askInTurn(candidates, learners, records, onProgress);
    return { ...scorecardOf({ subjects, records, asked, matching, misses }), ...ending };
  });
}

async function askInTurn(
  candidates: Candidates,
  learners: (Learners | undefined)[],
  records: SampledRecord[],
  onProgress: OnProgress,
): Promise<{ asked: ConfigAnswers[] } & Pick<Scorecard, "stopped" | "code">> {
  const asked: ConfigAnswers[] = [];
  let ending = {};
  for (const [index, candidate] of candidates.entries()) {
    const { name, call, pipeline, columns } = candidate;
    // A later config is not asked about the records that an earlier one never reached.
    const reached = Math.min(records.length, ...asked.map(({ answers }) => answers.findLastIndex(Boolean) + 1));
    const inputs = records.slice(0, reached).map((record) => record.inputs[index] ?? []);
    const onAnswered = (count: number): void => onProgress(`Asking with ${name}`, count, reached);
    const own = learners[index];
    const done = await (own
      ? askWithLearners(candidate, own, inputs, onAnswered)
      : askAll(candidate, inputs, onAnswered));
    const { cause } = call.stop;
    if (cause !== undefined && !done.answers.some(Boolean)) throw cause;
    if (cause !== undefined)
      ending = { stopped: call.log.scrub(messageOf(cause)), code: codeOf(cause, call.options.signal) };
    const about = { name, model: pipeline.model.name, recordsPerPrompt: recordsPerPrompt(pipeline.config) };
    asked.push({ ...about, properties: columns.properties.map((property) => property.name), ...done });
  }
  return { asked, ...ending };
}
