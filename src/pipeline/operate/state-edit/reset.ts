import { chunks, lookUp } from "../../../base/data.js";
import { nodeName } from "../../../cdf/ids.js";
import type { NodeId } from "../../../cdf/types.js";
import { needOf } from "../../../extract/merge/decide.js";
import type { PropertyStates } from "../../../extract/merge/property-state.js";
import { voided } from "../../../extract/merge/transitions.js";
import type { Snapshot } from "../../../extract/merge/types.js";
import type { Call } from "../../../run/call.js";
import { readSnapshots } from "../../commit/fresh.js";
import { rescanning } from "../../state/begin.js";
import type { FailureRow } from "../../state/failures.js";
import type { InstanceRow } from "../../state/row-codec.js";
import { idOf, UNSETTLED } from "../../state/rows.js";
import { rowKey } from "../../state/tables.js";
import { editState, type StateEdit, type StateEditRequest } from "./edit.js";

const FAILURES_A_PAGE = 1000;

export interface NarrowedReset {
  dryRun: boolean;
  nodes: number;
  /** Stored answers and failures that no longer count, by what the next run does about their properties. */
  properties: { toAsk: number; hasValue: number; protected: number; notInPlay: number };
  failuresRevived: number;
  pendingReset: string | null;
}

interface NodeToReset {
  id: NodeId;
  states: PropertyStates;
  row?: InstanceRow;
  failure?: FailureRow;
  /** The properties in scope that have a state or have failed. */
  names: string[];
}

/** Has the next run ask again about some nodes or properties, and about nothing else. */
export function resetNarrowly(call: Call, request: StateEditRequest): Promise<NarrowedReset> {
  return editState(call, request, async (stateEdit) => {
    const { dryRun = false, onProgress } = request;
    const properties = { toAsk: 0, hasValue: 0, protected: 0, notInPlay: 0 };
    const result = { dryRun, nodes: 0, properties, failuresRevived: 0, pendingReset: stateEdit.pendingReset };
    let done = 0;
    for await (const page of storedNodes(stateEdit)) {
      await stateEdit.renew();
      const matching = await stateEdit.scope.matching(page.filter(({ names }) => names.length > 0));
      const chosen = matching.map(withVoidedStates);
      await tally(stateEdit, chosen, result);
      if (!dryRun && chosen.length > 0) await save(stateEdit, chosen);
      done += page.length;
      onProgress?.(done, Math.max(done, stateEdit.store.rows.estimate));
    }
    return result;
  });
}

/** The rows, and then the records that have only ever failed and so have none. */
async function* storedNodes({ store, scope }: StateEdit): AsyncGenerator<NodeToReset[]> {
  const failures = new Map(store.failures.list().map((failure) => [rowKey(idOf(failure)), failure]));
  const node = (id: NodeId, row?: InstanceRow): NodeToReset => {
    const failure = failures.get(rowKey(id));
    failures.delete(rowKey(id));
    const states = row?.properties ?? {};
    const names = [...new Set([...Object.keys(states), ...Object.keys(failure?.properties ?? {})])];
    const isInScope = (name: string): boolean => scope.hasProperty(name, lookUp(states, name)?.target.property);
    return { id, row, states, failure, names: names.filter(isInScope) };
  };
  for await (const rows of scope.pages(store.rows)) yield rows.map((row) => node(idOf(row), row));
  const rowless = [...failures.values()].map(idOf).filter((id) => scope.hasNode(id));
  for (const ids of chunks(rowless, FAILURES_A_PAGE)) yield ids.map((id) => node(id));
}

function withVoidedStates(node: NodeToReset): NodeToReset {
  const { names, failure } = node;
  const states = Object.entries(node.states).filter(([name]) => names.includes(name));
  const changed = Object.fromEntries(states.map(([name, state]) => [name, voided(state)]));
  const hasFailed = names.some((name) => lookUp(failure?.properties, name));
  return { ...node, states: { ...node.states, ...changed }, failure: hasFailed ? failure : undefined };
}

async function tally(stateEdit: StateEdit, chosen: NodeToReset[], result: NarrowedReset): Promise<void> {
  const ids = chosen.map(({ id }) => id);
  const snapshots = await readSnapshots(stateEdit.call.cdf(), stateEdit.pipeline.plan, ids, "withFileVersions");
  for (const { id, states, names, failure } of chosen) {
    result.nodes++;
    if (failure) result.failuresRevived++;
    for (const name of names) result.properties[nextStepFor(stateEdit, snapshots.get(nodeName(id)), states, name)]++;
  }
}

function nextStepFor(
  { context }: StateEdit,
  snapshot: Snapshot | undefined,
  states: PropertyStates,
  name: string,
): keyof NarrowedReset["properties"] {
  const rule = context.plan.rules.find((rule) => rule.name === name);
  if (!rule || !snapshot) return "notInPlay";
  const need = needOf(rule, snapshot, lookUp(states, name), context.validity, context.stamp());
  if (need.kind !== "nothing") return "toAsk";
  if (need.reason === "has_value") return "hasValue";
  return need.reason === "protected" ? "protected" : "notInPlay";
}

/** The cursor goes back first, so that a kill cannot leave a voided row behind it. */
async function save({ call, store, renew }: StateEdit, chosen: NodeToReset[]): Promise<void> {
  const cdf = call.cdf("committing");
  await renew((metadata) => rescanning(metadata, cdf.serverNow()));
  await store.rows.write(
    cdf,
    chosen.flatMap(({ row, states }) => (row ? [{ row: { ...row, properties: states }, digest: UNSETTLED }] : [])),
  );
  const [whole, partial]: [FailureRow[], FailureRow[]] = [[], []];
  for (const { failure, names } of chosen) {
    if (!failure) continue;
    // Reviving a whole record would have its other failed properties asked about too.
    const others = Object.entries(failure.properties).filter(([name]) => !names.includes(name));
    if (others.length > 0) partial.push({ ...failure, properties: Object.fromEntries(others) });
    else whole.push(failure);
  }
  await store.failures.revive(cdf, whole, cdf.serverNow());
  await store.failures.save(cdf, partial);
}
