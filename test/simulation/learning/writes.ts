import { hashOf } from "./texts.js";

/** Judges each write to the target as it lands. */
export class Writes {
  clearedAt = null;

  constructor(parts, leases, labels) {
    Object.assign(this, parts, { leases, labels });
  }

  applied(call, items, outcomes) {
    for (const { externalId, existingVersion, sources } of items) {
      if (!outcomes.some((outcome) => outcome.externalId === externalId && outcome.wasModified)) continue;
      const order = this.plant.orders.get(externalId);
      const { properties } = sources[0];
      this.journal.say(() => `${call.name} writes ${externalId} ${JSON.stringify(properties)}`);
      this.journal.check("no-stale-write", existingVersion !== undefined, () => `${externalId} has no version`);
      if (!("mode" in properties)) continue;
      const slot = order.slots.mode;
      const value = properties.mode;
      if (call.isReview) slot.byPeople = (slot.byPeople ?? new Set()).add(value);
      else this.#judge(call, order, slot, value);
      slot.items = value === null ? [] : [value];
    }
  }

  /** A decision stands from when its row says that it is written. One that is only stored may still be finished. */
  decided({ instance_external_id: id, value, text_hash, is_written, id: decisionId, audit }) {
    const order = this.plant.orders.get(id);
    order.isReviewed = true;
    this.people.said(order, value, text_hash);
    if (!is_written || order.decision?.id === decisionId || text_hash !== hashOf(order.text)) return;
    this.journal.note(audit ? "audit" : "decision", `${id} is ${value}`);
    const { editedAt, items } = order.slots.mode;
    if ((items[0] ?? null) !== value) return;
    const { textCount } = order;
    order.decision = { id: decisionId, value, textCount, editedAt, atMs: this.world.clock.now() };
  }

  unheard(items) {
    for (const { externalId } of items) {
      const { unrecorded } = this.plant.orders.get(externalId);
      if (unrecorded) unrecorded.isUnheard = true;
    }
  }

  /** Where a write's reply is lost, or its call dies, an edit before the next record hides whether it landed. */
  recorded(call, order) {
    const { unrecorded: was, state, slots } = order;
    const { editedAt, items } = slots.mode;
    if (was && was.editedAt !== editedAt && (was.isUnheard || was.call !== call)) {
      slots.mode.blurredBy = "edit before the record";
      if (items[0] === was.value) slots.mode.written.add(was.value);
    }
    order.unrecorded = state.status === "pending" ? { call, editedAt, value: state.last_value } : undefined;
  }

  /** `clearHistory` forgets what the extractor wrote, and so what people remove of that, unless the provenance lists it. */
  historyCleared(time) {
    if (!time || time === this.clearedAt) return;
    this.clearedAt = time;
    for (const { id, slots } of this.plant.orders.values()) {
      const listed = this.world.get(id, this.scenario.targetView)?.provenance?.mode ?? [];
      const isListed = (item) => listed.some(({ value }) => value === item);
      const { rejected, standing } = slots.mode;
      slots.mode.rejected = new Map([...rejected].filter(([item]) => isListed(item)));
      slots.mode.standing = new Set([...standing].filter(isListed));
    }
  }

  undone(order) {
    if (order.state) order.undone = answerOf(order.state);
  }

  #judge(call, order, slot, value) {
    const { journal, scenario, people } = this;
    const [{ mode, protects, isDefault }] = scenario.rules;
    const what = () => `${call.name} changes ${order.id} from [${slot.items}] to ${value}`;
    const { state } = order;
    const decision = standingDecision(order);
    if (decision) {
      // A call that was under way may not have heard of it. The next one must mend that, which the outcome checks.
      const isKept = value === decision.value || (call.startMs < decision.atMs && slot.items.length === 0);
      journal.check("decisions-stand", isKept, () => `${what()}, and a person decided ${decision.value}`);
    }
    if (state?.model?.startsWith("person")) return;
    const mayReplace = mode === "overwrite" && !protects && (scenario.isPast || scenario.learnFrom !== "mode");
    const isTheirs = people.valueOfTheirs(order) !== undefined && !order.isReviewed;
    journal.check("edits-stand", !isTheirs || (mayReplace && !call.isUndo), what);
    slot.isEmptiedByUndo = call.isUndo && value === null;
    if (slot.isEmptiedByUndo) slot.standing = new Set();
    if (call.isUndo) return;
    const answer = answerOf(state);
    if (value !== null && !this.leases.hasBeenShared) {
      const isStored = state.status === "pending" && !state.is_held && state.last_value === value;
      journal.check("held-is-not-written", isStored, () => `${what()}, and its state is ${JSON.stringify(state)}`);
      journal.check("values-match-text", state.text_hash === hashOf(order.text), what);
      journal.check("undo-holds", order.undone !== answer, what);
    }
    const isInDoubt = slot.blurredBy === "edit before the record";
    if (isDefault && value !== null && !isInDoubt && !order.isReviewed && !this.leases.hasBeenShared) {
      journal.check("never-puts-back", !slot.rejected.has(value), () => `${what()}, which someone had removed`);
      if (slot.rejected.size > 0) journal.count("write-after-removal");
    }
    slot.standing = new Set(value === null ? [] : [value]);
    const isRewritten = slot.items.length > 0 && slot.items[0] === slot.left[0] && slot.answer === answer;
    // Only an audit takes back a value, and only once for what it has found. The model is not asked again.
    const isNewAudit = this.labels.hasAuditAgainst && state.audit !== undefined && state.audit !== slot.audit;
    const isAudited = isNewAudit && (value === null || /^(learned|own-label)/.test(state.model));
    journal.check("written-values-stay", !isRewritten || isAudited || this.leases.hasBeenShared, what);
    if (isRewritten && isAudited) journal.count("withdrawn");
    Object.assign(slot, { answer, audit: state.audit, left: [value] });
    if (value !== null) slot.written.add(value);
  }
}

/** An answer may change only with its text, or after a reset. */
const answerOf = ({ text_hash, generation }) => `${text_hash} ${generation}`;

/** Until the text changes, or another person edits the target. */
export function standingDecision({ decision, textCount, slots }) {
  return decision?.textCount === textCount && decision.editedAt === slots.mode.editedAt ? decision : undefined;
}
