/** CDF's Date header drops milliseconds, so a lease can end a little before its call's deadline. */
const LEASE_SLACK_MS = 2000;

/** Follows `_metadata`: who holds the lease, and whether generations start and history goes only when they should. */
export class Leases {
  generation;
  /** Two calls have won the lease together at some time. */
  hasBeenShared = false;
  /** The reset that no generation has answered yet. */
  owedReset;
  #holders = new Set();
  #generations = new Set();
  #generationsAllowed = 1;
  #clearings = new Set();
  #clearingsAllowed = 0;
  #step = 0;
  #lastTakenAt = 0;
  #lastDeletedAt = 0;

  constructor(simulation) {
    Object.assign(this, simulation);
  }

  /** Whether another call holds the lease too, or has taken it from this one. */
  hasRival({ seen }) {
    return this.#holders.size > 1 || seen.tookLeaseAt < this.#lastTakenAt;
  }

  read({ seen }, metadata) {
    seen.metadataReadAt = ++this.#step;
    seen.leaseRead = metadata?.lease?.run_id;
  }

  resetRequested({ seen, plan }) {
    if (seen.hasRequestedReset) return;
    seen.hasRequestedReset = true;
    this.journal.note(plan.payload.clearHistory ? "reset-with-clear" : "reset");
    if (plan.payload.clearHistory) this.#clearingsAllowed++;
    this.#generationsAllowed++;
    this.owedReset = "resetState";
  }

  deleted() {
    this.#metadataLost();
    this.#lastDeletedAt = ++this.#step;
    this.owedReset ??= "deletion";
  }

  written(call, metadata) {
    const { seen } = call;
    const generationsBefore = this.#generations.size;
    if (!seen.generation) this.#taken(call, metadata);
    this.#noteClearing(call, metadata.history_cleared_at, this.#generations.size > generationsBefore);
    if (!metadata.lease) this.#holders.delete(call);
    if (seen.metadataReadAt < this.#lastDeletedAt && this.owedReset === "deletion") {
      this.journal.note("limit:deletion-overwritten");
      this.owedReset = undefined;
    }
    if (seen.metadataReadAt < this.#lastTakenAt && seen.tookLeaseAt < this.#lastTakenAt) this.#shared();
    this.generation = metadata.generation;
  }

  ended(call) {
    this.#holders.delete(call);
  }

  #taken(call, { generation, lease }) {
    const { seen } = call;
    const holder = [...this.#holders].find((other) => other.seen.runId === seen.leaseRead);
    const isFree = !holder || holder.deadlineMs - this.world.clock.now() < LEASE_SLACK_MS;
    this.journal.check("one-call-at-a-time", isFree, () => `${call.name} took the lease of ${holder.name}`);
    if (this.#holders.size > 0 || seen.metadataReadAt < this.#lastTakenAt) this.#shared();
    this.#lastTakenAt = ++this.#step;
    Object.assign(seen, { generation, runId: lease.run_id, tookLeaseAt: this.#lastTakenAt });
    this.#holders.add(call);
    if (this.#generations.has(generation)) return;
    this.#generations.add(generation);
    const isCalledFor = this.#generations.size <= this.#generationsAllowed;
    this.journal.check("never-paid-twice", isCalledFor, () => `${call.name} started over with no reset`);
    this.owedReset = undefined;
  }

  /** RAW has no conditional write, so one call's `_metadata` can replace another's, generation and all. */
  #shared() {
    this.journal.note("limit:shared-lease");
    this.hasBeenShared = true;
    this.#metadataLost();
  }

  /** Nothing tells any more that the request in `_reset` was carried out. */
  #metadataLost() {
    this.#generationsAllowed++;
    if (this.#clearingsAllowed > 0) this.#clearingsAllowed++;
  }

  /** Only a new time voids rows, and it excuses much, so it must be asked for and start a generation. */
  #noteClearing(call, time, startsGeneration) {
    if (!time || this.#clearings.has(time)) return;
    this.#clearings.add(time);
    const isCalledFor = startsGeneration && this.#clearings.size <= this.#clearingsAllowed;
    this.journal.check("history-is-kept", isCalledFor, () => `${call.name} cleared the history unasked`);
    for (const { slots } of this.plant.orders.values()) {
      for (const slot of Object.values(slots)) if (slot.written.size > 0) slot.blurredBy ??= "cleared history";
    }
  }
}
