import { lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import { parseNodeName } from "../cdf/ids.js";
import { distinct, itemsOf } from "../extract/merge/compare.js";
import type { TagIndex } from "../extract/merge/links.js";
import type { Lookups } from "../extract/plan/lookups.js";
import type { Input, Prediction, Predictions, Question } from "../extract/values/types.js";
import type { Learnable } from "../learn/labels/read.js";
import type { Call } from "../run/call.js";
import { type Pipeline, predictorFor } from "../run/pipeline.js";
import type { NamedRule } from "./scoring/labels.js";
import type { ConfigAnswers } from "./scoring/scorecard.js";
import type { AnswerSet, ScoredAnswer } from "./scoring/types.js";

/** One config under evaluation, checked and connected. */
export interface Candidate {
  name: string;
  call: Call;
  pipeline: Pipeline;
  rules: NamedRule[];
  lookups: Lookups;
}

export type Candidates = [Candidate, ...Candidate[]];

export type AskedRule = NamedRule & Learnable;

export type Asked = Pick<ConfigAnswers, "answers" | "learning" | "usage" | "durationMs">;

export function askedRules({ rules, lookups }: Candidate): Promise<AskedRule[]> {
  return Promise.all(rules.map(async (named) => ({ ...named, ...(await lookups.of(named.rule)) })));
}

/** Asks as a run would, for every property and whatever the targets hold. It stores and writes nothing. */
export async function askAll(
  candidate: Candidate,
  records: Input[][],
  onAnswered: (count: number) => void,
): Promise<Asked> {
  const rules = await askedRules(candidate);
  const fields = rules.map(({ field }) => field);
  const { predictions, ...cost } = await predictAll(candidate, records, (inputs) => ({ inputs, fields }), onAnswered);
  return { answers: predictions.map((own) => own && answersOf(own, rules)), ...cost };
}

/** The model's answers. A record has none where the work stopped first. */
export async function predictAll(
  { call, pipeline }: Candidate,
  records: Input[][],
  questionOf: (inputs: Input[]) => Question,
  onAnswered: (count: number) => void,
): Promise<Pick<Asked, "usage" | "durationMs"> & { predictions: (Predictions | undefined)[] }> {
  await pipeline.model.prepare?.(call.budget.asking.signal);
  const predictor = predictorFor(call, pipeline);

  let count = 0;
  const answer = async (inputs: Input[]): Promise<Predictions | undefined> => {
    if (inputs.length === 0) return {};
    const question = questionOf(inputs);
    const result = await predictor.predict(question);
    const isExcused = Object.values(result).some((own) => "fault" in own && own.isExcused);
    if (isExcused || question.fields.some(({ name }) => !lookUp(result, name))) return undefined;
    onAnswered(++count);
    return result;
  };
  const startMs = call.clock.now();
  onAnswered(0);
  const predictions = await Promise.all(records.map((inputs) => answer(inputs).catch(call.stop.request)));
  return { predictions, usage: predictor.usage, durationMs: call.clock.now() - startMs };
}

/** Under the names that the user knows. */
export function answersOf(predictions: Predictions, rules: AskedRule[]): AnswerSet {
  return Object.fromEntries(
    rules.map(({ name, rule, index }) => {
      const own = lookUp(predictions, rule.name);
      return [name, own ? answerOf(own, index) : { items: [] }];
    }),
  );
}

/** The node that a tag names, if there is exactly one. */
export function nodeFor(tag: Json, index: TagIndex): Json | undefined {
  const [only, other] = index.find(String(tag));
  return only !== undefined && other === undefined ? parseNodeName(only) : undefined;
}

function answerOf(result: Prediction, index: TagIndex | undefined): ScoredAnswer {
  if ("fault" in result) return { items: [], failure: result.fault.cause };
  const items = itemsOf(result.value);
  if (!index) return { items };
  const nodes = items.flatMap((tag) => nodeFor(tag, index) ?? []);
  const failure = nodes.length < items.length ? "unresolved_link" : undefined;
  return { items: distinct(nodes, { type: "direct" }), failure };
}
