import { asItems, isSameList, statedIn } from "../texts.js";

/** Follows each answer from the model to its row. Nothing is paid for twice if each is stored, and none asked again. */
export class Answers {
  /** By text: the calls in which the model failed on it through no fault of the text. */
  mishaps = new Map();

  constructor(simulation, leases) {
    Object.assign(this, simulation, { leases });
  }

  began({ seen }) {
    seen.deliveries = new Map();
    seen.hinderedRequests = new Set();
  }

  /** A fault struck a request that stores answers, or the token for it. Only answers that wait for it are excused. */
  storeHindered({ seen }, body) {
    seen.hinderedRequests.add(body);
    for (const delivery of seen.deliveries.values()) delivery.isHindered = true;
  }

  gotThrough({ seen }, body) {
    seen.hinderedRequests.delete(body);
  }

  asked(call, texts, names, fault) {
    for (const text of texts) {
      if (fault && !["throttle", "quota"].includes(fault))
        this.mishaps.set(text, (this.mishaps.get(text) ?? new Set()).add(call));
      const holders = [...call.seen.sightings].flatMap(([order, sightings]) => {
        const visits = new Set(
          sightings.filter((sighting) => sighting.text === text).map(({ textCount }) => textCount),
        );
        return [...visits].map(() => order);
      });
      for (const name of names) {
        const inHand = call.seen.deliveries.get(`${name} ${text}`)?.count ?? 0;
        const isOpen = inHand < holders.length && holders.some((order) => !this.#hasAnswer(call, order, name, text));
        this.journal.check("never-paid-twice", isOpen, () => `${call.name} asks ${name} of "${text}" again`);
      }
    }
  }

  delivered({ seen }, texts, names) {
    for (const text of texts) {
      for (const name of names.filter((name) => !statedIn(text, name).includes("zqsoon"))) {
        const delivery = seen.deliveries.get(`${name} ${text}`) ?? { name, text, count: 0, isStored: false };
        delivery.count++;
        delivery.isHindered ||= seen.hinderedRequests.size > 0;
        seen.deliveries.set(`${name} ${text}`, delivery);
      }
    }
  }

  stored(call, row) {
    const order = this.plant.orders.get(row.instance_external_id);
    const entries = Object.entries(row.properties);
    this.journal.say(
      () =>
        `${call.name} stores ${order.id} ${entries.map(([name, entry]) => `${name}:${entry.status}[${entry.last_value}] own[${asItems(entry.own?.map(({ value }) => value))}]`).join(" ")}`,
    );
    if (this.leases.hasRival(call)) order.isContested = true;
    order.recordedVersion = row.node_version;
    for (const [name, entry] of entries) {
      const slot = order.slots[name];
      // Someone cleared the target while our own withdrawal was pending: it looks as if that had landed.
      if (slot.awaitsWithdrawal && slot.items.length === 0 && slot.left.length > 0)
        slot.blurredBy ??= "edit before the record";
      slot.awaitsWithdrawal = entry.status === "pending" && entry.is_refresh && withdraws(entry);
      const id = [entry.run_id, entry.time, entry.text_hash].join();
      if (slot.answer?.id === id) this.#restated(call, order, name, entry);
      else if (entry.run_id === call.seen.runId)
        slot.answer = this.#newAnswer(call, order, name, entry, id) ?? slot.answer;
    }
  }

  /** A killed call never gets here. */
  returned({ name: caller, seen }) {
    for (const { name, text, isStored, isHindered } of seen.deliveries.values()) {
      if (!isStored && isHindered) this.journal.note("limit:store-failed");
      this.journal.check("answers-are-stored", isStored || isHindered, () => `${caller} lost ${name} of "${text}"`);
    }
  }

  #hasAnswer({ seen }, order, name, text) {
    const { answer } = order.slots[name];
    return !order.isContested && answer?.text === text && answer.generation === seen.generation && !answer.isDropped;
  }

  #newAnswer({ seen }, order, name, entry, id) {
    const sightings = seen.sightings.get(order) ?? [];
    const earlier = order.slots[name].answer;
    const fits = ({ text }) =>
      entry.model === "none"
        ? text === ""
        : seen.deliveries.has(`${name} ${text}`) &&
          isSameList(statedIn(text, name).map(plain), asItems(entry.last_value).map(plain));
    const isNext = ({ textCount }) => earlier?.runId !== seen.runId || textCount > earlier.textCount;
    // Two texts of one call may have equal answers.
    const next = sightings.filter(fits).filter(isNext);
    const isOtherText = ({ text }) => earlier?.runId !== seen.runId || text !== earlier.text;
    const sighting = next.find(isOtherText) ?? next[0] ?? sightings.findLast(fits);
    if (!sighting) return undefined;
    const { text, textCount } = sighting;
    if (text) seen.deliveries.get(`${name} ${text}`).isStored = true;
    const follows = earlier?.generation === seen.generation && earlier.life === order.life;
    return {
      ...{ id, text, textCount, generation: seen.generation, runId: seen.runId, life: order.life },
      /** The target's values that the question knew of. Any other is a newer edit. */
      knownValues: sightings.filter((other) => other.text === text).map(({ targets }) => targets[name]),
      isForChangedText: follows && earlier.isSettled && earlier.text !== text,
      isSettled: false,
      written: new Set(),
    };
  }

  #restated({ seen }, order, name, { status }) {
    const slot = order.slots[name];
    const { answer } = slot;
    // A node that was created again has yet to get the answer.
    const isUnwritten = !answer.isSettled || answer.life !== order.life;
    if (status === "dropped" && isUnwritten && order.textCount !== answer.textCount) answer.isDropped = true;
    if (status === "pending") {
      const wasEmptied = seen.sightings.get(order)?.some(({ targets }) => targets[name].length === 0);
      if (wasEmptied || answer.life !== order.life) answer.isSettled = false;
      return;
    }
    if (status === "success") answer.isSettled = true;
    if (slot.unrecorded && isInDoubt(slot, seen)) slot.blurredBy ??= "edit before the record";
    slot.unrecorded = undefined;
  }
}

/** Someone changed the target after a write that its call never heard of, or did not get to record. */
export function isInDoubt({ unrecorded, editedAt }, seen) {
  return unrecorded !== undefined && editedAt > unrecorded.at && (unrecorded.by !== seen || !unrecorded.isHeard);
}

/** The answer is empty, or lacks a text of ours in a list. */
const withdraws = ({ last_value, own = [] }) =>
  last_value === null ||
  (Array.isArray(last_value) && own.some(({ value }) => typeof value === "string" && !last_value.includes(value)));

const plain = (item) => item.toLowerCase().replace(/\W/g, "");
