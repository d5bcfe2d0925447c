import { lookUp } from "../../base/data.js";
import type { CdfError } from "../../cdf/errors.js";
import type { NodeId } from "../../cdf/types.js";
import { targetValue } from "../../extract/merge/compare.js";
import { withEditsNoted } from "../../extract/merge/edits.js";
import { landedValue } from "../../extract/merge/merge.js";
import { type Draft, draftPatch, type ValueChange } from "../../extract/merge/patch.js";
import type { PropertyStates } from "../../extract/merge/property-state.js";
import { isPersons, standing } from "../../extract/merge/review.js";
import { forNewNode, withAnswer } from "../../extract/merge/transitions.js";
import type { Snapshot } from "../../extract/merge/types.js";
import type { Fault } from "../../extract/values/types.js";
import type { RunContext } from "../select/context.js";
import type { AnsweredRecord } from "../select/record.js";
import { MAX_CONFLICTS, type NodeEdit, type NodePatch } from "./patch-loop.js";

const CONFLICT: Fault = {
  cause: "write_conflict",
  message: `Something else changed the node during each of ${MAX_CONFLICTS} writes.`,
};

/** Writes one node's pending answers, and tracks their states. */
export class NodeWrite implements NodeEdit {
  readonly id: NodeId;
  states: PropertyStates;
  /** The node as we left it. Undefined when it is gone. */
  snapshot: Snapshot | undefined;
  readonly changes: ValueChange[] = [];
  readonly faults: Record<string, Fault> = {};
  /** Set when the node's space cannot be written to. */
  denial?: CdfError;
  /** Of the node that the states describe. It outlasts a read that finds the node gone. */
  private createdTime: number;
  private open: string[];
  private needsBookkeeping: boolean;
  private mayHaveLanded = false;

  constructor(
    readonly work: AnsweredRecord,
    private readonly context: RunContext,
  ) {
    this.id = work.snapshot.id;
    this.states = work.states;
    this.snapshot = work.snapshot;
    this.createdTime = work.snapshot.createdTime;
    this.open = work.pending;
    this.needsBookkeeping = work.needsBookkeeping;
  }

  get isDone(): boolean {
    return this.open.length === 0 && !this.needsBookkeeping;
  }

  decide(snapshot: Snapshot | undefined, limit: number): NodePatch {
    const draft = this.draft(snapshot, limit);
    const drafted = Object.keys(draft.states).filter((name) => this.open.includes(name));
    return {
      values: draft.values,
      propertyCount: drafted.length,
      applied: (left) => {
        this.needsBookkeeping = false;
        this.snapshot = left;
        for (const name of drafted) this.close(name, draft);
        this.changes.push(...draft.changes);
        if (left) this.noteEdits(left);
      },
      missed: (mayHaveLanded) => {
        this.mayHaveLanded = mayHaveLanded;
        for (const { property, before } of draft.changes) {
          const state = lookUp(this.states, property);
          if (state?.status !== "pending") continue;
          this.states = { ...this.states, [property]: withAnswer(state, { previous_value: before }) };
        }
      },
      failed: (failure) => {
        if (failure.kind === "conflict") return this.fail(this.open, CONFLICT);
        if (failure.kind === "refused") {
          return this.fail(drafted, { cause: "write_refused", message: `CDF refused the value: ${failure.detail}` });
        }
        this.denial = failure.error;
        this.fail(this.open, { cause: "write_refused", message: failure.error.message });
      },
    };
  }

  private draft(snapshot: Snapshot | undefined, limit: number): Draft {
    if (snapshot && snapshot.createdTime !== this.createdTime) {
      this.states = forNewNode(this.states);
      this.createdTime = snapshot.createdTime;
    }
    this.snapshot = snapshot;
    if (snapshot) this.noteEdits(snapshot);
    if (snapshot) this.open = this.open.filter((name) => !this.isOverruled(name, snapshot));
    const { states, mayHaveLanded, needsBookkeeping, context } = this;
    // The fresh read has no file's text, which the provenance may quote.
    const { textHash, inputs } = this.work.snapshot;
    const whole = snapshot?.textHash === textHash ? { ...snapshot, inputs } : snapshot;
    const request = { states, names: this.open.slice(0, limit), snapshot: whole, mayHaveLanded, needsBookkeeping };
    const draft = draftPatch(context.plan, request, context.validity, context.stamp());
    // What an earlier attempt wrote is written, whatever becomes of this one.
    for (const change of draft.landed) this.close(change.property, draft);
    this.changes.push(...draft.landed);
    for (const [name, fault] of Object.entries(draft.faults)) this.fail([name], fault);
    return draft;
  }

  private noteEdits(snapshot: Snapshot): void {
    for (const rule of snapshot.fault ? [] : this.context.plan.rules) {
      const state = lookUp(this.states, rule.name);
      if (state?.target.id !== rule.targetId) continue;
      const isInDoubt = state.status === "pending" && (this.mayHaveLanded || !this.open.includes(rule.name));
      if (isInDoubt && landedValue(rule, state, targetValue(snapshot, rule.target)) !== undefined) continue;
      this.states = { ...this.states, [rule.name]: withEditsNoted(rule, snapshot, state) };
    }
  }

  /** A person has decided the property since it was selected. */
  private isOverruled(name: string, snapshot: Snapshot): boolean {
    const { plan, store, validity } = this.context;
    const rule = store.reviews.hasAny && plan.rules.find((rule) => rule.name === name);
    const review = rule && standing(store.reviews.get(this.work.key, rule.targetId), snapshot, validity);
    return Boolean(review) && !isPersons(lookUp(this.states, name));
  }

  private close(name: string, draft: Draft): void {
    const state = lookUp(draft.states, name);
    if (state) this.states = { ...this.states, [name]: state };
    this.open = this.open.filter((other) => other !== name);
  }

  /** The answers stay pending, so that a retry costs no model request. */
  private fail(names: string[], fault: Fault): void {
    this.needsBookkeeping = false;
    for (const name of names) this.faults[name] = fault;
    this.open = this.open.filter((name) => !names.includes(name));
  }
}
