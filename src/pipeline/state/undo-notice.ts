import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { CdfError } from "../../cdf/errors.js";
import { listPipelineRuns, postPipelineRun } from "../../cdf/pipelines.js";
import type { Node } from "../../cdf/types.js";

/** A run that goes on without RAW cannot see what was undone. So an undo also posts a notice to the pipeline's runs. */
const NOTICE = "An undo of extracted values began";

/** `seen` is the status that notifies nobody, and leaves the pipeline's last success and failure as they are. */
export function postUndoNotice(cdf: Cdf, pipeline: string, runId: string): Promise<void> {
  return postPipelineRun(cdf, pipeline, "seen", `${NOTICE} (${runId}).`);
}

/** Tells, without the state, the nodes on which a value may have been undone. */
export async function undoneTest(cdf: Cdf, pipeline: string, log: Log): Promise<(node: Node) => boolean> {
  try {
    const runs = await listPipelineRuns(cdf, pipeline, NOTICE, "seen");
    const undoMs = runs.length > 0 ? Math.max(...runs.map(({ createdTime }) => createdTime)) : undefined;
    if (undoMs === undefined) return () => false;
    log.warn("Nodes from before the last undo wait for the state store, which knows what was undone.");
    return ({ createdTime }) => createdTime <= undoMs;
  } catch (error) {
    if (!(error instanceof CdfError)) throw error;
    log.warn(`Nodes that were ever changed wait for the state store, as an undo cannot be ruled out. ${error.message}`);
    return ({ createdTime, lastUpdatedTime }) => lastUpdatedTime > createdTime;
  }
}
