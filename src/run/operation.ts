import { isPlainObject } from "../base/data.js";
import { codeOf, ExtractorError, Stopped } from "../base/errors.js";
import type { LogLevel } from "../base/log.js";
import { Call } from "./call.js";
import type { HandleOptions } from "./types.js";

/** The two arguments of `handle`, and of `operate`. */
export interface Invocation {
  payload: { ExtractionPipelineExtId: string; logLevel?: LogLevel; [key: string]: unknown };
  options: HandleOptions;
  /** Waits for a model's download that is under way, and tells whether there has been one since it was last asked. */
  finishDownload?(): Promise<boolean>;
}

/** An operator's command is not bound to a function's nine minutes. */
const OPERATION_SECONDS = 3600;

/** Runs an operator's command with a run's connection and deadline. Unlike `handle`, it throws. */
export async function operate<T>(
  payload: unknown,
  options: HandleOptions,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const call = new Call(
    isPlainObject(payload) ? { maxRuntimeSeconds: OPERATION_SECONDS, ...payload } : payload,
    options,
  );
  try {
    if (call.payloadError) throw call.payloadError;
    return await work(call);
  } catch (error) {
    if (error instanceof Stopped)
      throw new ExtractorError(`Stopped: ${error.message}. Run the command again later.`, {
        code: codeOf(error, options.signal),
        retryable: true,
      });
    if (error instanceof ExtractorError) error.message = call.log.scrub(error.message);
    throw error;
  } finally {
    call.budget.dispose();
  }
}
