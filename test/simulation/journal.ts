/** What happened in one seed: how often each kind of event, which checks failed, and if wanted a trace. */
export class Journal {
  counts = {};
  violations = [];
  trace = [];

  constructor(clock, isTracing) {
    this.clock = clock;
    this.isTracing = isTracing;
  }

  /** `line` is a function, so that it costs nothing without a trace. */
  say(line) {
    if (this.isTracing) this.trace.push(`${new Date(this.clock.now()).toISOString().slice(5, 23)} ${line()}`);
  }

  count(kind) {
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
  }

  note(kind, detail = "") {
    this.count(kind);
    this.say(() => `${kind} ${detail}`);
  }

  check(name, holds, describe) {
    if (holds) return;
    this.violations.push({ check: name, detail: describe() });
    this.say(() => `VIOLATED ${name}: ${describe()}`);
  }

  /** The handler would take an exception in the simulation for a network fault, and carry on. */
  guarded(work) {
    return (...parameters) =>
      work(...parameters).catch((error) => {
        this.check("simulation-runs", error.isInjected, () => error.stack);
        throw error;
      });
  }
}

export const injected = (error) => Object.assign(error, { isInjected: true });
