import { isoTime } from "../../../base/clock.js";
import { CdfError } from "../../../cdf/errors.js";
import { explain } from "../../../run/result.js";
import { History } from "../../state/history.js";
import { postUndoNotice } from "../../state/undo-notice.js";
import type { StateEdit } from "../state-edit/edit.js";
import type { UndoChoice } from "./choice.js";
import type { UndoneProperty } from "./node-undo.js";

/** An undo extracts nothing, so that `last` never means one, in any release. */
const NO_EXTRACTION = {
  ...{ model: "", processed: 0, skipped: 0, asked: 0, empty: 0, refilled: 0, properties_written: 0 },
  ...{ model_calls: 0, input_tokens: 0, output_tokens: 0, tokens_estimated: false },
};

/** Announces an undo, and lists it in the history however it ends. `work` adds to `verdicts` as it goes. */
export async function recordUndo(
  stateEdit: StateEdit,
  { run, since }: UndoChoice,
  verdicts: UndoneProperty[],
  work: () => Promise<void>,
): Promise<void> {
  const { call, store, context } = stateEdit;
  const startMs = call.cdf().serverNow();
  await announce(stateEdit);
  const ending = await work().catch((error: unknown) => ({ error }));
  const nodesWith = (...outcomes: UndoneProperty["outcome"][]): number =>
    new Set(verdicts.filter(({ outcome }) => outcomes.includes(outcome)).map(({ node }) => node)).size;
  const [updated, failed] = [nodesWith("reversed"), nodesWith("refused", "conflict", "no_target")];
  const summary = `Undo of ${run ? `run ${run}` : `all since ${since}`}. Nodes changed: ${updated}, failed: ${failed}.`;
  const row = {
    ...NO_EXTRACTION,
    kind: "undo",
    run_id: call.runId,
    start_time: isoTime(startMs),
    duration_ms: call.cdf().serverNow() - startMs,
    status: ending || failed > 0 ? "failure" : "success",
    stop_reason: ending ? "error" : "caught_up",
    message: ending ? `${summary} ${explain(call, ending.error)}` : summary,
    generation: context.validity.generation,
    updated,
    failed,
  } as const;
  await new History(store.tables).add(
    call.cdf("closing"),
    row,
    store.metadata.run_count,
    context.config.stateStore.historyLimit,
  );
  if (ending) throw ending.error;
}

async function announce({ call }: StateEdit): Promise<void> {
  try {
    await postUndoNotice(call.cdf(), call.pipelineId, call.runId);
  } catch (error) {
    if (!(error instanceof CdfError)) throw error;
    // Without a pipeline in CDF, a run cannot look for the notice either, and assumes an undo.
    if (error.status === 400 || error.status === 404) return;
    call.log.warn(
      `Under stateStore.onUnavailable: continue, an outage could bring these values back. Fix this, and repeat the undo: ${error.message}`,
    );
  }
}
