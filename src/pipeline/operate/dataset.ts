import type { ListableDataset, ReviewableDataset } from "../../dataset/dataset.js";
import type { Narrowing } from "../../dataset/listing.js";
import type { Call } from "../../run/call.js";
import { type Invocation, operate } from "../../run/operation.js";
import { ViewDataset } from "../learning/dataset.js";
import { ViewReviewSource } from "../review/source.js";
import { listView } from "./listing.js";
import { readPipelineState } from "./pipeline-state.js";

/** A command on a whole view cannot be resumed, so it gets the longest time that a run may have. */
const LONGEST_RUN_SECONDS = 86_400;

/** A pipeline's view, for a command. It takes no lease and needs no model key. */
export async function openView(call: Call): Promise<ReviewableDataset & ListableDataset> {
  const pipelineState = await readPipelineState(call);
  const data = new ViewDataset(call, pipelineState.pipeline, pipelineState.store);
  return Object.assign(data, {
    listing: (narrowing: Narrowing) => listView(call, pipelineState, narrowing),
    review: () => ViewReviewSource.open(call, pipelineState, data),
  });
}

export function withView<T>(
  { payload, options }: Invocation,
  use: (data: ReviewableDataset & ListableDataset) => Promise<T>,
): Promise<T> {
  return operate({ ...payload, maxRuntimeSeconds: LONGEST_RUN_SECONDS }, options, async (call) =>
    use(await openView(call)),
  );
}

/** True where the state store is off, as it cannot be told. */
export async function hasAnswers(call: Call): Promise<boolean> {
  const { store } = await readPipelineState(call);
  for await (const rows of store.tables.isOn ? store.rows.all(call.cdf()) : []) if (rows.length > 0) return true;
  return !store.tables.isOn;
}
