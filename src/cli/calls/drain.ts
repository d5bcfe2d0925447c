import { parsePayload } from "../../config/payload.js";
import type { Progress, Result } from "../../run/types.js";
import { sleep } from "../../runtime/waiting.js";
import type { Target } from "../connect.js";
import type { Session } from "../session.js";
import { formatDuration } from "../terminal/format.js";
import { callHandler, withoutRequests } from "./call.js";
import { addUp, type Totals } from "./totals.js";

const MAX_IDLE_CALLS = 3;
const FIRST_BUSY_WAIT_MS = 2_000;
const LONGEST_BUSY_WAIT_MS = 30_000;
/** Longer than two leases of the default budget. */
const BUSY_PATIENCE_MS = 20 * 60_000;

/** Calls the handler until it has caught up, or can go no further. `backlog` is the expected number of records. */
export async function drain(session: Session, first: Target, backlog: number | undefined): Promise<Totals> {
  let totals: Totals | undefined;
  let idleCalls = 0;
  for (let target = first; ; target = withoutRequests(first)) {
    const onProgress = progressShower(session, totals?.processed ?? 0, backlog);
    const result = await callWhenFree(session, { ...target, options: { ...target.options, onProgress } });
    idleCalls = hasAdvanced(totals, result) ? 0 : idleCalls + 1;
    totals = addUp(totals, result);
    if (result.stopReason === "caught_up" || result.stopReason === "error") return totals;
    if (session.io.signal.aborted) return unfinished(totals, "Interrupted. Run the same command again to go on.");
    if (result.stopReason === "busy") {
      return unfinished(totals, `The pipeline stayed busy for ${formatDuration(BUSY_PATIENCE_MS)}. Try again later.`);
    }
    if (result.stopReason === "spend_budget") return unfinished(totals, "Run it again, or raise the cap in spending.");
    if (result.status === "failure" || parsePayload(first.payload).payload.dryRun) return totals;
    if (idleCalls >= MAX_IDLE_CALLS) {
      const remedy = "Raise maxRuntimeSeconds, or see why the model or CDF is slow.";
      return unfinished(totals, `Gave up, as ${MAX_IDLE_CALLS} calls in a row made no progress. ${remedy}`);
    }
  }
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

function progressShower(session: Session, before: number, backlog: number | undefined): (now: Progress) => void {
  return ({ processed, found, skipped }) => {
    const total = Math.max(backlog ?? 0, before + (backlog === undefined ? found - skipped : processed));
    if (total > 0) session.terminal.progress("Extracting", before + processed, total);
  };
}

function hasAdvanced(before: Totals | undefined, result: Result): boolean {
  return result.processed > 0 || result.asked > 0 || result.cursor !== (before?.cursor ?? null);
}

function unfinished(totals: Totals, remedy: string): Totals {
  return { ...totals, status: "failure", message: `${totals.message} ${remedy}` };
}
