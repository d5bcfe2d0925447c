import type { VNode } from "preact";
import { counted } from "../../report/format.js";
import { perform } from "./commands.js";
import type { PageState } from "./page-state.js";
import type { PendingDecision } from "./save-queue.js";

export function SaveState({ state: { saveQueue } }: { state: PageState }): VNode {
  const { pending, error } = saveQueue;
  const unsaved = pending.filter(({ refusal }) => refusal?.status !== "stale");
  const isStuck = unsaved.some(({ refusal }) => refusal || error);
  if (isStuck) return <p class="saved failure">{unsaved.length} not saved</p>;
  if (unsaved.length === 0 && pending.length > 0) return <p class="saved failure">{pending.length} not applied</p>;
  return <p class="saved quiet">{unsaved.length > 0 ? "Saving…" : "All saved"}</p>;
}

/** Every decision that did not get through, and what can be done about it. */
export function Unsaved({ state }: { state: PageState }): VNode {
  const { pending, error } = state.saveQueue;
  const withStatus = (status?: string): PendingDecision[] =>
    pending.filter(({ refusal }) => refusal?.status === status);
  const [waiting, failed, stale] = [withStatus(), withStatus("failed"), withStatus("stale")];
  const button = (label: string, run: () => void): VNode => (
    <button type="button" onClick={() => perform(run)}>
      {label}
    </button>
  );
  const tryAgain = button("Try again", () => state.saveQueue.tryAgain());
  return (
    <div class="unsaved" role="alert">
      {error && waiting.length > 0 && (
        <div class="notice">
          <p>
            <strong>Not saved yet.</strong> {error} This browser keeps your decisions until then.
          </p>
          {tryAgain}
        </div>
      )}
      {failed.length > 0 && (
        <div class="notice">
          <Refusals pending={failed} outcome="could not be saved" />
          {tryAgain}
          {button("Discard", () => state.discard(failed))}
        </div>
      )}
      {stale.length > 0 && (
        <div class="notice">
          <Refusals pending={stale} outcome="could not be applied" />
          {button("Dismiss", () => state.discard(stale))}
        </div>
      )}
    </div>
  );
}

function Refusals({ pending, outcome }: { pending: PendingDecision[]; outcome: string }): VNode {
  return (
    <div>
      <strong>
        {counted(pending.length, "decision")} {outcome}.
      </strong>
      <ul class="small">
        {pending.map(({ decision, summary, refusal }) => (
          <li key={decision.id}>
            <bdi>{summary}</bdi>. {refusal?.message}
          </li>
        ))}
      </ul>
    </div>
  );
}
