import type { Clock } from "../../base/clock.js";
import { Stopped } from "../../base/errors.js";
import type { Predictor } from "../../extract/predictor.js";
import { lastTrained, type TrainedPredictor, type TrainingHost, train } from "../../learn/index.js";
import { hasModel } from "../../models/create.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { ViewState } from "./authors.js";
import { ViewDataset } from "./dataset.js";

/** Trains on the view's labels if that is due. Unless it is a dry run, it needs the lease. Undefined where nothing learns. */
export async function trainOnView(
  call: Call,
  pipeline: Pipeline,
  store: ViewState,
  model: Predictor,
  options: Pick<TrainingHost, "isDryRun" | "onProgress" | "onAdvance">,
): Promise<TrainedPredictor | undefined> {
  const { config, plan } = pipeline;
  if (!plan.labelled) return undefined;
  const { log, stop, budget } = call;
  // Stored times are compared with those of other hosts, and of RAW.
  const clock: Clock = {
    now: () => call.cdf().serverNow(),
    after: (...timer) => call.clock.after(...timer),
    random: () => call.clock.random(),
  };
  const isBackfilling = Boolean(store.metadata.last_processed_cursor) && !store.metadata.last_full_run_complete;
  const host = { ...options, clock, log, stop, signal: budget.asking.signal, isBackfilling };
  const data = new ViewDataset(call, pipeline, store);
  try {
    const trained = await train(data, plan, hasModel(config) ? model : undefined, host);
    if (!options.isDryRun) await data.saveRowListing({ isCutShort: false });
    return trained;
  } catch (error) {
    const isCutShort = error instanceof Stopped && !options.isDryRun;
    if (isCutShort && ((await data.saveRowListing({ isCutShort })) || model.askedCount > 0)) options.onAdvance?.();
    throw error;
  }
}

/** What the last run stored, to look at: it asks no model. Undefined where it stored nothing for this config. */
export async function lastTrainedOnView(
  call: Call,
  pipeline: Pipeline,
  store: ViewState,
): Promise<TrainedPredictor | undefined> {
  return pipeline.plan.labelled && lastTrained(new ViewDataset(call, pipeline, store), pipeline.plan, undefined);
}
