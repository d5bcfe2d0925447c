import { parkFailures } from "../support/parked.js";
import { CALM, Call, drawTrouble } from "./call.js";
import { Dice } from "./dice.js";
import { playEpilogue } from "./epilogues.js";
import { Journal } from "./journal.js";
import { Oracle } from "./oracle/oracle.js";
import { Outcome } from "./oracle/outcome.js";
import { People } from "./people.js";
import { Plant } from "./plant.js";
import { drawScenario, openWorld } from "./scenario.js";

const MINUTE_MS = 60_000;
const PAST_SYNC_CURSORS_MS = 73 * 60 * MINUTE_MS;
const MOST_CALM_CALLS = 80;

/** Runs one seed. The journal that it resolves to holds the checks that failed. */
export function simulate(seed, { isTracing = false } = {}) {
  return play({ drawScenario, openWorld, Story }, seed, isTracing);
}

export async function play({ drawScenario, openWorld, Story, flag = "" }, seed, isTracing) {
  const dice = new Dice(seed);
  const scenario = drawScenario(dice, seed);
  const world = openWorld(scenario, seed);
  const journal = Object.assign(new Journal(world.clock, isTracing), { flag });
  journal.say(() => JSON.stringify(scenario));
  try {
    await world.clock.run(new Story({ dice, scenario, world, journal }).tell());
  } catch (error) {
    journal.check("simulation-runs", false, () => error.stack);
  } finally {
    world.project.close();
  }
  return journal;
}

export function describeFailure(seed, { violations, flag = "" }) {
  const [{ check, detail }] = violations;
  return `Seed ${seed} fails ${check}: ${detail}\n  Replay it with a trace: npm run simulate -- --seed ${seed}${flag}`;
}

class Story {
  #callCount = 0;
  #stuckCount = 0;

  constructor(parts) {
    parts.plant = new Plant(parts.world, parts.scenario);
    parts.people = new People(parts);
    parts.oracle = new Oracle(parts);
    Object.assign(this, parts, { parts });
  }

  async tell() {
    this.people.firstLoad();
    for (let rounds = this.dice.between(2, 5); rounds > 0; rounds--) await this.#troubledRound();
    if (this.scenario.rules[0].isDefault) {
      this.people.rejectValues();
      await this.#troubledRound();
    }
    this.journal.say(() => "The faults stop.");
    this.scenario.spending.maxModelCallsPerMonth = undefined;
    this.world.configure({ spending: this.scenario.spending });
    await this.#catchUp();
    const parked = new Outcome(this.parts);
    parked.checkBlame();
    if (parked.innocents().length > 0) await this.#catchUp({ retryFailed: true });
    const outcome = new Outcome(this.parts);
    outcome.checkValues();
    await this.#compareWithOneRun(outcome);
    if (this.dice.chance(0.3)) await this.#checkCostOfEdits();
    await playEpilogue(this.parts);
  }

  /** A call, at times with others beside it, while people work. Then a pause, in which they go on. */
  async #troubledRound() {
    const { dice, world, people, journal } = this;
    const soon = (work) => world.clock.sleep(dice.between(0, dice.pick([100, 3000, 3000, 20_000]))).then(work);
    const call = () => this.#call(drawTrouble(dice, this.scenario)).run();
    const under = [call(), ...Array.from({ length: dice.between(0, 4) }, () => soon(() => people.act()))];
    if (dice.chance(0.2)) {
      journal.note("overlap");
      under.push(soon(call));
    }
    if (dice.chance(0.05)) under.push(soon(() => this.#deleteMetadata()));
    await Promise.all(under);
    if (this.scenario.hasParkedFailures) parkFailures(world.project, 300);
    for (let acts = dice.between(0, 5); acts > 0; acts--) people.act();
    const isLongPause = this.scenario.processing.changeFeed === "sync" && dice.chance(0.15);
    await world.clock.sleep(
      isLongPause ? PAST_SYNC_CURSORS_MS : dice.pick([1, 20_000, 10 * MINUTE_MS, 10 * MINUTE_MS, 20 * MINUTE_MS]),
    );
  }

  #deleteMetadata() {
    if (!this.world.metadata()) return;
    this.journal.note("deleted-metadata");
    this.world.deleteRow("_metadata");
    this.oracle.metadataDeleted();
  }

