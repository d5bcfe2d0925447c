import type { Columns } from "../dataset/columns.js";
import type { Dataset } from "../dataset/dataset.js";
import type { Call } from "../run/call.js";
import type { Pipeline } from "../run/pipeline.js";

/** A Dataset as one config reads it. */
interface OpenDataset {
  call: Call;
  pipeline: Pipeline;
  data: Dataset;
}

/** A config to evaluate. Its Dataset stays open until `use` has settled. */
export interface EvalConfig {
  name: string;
  open<T>(use: (opened: OpenDataset) => Promise<T>): Promise<T>;
}

export type Candidate = OpenDataset & { name: string; columns: Columns };

export type Candidates = [Candidate, ...Candidate[]];

/** Opens every config first, so that none is refused after a model has been paid. */
export function withCandidates<T>(
  [evalConfig, ...others]: EvalConfig[],
  work: (candidates: Candidates) => Promise<T>,
  ready: Candidate[] = [],
): Promise<T> {
  if (!evalConfig) return work(ready as Candidates);
  return evalConfig.open(async (opened) => {
    const candidate = { ...opened, name: evalConfig.name, columns: await opened.data.columns() };
    return withCandidates(others, work, [...ready, candidate]);
  });
}
