import { chunks } from "../../../base/data.js";
import { type Chosen, mayConcern } from "../../../extract/merge/undo.js";
import { operate } from "../../../run/operation.js";
import type { HandleOptions } from "../../../run/types.js";
import { patchUntilDone } from "../../commit/patch-loop.js";
import { Digests } from "../../select/digest.js";
import type { InstanceRow } from "../../state/row-codec.js";
import { UNSETTLED } from "../../state/rows.js";
import { rowKey } from "../../state/tables.js";
import { editState, type StateEdit, type StateEditRequest } from "../state-edit/edit.js";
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
  /** The reason for which the next run starts over, and so asks again about what was undone. */
  pendingReset: string | null;
}

/** Reverses each chosen property's last write. Whenever it is cut short, running it again finishes the work. */
export function undoWrites(
  payload: unknown,
  options: HandleOptions,
  request: UndoChoice & StateEditRequest,
): Promise<UndoResult> {
  return operate(payload, options, (call) => {
    checkChoice(request);
    return editState(call, request, async (stateEdit) => {
      const { isChosen, ...choice } = await resolveChoice(stateEdit, request);
      const verdicts: UndoneProperty[] = [];
      const work = (): Promise<void> => undoAll(stateEdit, isChosen, request, verdicts);
      await (request.dryRun ? work() : recordUndo(stateEdit, choice, verdicts, work));
      return {
        ...choice,
        dryRun: request.dryRun ?? false,
        reversed: verdicts.filter(({ outcome }) => outcome === "reversed"),
        cancelled: verdicts.filter(({ outcome }) => outcome === "cancelled"),
        leftAlone: verdicts.filter(({ outcome }) => outcome !== "reversed" && outcome !== "cancelled"),
        pendingReset: stateEdit.pendingReset,
      };
    });
  });
}

async function undoAll(
  stateEdit: StateEdit,
  isChosen: Chosen,
  request: StateEditRequest,
  verdicts: UndoneProperty[],
): Promise<void> {
  const { scope, store, renew } = stateEdit;
  let done = 0;
  for await (const page of scope.pages(store.rows)) {
    for (const rows of chunks(page, NODES_A_STEP)) {
      await renew();
      const nodes = await scope.matching(rows.flatMap((row) => concerned(row, stateEdit, isChosen)));
      await perform(stateEdit, nodes, request.dryRun);
      verdicts.push(...nodes.flatMap((node) => node.verdicts));
      done += rows.length;
      request.onProgress?.(done, Math.max(done, store.rows.estimate));
    }
  }
}

function concerned(row: InstanceRow, stateEdit: StateEdit, isChosen: Chosen): NodeUndo[] {
  const names = Object.entries(row.properties)
    .filter(([name, state]) => stateEdit.scope.hasProperty(name, state.target.property) && mayConcern(state, isChosen))
    .map(([name]) => name);
  return names.length > 0 ? [new NodeUndo(row, names, stateEdit, isChosen)] : [];
}

/** Marks the rows, writes the nodes and finishes the rows. */
async function perform(stateEdit: StateEdit, nodes: NodeUndo[], dryRun = false): Promise<void> {
  const cdf = stateEdit.call.cdf(dryRun ? "asking" : "committing");
  const markedRow = ({ row, marked }: NodeUndo) => ({ row: { ...row, properties: marked }, digest: UNSETTLED });
  const beforeWrite = (sending: NodeUndo[]): Promise<void> => stateEdit.store.rows.write(cdf, sending.map(markedRow));
  await stateEdit.store.reviews.refresh(cdf);
  await stateEdit.store.reviews.loadAll(cdf);
  await patchUntilDone(cdf, stateEdit.pipeline.plan, nodes, { dryRun, beforeWrite });
  const changed = nodes.filter((node) => node.hasChangedStates);
  if (!dryRun) await finishRows(stateEdit, changed);
}

function finishRows({ call, store, context }: StateEdit, nodes: NodeUndo[]): Promise<void> {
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
