import type { Result } from "../../run/types.js";
import type { Target } from "../connect.js";
import type { Session } from "../session.js";
import { addUp } from "./totals.js";

/** One call of the handler. If the model's first download used up its budget, it gets the budget again. */
export async function callHandler(session: Session, target: Target): Promise<Result> {
  const { handle } = await import("../../index.js");
  const result = await handle(target.payload, target.options);
  const wasCut = result.stopReason === "time_budget" && !session.io.signal.aborted;
  if (!wasCut || !(await session.localModels.finishDownload())) return result;
  return addUp(addUp(undefined, result), await handle(withoutRequests(target).payload, target.options));
}

/** A reset or a retry is asked for once. The state remembers it for the calls that follow. */
export function withoutRequests({ payload, options }: Target): Target {
  const { resetState: _reset, clearHistory: _clear, retryFailed: _retry, ...rest } = payload;
  return { payload: rest, options };
}
