import { unknownOptions } from "../../base/config/unknown-keys.js";
import { ConfigError, ExtractorError, Stopped } from "../../base/errors.js";
import { hasStatus } from "../../cdf/errors.js";
import { postPipelineRun } from "../../cdf/pipelines.js";
import { hasModel } from "../../models/create.js";
import { Call } from "../../run/call.js";
import { loadConfig, loadPipeline } from "../../run/pipeline.js";
import { type CallOutcome, explain, resultOf } from "../../run/result.js";
import type { HandleOptions, Result } from "../../run/types.js";
import { runUnderLease } from "./leased-run.js";
import { forResult, preview } from "./preview.js";
import { selfTest } from "./self-test.js";

const OPTIONS: (keyof HandleOptions)[] = [
  "env",
  "token",
  "config",
  "validate",
  "startedAt",
  "signal",
  "log",
  "onProgress",
  "model",
  "localModel",
  "transport",
  "clock",
];

/** One run of the function. It never rejects, and returns within `maxRuntimeSeconds`. */
export async function handle(payload?: unknown, options: HandleOptions = {}): Promise<Result> {
  const call = new Call(payload, options);
  try {
    const outcome = await perform(call).catch((error) => ({ stopCause: beforeAnyWork(call, error) }));
    const { status, message } = resultOf(call, outcome);
    if (status === "failure") call.log.error(message);
    else call.log.info(message);
    if (!call.payload.dryRun && !call.payload.selfTest && call.isConnected) await report(call, status, message);
    return resultOf(call, outcome);
  } finally {
    call.budget.dispose();
  }
}

async function perform(call: Call): Promise<CallOutcome> {
  refuseUnknownOptions(call.options);
  if (call.payload.selfTest && !call.payloadError) return selfTest(call);
  call.cdf();
  if (call.payloadError) throw call.payloadError;
  const pipeline = await loadPipeline(call, await loadConfig(call));
  if (call.payload.dryRun) {
    const outcome = await preview(call, pipeline);
    return { ...outcome, preview: forResult(outcome.preview) };
  }
  const model = hasModel(pipeline.config) ? pipeline.model.name : "no model";
  call.log.info(`Run ${call.runId} of ${call.pipelineId}, with ${model}.`);
  return runUnderLease(call, pipeline);
}

/** A misspelt `validate`, or a `dryRun` that belongs in the payload, would silently do nothing. */
function refuseUnknownOptions(options: HandleOptions): void {
  const problems = unknownOptions(options, OPTIONS);
  if (problems.length > 0) throw new ConfigError(problems, "invalid_options");
}

/** Says why a run never began. One whose time ran out by then has achieved nothing, and must not look like a success. */
function beforeAnyWork(call: Call, error: unknown): unknown {
  if (error instanceof Stopped && error.reason === "busy" && call.payload.resetState) {
    return new Stopped("busy", `${error.message}. The reset is stored, and the next run carries it out`);
  }
  if (!(error instanceof Stopped) || error.reason !== "time_budget" || call.budget.wasInterrupted) return error;
  const message = `The run could not read its config and state: ${error.message}. Check that CDF answers, or raise maxRuntimeSeconds.`;
  return new ExtractorError(message, { code: "time_budget", retryable: true });
}

async function report(call: Call, status: Result["status"], message: string): Promise<void> {
  try {
    const warnings = [...call.log.warnings].map((warning) => ` Warning: ${warning}`).join("");
    await postPipelineRun(call.cdf("closing"), call.pipelineId, status, message + warnings);
  } catch (error) {
    const needsNoPipeline = call.options.config !== undefined && hasStatus(error, 400, 404);
    if (!needsNoPipeline) call.log.warn(`The pipeline run was not posted. ${explain(call, error)}`);
  }
}
