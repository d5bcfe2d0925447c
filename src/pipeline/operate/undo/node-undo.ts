import { lookUp } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import { nodeName } from "../../../cdf/ids.js";
import type { NodeId } from "../../../cdf/types.js";
import { isSame, targetValue } from "../../../extract/merge/compare.js";
import { withEditsNoted } from "../../../extract/merge/edits.js";
import { type Policy, valueToWrite } from "../../../extract/merge/merge.js";
import type { Answered, PropertyStates, Undone } from "../../../extract/merge/property-state.js";
import { confidencesOf, provenanceOf } from "../../../extract/merge/provenance.js";
import { standing } from "../../../extract/merge/review.js";
import { undone, withAnswer } from "../../../extract/merge/transitions.js";
import type { Snapshot } from "../../../extract/merge/types.js";
import { type Chosen, type Reversal, reversalOf } from "../../../extract/merge/undo.js";
import { storageId } from "../../../extract/plan/writability.js";
import type { NodeEdit, NodePatch } from "../../commit/patch-loop.js";
import type { InstanceRow } from "../../state/row-codec.js";
import { idOf } from "../../state/rows.js";
import { rowKey } from "../../state/tables.js";
import type { StateEdit } from "../state-edit/edit.js";

export type UndoOutcome = Reversal["outcome"] | "decided" | "no_node" | "no_target" | "refused" | "conflict";

/** What became of one property. */
export interface UndoneProperty {
  node: string;
  property: string;
  outcome: UndoOutcome;
  /** The target as the undo found it, and as it left it. */
  before: Json;
  after: Json;
  /** CDF's words, where it refused. */
  detail?: string;
}

type UndoTarget = Policy & { name: string; target: string };
type Step = Reversal & { target: UndoTarget; stored: Answered; current: Json };

/** Undoes the writes to one node, and tracks their states. It does no I/O. */
export class NodeUndo implements NodeEdit {
  readonly id: NodeId;
  readonly verdicts: UndoneProperty[] = [];
  /** With what is finished so far. */
  states: PropertyStates;
  /** The node as we left it. Undefined when it is gone. */
  snapshot?: Snapshot;
  private steps: Step[] = [];
  /** Those of a request whose reply was lost. */
  private unconfirmed: Step[] = [];

  constructor(
    readonly row: InstanceRow,
    private open: string[],
    private readonly stateEdit: StateEdit,
    private readonly isChosen: Chosen,
  ) {
    this.id = idOf(row);
    this.states = row.properties;
  }

  get isDone(): boolean {
    return this.open.length === 0;
  }

  get hasChangedStates(): boolean {
    return Object.entries(this.states).some(([name, state]) => state !== this.row.properties[name]);
  }

  /** The states to store before the patch is sent: undone, so that nothing refills them, but with their writes. */
  get marked(): PropertyStates {
    return this.statesAt("marked");
  }

  decide(found: Snapshot | undefined, limit: number): NodePatch {
    // A node that was deleted and created again holds nothing that we wrote.
    const snapshot = found?.createdTime === (this.row.node_created_time ?? found?.createdTime) ? found : undefined;
    this.snapshot = snapshot;
    this.steps = [...this.open].flatMap((name) => this.stepFor(name, snapshot) ?? []).slice(0, limit);
    return {
      values: snapshot ? this.valuesFor(snapshot) : {},
      propertyCount: this.steps.length,
      applied: (left) => this.finish(snapshot && left),
      missed: (mayHaveLanded) => {
        if (mayHaveLanded) this.unconfirmed = this.steps;
      },
      failed: (failure) => {
        if (failure.kind === "denied") throw failure.error;
        this.giveUp(failure.kind, failure.kind === "refused" ? failure.detail : undefined);
      },
    };
  }

