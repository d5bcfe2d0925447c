/** A seeded generator (mulberry32), uniform in [0, 1). */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Time that jumps to the next timer whenever nothing else can happen. */
export class VirtualClock {
  #timers = [];
  #realWork = new Set();

  constructor({ start = Date.parse("2026-03-02T08:00:00Z"), seed = 1 } = {}) {
    this.time = start;
    this.random = seededRandom(seed);
  }

  now = () => this.time;

  after = (delayMs, callback) => {
    const timer = { at: this.time + Math.max(0, Math.ceil(delayMs)), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  };

  sleep = (delayMs) => new Promise((resolve) => this.after(delayMs, resolve));

  /** Lets time pass between calls. */
  advance(delayMs) {
    this.time += delayMs;
  }

  /** Keeps time still while real I/O, such as a request through msw, is under way. */
  hold(work) {
    this.#realWork.add(work);
    return work.finally(() => this.#realWork.delete(work));
  }

  /** Drives time until `work` settles. */
  async run(work) {
    let settled = false;
    const finish = () => {
      settled = true;
    };
    work.then(finish, finish);
    for (;;) {
      await new Promise(setImmediate);
      if (settled) return work;
      if (this.#realWork.size > 0) {
        await Promise.allSettled(this.#realWork);
        continue;
      }
      const timer = this.#timers.shift();
      if (!timer) throw new Error("Deadlock: the work is waiting, and no timer is set.");
      this.time = Math.max(this.time, timer.at);
      timer.callback();
    }
  }
}
