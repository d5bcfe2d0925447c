import { isoTime } from "../../base/clock.js";
import { lookUp } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import type { Node } from "../../cdf/types.js";
import { inheritedItems, PYTHON_MODULE } from "../../extract/merge/authorship.js";
import { isEmpty, targetValue } from "../../extract/merge/compare.js";
import type { Need } from "../../extract/merge/decide.js";
import type { PropertyState, PropertyStates } from "../../extract/merge/property-state.js";
import { needAfterReview } from "../../extract/merge/review.js";
import { adopted, forNewNode, inherited } from "../../extract/merge/transitions.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import { snapshotOf } from "../../extract/plan/snapshot.js";
import { isDue, stillApplies } from "../state/failures.js";
import { DamagedRow, type InstanceRow } from "../state/row-codec.js";
import { digestIn, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import type { RunContext } from "./context.js";
import { Digests, needsBookkeeping } from "./digest.js";
import type { SelectedRecord } from "./record.js";
import { selectedNodes } from "./retries.js";

const [SELECTED, READ_AGAIN] = [1, 2];

/** Finds out what a node needs. It reads state and never writes any. */
export class Selector {
  private readonly digests: Digests;
  private readonly selectedKeys = new DigestIndex();

  constructor(private readonly context: RunContext) {
    this.digests = new Digests(context);
  }

  /** Undefined when the node needs nothing, and its state needs no update. A `heldRow` is looked into whatever its digest. */
  async select(node: Node, heldRow?: InstanceRow): Promise<SelectedRecord | undefined> {
    const selected = await this.selectAsRead(node, heldRow);
    if (!selected || !this.mayBeOutdated(selected)) return selected;
    const [story] = await selectedNodes(this.context, [selected.snapshot.id]);
    return story && this.selectAsRead(story, heldRow);
  }

  /**
   * A record can come by twice in a call, for a relation and for itself, and both may have been read before the first
   * was worked on. If that left an answer unwritten, the row's version does not show how old the second is.
   */
  private mayBeOutdated({ key, row }: SelectedRecord): boolean {
    if (this.context.plan.related.relations.length === 0) return false;
    const earlier = this.selectedKeys.get(key);
    const isUnwritten = Object.values(row?.properties ?? {}).some(
      ({ status }) => status === "pending" || status === "dropped",
    );
    // Once it has been read again, a third visit may be older than the second.
    const mayBeOld = earlier === READ_AGAIN || (earlier !== undefined && isUnwritten);
    this.selectedKeys.set(key, mayBeOld ? READ_AGAIN : SELECTED);
    return mayBeOld;
  }

  private async selectAsRead(node: Node, heldRow?: InstanceRow): Promise<SelectedRecord | undefined> {
    const { rows, failures, reviews, metadata } = this.context.store;
    const key = rowKey(node);
    const snapshot = snapshotOf(this.context.plan, node);
    if (snapshot.waitsFor) return undefined;
    const digest = this.digests.of(key, snapshot);
    const mayPass = !heldRow && failures.get(key) === undefined;
    if (mayPass && rows.isKnownSettled(key, digest)) return undefined;
    const row = heldRow ?? (await rows.read(this.context.cdf(), key));
    if (isSound(row) && isOlderThanRow(snapshot, row)) return undefined;
    if (isSound(row) && mayPass && digestIn(row) === digest) return undefined;
    await failures.load(this.context.cdf(), key);
    if (!row && (await this.context.mayBeUndone(node))) return undefined;
    // Only what an earlier call has seen can have been decided. Its row may be gone, or the whole table.
    const isNew = !row && !metadata.history_cleared_at && node.createdTime > Date.parse(metadata.last_run_time ?? "");
    if (!isNew) await reviews.loadAll(this.context.cdf());
    const selected = this.recordOf(snapshot, row);
    const { plan, cdf } = this.context;
    if (plan.related.hasFiles && selected.needs.some(({ need }) => need.kind === "ask" || need.kind === "judge")) {
      selected.withFiles = async () => {
        const whole = snapshotOf(plan, await plan.related.withFiles(cdf(), node));
        return this.recordOf({ ...whole, textHash: snapshot.textHash }, row);
      };
    }
    const hasState = failures.get(key) !== undefined || Object.keys(selected.states).length > 0;
    return hasState || selected.needs.some(({ need }) => need.kind !== "nothing") ? selected : undefined;
  }

  recordOf(snapshot: Snapshot, found: InstanceRow | DamagedRow | undefined): SelectedRecord {
    const key = rowKey(snapshot.id);
    const stored = this.context.store.failures.get(key);
    const failure = stored && stillApplies(stored, snapshot, this.context.validity.generation) ? stored : undefined;
    const isRetryDue = failure !== undefined && isDue(failure, this.context.attempt());
    const notDue = isRetryDue ? undefined : failure?.properties;
    const row = isSound(found) ? found : undefined;
    const flaw = found instanceof DamagedRow ? found.fault : snapshot.fault;
    const repair: Need | undefined = flaw && { kind: "repair", fault: flaw };
    const states = found ? statesIn(row, snapshot) : { ...this.inherited(snapshot), ...this.adopted(snapshot) };
    const needs: SelectedRecord["needs"] = [];
    const waiting: SelectedRecord["waiting"] = {};
    const now = { validity: this.context.validity, author: this.context.author() };
    // Should the store fail and the call go on, these wait for it: they rest on knowing which values are ours.
    const isInPlay = (rule: Rule): boolean =>
      this.context.store.tables.isOn || !(rule.protectManualEdits || rule.refreshOwnValues);
    for (const rule of this.context.plan.rules.filter(isInPlay)) {
      const { reviews } = this.context.store;
      const [review, damage] = [reviews.get(key, rule.targetId), reviews.faultOf(key, rule.targetId)];
      const need: Need =
        repair ??
        (damage && { kind: "repair", fault: damage }) ??
        needAfterReview(rule, snapshot, lookUp(states, rule.name), review, now);
      const fault = need.kind === "nothing" ? undefined : lookUp(notDue, rule.name);
      if (need.state) states[rule.name] = need.state;
      if (fault) waiting[rule.name] = fault;
      else needs.push({ rule, need });
    }
    return {
      key,
      snapshot,
      row,
      states,
      needs,
      failure,
      isRetryDue,
      waiting,
      needsBookkeeping: needsBookkeeping(this.context.plan, snapshot, states),
    };
  }

  /** A row that knew nothing of a machine's earlier values would make them pass for people's. */
  private inherited(snapshot: Snapshot): PropertyStates {
    const { labelled, provenanceProperty = "", timestampProperty = "", rules } = this.context.plan;
    const provenance = targetValue(snapshot, provenanceProperty);
    const isStamped = !isEmpty(targetValue(snapshot, timestampProperty));
    return Object.fromEntries(
      (labelled ? rules : []).flatMap((rule) => {
        // The provenance goes on telling, and only a mode that rewrites needs to know.
        if (provenance !== null && rule.mode === "add_new_only") return [];
        const items = inheritedItems(rule, snapshot, provenance, isStamped);
        return items.length > 0 ? [[rule.name, inherited(rule, items)]] : [];
      }),
    );
  }

  /** The states of a node that the Python module has evidently finished. It stamps its failures too, hence the filled target. */
  private adopted(snapshot: Snapshot): PropertyStates {
    const { epoch_start } = this.context.store.metadata;
    const { timestampProperty, rules } = this.context.plan;
    if (!epoch_start || !timestampProperty) return {};
    const stampMs = Date.parse(String(targetValue(snapshot, timestampProperty)));
    const isUntouchedSince =
      Math.abs(snapshot.lastUpdatedTime - stampMs) <= this.context.config.processing.lagSeconds * 1000;
    const isFilled = rules.some(({ target }) => !isEmpty(targetValue(snapshot, target)));
    if (!(stampMs >= Date.parse(epoch_start) && isUntouchedSince && isFilled)) return {};
    const answer = {
      model: PYTHON_MODULE,
      runId: PYTHON_MODULE,
      time: isoTime(stampMs),
      generation: this.context.validity.generation,
    };
    const stateOf = (rule: Rule): PropertyState => {
      // The present value stands in for its answer, so that an emptied target can be refilled.
      const value = rule.lookup ? null : targetValue(snapshot, rule.target);
      return adopted(rule, snapshot, { ...answer, value });
    };
    return Object.fromEntries(rules.map((rule) => [rule.name, stateOf(rule)]));
  }
}

function statesIn(row: InstanceRow | undefined, { createdTime }: Snapshot): PropertyStates {
  const { properties = {}, node_created_time = createdTime } = row ?? {};
  return node_created_time === createdTime ? { ...properties } : forNewNode(properties);
}

/** A query can lag behind a write. The newer state comes by itself, or has been dealt with. */
function isOlderThanRow(snapshot: Snapshot, row: InstanceRow): boolean {
  return snapshot.createdTime <= (row.node_created_time ?? 0) && snapshot.version < (row.node_version ?? 0);
}
