import { chunks } from "../../../base/data.js";
import { type Chosen, mayConcern } from "../../../extract/merge/undo.js";
import { operate } from "../../../run/operation.js";
import type { HandleOptions } from "../../../run/types.js";
import { patchUntilDone } from "../../commit/patch-loop.js";
import { Digests } from "../../select/digest.js";
import type { InstanceRow } from "../../state/row-codec.js";
import { UNSETTLED } from "../../state/rows.js";
import { rowKey } from "../../state/tables.js";
import { type Amendment, type AmendRequest, amend } from "../amend/amendment.js";
import { checkChoice, resolveChoice, type UndoChoice } from "./choice.js";
import { NodeUndo, type UndoneProperty } from "./node-undo.js";
import { recordUndo } from "./record.js";

/** Few enough to be finished within the grace that follows a Ctrl-C. */
const NODES_A_STEP = 500;

export interface UndoResult extends UndoChoice {
  dryRun: boolean;
  reversed: UndoneProperty[];
  /** Answers of a killed run that were never written, and now will not be. */
  cancelled: UndoneProperty[];
  leftAlone: UndoneProperty[];
  /** The reason for which the next call starts over, and so asks again about what was undone. */
  pendingReset: string | null;
}

/** Reverses each chosen property's last write. Whenever it is cut short, running it again finishes the work. */
export function undoWrites(
  payload: unknown,
  options: HandleOptions,
  request: UndoChoice & AmendRequest,
): Promise<UndoResult> {
  return operate(payload, options, (call) => {
    checkChoice(request);
    return amend(call, request, async (amendment) => {
      const { isChosen, ...choice } = await resolveChoice(amendment, request);
      const verdicts: UndoneProperty[] = [];
      const work = (): Promise<void> => undoAll(amendment, isChosen, request, verdicts);
      await (request.dryRun ? work() : recordUndo(amendment, choice, verdicts, work));
      return {
        ...choice,
        dryRun: request.dryRun ?? false,
        reversed: verdicts.filter(({ outcome }) => outcome === "reversed"),
        cancelled: verdicts.filter(({ outcome }) => outcome === "cancelled"),
        leftAlone: verdicts.filter(({ outcome }) => outcome !== "reversed" && outcome !== "cancelled"),
        pendingReset: amendment.pendingReset,
      };
    });
  });
}

async function undoAll(
  amendment: Amendment,
  isChosen: Chosen,
  request: AmendRequest,
  verdicts: UndoneProperty[],
): Promise<void> {
  const { scope, store, renew } = amendment;
  let done = 0;
  for await (const page of scope.pages(store.rows)) {
    for (const rows of chunks(page, NODES_A_STEP)) {
      await renew();
      const nodes = await scope.matching(rows.flatMap((row) => concerned(row, amendment, isChosen)));
      await perform(amendment, nodes, request.dryRun);
      verdicts.push(...nodes.flatMap((node) => node.verdicts));
      done += rows.length;
      request.onProgress?.(done, Math.max(done, store.rows.estimate));
    }
  }
}

function concerned(row: InstanceRow, amendment: Amendment, isChosen: Chosen): NodeUndo[] {
  const names = Object.entries(row.properties)
    .filter(([name, state]) => amendment.scope.hasProperty(name, state.target.property) && mayConcern(state, isChosen))
    .map(([name]) => name);
  return names.length > 0 ? [new NodeUndo(row, names, amendment, isChosen)] : [];
}

/** Marks the rows, writes the nodes and finishes the rows. */
async function perform(amendment: Amendment, nodes: NodeUndo[], dryRun = false): Promise<void> {
  const cdf = amendment.call.cdf(dryRun ? "asking" : "committing");
  const markedRow = ({ row, marked }: NodeUndo) => ({ row: { ...row, properties: marked }, digest: UNSETTLED });
  const beforeWrite = (sending: NodeUndo[]): Promise<void> => amendment.store.rows.write(cdf, sending.map(markedRow));
  await amendment.store.reviews.refresh(cdf);
  await amendment.store.reviews.loadAll(cdf);
  await patchUntilDone(cdf, amendment.pipeline.plan, nodes, { dryRun, beforeWrite });
  const changed = nodes.filter((node) => node.hasChangedStates);
  if (!dryRun) await finishRows(amendment, changed);
}

function finishRows({ call, store, context }: Amendment, nodes: NodeUndo[]): Promise<void> {
  const digests = new Digests(context);
  const rows = nodes.map(({ id, row, states, snapshot }) => ({
    row: {
      ...row,
      properties: states,
      ...(snapshot && { node_version: snapshot.version, node_created_time: snapshot.createdTime }),
    },
    digest: digests.toStore(rowKey(id), snapshot, states),
  }));
  return store.rows.write(call.cdf("committing"), rows);
}
