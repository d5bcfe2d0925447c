import { parsePayload } from "../../config/payload.js";
import type { Result } from "../../run/types.js";
import { sleep } from "../../runtime/waiting.js";
import type { Target } from "../connect.js";
import type { Session } from "../session.js";
import { formatDuration } from "../terminal/format.js";
import { callHandler, withoutRequests } from "./call.js";
import { Headway } from "./headway.js";
import { addUp, type Totals } from "./totals.js";

const MAX_IDLE_CALLS = 3;
const FIRST_BUSY_WAIT_MS = 2_000;
const LONGEST_BUSY_WAIT_MS = 30_000;
/** Longer than two leases of the default budget. */
const BUSY_PATIENCE_MS = 20 * 60_000;

/** Calls the handler until it has caught up, or can go no further. */
export async function drain(session: Session, first: Target): Promise<Totals> {
  const headway = await Headway.from(session, first);
  let totals: Totals | undefined;
  for (let target = first; ; target = withoutRequests(first)) {
    const result = await callWhenFree(session, { ...target, options: { ...target.options, onProgress: headway.show } });
    totals = addUp(totals, result);
    if (result.stopReason === "caught_up" || result.stopReason === "error") return totals;
    const obstacle = obstacleAfter(result, session.io.signal);
    if (obstacle) return unfinished(totals, obstacle);
    if (result.status === "failure" || parsePayload(first.payload).payload.dryRun) return totals;
    if ((await headway.idleCallsAfter(result)) >= MAX_IDLE_CALLS) {
      const remedy = "Raise maxRuntimeSeconds, check that the state store is on, or see why the model is slow.";
      return unfinished(totals, `Gave up, as ${MAX_IDLE_CALLS} calls in a row made no progress. ${remedy}`);
    }
  }
}

function obstacleAfter({ stopReason }: Result, signal: AbortSignal): string | undefined {
  if (signal.aborted) return "Run the same command again to go on.";
  if (stopReason === "busy") return `It stayed busy for ${formatDuration(BUSY_PATIENCE_MS)}. Try again later.`;
  return stopReason === "spend_budget" ? "Run it again later, or raise the cap under spending." : undefined;
}

/** A reset is stored even by a call that finds the lease held, so it is not sent again. A retry is not stored. */
async function callWhenFree(session: Session, target: Target): Promise<Result> {
  const { clock, io, terminal } = session;
  const { payload, options } = withoutRequests(target);
  const again = { payload: { ...payload, retryFailed: target.payload.retryFailed }, options };
  const giveUpAtMs = clock.now() + BUSY_PATIENCE_MS;
  let result = await callHandler(session, target);
  if (result.stopReason === "busy") terminal.note(`${result.message} Waiting for it to end.`);
  for (let waitMs = FIRST_BUSY_WAIT_MS; result.stopReason === "busy" && clock.now() < giveUpAtMs; waitMs *= 2) {
    await sleep(clock, Math.min(waitMs, LONGEST_BUSY_WAIT_MS), io.signal).catch(() => undefined);
    if (io.signal.aborted) break;
    result = await callHandler(session, again);
  }
  return result;
}

function unfinished(totals: Totals, remedy: string): Totals {
  return { ...totals, status: "failure", message: `${totals.message} ${remedy}` };
}
