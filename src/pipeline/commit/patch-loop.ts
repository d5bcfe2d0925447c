import type { Json } from "../../base/json.js";
import type { Cdf } from "../../cdf/client.js";
import type { CdfError } from "../../cdf/errors.js";
import { nodeName } from "../../cdf/ids.js";
import { type PatchOutcome, patchNodes } from "../../cdf/nodes.js";
import type { NodeId } from "../../cdf/types.js";
import type { Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { readSnapshots } from "./fresh.js";

export const MAX_CONFLICTS = 6;
/** After this many denials, each on a fresh read, deleted nodes are not the cause. */
const MAX_DENIALS = 3;

/** One writer's change to one node. It does no I/O. */
export interface NodeEdit {
  readonly id: NodeId;
  readonly isDone: boolean;
  /** Decides on the node as it is now, which is undefined when it is gone, and on at most `limit` properties. */
  decide(snapshot: Snapshot | undefined, limit: number): NodePatch;
}

export interface NodePatch {
  /** Empty where nothing is to be written. */
  values: Record<string, Json>;
  propertyCount: number;
  /** The node holds the values, and is now as given. */
  applied(snapshot: Snapshot | undefined): void;
  /** The node moved on, perhaps by this very patch. */
  missed(mayHaveLanded: boolean): void;
  /** The patch failed, and will not be retried. */
  failed(failure: PatchFailure): void;
}

type PatchFailure = { kind: "conflict" } | { kind: "refused"; detail: string } | { kind: "denied"; error: CdfError };

/** The attempts at one edit so far. */
type Tries = { conflicts: number; denials: number; limit: number };

/**
 * Reads, decides and writes until every edit is done. A node may have been read minutes ago, so each round starts
 * with a fresh read: it makes conflicts rare, and keeps a deleted node from being written to.
 */
export async function patchUntilDone<Edit extends NodeEdit>(
  cdf: Cdf,
  plan: Plan,
  edits: Edit[],
  { dryRun, beforeWrite }: { dryRun?: boolean; beforeWrite?: (edits: Edit[]) => Promise<void> } = {},
): Promise<void> {
  let open = edits.map((edit) => ({ edit, tries: { conflicts: 0, denials: 0, limit: Number.POSITIVE_INFINITY } }));
  for (;;) {
    open = open.filter(({ edit }) => !edit.isDone);
    if (open.length === 0) return;
    const ids = open.map(({ edit }) => edit.id);
    const snapshots = await readSnapshots(cdf, plan, ids, "withFileVersions");
    const patches = open.flatMap(({ edit, tries }) => {
      const snapshot = snapshots.get(nodeName(edit.id));
      const decision = edit.decide(snapshot, tries.limit);
      const { values } = decision;
      if (snapshot && !dryRun && Object.keys(values).length > 0) {
        return [{ id: edit.id, existingVersion: snapshot.version, values, edit, tries, snapshot, decision }];
      }
      decision.applied(snapshot);
      return [];
    });
    await beforeWrite?.(patches.map(({ edit }) => edit));
    for (const [index, outcome] of (await patchNodes(cdf, plan.targetView, patches)).entries()) {
      const patch = patches[index];
      if (patch) conclude(patch.decision, patch.snapshot, patch.tries, outcome);
    }
  }
}

function conclude(decision: NodePatch, snapshot: Snapshot, tries: Tries, outcome: PatchOutcome): void {
  if (outcome.kind === "written") {
    decision.applied({ ...snapshot, version: outcome.version, targets: { ...snapshot.targets, ...decision.values } });
  } else if (outcome.kind === "refused") {
    // CDF does not say which value it minds.
    if (decision.propertyCount > 1) tries.limit = 1;
    else decision.failed(outcome);
  } else if (outcome.kind === "denied" && ++tries.denials >= MAX_DENIALS) {
    decision.failed(outcome);
  } else {
    decision.missed(outcome.mayHaveLanded);
    if (++tries.conflicts >= MAX_CONFLICTS) decision.failed({ kind: "conflict" });
  }
}
