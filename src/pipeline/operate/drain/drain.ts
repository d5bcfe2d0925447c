import { systemClock } from "../../../base/clock.js";
import { parsePayload } from "../../../base/config/load.js";
import { sleep } from "../../../base/waiting.js";
import type { Invocation } from "../../../run/operation.js";
import { addUp, type Totals } from "../../../run/totals.js";
import type { Result } from "../../../run/types.js";
import { invoke, withoutOneOffs } from "./invoke.js";
import { type ProgressListener, ProgressTracker } from "./progress-tracker.js";

const MAX_IDLE_RUNS = 3;
const FIRST_BUSY_WAIT_MS = 2_000;
const LONGEST_BUSY_WAIT_MS = 30_000;
/** Longer than two leases of the default budget. */
const BUSY_TIMEOUT_MINUTES = 20;

/** Runs the function until it has caught up, or can go no further. */
export async function drain(first: Invocation, listener: ProgressListener): Promise<Totals> {
  const tracker = await ProgressTracker.from(first, listener);
  let totals: Totals | undefined;
  for (let next = first; ; next = withoutOneOffs(first)) {
    const result = await runWhenFree({ ...next, options: { ...next.options, onProgress: tracker.show } }, listener);
    totals = addUp(totals, result);
    if (result.stopReason === "caught_up" || result.stopReason === "error") return totals;
    const remedy = remedyFor(result, first.options.signal);
    if (remedy) return unfinished(totals, remedy);
    if (result.status === "failure" || parsePayload(first.payload).payload.dryRun) return totals;
    if ((await tracker.idleRunsAfter(result)) >= MAX_IDLE_RUNS) {
      const advice = "Raise maxRuntimeSeconds, check that the state store is on, or see why the model is slow.";
      return unfinished(totals, `Gave up, as ${MAX_IDLE_RUNS} runs in a row made no progress. ${advice}`);
    }
  }
}

function remedyFor({ stopReason }: Result, signal?: AbortSignal): string | undefined {
  if (signal?.aborted) return "Run the same command again to go on.";
  if (stopReason === "busy") return `It stayed busy for ${BUSY_TIMEOUT_MINUTES} min. Try again later.`;
  return stopReason === "spend_budget" ? "Run it again later, or raise the cap under spending." : undefined;
}

/** A reset is stored even by a run that finds the lease held, so it is not sent again. A retry is not stored. */
async function runWhenFree(first: Invocation, listener: ProgressListener): Promise<Result> {
  const { clock = systemClock, signal = new AbortController().signal } = first.options;
  const again = { ...first, payload: { ...withoutOneOffs(first).payload, retryFailed: first.payload.retryFailed } };
  const giveUpAtMs = clock.now() + BUSY_TIMEOUT_MINUTES * 60_000;
  let result = await invoke(first);
  if (result.stopReason === "busy") listener.note(`${result.message} Waiting for it to end.`);
  for (let waitMs = FIRST_BUSY_WAIT_MS; result.stopReason === "busy" && clock.now() < giveUpAtMs; waitMs *= 2) {
    await sleep(clock, Math.min(waitMs, LONGEST_BUSY_WAIT_MS), signal).catch(() => undefined);
    if (signal.aborted) break;
    result = await invoke(again);
  }
  return result;
}

function unfinished(totals: Totals, remedy: string): Totals {
  return { ...totals, status: "failure", message: `${totals.message} ${remedy}` };
}
