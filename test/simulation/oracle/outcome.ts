import { SPACE, viewId } from "../../support/data-model.js";
import { nodeId } from "../plant.js";
import { asItems, isSameList, isSameSet, statedIn } from "../texts.js";
import { sparesOthers, without } from "./writes.js";

/** By node: the values of its targets in a project. */
function valuesIn({ project }, { targetView }, orders) {
  if (orders.length === 0) return new Map();
  const body = {
    items: orders.map(({ id }) => nodeId(id)),
    sources: [{ source: { type: "view", ...viewId(targetView) } }],
  };
  const { items } = project.api("POST", "/models/instances/byids", body);
  return new Map(items.map((node) => [node.externalId, node.properties?.[SPACE]?.[`${targetView}/v1`]]));
}

/** Judges the project once the calls have caught up. */
export class Outcome {
  constructor(simulation) {
    Object.assign(this, simulation);
    this.failures = new Map(Object.values(this.world.table("_failures")).map((row) => [row.instance_external_id, row]));
    this.orders = this.plant.living.filter((order) => this.plant.isInScope(order));
  }

  /** The failed properties that their own text does not account for. */
  innocents() {
    return this.orders.flatMap((order) =>
      this.scenario.rules
        .filter((rule) => order.text && this.#faultOf(order, rule) && !this.#isBad(order, rule))
        .map((rule) => ({ order, rule })),
    );
  }

  /** A good record is parked only if faults struck that very record, call after call. */
  checkBlame() {
    const { answers, writes } = this.oracle;
    for (const { order, rule } of this.innocents()) {
      const struck = new Set([...(answers.mishaps.get(order.text) ?? []), ...(writes.conflicts.get(order) ?? [])]);
      const waitedForAsset = this.scenario.rules.some((other) =>
        this.plant.truthOf(order.text, other).items.includes("late"),
      );
      const sharesAttempts = waitedForAsset || this.scenario.rules.some((other) => this.#isBad(order, other));
      const fault = this.#faultOf(order, rule);
      const isFair =
        struck.size >= (sharesAttempts ? 1 : this.scenario.processing.maxAttempts) ||
        (waitedForAsset && fault.cause === "unresolved_link");
      this.journal.check(
        "bad-costs-only-itself",
        isFair,
        () => `${order.id} ${rule.name} is parked with ${fault.cause}, after ${struck.size} faults`,
      );
    }
  }

  checkValues() {
    const { journal, oracle } = this;
    journal.check(
      "resets-take-effect",
      !oracle.leases.owedReset,
      () => `a ${oracle.leases.owedReset} started no generation`,
    );
    for (const { order, rule } of this.innocents()) {
      journal.check(
        "bad-costs-only-itself",
        false,
        () => `${order.id} ${rule.name} still fails: ${JSON.stringify(this.#faultOf(order, rule))}`,
      );
    }
    const stored = valuesIn(this.world, this.scenario, this.orders);
    for (const order of this.orders) {
      for (const rule of this.scenario.rules) {
        const { items } = order.slots[rule.name];
        const actual = asItems(stored.get(order.id)?.[rule.name]);
        journal.check(
          "simulation-runs",
          isSameList(actual, items),
          () => `${order.id} ${rule.name} is [${actual}], not [${items}]`,
        );
        const fault = this.#faultOf(order, rule);
        const gap = fault ? !(fault.cause && fault.message) && "its failure has no reason" : this.#gapIn(order, rule);
        journal.check(
          "nothing-skipped",
          !gap,
          () => `${order.id} ${rule.name} is [${items}] for "${order.text}": ${gap}`,
        );
      }
    }
  }

  /** `fresh` holds the same texts, after one run with no faults. */
  compareWith(fresh) {
    const expected = valuesIn(fresh, this.scenario, this.orders);
    for (const order of this.orders) {
      for (const rule of this.scenario.rules.filter((rule) => this.#isComparable(order, rule))) {
        const [is, once] = [order.slots[rule.name].items, asItems(expected.get(order.id)?.[rule.name])];
        this.journal.count("compared");
        this.journal.check(
          "equals-one-full-run",
          isSameSet(is, once),
          () => `${order.id} ${rule.name} is [${is}]; one run gives [${once}]`,
        );
      }
    }
  }

  /** Nobody else has set the target, and the mode keeps nothing of an earlier text. */
  #isComparable(order, rule) {
    const slot = order.slots[rule.name];
    if (slot.editedAt) return false;
    const keepsUnknownList = rule.isList && (rule.mode === "add_new_only" || (rule.protects && rule.mode !== "append"));
    const hasLateLink = this.plant.truthOf(order.text, rule).items.includes("late");
    if (slot.blurredBy === "cleared history" && keepsUnknownList && hasLateLink) return false;
    if (order.textCount <= 1) return true;
    if (this.#isBad(order, rule) || order.isContested) return false;
    if (rule.refreshes) return !slot.blurredBy;
    return (
      rule.mode === "overwrite" && statedIn(order.text, rule.name).length > 0 && !(rule.protects && slot.blurredBy)
    );
  }

  #gapIn(order, rule) {
    const slot = order.slots[rule.name];
    const { items, answer } = slot;
    const truth = this.plant.truthOf(order.text, rule);
    const isBlurred = slot.blurredBy || order.isContested;
    const appends = rule.mode === "append" && rule.isList;
    const isEditedSinceText = slot.editedAt >= order.firstSeenAt.get(order.text);
    const mayBeOthers = slot.editedAt > 0 || isBlurred;
    if (rule.protects && !appends && (slot.editedAt > 0 || (isBlurred && items.length > 0))) return undefined;

    const outdated = without([...slot.standing], truth.items);
    if (rule.refreshes && !isBlurred && outdated.length > 0) return `[${outdated}] was not withdrawn`;
    const replaces = rule.mode === "overwrite" && !(sparesOthers(rule) && mayBeOthers);
    if (!order.text || !(items.length === 0 || appends || replaces)) return undefined;
    const isAnswered = answer?.text === order.text && answer.generation === this.oracle.leases.generation;
    if (!isAnswered && !order.isContested) return "it has no answer";
    if (truth.isUnresolved) return "its unresolved link is not listed";
    if (rule.protects && isEditedSinceText) return undefined;
    const excused = rule.isDefault ? slot.mayStayOut : rule.protects && slot.editedAt ? slot.written : [];
    const missing = without(truth.items, [...items, ...excused]);
    if (missing.length === 0) return undefined;
    if (items.length === 0) return "it is empty";
    return isEditedSinceText || order.isContested ? undefined : `it lacks [${missing}]`;
  }

  #faultOf(order, rule) {
    return this.failures.get(order.id)?.properties[rule.name];
  }

  #isBad({ text }, rule) {
    const isBadValue = statedIn(text, rule.name).some((item) => item === "zqsoon" || item === "zqunwritable");
    return isBadValue || statedIn(text, "poison").length > 0 || this.plant.truthOf(text, rule).isUnresolved;
  }
}
