import { never, STATE } from "../support/world.js";
import { FaultyCdf, TOKEN_URL } from "./faulty-cdf.js";
import { FaultyModel } from "./faulty-model.js";

export const CLIENT_SECRET = "simulated-client-secret";

export const CALM = { payload: {}, faultRate: 0, meddling: 0, skewMs: 0, tokenLifeMs: 3_600_000, largestPage: 10_000 };

/** What is in store for one call while the faults last. */
export function drawTrouble(dice, scenario) {
  const resetState = dice.chance(0.1);
  const outageLane = dice.pick(["raw", "apply", "read", "model"]);
  const outageFaults = outageLane === "model" ? scenario.modelFaults : scenario.cdfFaults;
  return {
    payload: {
      resetState,
      clearHistory: resetState && dice.chance(0.4),
      retryFailed: dice.chance(0.05),
      logLevel: dice.pick(["INFO", "DEBUG"]),
      maxRuntimeSeconds: dice.pick([540, 540, 540, 60, 20, 5]),
    },
    faultRate: dice.pick([0, 0.03, 0.1, 0.25]),
    meddling: scenario.meddling,
    skewMs: dice.chance(0.25) ? dice.pick([-1, 1]) * dice.pick([5000, 900_000, 86_400_000]) : 0,
    tokenLifeMs: dice.chance(0.2) ? dice.between(1000, 10_000) : CALM.tokenLifeMs,
    largestPage: scenario.size === "pages" && dice.chance(0.7) ? 25 : CALM.largestPage,
    interruptAfterMs: dice.chance(0.1) ? dice.between(0, 5000) : undefined,
    // Most requests are reads, so some kills aim at a write of values or a question, where the most can go wrong.
    kill: dice.chance(0.3) && {
      ...dice.pick([
        { lane: "apply", at: dice.between(1, 2) },
        { lane: "model", at: dice.between(1, 4) },
        { lane: "any", at: dice.between(1, 36) },
      ]),
      fault: dice.pick(["kill-before", "kill-after"]),
    },
    outage: dice.chance(0.2) && {
      lane: outageLane,
      at: dice.between(1, outageLane === "raw" ? 14 : 3),
      length: dice.pick([3, 6, 1000]),
      fault: dice.pick(outageFaults),
    },
  };
}

/** One call of the handler on a host of its own. Once killed, it sends nothing more and none of its timers fire. */
export class Call {
  isDead = false;
  #requestCounts = { any: 0 };
  #interruption = new AbortController();
  #onDeath;

  constructor(simulation, name, plan) {
    Object.assign(this, { simulation, name, plan });
    this.startMs = simulation.world.clock.now();
    this.deadlineMs = this.startMs + (plan.payload.maxRuntimeSeconds ?? 540) * 1000;
  }

  /** Resolves to the result, or to nothing if the call is killed. */
  async run() {
    const { journal, oracle } = this.simulation;
    journal.say(() => `${this.name} starts ${JSON.stringify(this.plan)}`);
    if (this.plan.skewMs) journal.note("skewed-clock");
    oracle.began(this);
    const death = new Promise((resolve) => {
      this.#onDeath = resolve;
    });
    const cleanUp = this.#cleanUpState();
    const result = await Promise.race([this.work(this.#options()), death]);
    this.hasCleanedUp = this.#cleanUpState() !== cleanUp;
    journal.note(`end:${result?.stopReason ?? "killed"}`, `${this.name} ${result?.message ?? ""}`);
    oracle.ended(this, result);
    this.isDead = true;
    return result;
  }

  work(options) {
    return this.simulation.world.start(this.plan.payload, options);
  }

  interrupt() {
    this.simulation.journal.note("interrupt", this.name);
    this.deadlineMs = Math.min(this.deadlineMs, this.simulation.world.clock.now() + 30_000);
    this.#interruption.abort();
  }

  kill() {
    this.isDead = true;
    this.#onDeath();
    return never();
  }

  after = (delayMs, callback) => this.simulation.world.clock.after(delayMs, () => this.isDead || callback());
  sleep = (delayMs) => new Promise((resolve) => this.after(delayMs, resolve));

  /** The fault, if any, that strikes this call's next request. */
  nextFault(lane, kinds) {
    const { kill, outage, faultRate } = this.plan;
    const { dice } = this.simulation;
    const counts = this.#requestCounts;
    counts.any++;
    counts[lane] = (counts[lane] ?? 0) + 1;
    if (kill && counts[kill.lane] === kill.at) return kill.fault;
    if (outage?.lane === lane && counts[lane] >= outage.at && counts[lane] < outage.at + outage.length)
      return outage.fault;
    return dice.chance(faultRate) ? dice.pick(kinds) : undefined;
  }

  #cleanUpState() {
    try {
      return JSON.stringify(this.simulation.world.project.api("GET", `${STATE}/rows/_metadata`).columns.clean_up);
    } catch (error) {
      if (error.status !== 404) throw error;
    }
  }

  #options() {
    const { world, oracle, Model = FaultyModel } = this.simulation;
    const { CDF_URL, CDF_PROJECT } = world.project.env;
    if (this.plan.interruptAfterMs !== undefined) this.after(this.plan.interruptAfterMs, () => this.interrupt());
    return {
      env: {
        CDF_URL,
        CDF_PROJECT,
        IDP_TOKEN_URL: TOKEN_URL,
        IDP_CLIENT_ID: "extractor",
        IDP_CLIENT_SECRET: CLIENT_SECRET,
      },
      clock: { now: () => world.clock.now() + this.plan.skewMs, after: this.after, random: world.clock.random },
      transport: new FaultyCdf(this.simulation, this).transport,
      model: new Model(this.simulation, this),
      signal: this.#interruption.signal,
      log: (level, message) => oracle.logged(this, level, message),
    };
  }
}