  #call(plan) {
    return new Call(this.parts, `call-${++this.#callCount}`, plan);
  }

  /** After a pause that outlasts a lease, the lag and the wait before a retry. */
  async #calmCall(payload = {}) {
    await this.world.clock.sleep(70 * MINUTE_MS);
    const call = this.#call({ ...CALM, payload });
    const result = await call.run();
    this.journal.check("bad-costs-only-itself", result.status === "success", () => `with no fault: ${result.message}`);
    this.#raiseCapIfTold(result);
    return { ...call.seen, hasCleanedUp: call.hasCleanedUp, stopReason: result.stopReason };
  }

  /** Isolating a pack's bad records can take more requests than a tiny cap allows. The run warns, and its operator acts. */
  #raiseCapIfTold({ stopReason, warnings }) {
    const isStuck =
      stopReason === "spend_budget" && warnings.some((warning) => warning.includes("no record was finished"));
    this.#stuckCount = isStuck ? this.#stuckCount + 1 : 0;
    if (this.#stuckCount < 10 || !this.journal.counts["poison:crash"]) return;
    this.journal.note("limit:cap-too-small");
    this.scenario.spending.maxModelCallsPerRun *= 10;
    this.world.configure({ spending: this.scenario.spending });
  }

  /** Calls until one finds nothing to read, which is also the idle call whose cost is checked. */
  async #catchUp(firstPayload) {
    for (let count = 0; count < MOST_CALM_CALLS; count++) {
      const payload = count === 0 ? firstPayload : undefined;
      const { nodesRead, requestCount, applyCount, modelCallCount, parkedListed, stopReason, hasCleanedUp } =
        await this.#calmCall(payload);
      if (nodesRead > 0 || hasCleanedUp || stopReason !== "caught_up") continue;
      this.journal.check(
        "parked-cost-nothing",
        !this.scenario.hasParkedFailures || count === 0 || parkedListed === 0,
        () => `an idle call listed ${parkedListed} parked failures`,
      );
      const isCheap = applyCount + modelCallCount === 0 && requestCount < 20;
      return this.journal.check("cost-follows-change", isCheap, () => `an idle call made ${requestCount} requests`);
    }
    this.journal.check("catches-up", false, () => `${MOST_CALM_CALLS} calls with no fault still found work`);
  }

  async #compareWithOneRun(outcome) {
    const scenario = { ...this.scenario, spending: {} };
    const world = openWorld(scenario, 1);
    const plant = new Plant(world, scenario);
    plant.addAssets(this.plant.assets);
    plant.write(this.plant.living.map(({ id, fields }) => [id, fields]));
    const parts = { ...this.parts, scenario, world, plant };
    parts.oracle = new Oracle(parts);
    // Poison records can use up a call's budget, so a full run may take several calls.
    for (let count = 0; count < MOST_CALM_CALLS; count++) {
      const result = await this.world.clock.hold(world.clock.run(new Call(parts, `full-run-${count}`, CALM).run()));
      if (result.stopReason !== "time_budget") break;
    }
    outcome.compareWith(world);
    world.project.close();
  }

  async #checkCostOfEdits() {
    const order = this.dice.pick(this.plant.living);
    if (!order) return;
    this.people.rewrite(order);
    const refusals = this.journal.counts["refused-value"];
    const { nodesRead, textsAsked } = await this.#calmCall();
    // The sync feed also brings the call's own write. After a refusal, each property is written on a read of its own.
    const rereads = this.journal.counts["refused-value"] === refusals ? 0 : this.scenario.rules.length;
    const isCheap = nodesRead <= 2 + rereads && textsAsked.size <= 1;
    this.journal.check(
      "cost-follows-change",
      isCheap,
      () => `one edit: ${nodesRead} nodes read, ${textsAsked.size} asked`,
    );
  }
}
