import type { Config } from "../base/config/schema.js";
import { codeOf, ExtractorError, messageOf } from "../base/errors.js";
import type { Rule } from "../extract/merge/types.js";
import { Lookups } from "../extract/plan/lookups.js";
import { recordsPerPrompt } from "../extract/predictor.js";
import type { Input } from "../extract/values/types.js";
import { operate } from "../run/operation.js";
import { loadConfig, loadPipeline } from "../run/pipeline.js";
import type { HandleOptions } from "../run/types.js";
import type { TablePlan } from "../table/plan.js";
import { askAll, type Candidate, type Candidates } from "./asking.js";
import type { Coded } from "./learning/coded.js";
import { Trial } from "./learning/trial.js";
import { learningFrom, type NamedRule } from "./scoring/labels.js";
import { type ConfigAnswers, type Scorecard, scorecardOf } from "./scoring/scorecard.js";
import type { Labelled, Labelling, Matching, Subject } from "./scoring/types.js";
import { labelWarnings } from "./scoring/warnings.js";

/** One config to evaluate, as `handle` would be given it. */
export interface Entrant {
  name: string;
  payload: object;
  options: HandleOptions;
  /** For a file: its config and view, in place of those in CDF. */
  plan?: TablePlan;
  /** In place of the config's. */
  model?: string;
  recordsPerPrompt?: number;
  labelling?: Labelling;
  /** Where the user's names for a rule are not the view's, as with a CSV's columns. */
  namesOf?: (rule: Rule) => Omit<NamedRule, "rule">;
}

export interface LabelledSample {
  subjects: Subject[];
  records: Labelled[];
  /** For each candidate, the inputs of each record. */
  inputs: Input[][][];
  /** For each candidate, what teaches it: every coded record up to the cap, in the sample or not. */
  coded: Coded[];
}

export interface Evaluation {
  entrants: Entrant[];
  draw(candidates: Candidates): Promise<LabelledSample> | LabelledSample;
  matching: Matching;
  misses: number;
  onProgress(label: string, done: number, total: number): void;
}

/** A model on a CPU takes hours over a large sample. */
const EVALUATION_SECONDS = 86_400;

/** Scores each config on one sample. If the work stops early, the records that all have answered are scored. */
export function evaluate(evaluation: Evaluation): Promise<Scorecard> {
  return withCandidates(evaluation.entrants, [], async (candidates) => {
    const { matching, misses, onProgress } = evaluation;
    const { subjects, records, inputs, coded } = await evaluation.draw(candidates);
    const examples = candidates.flatMap(({ pipeline }) => pipeline.plan.guidance.examples);
    for (const warning of labelWarnings(records, subjects, examples, matching)) candidates[0].call.log.warn(warning);

    const trials: (Trial | undefined)[] = [];
    for (const [index, candidate] of candidates.entries()) {
      const onTaught = (done: number, total: number): void => onProgress(`Teaching ${candidate.name}`, done, total);
      trials.push(await Trial.teach(candidate, coded[index], onTaught));
    }

    const asked: ConfigAnswers[] = [];
    let ending: Pick<Scorecard, "stopped" | "code"> = {};
    for (const [index, candidate] of candidates.entries()) {
      const { name, call, pipeline, rules } = candidate;
      const wanted = (inputs[index] ?? []).slice(0, answeredSoFar(asked, records.length));
      const onAnswered = (count: number): void => onProgress(`Asking with ${name}`, count, wanted.length);
      const done = await (trials[index]?.ask(wanted, onAnswered) ?? askAll(candidate, wanted, onAnswered));
      const stopCause = call.stop.cause;
      if (stopCause !== undefined && !done.answers.some(Boolean)) throw stopCause;
      if (stopCause !== undefined)
        ending = { stopped: call.log.scrub(messageOf(stopCause)), code: codeOf(stopCause, call.options.signal) };
      const about = { name, model: pipeline.model.name, recordsPerPrompt: recordsPerPrompt(pipeline.config) };
      asked.push({ ...about, properties: rules.map((rule) => rule.name), ...done });
    }
    return { ...scorecardOf({ subjects, records, asked, matching, misses }), ...ending };
  });
}

/** A later config is not asked about the records that an earlier one never came to. */
function answeredSoFar(asked: ConfigAnswers[], total: number): number {
  return Math.min(total, ...asked.map(({ answers }) => answers.findLastIndex(Boolean) + 1));
}

/** Every config is checked before any model is paid. */
function withCandidates<T>(
  [entrant, ...others]: Entrant[],
  ready: Candidate[],
  work: (candidates: Candidates) => Promise<T>,
): Promise<T> {
  if (!entrant) return work(ready as Candidates);
  const {
    name,
    plan,
    namesOf = ({ name, target, learning }) => ({ name, target, learnFrom: learning?.from.name }),
  } = entrant;
  return operate({ maxRuntimeSeconds: EVALUATION_SECONDS, ...entrant.payload }, entrant.options, async (call) => {
    for (const warning of plan?.warnings ?? []) call.log.warn(warning);
    const pipeline = await loadPipeline(call, overridden(plan?.config ?? (await loadConfig(call)), entrant), plan);
    const rules = pipeline.plan.rules.map((rule) => ({ ...namesOf(rule), rule }));
    return withCandidates(
      others,
      [...ready, { name, call, pipeline, rules, lookups: new Lookups(() => call.cdf()) }],
      work,
    );
  });
}

function overridden(config: Config, { name, model, recordsPerPrompt, labelling }: Entrant): Config {
  if (config.prompt.template && (recordsPerPrompt ?? 1) > 1) {
    throw new ExtractorError(`${name} has a prompt.template, which takes one record a prompt. Leave out --per-prompt.`);
  }
  if (model !== undefined && (config.llm?.provider ?? "agent") === "agent") {
    throw new ExtractorError(`${name} uses an agent, which has a model of its own. Set llm.provider to use --model.`);
  }
  const { properties } = config.extraction;
  return {
    ...config,
    extraction: {
      ...config.extraction,
      properties: properties && labelling ? learningFrom(properties, labelling) : properties,
    },
    llm: model === undefined ? config.llm : { ...config.llm, model },
    processing: { ...config.processing, llmBatchSize: recordsPerPrompt ?? config.processing.llmBatchSize },
  };
}
