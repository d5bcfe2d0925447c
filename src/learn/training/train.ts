import { lookUp, signatureOf } from "../../base/data.js";
import { Stopped } from "../../base/errors.js";
import type { TrainingData } from "../../dataset/training/data.js";
import type { Plan } from "../../extract/plan/plan.js";
import type { Predictor } from "../../extract/predictor.js";
import { calibrateAll, checkLearnable, thresholdOf, whyAllHeld } from "../calibration/properties.js";
import { FORMAT } from "../learners/pack.js";
import { askChecks, openChecks, storedChecks } from "./checks.js";
import { readDecisions } from "./decisions.js";
import { Examples, textReader } from "./examples.js";
import {
  isRetrainingDue,
  type Retrained,
  retrain,
  storedLabels,
  type TrainingContext,
  type TrainingHost,
} from "./retrain.js";
import { type LastTraining, type Outcomes, TrainingState } from "./state.js";
import { auditWarning, describeLearning, differenceWarning } from "./summary.js";
import { type LoadedModel, type OpenCheck, TrainedPredictor } from "./trained-predictor.js";
import { tallyUncoded } from "./uncoded.js";

/**
 * Brings a Dataset's trained model up to date with its labels, measures the language model if there is one, and gives
 * the Predictor that uses both. Throws the cause of an early end, after storing how far it came.
 */
export async function train(
  data: TrainingData,
  plan: Plan,
  model: Predictor | undefined,
  host: TrainingHost,
): Promise<TrainedPredictor> {
  const { log, clock } = host;
  const startMs = clock.now();
  const rules = plan.rules.filter(({ learning }) => learning);
  const state = await TrainingState.open(data.training, host.isDryRun === true);
  await dropOutdated(data, state, host);
  const context = { data, plan, state, host };
  let reviewed = await readDecisions(context, startMs);

  const wantsLabels =
    lacksLabels(state.last?.outcomes) || rules.some((rule) => thresholdOf(rule, reviewed.calibrations)?.checksNeeded);
  // Without a model, too few labels end the run, so nothing is saved by not reading them.
  const isRefused = !model && lacksLabels(withoutLearner(state.last));
  const isDue = isRefused || (await isRetrainingDue(context, reviewed.changed, wantsLabels));
  const retrained = isDue ? await retrain(context) : undefined;
  const last = state.last as LastTraining;
  for (const rule of rules) {
    const counts = lookUp(last.counts, rule.name);
    const warnings = counts ? data.labelWarnings(rule, counts, retrained?.collector.unfit.get(rule.name) ?? []) : [];
    for (const warning of warnings) log.warn(warning);
  }
  checkLearnable(
    { properties: new Map(Object.entries(model ? last.outcomes : withoutLearner(last))) },
    model !== undefined,
    log,
  );

  const load = loader(context, retrained);
  const definitions = model && (host.asksNoModel || rules.map(({ definition }) => definition));
  const signature = signatureOf([last.labels, last.time, definitions]);
  const isMeasured = state.now.measured?.signature === signature;
  const open = isMeasured ? [] : await measure(context, model, await load(), signature);
  if (retrained || !isMeasured) reviewed = await readDecisions(context, startMs);
  await tallyUncoded(context, {
    hasModel: model !== undefined,
    isReread: retrained !== undefined,
    trained: async () => (await load()).trained,
    labels: async () => retrained?.collector ?? storedLabels(context),
  }).catch((error) => {
    if (retrained) host.onAdvance?.();
    throw error;
  });
  const predictor = new TrainedPredictor(context, reviewed.calibrations, model, load, open);
  if (retrained?.isNew) for (const summary of predictor.summaries) log.info(describeLearning(summary));
  for (const rule of rules.filter((one) => !open.some(({ fields }) => fields.some(({ name }) => name === one.name)))) {
    const why = whyAllHeld(rule, predictor.thresholds.get(rule.name));
    if (why) log.warn(why);
    else if (predictor.thresholds.get(rule.name)?.auditFailed) log.warn(auditWarning(rule.name));
    else if (!rule.learning?.minAccuracy && predictor.looksDifferent(rule.name)) log.warn(differenceWarning(rule.name));
  }
  return predictor;
}

