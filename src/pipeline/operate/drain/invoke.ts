import type { Invocation } from "../../../run/operation.js";
import { addUp } from "../../../run/totals.js";
import type { Result } from "../../../run/types.js";
import { handle } from "../../run/handle.js";

/** One run of the function. If the model's first download used up its budget, it gets the budget again. */
export async function invoke(invocation: Invocation): Promise<Result> {
  const { payload, options } = invocation;
  const result = await handle(payload, options);
  const wasCut = result.stopReason === "time_budget" && !options.signal?.aborted;
  if (!wasCut || !(await invocation.finishDownload?.())) return result;
  return addUp(addUp(undefined, result), await handle(withoutOneOffs(invocation).payload, options));
}

/** A reset or a retry is asked for once. The state remembers it for the runs that follow. */
export function withoutOneOffs(invocation: Invocation): Invocation {
  const { resetState: _reset, clearHistory: _clear, retryFailed: _retry, ...payload } = invocation.payload;
  return { ...invocation, payload };
}
