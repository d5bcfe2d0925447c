import { nodeId } from "../plant.js";
import { readsChildren } from "../scenario.js";
import { asItems, isSameList } from "../texts.js";
import { isInDoubt } from "./answers.js";

/** Judges each write of the extractor at the moment it lands, and enters it in the plant. */
export class Writes {
  /** By node: the calls in which a write to it met a newer version. */
  conflicts = new Map();

  constructor(simulation, leases) {
    Object.assign(this, simulation, { leases });
  }

  applied(call, items, response, isHeard) {
    const outcomes = response.status === 200 ? JSON.parse(response.body).items : [];
    for (const { externalId, sources } of items) {
      const order = this.plant.orders.get(externalId);
      const outcome = outcomes.find((item) => item.externalId === externalId);
      if (!outcome?.wasModified) {
        if (response.status !== 400) this.conflicts.set(order, (this.conflicts.get(order) ?? new Set()).add(call));
        if (response.status === 200) this.journal.note("version-conflict", externalId);
        continue;
      }
      if (order.isAlive) this.#landed(call, order, sources[0].properties, isHeard);
      order.version = outcome.version;
      if (!order.isAlive) this.#revived(call, order);
    }
  }

  /** Where `existingVersion` does not stop it, only WRITE_PROPERTIES closes the gap between a read and its write. */
  #revived({ name, seen }, order) {
    const { quirks, mayCreateNodes } = this.scenario;
    const isLimit = !quirks.existingVersionPreventsRevival && mayCreateNodes && seen.freshlyRead.has(order);
    if (isLimit) this.journal.note("limit:revival", order.id);
    this.journal.check("never-revives", isLimit, () => `${name} brought ${order.id} back`);
    this.world.project.api("POST", "/models/instances/delete", { items: [nodeId(order.id)] });
  }

  #landed(call, order, values, isHeard) {
    const { journal, scenario } = this;
    const read = call.seen.versions.get(order);
    journal.check(
      "no-stale-write",
      read === order.version,
      () => `${call.name} read ${order.id} at version ${read}, and wrote over ${order.version}`,
    );
    if (this.leases.hasRival(call)) order.isContested = true;
    for (const name of ["provenance", "processedAt"].filter((name) => name in values)) {
      order.markers[values[name] === null ? "delete" : "add"](name);
    }
    const allowed = [...scenario.rules.map(({ name }) => name), "provenance", "processedAt"];
    journal.check(
      "edits-stand",
      Object.keys(values).every((name) => allowed.includes(name)),
      () => `${call.name} wrote ${Object.keys(values)}`,
    );
    for (const rule of scenario.rules.filter(({ name }) => name in values)) {
      const slot = order.slots[rule.name];
      const after = asItems(values[rule.name]);
      const change = {
        before: slot.items,
        after,
        added: without(after, slot.items),
        removed: without(slot.items, after),
      };
      const describe = (why) => () =>
        `${call.name} changed ${order.id} ${rule.name} from [${change.before}] to [${after}]: ${why}`;
      const truth = this.plant.truthOf(this.#textFor(call, order), rule).items;
      journal.check(
        "values-match-text",
        without(change.added, truth).length === 0,
        describe(`the text says [${truth}]`),
      );
      journal.check("no-duplicates", new Set(after).size === after.length, describe("an item is there twice"));
      if (isInDoubt(slot, call.seen)) slot.blurredBy ??= "edit before the record";
      const objection = breachOfMode(rule, slot, change) ?? this.#breachOfEdit(call, order, rule, change);
      journal.check("edits-stand", !objection, describe(objection));
      const putBack = change.added.filter((item) => slot.rejected.has(item));
      if (rule.isDefault && !slot.blurredBy && !order.isContested) {
        journal.check("never-puts-back", putBack.length === 0, describe(`someone had removed [${putBack}]`));
        if (slot.rejected.size > 0) journal.count("write-after-removal");
      }
      for (const item of putBack) slot.rejected.delete(item);
      this.#enter(slot, change, { by: call.seen, at: this.plant.changeCount, isHeard });
      if (scenario.hasProvenance) this.#checkProvenance(order, rule, values, change);
    }
    for (const rule of scenario.rules.filter(({ name }) => !(name in values))) {
      this.#checkProvenance(order, rule, values, { after: order.slots[rule.name].items, added: [] });
    }
  }

  /** An order's version does not cover its operation, so a write rests on the read that followed the fresh one. */
  #textFor({ seen }, order) {
    const restsOnRead = readsChildren(this.scenario) && !seen.readWithoutChild.has(order);
    const { text } = restsOnRead ? seen.sightings.get(order).findLast(({ isOfTargetView }) => !isOfTargetView) : order;
    if (text !== order.text) this.journal.note("limit:child-in-the-gap", order.id);
    return text;
  }

  /** What depends on the extractor's memory: which values are its own, and which answers it has already written. */
  #breachOfEdit(call, order, rule, { before, added, removed }) {
    const slot = order.slots[rule.name];
    const { answer } = slot;
    if (order.isContested) return undefined;
    if (answer?.text !== this.#textFor(call, order)) return "no answer to this text is stored";
    const appends = rule.mode === "append" && rule.isList;
    const removesOthers = removed.some((item) => !slot.written.has(item));
    if (removesOthers && (rule.protects || (sparesOthers(rule) && answer.isForChangedText)))
      return "the value is someone else's";
    const isWithdrawal = rule.refreshes && !removesOthers;
    if (removed.length > 0 && !isWithdrawal && !answer.knownValues.some((known) => isSameList(known, before))) {
      return "the value is newer than the question";
    }
    const undoesRemoval = appends
      ? added.some((item) => slot.left.includes(item))
      : before.length === 0 && slot.left.length > 0;
    const isLateLink = added.includes("late") && !answer.written.has("late") && (!rule.isList || added.length === 1);
    const repeats = before.length > 0 && !isLateLink && (answer.isSettled || slot.unrecorded?.answer === answer);
    if (
      (repeats && isInDoubt(slot, call.seen)) ||
      (rule.protects && undoesRemoval && slot.blurredBy === "edit before the record")
    ) {
      return this.journal.note("limit:edit-before-record", order.id);
    }
    if (repeats) return "this answer had been dealt with, and the text has not changed";
    return rule.protects && undoesRemoval && !slot.blurredBy ? "someone had removed that" : undefined;
  }

  #enter(slot, { after, added, removed }, write) {
    for (const item of added) for (const set of [slot.written, slot.standing, slot.answer?.written]) set?.add(item);
    for (const item of removed) slot.standing.delete(item);
    slot.left = [...without(slot.left, removed), ...added];
    slot.items = after;
    slot.unrecorded = { ...write, answer: slot.answer };
  }

  #checkProvenance(order, { name }, { provenance }, { after, added }) {
    // An unchanged provenance is not sent.
    if (provenance === undefined) return;
    const listed = asItems(provenance?.[name]?.map(({ value }) => value));
    const isRight =
      without(added, listed).length === 0 &&
      listed.every((item) => after.includes(item) && order.slots[name].written.has(item));
    this.journal.check(
      "provenance-is-true",
      isRight,
      () => `${order.id} ${name} is [${after}], and its provenance lists [${listed}]`,
    );
  }
}

/** What the write modes forbid, whatever happened earlier. */
function breachOfMode(rule, slot, { before, after, added, removed }) {
  const removesOwnOnly = rule.refreshes && removed.every((item) => slot.written.has(item));
  if (after.length === 0) return removesOwnOnly ? undefined : "an empty answer was written";
  if (before.length === 0 || rule.mode === "overwrite") return undefined;
  if (removed.length > 0 && !removesOwnOnly) return `${rule.mode} removed a value`;
  if (!isSameList(after, [...without(before, removed), ...added])) return "the order of the list changed";
  const mayAdd =
    rule.mode === "append" ||
    before.some((item) => slot.written.has(item) && (rule.refreshes || added.includes("late")));
  return mayAdd || (added.includes("late") && slot.written.size > 0) ? undefined : "add_new_only added to a value";
}

/** `refreshOwnValues: true` leaves other people's values even under overwrite. */
export const sparesOthers = ({ refreshes, isDefault }) => refreshes && !isDefault;

export const without = (items, unwanted) => items.filter((item) => !unwanted.includes(item));