  /** Closes the properties that need no step. */
  private stepFor(name: string, snapshot: Snapshot | undefined): Step | undefined {
    const stored = lookUp(this.states, name);
    if (!stored || stored.status === "unasked") return this.close(name);
    const target = targetOf(name, stored, this.stateEdit, snapshot);
    if (!target) return this.close(name, { outcome: "no_target", before: null, after: null });
    // A node that is gone is judged as we last left it. It may only be hidden from this identity, so its write is kept.
    const current = snapshot ? targetValue(snapshot, target.target) : (stored.target.last_write?.after ?? null);
    const { store, context } = this.stateEdit;
    const place = [rowKey(this.id), stored.target.id] as const;
    if (
      snapshot &&
      (standing(store.reviews.get(...place), snapshot, context.validity) || store.reviews.faultOf(...place))
    ) {
      return this.close(name, { outcome: "decided", before: current, after: current });
    }
    const sent = this.unconfirmed.find((step) => step.target.name === name);
    if (snapshot && sent && isSame(sent.value, current, target.type)) return sent;
    // The undo takes our provenance away, after which a person's removal would look like a wipe.
    const rule = this.stateEdit.pipeline.plan.rules.find(({ targetId }) => targetId === stored.target.id);
    const isSettled = stored.status !== "pending" && stored.status !== "undone";
    const noted = snapshot && rule && isSettled ? (withEditsNoted(rule, snapshot, stored) as Answered) : stored;
    const reversal = reversalOf(target, noted, current, this.isChosen);
    if (!reversal) return this.close(name);
    if (snapshot) return { ...reversal, target, stored, current };
    if (reversal.states) this.states = { ...this.states, [name]: this.lasting(undone(stored)) };
    return this.close(name, { outcome: "no_node", before: null, after: null });
  }

  private valuesFor(snapshot: Snapshot): Record<string, Json> {
    const reversed = this.steps.filter(
      ({ target, value }) => !isSame(value, targetValue(snapshot, target.target), target.type),
    );
    const values = Object.fromEntries(reversed.map(({ target, value }) => [target.target, value]));
    const { provenanceProperty: property, rules } = this.stateEdit.pipeline.plan;
    Object.assign(values, confidencesOf(rules, this.marked, snapshot.targets, values));
    const targets = this.steps.flatMap(({ states, target }) => (states ? [target] : []));
    if (!property || targets.length === 0) return values;
    const existing = targetValue(snapshot, property);
    const next = provenanceOf(
      [...targets, ...rules],
      this.marked,
      { ...snapshot.targets, ...values },
      existing,
      snapshot,
    );
    return isSame(next, existing, { type: "json" }) ? values : { ...values, [property]: next };
  }

  private finish(left: Snapshot | undefined): void {
    this.states = this.statesAt("finished");
    this.snapshot = left;
    for (const { target, outcome, current, value, leavesEarlierWrite } of this.steps) {
      this.close(target.name, { outcome, before: current, after: value });
      if (leavesEarlierWrite) this.close(target.name, { outcome: "superseded", before: value, after: value });
    }
  }

  /** The states keep their writes, so that the undo can be run again. */
  private giveUp(outcome: UndoOutcome, detail?: string): void {
    for (const { target, stored, current, states } of this.steps) {
      const last_write = states?.marked.target.last_write;
      if (states) this.states = { ...this.states, [target.name]: this.lasting(undone(stored, { last_write })) };
      this.close(target.name, { outcome, before: current, after: current, detail });
    }
  }

  private statesAt(stage: "marked" | "finished"): PropertyStates {
    const changed = this.steps.flatMap(({ target, states }) =>
      states ? [[target.name, this.lasting(states[stage])]] : [],
    );
    return { ...this.states, ...Object.fromEntries(changed) };
  }

  /** A reset from before the undo must not bring the value back. */
  private lasting(state: Undone): Undone {
    const { generation } = this.stateEdit.context.validity;
    return withAnswer(state, { generation });
  }

  private close(property: string, verdict?: Omit<UndoneProperty, "node" | "property">): undefined {
    this.open = this.open.filter((name) => name !== property);
    if (verdict) this.verdicts.push({ node: nodeName(this.id), property, ...verdict });
  }
}

/** Where the state was written, which the config may no longer say. */
function targetOf(name: string, state: Answered, stateEdit: StateEdit, snapshot?: Snapshot): UndoTarget | undefined {
  const { pipeline, views } = stateEdit;
  const rule = pipeline.plan.rules.find((rule) => rule.name === name && rule.targetId === state.target.id);
  if (rule) return rule;
  const found = Object.entries(views.target.properties).find(([, property]) => storageId(property) === state.target.id);
  if (!found) return undefined;
  const [target, { type }] = found;
  const replacing: UndoTarget = { name, target, type, mode: "overwrite", protectManualEdits: false };
  // The mode matters only for recognising a killed run's write, and the value shows which it was.
  const isWhole = snapshot && isSame(targetValue(snapshot, target), valueToWrite(state.answer, replacing), type);
  return isWhole ? replacing : { ...replacing, mode: "append" };
}
