import { isoTime } from "../../base/clock.js";
import { lookUp } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import type { Node } from "../../cdf/types.js";
import { authorOf, nodeFacts, PYTHON_MODULE } from "../../extract/merge/authorship.js";
import { isEmpty, itemsOf, targetValue } from "../../extract/merge/compare.js";
import type { Need } from "../../extract/merge/need.js";
import type { PropertyState, PropertyStates } from "../../extract/merge/property-state.js";
import { needAfterReview } from "../../extract/merge/review.js";
import { adopted, forNewNode, inherited } from "../../extract/merge/transitions.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { snapshotOf } from "../../extract/plan/snapshot.js";
import { filesWithoutText } from "../../extract/related/related.js";
import { isDue, stillApplies } from "../state/failures.js";
import { DamagedRow, type InstanceRow } from "../state/row-codec.js";
import { digestIn, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import type { RunContext } from "./context.js";
import { Digests, needsBookkeeping } from "./digest.js";
import { missingTextFault } from "./missing-text.js";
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
    const [fresh] = await selectedNodes(this.context, [selected.snapshot.id]);
    return fresh && this.selectAsRead(fresh, heldRow);
  }

  /**
   * A record can be selected twice in a run, for a relation and for itself, and both may have been read before the first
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
    // Only what an earlier run has seen can have been decided. Its row may be gone, or the whole table.
    const isNew = !row && !metadata.history_cleared_at && node.createdTime > Date.parse(metadata.last_run_time ?? "");
    if (!isNew) await reviews.loadAll(this.context.cdf());
    const selected = this.recordOf(snapshot, row);
    const { plan } = this.context;
    if (plan.related.hasFiles && needsFileTexts(selected, plan))
      selected.withFiles = () => this.withFiles(selected, node, row);
    const hasState = failures.get(key) !== undefined || Object.keys(selected.states).length > 0;
    return hasState || selected.needs.some(({ need }) => need.kind !== "nothing") ? selected : undefined;
  }

  private async withFiles(unread: SelectedRecord, node: Node, row?: InstanceRow | DamagedRow): Promise<SelectedRecord> {
    const { plan, cdf } = this.context;
    const expanded = await plan.related.withFiles(cdf(), node);
    const fault = missingTextFault(this.context, filesWithoutText(expanded), unread.failure);
    if (!fault) return this.recordOf({ ...snapshotOf(plan, expanded), textHash: unread.snapshot.textHash }, row);
    // With nothing to answer, the files count as unread, which keeps their quotes.
    return needsAnswer(unread) ? this.recordOf({ ...unread.snapshot, fault }, row) : unread;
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
    const states =
      found instanceof DamagedRow
        ? {}
        : { ...this.inherited(snapshot, row), ...(row ? statesIn(row, snapshot) : this.adopted(snapshot)) };
    const needs: SelectedRecord["needs"] = [];
    const waiting: SelectedRecord["waiting"] = {};
    const now = { validity: this.context.validity, stamp: this.context.stamp() };
    for (const rule of this.context.plan.rules.filter((rule) => !this.waitsForStore(rule, snapshot))) {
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
      needsBookkeeping: !flaw && needsBookkeeping(this.context.plan, snapshot, states),
    };
  }

  /** A run that goes on after the store has failed cannot know which values are ours, or what people have removed. */
  private waitsForStore(rule: Rule, { createdTime, lastUpdatedTime }: Snapshot): boolean {
    const { store, config } = this.context;
    if (store.tables.isOn || !config.stateStore.enabled) return false;
    if (rule.protectManualEdits || (rule.refreshOwnValues && !rule.isRefreshImplied)) return true;
    return !rule.refillsRemoved && lastUpdatedTime !== createdTime;
  }

  /** What the node itself shows of a machine's work. Left out of a property's first state, that would pass for a person's. */
  private inherited(snapshot: Snapshot, row: InstanceRow | undefined): PropertyStates {
    const { plan, config, store } = this.context;
    const provenance = targetValue(snapshot, plan.provenanceProperty ?? "");
    const isStamped = !isEmpty(targetValue(snapshot, config.extraction.aiTimestampProperty ?? ""));
    const evidence = { provenance, isStamped, hasRow: !!row, followsPythonModule: !!store.metadata.epoch_start };
    return Object.fromEntries(
      plan.rules.flatMap((rule) => {
        if (lookUp(row?.properties, rule.name)) return [];
        const place = { name: rule.target, type: rule.type };
        const items = itemsOf(targetValue(snapshot, rule.target));
        const written = items.filter((item) => authorOf(nodeFacts(place, [item], evidence)) === "machine");
        return written.length > 0 ? [[rule.name, inherited(rule, written)]] : [];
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

function needsAnswer({ needs }: SelectedRecord): boolean {
  return needs.some(({ need }) => need.kind === "ask" || need.kind === "judge");
}

/** To answer, or to bring the provenance's quotes up to date. */
function needsFileTexts(selected: SelectedRecord, { provenanceProperty }: Plan): boolean {
  const { needs, snapshot, row, needsBookkeeping } = selected;
  if (needsAnswer(selected)) return true;
  if (!provenanceProperty) return false;
  const mayHaveLostQuotes =
    row?.source_text_hash !== snapshot.textHash && !isEmpty(targetValue(snapshot, provenanceProperty));
  return mayHaveLostQuotes || needsBookkeeping || needs.some(({ need }) => need.kind !== "nothing");
}

function statesIn(row: InstanceRow, { createdTime }: Snapshot): PropertyStates {
  const { properties, node_created_time = createdTime } = row;
  return node_created_time === createdTime ? properties : forNewNode(properties);
}

/** A query can lag behind a write. The feed brings the newer version, or has done so. */
function isOlderThanRow(snapshot: Snapshot, row: InstanceRow): boolean {
  return snapshot.createdTime <= (row.node_created_time ?? 0) && snapshot.version < (row.node_version ?? 0);
}
