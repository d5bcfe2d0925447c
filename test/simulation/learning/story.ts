import { CALM } from "../call.js";
import { Plant } from "../plant.js";
import { play } from "../simulate.js";
import { drawLearningTrouble, LearningCall, Review, SkilledModel, Undo } from "./calls.js";
import { LearningOracle } from "./oracle.js";
import { checkLabelCount, checkOutcome, checkWithdrawn } from "./outcome.js";
import { Coders } from "./people.js";
import { configOf, drawScenario, openWorld } from "./scenario.js";

const MINUTE_MS = 60_000;
const MOST_CALM_CALLS = 40;

export function simulateLearning(seed, { isTracing = false } = {}) {
  return play({ drawScenario, openWorld, Story, flag: " --learning" }, seed, isTracing);
}

class Story {
  #callCount = 0;

  constructor(parts) {
    parts.Model = SkilledModel;
    parts.plant = new Plant(parts.world, parts.scenario);
    parts.people = new Coders(parts);
    parts.oracle = new LearningOracle(parts);
    Object.assign(this, parts, { parts });
  }

  async tell() {
    const { dice, scenario, people } = this;
    if (scenario.past) await this.#past();
    this.#configure({ isPast: false });
    people.load(scenario.firstLabels, { areCoded: true });
    people.load(dice.between(10, 25));
    if (dice.chance(0.5)) await this.#call(LearningCall, drawLearningTrouble(dice, scenario, "measuring")).run();
    for (let rounds = dice.between(3, 5); rounds > 0; rounds--) await this.#troubledRound();
    this.journal.say(() => "The faults stop.");
    people.load(20, { areCoded: true });
    await this.#catchUp();
    if (scenario.minAccuracy && dice.chance(0.4)) await this.#harshAudit();
    if (scenario.minAccuracy && dice.chance(0.5)) {
      this.journal.note("threshold-opened");
      this.#configure({ minAccuracy: dice.pick([undefined, 0.5]) });
      await this.#troubledRound({ resetState: false, clearHistory: false }, "releasing");
      await this.#catchUp();
    }
    const { learning, warnings } = await this.#catchUp({ resetState: true, clearHistory: dice.chance(0.3) });
    if (learning) checkLabelCount(this.parts, learning[0], warnings);
  }

  /** Before anything is learned, the model fills the view with ghosts. */
  async #past() {
    this.#configure({ isPast: true });
    this.people.load(this.dice.between(8, 15));
    await this.#call(LearningCall, drawLearningTrouble(this.dice, this.scenario)).run();
    await this.#calmCall();
    if (this.scenario.past.clearsHistory) await this.#calmCall({ resetState: true, clearHistory: true });
    await this.world.clock.sleep(20 * MINUTE_MS);
  }

  /** An auditor finds no value in any text, so nothing that a machine wrote may stay, whatever goes wrong next. */
  async #harshAudit() {
    const review = this.#call(Review, { ...CALM, audit: 12, rejectsAll: true });
    await review.run();
    await this.#troubledRound({ resetState: false, clearHistory: false }, "releasing");
    const { learning } = await this.#catchUp();
    if (learning && review.rejectedWritten >= 8) checkWithdrawn(this.parts, learning[0]);
  }

  /** A call, at times with another or a review beside it, while people work. Then a pause, in which they go on. */
  async #troubledRound(payload, stage) {
    const { dice, world, people, journal, scenario } = this;
    const soon = (work) => world.clock.sleep(dice.between(0, dice.pick([100, 3000, 3000, 20_000]))).then(work);
    const trouble = () => drawLearningTrouble(dice, scenario, stage);
    const call = (plan = trouble()) =>
      this.#call(LearningCall, { ...plan, payload: { ...plan.payload, ...payload } }).run();
    const under = [call(), ...Array.from({ length: dice.between(0, 4) }, () => soon(() => people.act()))];
    if (dice.chance(0.2)) {
      journal.note("overlap");
      under.push(soon(call));
    }
    const review = () => this.#call(Review, { ...trouble(), audit: dice.pick([undefined, 10]) }).run();
    if (dice.chance(scenario.reviewing)) under.push(soon(review));
    await Promise.all(under);
    for (let acts = dice.between(0, 6); acts > 0; acts--) people.act();
    if (dice.chance(0.5)) people.load(dice.between(1, 30), { areCoded: dice.chance(0.6) });
    await world.clock.sleep(dice.pick([1, 20_000, 10 * MINUTE_MS, 20 * MINUTE_MS, 25 * 60 * MINUTE_MS]));
    if (dice.chance(0.15)) await this.#call(Undo, { ...trouble(), since: dice.pick(["30m", "999d"]) }).run();
  }

  #configure(changes) {
    this.world.configure(configOf(Object.assign(this.scenario, changes)));
  }

  #call(Kind, plan) {
    return new Kind(this.parts, `${Kind.name}-${++this.#callCount}`, plan);
  }

  async #calmCall(payload = {}) {
    await this.world.clock.sleep(70 * MINUTE_MS);
    const call = this.#call(LearningCall, { ...CALM, payload });
    const result = await call.run();
    const isAuditAlert = this.oracle.labels.audits.size > 0 && result.message.startsWith("An audit found");
    const isWell = result.status === "success" || isAuditAlert;
    this.journal.check("catches-up", isWell, () => `with no fault: ${result.message}`);
    return { ...result, isWell, seen: call.seen, hasCleanedUp: call.hasCleanedUp };
  }

  /** Calls until one finds nothing to read, which is also the idle call whose cost is checked. */
  async #catchUp(firstPayload) {
    for (let count = 0; count < MOST_CALM_CALLS; count++) {
      const result = await this.#calmCall(count === 0 ? firstPayload : undefined);
      const { nodesRead, requestCount, modelCallCount, hasTrained } = result.seen;
      if (!result.isWell) return result;
      if (nodesRead > 0 || result.hasCleanedUp || result.stopReason !== "caught_up") continue;
      const isCheap = requestCount <= 20 && modelCallCount === 0 && !hasTrained;
      this.journal.check("cost-follows-change", isCheap, () => `an idle call made ${requestCount} requests`);
      checkOutcome(this.parts, result.learning[0]);
      return result;
    }
    this.journal.check("catches-up", false, () => `${MOST_CALM_CALLS} calls with no fault still found work`);
    return {};
  }
}
