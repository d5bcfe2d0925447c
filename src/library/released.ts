import type * as models from "../models/model.js";
import { handle as handleCall } from "../pipeline/run/handle.js";
import type { Estimate, Preview } from "../run/preview-types.js";
import type * as run from "../run/types.js";

/*
 * Programs build these types too, as in a test's stand-in for `handle`. So a key that a type gained after its release is
 * optional here, though a call always gives it.
 */
type Gained<T, Keys extends keyof T> = Omit<T, Keys> & Partial<Pick<T, Keys>>;

export type Usage = Gained<models.Usage, "cachedInputTokens" | "cost">;
export type Counts = Gained<run.Counts, "learned" | "held">;
export interface Progress extends Gained<run.Progress, "learned" | "held"> {}

export interface Result extends Gained<Omit<run.Result, "usage" | "preview">, "learned" | "held"> {
  usage: Usage;
  /** With `dryRun`. */
  preview?: Omit<Preview, "estimate"> & { estimate: Gained<Estimate, "cachedInputTokens" | "cost"> };
}

export interface HandleOptions extends Omit<run.HandleOptions, "onProgress"> {
  onProgress?: (progress: Progress) => void;
}

/** One call of the function. It never rejects, and returns within `maxRuntimeSeconds`. */
export function handle(payload?: unknown, options?: HandleOptions): Promise<Result> {
  return handleCall(payload, options ?? {});
}
