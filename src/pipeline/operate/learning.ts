import { lookUp } from "../../base/data.js";
import { isEmpty } from "../../extract/merge/compare.js";
import { answerIn, isHeld } from "../../extract/merge/property-state.js";
import { standing } from "../../extract/merge/review.js";
import { recordText } from "../../extract/prompt/build.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Input } from "../../extract/values/types.js";
import type { CodedNeighbour, TrainedPredictor } from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import type { LearningSummary } from "../../run/types.js";
import { lastTrainedOnView } from "../learning/open.js";
import { contextOf } from "../run/context.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { type PipelineState, readPipelineState } from "./pipeline-state.js";

/** `status` must stay quick on any view, so it counts no further than this. */
const MOST_ROWS = 10_000;
const NEAREST = 3;

export type LearningInspection = PipelineState & { trained?: TrainedPredictor };

export interface LearningStatus extends Partial<LearningSummary> {
  property: string;
  learnFrom: string;
  /** The stored answers that have a value and that nobody has coded or decided, by who gave them. Those that are held count under both. */
  answers: { learned: number; model: number; held: number };
  /** How many records those were counted in, and whether that is all of them. */
  counted: { records: number; isAll: boolean };
}

/** With what the last run stored about training. It trains nothing. */
export async function inspectLearning(call: Call): Promise<LearningInspection> {
  const { pipeline, store, context } = await readPipelineState(call);
  if (!pipeline.plan.labelled) return { pipeline, store, context };
  const trained = await lastTrainedOnView(call, pipeline, store);
  return { pipeline, store, trained, context: contextOf(call, pipeline, store, trained?.policy) };
}

/** A property that has not been trained yet has no summary. Undefined where none learns. */
export async function learningStatus(
  call: Call,
  { pipeline, store, trained }: LearningInspection,
): Promise<LearningStatus[] | undefined> {
  const counted = { records: 0, isAll: true };
  const statuses = pipeline.plan.rules.flatMap(({ name, learning }): LearningStatus[] => {
    const summary = trained?.summaries.find(({ property }) => property === name);
    const answers = { learned: 0, model: 0, held: 0 };
    return learning ? [{ ...summary, property: name, learnFrom: learning.from.name, answers, counted }] : [];
  });
  if (statuses.length === 0) return undefined;
  await store.reviews.loadAll(call.cdf());
  for await (const { rows, cursor } of store.rows.from(call.cdf(), undefined)) {
    for (const { property, answers } of statuses) {
      for (const row of rows) {
        const state = lookUp(row.properties, property);
        const answer = answerIn(state);
        const review = state && store.reviews.get(rowKey(idOf(row)), state.target.id);
        if (standing(review, { textHash: answer?.text_hash ?? "" })) continue;
        if (!answer || isEmpty(answer.value) || state?.status === "undone" || state?.status === "dropped") continue;
        const source = sourceOf(answer.model);
        if (source !== "person") answers[source]++;
        answers.held += Number(isHeld(state));
      }
    }
    counted.records += rows.length;
    counted.isAll = cursor === undefined;
    if (counted.records >= MOST_ROWS) break;
  }
  return statuses;
}

/** The coded records that are most like a record, by property. The record's own label is left out. */
export async function neighboursOf(
  { pipeline, trained }: LearningInspection,
  { id, inputs }: { id: string; inputs: Input[] },
): Promise<Map<string, CodedNeighbour[]>> {
  const neighbours = new Map<string, CodedNeighbour[]>();
  if (!trained || inputs.length === 0) return neighbours;
  const text = recordText(inputs, pipeline.plan.guidance);
  for (const { property } of trained.summaries) {
    neighbours.set(property, await trained.neighbours(property, text, NEAREST, { id }));
  }
  return neighbours;
}
