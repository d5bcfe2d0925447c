import { lookUp } from "../../base/data.js";
import type { LabelledRecord } from "../../dataset/training/data.js";
import type { Input } from "../../extract/values/types.js";
import {
  auditChecksIn,
  checkLearnable,
  collectLabels,
  differenceWarnings,
  type TrainedModel,
  type TrainingSet,
} from "../../learn/index.js";
import { hasModel } from "../../models/create.js";
import type { Candidate } from "../candidate.js";
import type { Labelled } from "../scoring/types.js";
import { fitHeldOut } from "./cross-validation.js";

/** Models fitted on all, half and a quarter of the labels. `durationMs` is the time that the first took. */
export interface Learners extends Record<"all" | "half" | "quarter", TrainedModel> {
  sets: TrainingSet[];
  /** The names of the properties that an audit has checked. */
  audited: Set<string>;
  durationMs: number;
}

/** Records whose labels eval reads otherwise than a run does. */
export type Relabelled = (Pick<Labelled, "id" | "labels"> & { inputs: Input[] })[];

/** Trains on the labels that a run would collect, and asks no model. Undefined for a config that does not learn. */
export async function trainLearners(
  candidate: Candidate,
  relabelled: Relabelled | undefined,
  onProgress: (done: number, total: number) => void,
): Promise<Learners | undefined> {
  const { call, pipeline, data } = candidate;
  const rules = pipeline.plan.rules.filter(({ learning }) => learning);
  if (rules.length === 0) return undefined;
  const labelled = () => (relabelled ? withLabels(candidate, relabelled) : data.labelled());
  const labels = await collectLabels({ learnables: () => data.learnables(), labelled }, pipeline.plan);
  const { counts, unfit } = labels;
  const sets = labels.trainingSets();
  for (const rule of rules) {
    const own = lookUp(counts, rule.name);
    for (const warning of own ? data.labelWarnings(rule, own, unfit.get(rule.name) ?? []) : []) call.log.warn(warning);
  }

  const total = Math.max(...sets.map(({ examples }) => examples.length));
  const fitShare = (trainingShare: number, progress: number): Promise<TrainedModel> => {
    onProgress(Math.round(total * progress), total);
    return fitHeldOut(
      sets.map((set) => ({ ...set, trainingShare })),
      candidate,
    );
  };
  const startMs = call.clock.now();
  const all = await fitShare(1, 0);
  const durationMs = call.clock.now() - startMs;
  checkLearnable(all, hasModel(pipeline.config), call.log);
  for (const warning of await differenceWarnings({ data, plan: pipeline.plan }, all, labels)) call.log.warn(warning);
  const [half, quarter] = [await fitShare(0.5, 0.55), await fitShare(0.25, 0.85)];
  onProgress(total, total);
  const decisions = await data.decisions();
  const audited = new Set(rules.flatMap((rule) => (auditChecksIn(decisions, rule).decided > 0 ? rule.name : [])));
  return { sets, audited, all, half, quarter, durationMs };
}

/** The Dataset's corrections and decisions, with `relabelled` in place of its labels. */
async function* withLabels(
  { data, columns }: Candidate,
  relabelled: Relabelled,
): AsyncGenerator<{ records: LabelledRecord[] }> {
  const decided = new Set<string>();
  for await (const batch of data.labelled()) {
    const records = batch.records.map((one) => ({
      ...one,
      values: one.values.filter(({ author }) => author !== "label" || one.onlyTrains),
    }));
    for (const { id, values } of records)
      for (const { property, author } of values) if (author === "decision") decided.add(`${property} ${id}`);
    yield { records };
  }
  const records = relabelled.map(({ id, inputs, labels }, recency): LabelledRecord => {
    const values = columns.properties.flatMap(({ name, rule: { name: property } }) => {
      const value = decided.has(`${property} ${id}`) ? undefined : lookUp(labels, name);
      return value ? [{ property, value, author: "label" as const, isInLearnFrom: true, isParsed: true }] : [];
    });
    return { id, inputs, recency, values };
  });
  yield { records };
}
