import { ExtractorError } from "../../base/errors.js";
import { listNames } from "../../base/suggest.js";
import { type Priced, roundedCost, savedByLearning, sumOfCosts } from "../../models/limits/usage.js";
import type { Call } from "../../run/call.js";
import { metadataStoreFor } from "../run/store.js";
import { History, type RunRow } from "../state/history.js";
import { strictConfig } from "./pipeline-state.js";

/** Newest first. */
export async function listRuns(call: Call): Promise<{ isStoreOn: boolean; runs: RunRow[] }> {
  const { tables, metadataStore } = metadataStoreFor(call, { config: await strictConfig(call) });
  // Reading `_metadata` refuses a table that is another pipeline's.
  const [runs] = await Promise.all([new History(tables).list(call.cdf()), metadataStore.read(call.cdf())]);
  return { isStoreOn: tables.isOn, runs };
}

/** Runs that had no price are left out. */
export function costOfRuns(runs: RunRow[]): Priced & { costSaved?: number } {
  const saved = roundedCost(runs.reduce((sum, run) => sum + (savedByLearning(run.cost ?? null, run) ?? 0), 0));
  return { ...sumOfCosts(runs.map(({ costs }) => costs)), ...(saved > 0 && { costSaved: saved }) };
}

/** The one id that begins with `given`. */
export function matchRun(ids: string[], given: string): string {
  const [run, ...others] = ids.filter((id) => id.startsWith(given));
  if (run && others.length === 0) return run;
  throw new ExtractorError(
    run
      ? `Several runs begin with ${given}: ${listNames([run, ...others])}. Give more of the id.`
      : `There is no run ${given}. "runs" lists them; name one that is not an undo.`,
  );
}
