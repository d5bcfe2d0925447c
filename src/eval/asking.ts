import { lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import { parseNodeName } from "../cdf/ids.js";
import type { NamedProperty } from "../dataset/columns.js";
import { distinct, itemsOf } from "../extract/merge/compare.js";
import type { TagIndex } from "../extract/merge/links.js";
import { sourceOf } from "../extract/values/source.js";
import type { CodedRecord, Field, Input, Prediction, Predictions } from "../extract/values/types.js";
import { predictorFor } from "../run/pipeline.js";
import type { Candidate } from "./candidate.js";
import type { ConfigAnswers } from "./scoring/scorecard.js";
import type { AnswerSet, ScoredAnswer } from "./scoring/types.js";

export type Asked = Pick<ConfigAnswers, "answers" | "learning" | "usage" | "durationMs">;

/** For a config that does not learn. */
export async function askAll(
  candidate: Candidate,
  records: Input[][],
  onAnswered: (count: number) => void,
): Promise<Asked> {
  const { predictions, ...cost } = await askModel(candidate, records, onAnswered);
  return { answers: predictions.map((own) => own && answersOf(own, candidate.columns.properties)), ...cost };
}

/** Asks as a run would, but for every property, and stores nothing. A record has no answer where the work stopped first. */
export async function askModel(
  { call, pipeline, columns }: Candidate,
  records: Input[][],
  onAnswered: (count: number) => void,
  similarTo?: (fields: Field[], inputs: Input[]) => Promise<CodedRecord[]>,
): Promise<Pick<Asked, "usage" | "durationMs"> & { predictions: (Predictions | undefined)[] }> {
  await pipeline.model.prepare?.(call.budget.asking.signal);
  const predictor = predictorFor(call, pipeline);
  const fields = columns.properties.map(({ field }) => field);

  let count = 0;
  const answer = async (inputs: Input[]): Promise<Predictions | undefined> => {
    if (inputs.length === 0) return {};
    const result = await predictor.predict({ inputs, fields, similar: await similarTo?.(fields, inputs) });
    const isExcused = Object.values(result).some((own) => "fault" in own && own.isExcused);
    if (isExcused || fields.some(({ name }) => !lookUp(result, name))) return undefined;
    onAnswered(++count);
    return result;
  };
  const startMs = call.clock.now();
  onAnswered(0);
  const predictions = await Promise.all(records.map((inputs) => answer(inputs).catch(call.stop.request)));
  return { predictions, usage: predictor.usage, durationMs: call.clock.now() - startMs };
}

/** Under the names that the user knows. */
export function answersOf(predictions: Predictions, properties: NamedProperty[]): AnswerSet {
  return Object.fromEntries(
    properties.map((property) => [property.name, answerOf(lookUp(predictions, property.rule.name), property)]),
  );
}

/** The node that a tag names, if there is exactly one. */
export function nodeFor(tag: Json, index: TagIndex): Json | undefined {
  const [only, other] = index.find(String(tag));
  return only !== undefined && other === undefined ? parseNodeName(only) : undefined;
}

function answerOf(prediction: Prediction | undefined, { rule, index }: NamedProperty): ScoredAnswer {
  if (!prediction) return { items: [] };
  if ("fault" in prediction) return { items: [], failure: prediction.fault.cause };
  const { value, by, confidence, isHeld } = prediction;
  const origin = rule.learning && { source: sourceOf(by), confidence, isHeld };
  const items = itemsOf(value);
  if (!index) return { items, ...origin };
  const nodes = items.flatMap((tag) => nodeFor(tag, index) ?? []);
  const failure = nodes.length < items.length ? "unresolved_link" : undefined;
  return { items: distinct(nodes, { type: "direct" }), failure, ...origin };
}
