// When the labels are read again, and how a training outlasts a run's time budget.

import { type Clock, isoTime } from "../../base/clock.js";
import { sha256 } from "../../base/data.js";
import { fingerprint } from "../../base/digest-index.js";
import { Stopped } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import type { Stop } from "../../base/stop.js";
import type { TrainingData } from "../../dataset/training/data.js";
import type { Plan } from "../../extract/plan/plan.js";
import { LabelCollector } from "../labels/collect.js";
import { LABEL_CAP } from "../labels/sample.js";
import { fit } from "../learners/fit.js";
import { inHashOrder } from "../learners/random.js";
import type { TrainedModel } from "../learners/trained-model.js";
import type { TrainingSet } from "../learners/types.js";
import { CHANGED_SHARE, mayUpdate } from "../learners/update.js";
import { signatureOfDecisions } from "./decisions.js";
import { type TextReader, textReader } from "./examples.js";
import type { LastTraining, Outcomes, TrainingState, Unfinished } from "./state.js";

/** Only a full reading notices deleted records and cleared labels. */
const READ_ALL_EVERY_MS = 24 * 3_600_000;
/** With files among the inputs, a model keeps only features that this many texts share, so no file can be read from it. */
const MIN_TEXTS_WITH_FILES = 2;
const FEWEST_SHOWN = 1000;

export interface TrainingProgress {
  stage: "reading" | "fitting" | "measuring";
  /** Labels read, labels fitted, or the model's answers. */
  done: number;
  total?: number;
}

/** The label of a progress bar. Undefined for a stage with no total, and for a fit that is over at once. */
export function progressLabel({ stage, total = 0 }: TrainingProgress): string | undefined {
  if (stage === "fitting") return total >= FEWEST_SHOWN ? "Training" : undefined;
  return total > 0 ? "Measuring the model" : undefined;
}

export interface TrainingHost {
  clock: Clock;
  log: Log;
  stop: Stop;
  signal: AbortSignal;
  /** Stores nothing and asks no model. */
  isDryRun?: boolean;
  /** Some checks may get no answer, so the next training measures the model again. */
  asksNoModel?: boolean;
  /** Nearly every change in the Dataset is our own write, so looking for a few new labels does not pay. */
  isBackfilling?: boolean;
  onProgress?(progress: TrainingProgress): void;
  /** The run was cut short, and the next one goes on from further along. */
  onAdvance?(): void;
}

export interface TrainingContext {
  data: TrainingData;
  plan: Plan;
  state: TrainingState;
  host: TrainingHost;
}

export interface Retrained {
  last: LastTraining;
  trained: TrainedModel;
  /** False where the labels were those of the stored model. */
  isNew: boolean;
  sets: TrainingSet[];
  collector: LabelCollector;
}

/**
 * `decided` counts the review decisions since the last training. While `wantsLabels`, because too few keep values
 * from being written, one new label is enough.
 */
export async function isRetrainingDue(
  context: TrainingContext,
  decided: number,
  wantsLabels: boolean,
): Promise<boolean> {
  const { data, state, host } = context;
  const { last } = state;
  if (!last?.position || state.now.unfinished) return true;
  if (Math.abs(host.clock.now() - last.readMs) > READ_ALL_EVERY_MS) return true;
  const fewest = Math.min(...Object.values(last.outcomes).map(({ labels }) => labels));
  const enough = wantsLabels ? 1 : Math.max(1, fewest * CHANGED_SHARE);
  const changed = new Set(last.changed);
  const isEnough = (): boolean => changed.size + decided >= enough;
  if (isEnough() || (host.isBackfilling && !wantsLabels)) return isEnough();

  let known: LabelCollector | undefined;
  let searched: LastTraining | undefined;
  try {
    for await (const { records, position } of data.labelled(last.position, { hashesOnly: true })) {
      for (const record of records.filter(({ values }) => values.length > 0)) {
        known ??= await storedLabels(context);
        if (!known) return true;
        if (known.isNew(record)) changed.add(fingerprint(record.id));
      }
      if (isEnough()) return true;
      if (records.length > 0 || searched) searched = { ...last, position, changed: [...changed] };
    }
  } catch (error) {
    if (!(error instanceof Stopped && searched)) throw error;
    await state.update({ lesson: searched });
    host.onAdvance?.();
    throw error;
  }
  if (searched) await state.update({ lesson: searched });
  return false;
}

/** Gives a function that counts those of some records that have a label towards the next training. */
export function changeCounter(context: Omit<TrainingContext, "host">): (ids: string[]) => Promise<void> {
  const { state } = context;
  let loading: Promise<LabelCollector | undefined> | undefined;
  return async (ids) => {
    loading ??= storedLabels(context);
    const known = await loading;
    const { last } = state;
    if (!last || last.changed.length > LABEL_CAP.labels * CHANGED_SHARE) return;
    const changed = [...new Set([...last.changed, ...ids.filter((id) => known?.has(id)).map(fingerprint)])];
    if (changed.length > last.changed.length) await state.update({ lesson: { ...last, changed } });
  };
}