/** What the last run stored, with the audits since. Undefined if it stored nothing for this config. It trains nothing. */
export async function lastTrained(
  data: TrainingData,
  plan: Plan,
  model: Predictor | undefined,
): Promise<TrainedPredictor | undefined> {
  const state = await TrainingState.open(data.training, true);
  if (!state.now.measured || state.last?.basis !== data.version?.basis) return undefined;
  const context = { data, plan, state };
  const { calibrations } = await readDecisions(context, 0);
  return new TrainedPredictor(context, calibrations, model, loader(context), []);
}

/** Deletes what an older format, config or generation stored. The checks are paid for, and stay. */
async function dropOutdated(data: TrainingData, state: TrainingState, { isDryRun }: TrainingHost): Promise<void> {
  const { format, lesson, unfinished } = state.now;
  const isOutdated = [lesson, unfinished].some(
    (stored) => stored && (stored.basis !== data.version?.basis || stored.generation !== data.version?.generation),
  );
  if (format === FORMAT && !isOutdated) return;
  if (format !== FORMAT && !isDryRun) {
    const learnables = await data.learnables();
    const checks = await storedChecks(state.store, learnables);
    const kept = learnables.map(({ rule }) => [rule.definition, lookUp(checks, rule.name) ?? []] as const);
    await state.store.clear(Object.fromEntries(kept.filter(([, own]) => own.length > 0)));
  }
  const nothing = {
    format: FORMAT,
    lesson: undefined,
    unfinished: undefined,
    measured: undefined,
    reviewed: undefined,
    uncoded: undefined,
  };
  await state.update(nothing, { learned: null, labels: null, uncoded: null });
}

/** Leaves out the properties that learn, if only from their class names. */
function withoutLearner(last: LastTraining | undefined): Outcomes {
  return Object.fromEntries(Object.entries(last?.outcomes ?? {}).filter(([, { method }]) => !method));
}

function lacksLabels(outcomes: Outcomes = {}): boolean {
  return Object.values(outcomes).some(({ obstacle }) => obstacle && obstacle.reason !== "type");
}

/** The trained model is large, so it is fetched only when it is first needed. */
function loader(
  { data, plan, state }: Pick<TrainingContext, "data" | "plan" | "state">,
  retrained?: Retrained,
): () => Promise<LoadedModel> {
  async function load(): Promise<LoadedModel> {
    const trained = retrained?.trained ?? (await state.trainedModel());
    if (trained)
      return { trained, examples: new Examples(trained, retrained?.sets ?? [], textReader(data, plan.guidance)) };
    await state.update({ lesson: undefined });
    throw new Stopped(
      "busy",
      "the trained model is damaged or from another release, and the next call trains it again",
    );
  }
  let loading: Promise<LoadedModel> | undefined;
  return () => (loading ??= load());
}

/** Calibrates the learners and the model, and stores that. A dry run asks nothing, and gives the checks that are open. */
async function measure(
  { data, state, host }: TrainingContext,
  model: Predictor | undefined,
  { trained, examples }: LoadedModel,
  signature: string,
): Promise<OpenCheck[]> {
  const learnables = await data.learnables();
  const checks = model && (await storedChecks(state.store, learnables));
  const open = checks ? await examples.withTexts(openChecks(learnables, trained, checks)) : [];
  if (model && checks && open.length > 0 && !host.isDryRun) {
    host.log.info("Measuring the model on coded records.");
    let done = 0;
    const onAnswer = (): void => host.onProgress?.({ stage: "measuring", done: ++done, total: open.length });
    await askChecks(model, open, { learnables, examples, checks }, { ...host, store: state.store, onAnswer });
    host.signal.throwIfAborted();
  }
  const calibrations = calibrateAll(learnables, trained, checks, await data.decisions());
  await state.update({ measured: { signature, calibrations } });
  return host.isDryRun ? open : [];
}
