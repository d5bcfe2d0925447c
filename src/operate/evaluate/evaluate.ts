import { Lookups } from "../../asking/lookups.js";
import type { Config } from "../../config/schema.js";
import type { NamedRule } from "../../evaluation/labels.js";
import { type Report, reportOf, type Trial } from "../../evaluation/report.js";
import type { Labelled, Matching, Subject } from "../../evaluation/types.js";
import { labelWarnings } from "../../evaluation/warnings.js";
import type { Input } from "../../extraction/types.js";
import type { Rule } from "../../extraction/writes/types.js";
import { loadConfig, loadPipeline, recordsPerPrompt } from "../../run/pipeline.js";
import type { HandleOptions } from "../../run/types.js";
import { ExtractorError, messageOf } from "../../runtime/errors.js";
import { operate } from "../operation.js";
import { attempt, type Contender } from "./asking.js";

/** One config to evaluate, as `handle` would be given it. */
export interface Entrant {
  name: string;
  payload: object;
  options: HandleOptions;
  /** In place of the config's. */
  model?: string;
  recordsPerPrompt?: number;
  /** Where the user's names for a rule are not the view's, as with a CSV's columns. */
  namesOf?: (rule: Rule) => Omit<NamedRule, "rule">;
}

export interface Sample {
  subjects: Subject[];
  records: Labelled[];
  /** For each contender, the inputs of each record. */
  inputs: Input[][][];
}

export interface Evaluation {
  entrants: Entrant[];
  draw(contenders: [Contender, ...Contender[]]): Promise<Sample> | Sample;
  matching: Matching;
  misses: number;
  onProgress(name: string, done: number, total: number): void;
}

/** A model on a CPU takes hours over a large sample. */
const EVALUATION_SECONDS = 86_400;

/** Scores each config on one sample. If the work stops early, the records that all have answered are scored. */
export function evaluate(evaluation: Evaluation): Promise<Report> {
  return withContenders(evaluation.entrants, [], async (contenders) => {
    const { matching, misses, onProgress } = evaluation;
    const { subjects, records, inputs } = await evaluation.draw(contenders);
    const examples = contenders.flatMap(({ pipeline }) => pipeline.plan.guidance.examples);
    for (const warning of labelWarnings(records, subjects, examples, matching)) contenders[0].call.log.warn(warning);

    const trials: Trial[] = [];
    let stopped: string | undefined;
    for (const [index, contender] of contenders.entries()) {
      const { name, call, pipeline, rules } = contender;
      const wanted = (inputs[index] ?? []).slice(0, answeredSoFar(trials, records.length));
      const { stopCause, ...done } = await attempt(contender, wanted, (n) => onProgress(name, n, wanted.length));
      if (stopCause !== undefined && !done.answers.some(Boolean)) throw stopCause;
      if (stopCause !== undefined) stopped = call.log.scrub(messageOf(stopCause));
      const about = { name, model: pipeline.model.name, recordsPerPrompt: recordsPerPrompt(pipeline.config) };
      trials.push({ ...about, properties: rules.map((rule) => rule.name), ...done });
    }
    return { ...reportOf({ subjects, records, trials, matching, misses }), stopped };
  });
}

/** A later config is not asked about the records that an earlier one never came to. */
function answeredSoFar(trials: Trial[], total: number): number {
  return Math.min(total, ...trials.map(({ answers }) => answers.findLastIndex(Boolean) + 1));
}

/** Every config is checked before any model is paid. */
function withContenders<T>(
  [entrant, ...others]: Entrant[],
  ready: Contender[],
  work: (contenders: [Contender, ...Contender[]]) => Promise<T>,
): Promise<T> {
  if (!entrant) return work(ready as [Contender, ...Contender[]]);
  const { name, namesOf = ({ name, target }) => ({ name, target }) } = entrant;
  return operate({ maxRuntimeSeconds: EVALUATION_SECONDS, ...entrant.payload }, entrant.options, async (call) => {
    const pipeline = await loadPipeline(call, overridden(await loadConfig(call), entrant));
    const rules = pipeline.plan.rules.map((rule) => ({ ...namesOf(rule), rule }));
    return withContenders(others, [...ready, { name, call, pipeline, rules, lookups: new Lookups(call.cdf()) }], work);
  });
}

function overridden(config: Config, { name, model, recordsPerPrompt }: Entrant): Config {
  if (config.prompt.template && (recordsPerPrompt ?? 1) > 1) {
    throw new ExtractorError(`${name} has a prompt.template, which takes one record a prompt. Leave out --per-prompt.`);
  }
  if (model !== undefined && (config.llm?.provider ?? "agent") === "agent") {
    throw new ExtractorError(`${name} uses an agent, which has a model of its own. Set llm.provider to use --model.`);
  }
  return {
    ...config,
    llm: model === undefined ? config.llm : { ...config.llm, model },
    processing: { ...config.processing, llmBatchSize: recordsPerPrompt ?? config.processing.llmBatchSize },
  };
}
