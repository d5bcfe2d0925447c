import { lookUp } from "../../base/data.js";
import { Stopped } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { isEmpty } from "../../extract/merge/compare.js";
import { answerIn, isHeld } from "../../extract/merge/property-state.js";
import { standing } from "../../extract/merge/review.js";
import { recordText } from "../../extract/prompt/build.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Input } from "../../extract/values/types.js";
import type { Call } from "../../run/call.js";
import { predictorFor } from "../../run/pipeline.js";
import type { LearningSummary } from "../../run/types.js";
import { openLearning } from "../learning/open.js";
import type { Taught } from "../learning/taught.js";
import { contextOf } from "../run/context.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { type Inspection, inspect } from "./inspection.js";

/** `status` must stay quick on any view, so it counts no further than this. */
const MOST_ROWS = 10_000;
const NEAREST = 3;

export type LearningInspection = Inspection & { taught?: Taught };

export interface LearningStatus extends Partial<LearningSummary> {
  property: string;
  learnFrom: string;
  /** The stored answers that have a value and that nobody has coded or decided, by who gave them. Those that are held count under both. */
  answers: { learned: number; model: number; held: number };
  /** How many records those were counted in, and whether that is all of them. */
  counted: { records: number; isAll: boolean };
}

export interface CodedNeighbour {
  id: string;
  text: string;
  value: Json;
  /** From 0 to 1. */
  similarity: number;
}

/** With what the last call learned, which takes one more row. It teaches nothing. */
export async function inspectLearning(call: Call): Promise<LearningInspection> {
  const { pipeline, store, context } = await inspect(call);
  if (!pipeline.plan.labelled) return { pipeline, store, context };
  const taught = await openLearning(call, pipeline, store, { mode: "look", model: predictorFor(call, pipeline) });
  return { pipeline, store, taught, context: contextOf(call, pipeline, store, taught?.policy) };
}

/** A property that has not been taught yet has no summary. Undefined where none learns. */
export async function learningStatus(
  call: Call,
  { pipeline, store, taught }: LearningInspection,
): Promise<LearningStatus[] | undefined> {
  const counted = { records: 0, isAll: true };
  const statuses = pipeline.plan.rules.flatMap(({ name, learning }): LearningStatus[] => {
    const summary = taught?.summaries.find(({ property }) => property === name);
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
  call: Call,
  { pipeline, taught }: LearningInspection,
  { key, inputs }: { key: string; inputs: Input[] },
): Promise<Map<string, CodedNeighbour[]>> {
  if (!taught || inputs.length === 0) return new Map();
  const knowledge = await taught.knowledge().catch((error) => {
    if (!(error instanceof Stopped)) throw error;
    call.log.warn(`The nearest coded records are not shown: ${error.message}.`);
  });
  const text = recordText(inputs, pipeline.plan.guidance);
  return new Map(
    [...(knowledge?.learned.properties ?? [])].map(([name, property]) => [
      name,
      property.nearest(text, NEAREST, { id: key }).map(({ measures, ...own }) => own as CodedNeighbour),
    ]),
  );
}
