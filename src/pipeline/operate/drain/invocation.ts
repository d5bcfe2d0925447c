import type { LogLevel } from "../../../base/log.js";
import { handle } from "../../run/handle.js";
import type { HandleOptions, Result } from "../../run/types.js";
import { addUp } from "./totals.js";

/** The two arguments of `handle`, and of the functions in src/pipeline/operate. */
export interface Invocation {
  payload: { ExtractionPipelineExtId: string; logLevel?: LogLevel; [key: string]: unknown };
  options: HandleOptions;
  /** Waits for a model's download that is under way, and tells whether there has been one since it was last asked. */
  finishDownload?(): Promise<boolean>;
}

/** One call of the handler. If the model's first download used up its budget, it gets the budget again. */
export async function invoke(invocation: Invocation): Promise<Result> {
  const { payload, options } = invocation;
  const result = await handle(payload, options);
  const wasCut = result.stopReason === "time_budget" && !options.signal?.aborted;
  if (!wasCut || !(await invocation.finishDownload?.())) return result;
  return addUp(addUp(undefined, result), await handle(withoutRequests(invocation).payload, options));
}

/** A reset or a retry is asked for once. The state remembers it for the calls that follow. */
export function withoutRequests(invocation: Invocation): Invocation {
  const { resetState: _reset, clearHistory: _clear, retryFailed: _retry, ...payload } = invocation.payload;
  return { ...invocation, payload };
}