export async function storedLabels({
  data,
  plan,
  state,
}: Omit<TrainingContext, "host">): Promise<LabelCollector | undefined> {
  return LabelCollector.load(await data.learnables(), plan.guidance, await state.store.blob("labels"));
}

/** Reads all labels, and fits a model unless they are those of the stored one. */
export async function retrain(context: TrainingContext): Promise<Retrained> {
  const { data, plan, state, host } = context;
  const learnables = await data.learnables();
  const earlier = state.now.unfinished;
  const resumed = earlier && (await storedLabels(context));
  const collector = resumed ?? new LabelCollector(learnables, plan.guidance);
  const decisions = signatureOfDecisions(await data.decisions());
  const start = { ...data.version, readMs: host.clock.now(), decisions, attempts: 0 };
  const work: Unfinished = resumed ? { ...earlier } : start;
  const before = JSON.stringify(work);
  try {
    host.log.info(`Reading people's labels for ${learnables.map(({ rule }) => rule.name).join(", ")}.`);
    for await (const { records, position } of data.labelled(work.position)) {
      for (const record of records) collector.add(record);
      work.position = position;
      const done = Math.max(...Object.values(collector.counts).map(({ coded, corrected }) => coded + corrected));
      if (records.length > 0) host.onProgress?.({ stage: "reading", done });
      host.signal.throwIfAborted();
    }
    work.attempts++;
    return await fitAndStore(context, collector, work);
  } catch (error) {
    if (!(error instanceof Stopped && work.position)) throw error;
    await state.update({ unfinished: work }, { labels: collector.save({ withSamples: true }) });
    if (JSON.stringify(work) !== before) host.onAdvance?.();
    throw error;
  }
}

async function fitAndStore(context: TrainingContext, collector: LabelCollector, work: Unfinished): Promise<Retrained> {
  const { data, plan, state, host } = context;
  const { attempts, ...reading } = work;
  const sets = await withTexts(
    affordable(collector.trainingSets(), attempts, host.log),
    textReader(data, plan.guidance),
  );
  const labels = sha256(JSON.stringify(sets));
  const same = state.last?.labels === labels ? await state.trainedModel() : undefined;
  if (!same)
    host.log.info(`Training on ${sets.map((set) => `${set.examples.length} labels of ${set.name}`).join(", ")}.`);
  const earlierLabels = Object.values(state.last?.outcomes ?? {}).reduce((sum, own) => sum + own.labels, 0);
  const trained =
    same ??
    (await fit(sets, {
      ...host,
      minTexts: plan.related.hasFiles ? MIN_TEXTS_WITH_FILES : 1,
      earlier: mayUpdate(sets, earlierLabels) ? await state.trainedModel() : undefined,
      onProgress: (done, total) => host.onProgress?.({ stage: "fitting", done, total }),
    }));
  const time = (same && state.last?.time) || isoTime(host.clock.now());
  const last = { ...reading, time, labels, counts: collector.counts, outcomes: outcomesOf(trained), changed: [] };
  const known = work.position ? collector.save({ withSamples: false }) : null;
  await state.update(
    { lesson: last, unfinished: undefined },
    { labels: known, ...(!same && { learned: trained.save() }) },
  );
  return { last, trained, isNew: !same, sets, collector };
}

/**
 * A fit cannot be resumed. The first attempt shares its run with the reading, and the second has a run to itself.
 * Each later one takes half as many labels, so that some attempt ends within any budget.
 */
function affordable(sets: TrainingSet[], attempt: number, log: Log): TrainingSet[] {
  const share = 0.5 ** Math.max(0, attempt - 2);
  if (share < 1) {
    log.warn(
      `Training did not fit into one run, so it uses 1 in ${1 / share} labels. Raise maxRuntimeSeconds to use all.`,
    );
  }
  return sets.map((set) => ({
    ...set,
    examples: inHashOrder(set.examples, ({ id }) => id).slice(0, Math.ceil(set.examples.length * share)),
  }));
}

/** Reads the texts of examples that an earlier run collected. */
async function withTexts(sets: TrainingSet[], read: TextReader): Promise<TrainingSet[]> {
  const missing = new Set(sets.flatMap(({ examples }) => examples.flatMap(({ id, text }) => (text ? [] : id))));
  if (missing.size === 0) return sets;
  const texts = await read([...missing]);
  return sets.map((set) => ({
    ...set,
    examples: set.examples
      .map((example) => ({ ...example, text: example.text || (texts.get(example.id) ?? "") }))
      .filter(({ text }) => text),
  }));
}

function outcomesOf(trained: TrainedModel): Outcomes {
  return Object.fromEntries(
    [...trained.properties].map(([name, { counts, method, obstacle }]) => [
      name,
      { labels: counts.examples, texts: counts.texts, method, obstacle },
    ]),
  );
}
