import { isoTime } from "../../base/clock.js";
import { Stopped } from "../../base/errors.js";
import { alertsOf } from "../../run/alerts.js";
import type { Call } from "../../run/call.js";
import { type Pipeline, predictorFor } from "../../run/pipeline.js";
import { type CallOutcome, resultOf, summarise } from "../../run/result.js";
import { cleanUp } from "../clean-up/clean-up.js";
import { Checkpoints } from "../commit/checkpoints.js";
import { trainOnView } from "../learning/open.js";
import { RawTrainingStore } from "../learning/store.js";
import type { RunContext } from "../select/context.js";
import { judgementFor } from "../select/held.js";
import { History, runRowOf } from "../state/history.js";
import { populationOf } from "../state/population.js";
import { contextOf } from "./context.js";
import { runLoop } from "./loop.js";
import { spentThisMonth } from "./month.js";
import { RunProgress } from "./progress.js";
import { leaseStore } from "./store.js";

const NOTHING_READ =
  "CDF returned no nodes within the time budget. Set processing.spaces, raise maxRuntimeSeconds, or set processing.changeFeed to sync.";
const STILL_TRAINING = "Learning is not finished, and the next run goes on with it.";

/** Everything between taking the lease and giving it back: the loop, and the records kept of it. */
export async function runUnderLease(call: Call, pipeline: Pipeline): Promise<CallOutcome> {
  const context = contextOf(call, pipeline, await leaseStore(call, pipeline));
  const { config, store, stop } = context;
  const progress = new RunProgress(call, context, predictorFor(call, pipeline, spentThisMonth(call, store.metadata)));
  const checkpoints = new Checkpoints(context, progress);

  await cleanUp(context, (reached) => {
    progress.cleanUp = reached;
    if (reached.cursor) checkpoints.request();
  }).catch(stop.request);
  await learn(call, pipeline, context, progress, checkpoints).catch(stop.request);
  const isTrainingDeleted = await deleteUnusedTraining(call, context).catch(stop.request);
  await runLoop(context, progress, checkpoints);
  progress.counter.warnOfRefills();
  if (!call.budget.wasInterrupted) warnOfNoProgress(context, progress);

  const isPurged = await purge(context).catch(stop.request);
  await store.failures.finish(context.cdf("committing"), context.attempt()).catch(stop.request);
  await checkpoints.finish((metadata) => ({
    ...metadata,
    has_training: isTrainingDeleted ? false : metadata.has_training,
    last_full_run_complete:
      metadata.last_full_run_complete ?? (progress.scan.hasCaughtUp ? context.stamp().time : null),
    population: progress.scan.hasCaughtUp ? populationOf(pipeline) : metadata.population,
    failure_bookmark: store.failures.bookmark,
    has_rows_to_purge: metadata.has_rows_to_purge && !isPurged,
  }));

  const about = { start_time: progress.startTime, model: pipeline.model.name, generation: context.validity.generation };
  const run = runRowOf(resultOf(call, outcomeOf(call, context, progress)), about);
  await new History(store.tables)
    .add(call.cdf("closing"), run, store.metadata.run_count + 1, config.stateStore.historyLimit)
    .catch(stop.request);
  return outcomeOf(call, context, progress);
}

/** Brings the trained model up to date, and with it the policy for held values. */
async function learn(
  call: Call,
  pipeline: Pipeline,
  context: RunContext,
  progress: RunProgress,
  checkpoints: Checkpoints,
): Promise<void> {
  const { store, validity } = context;
  progress.trained = await trainOnView(call, pipeline, store, progress.predictor, {
    onProgress(training) {
      // What the model's checks cost counts towards the month.
      if (training.stage === "measuring") checkpoints.request();
      progress.announce(training);
    },
    onAdvance() {
      progress.isTraining = true;
    },
  });
  progress.scan.changed.onRelatedChange = progress.trained?.countChanges;
  validity.policy = progress.trained?.policy;
  const judgement = judgementFor(progress.scan.judgement, validity.policy);
  if (judgement === progress.scan.judgement) return;
  progress.scan.judgement = judgement;
  // Before anything is held by the new policy, or a kill would leave it out of the next judgement.
  await checkpoints.now();
}

/** Once no property learns, the trained model and the checks go. */
async function deleteUnusedTraining(call: Call, { plan, store }: RunContext): Promise<boolean> {
  if (plan.labelled || store.metadata.has_training === false) return false;
  const training = new RawTrainingStore(call, store.tables);
  if (await training.state()) await training.clear();
  return true;
}

/** Two ways in which a run can succeed for ever and achieve nothing. */
function warnOfNoProgress(
  { stop: { cause }, store, log }: RunContext,
  { counts, predictor, scan, isTraining }: RunProgress,
): void {
  if (counts.processed > 0 || isTraining) return;
  if (cause instanceof Stopped && cause.reason !== "busy" && predictor.usage.modelCalls > 0) {
    log.warn(
      "The model was asked, but no record was finished. If this recurs, check that the model answers, and that " +
        "maxRuntimeSeconds and the spending caps allow for the longest text and for the retries of a failing one.",
    );
  }
  const isFirstScan = !store.metadata.last_full_run_complete && !store.metadata.last_processed_cursor;
  if (isFirstScan && scan.hasCaughtUp && counts.skipped === 0) {
    log.warn(
      "No node in processing.spaces has the text and matches processing.filters, or this identity cannot see them. After granting access, " +
        "run once with resetState, as nodes behind the cursor are not read again.",
    );
  }
}

/** It runs last, when no commit can be writing a row that this is about to delete. */
async function purge({ store: { metadata, tables, rows }, stop: { cause }, cdf }: RunContext): Promise<boolean> {
  const isOursAlone = cause === undefined || (cause instanceof Stopped && cause.reason === "spend_budget");
  if (!metadata.has_rows_to_purge || !isOursAlone) return false;
  let isPurged = false;
  await tables.wanted("delete the cleared history", cdf(), async (connection) => {
    await rows.purge(connection);
    isPurged = true;
  });
  return isPurged;
}

function outcomeOf(call: Call, { config, stop, deadline }: RunContext, progress: RunProgress): CallOutcome {
  const { counts, counter, scan, predictor, trained, isTraining } = progress;
  const { timeMs } = scan.cursor.position;
  const nowMs = call.cdf().serverNow();
  const oldestMs = scan.hasCaughtUp ? nowMs : (scan.cursor.oldestUnsettledMs ?? timeMs ?? nowMs);
  const ranOutOfTime = deadline.signal.aborted && stop.cause === deadline.signal.reason && !call.budget.wasInterrupted;
  return {
    stopCause: stop.cause,
    counts,
    usage: predictor.usage,
    cursor: timeMs ? isoTime(timeMs) : null,
    summary: [summarise(counts, counter.failuresByCause), isTraining && STILL_TRAINING].filter(Boolean).join(" "),
    learning: trained?.summaries,
    isTeaching: isTraining,
    alerts: [
      ...(ranOutOfTime && !scan.hasReadAny && !isTraining && !trained ? [NOTHING_READ] : []),
      ...(trained?.alerts ?? []),
      ...alertsOf(config.alerts, { ...counts, answered: counter.answered, backlogAgeMs: nowMs - oldestMs }),
    ],
  };
}
