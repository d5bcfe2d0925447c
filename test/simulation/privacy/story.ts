import { explainNode } from "../../../src/pipeline/operate/explain.js";
import { listFailures } from "../../../src/pipeline/operate/failures.js";
import { reportRun } from "../../../src/pipeline/operate/report.js";
import { operate } from "../../../src/run/operation.js";
import { text, WORK_ORDER } from "../../support/data-model.js";
import { defineGraph, ref } from "../../support/graph.js";
import { GraphWorld } from "../../support/graph-world.js";
import { CALM, Call, drawTrouble } from "../call.js";
import { FaultyModel } from "../faulty-model.js";
import { CDF_FAULTS, MODEL_FAULTS } from "../scenario.js";
import { play } from "../simulate.js";
import { PrivacyOracle } from "./oracle.js";
import { MODES, People } from "./people.js";

const HOUR_MS = 3_600_000;

/** Stories in which texts are deleted, edited and masked, under the default write mode and processing settings. */
export function simulatePrivacy(seed, { isTracing = false } = {}) {
  return play({ drawScenario, openWorld, Story, flag: " --privacy" }, seed, isTracing);
}

function drawScenario(dice) {
  return {
    learns: dice.chance(0.7),
    hasFiles: dice.chance(0.5),
    hasProvenance: dice.chance(0.5),
    cdfFaults: dice.some(CDF_FAULTS, 0.5),
    modelFaults: dice.some(MODEL_FAULTS, 0.5),
    meddling: 0,
  };
}

const propertiesOf = (learns) => [
  { property: "mode", allowedValues: Object.keys(MODES), learnFrom: learns || undefined },
  { property: "component" },
  { property: "priority" },
];

function openWorld({ learns, hasFiles, hasProvenance }, seed) {
  const provenanceProperty = hasProvenance ? "provenance" : undefined;
  const extraction = { properties: propertiesOf(learns), evidence: "record", provenanceProperty };
  const world = new GraphWorld(["description", "operations.description", ...(hasFiles ? ["files.$content"] : [])], {
    seed,
    extraction,
  });
  defineGraph(world.project, { ...WORK_ORDER, mode: text });
  return world;
}

/** Quotes whole lines, and repeats words of the text in invalid values. */
class QuotingModel extends FaultyModel {
  #doubted = new Set();

  read({ id, text }) {
    const quoted = (pattern) => {
      const [quote, value] = text.match(new RegExp(`^.*?${pattern}.*$`, "m")) ?? [];
      return value ? { value, quote } : null;
    };
    const doubt = this.#doubted.has(text) ? null : quoted("doubt=(\\S+)");
    this.#doubted.add(text);
    const mode = Object.keys(MODES).find((name) => text.includes(MODES[name])) ?? null;
    return {
      id,
      values: { mode, component: quoted("component=(\\S+)"), priority: quoted("priority=(\\S+)") ?? doubt },
    };
  }
}

class Story {
  #callCount = 0;

  constructor(parts) {
    parts.Model = QuotingModel;
    parts.people = new People(parts);
    parts.oracle = new PrivacyOracle(parts);
    Object.assign(this, parts, { parts });
  }

  async tell() {
    const { dice, people, world, journal } = this;
    for (let count = 0; count < 30; count++) people.add({ isCoded: count < 18 });
    await this.#call(CALM);
    for (let rounds = dice.between(2, 4); rounds > 0; rounds--) {
      for (let acts = dice.between(2, 6); acts > 0; acts--) people.act();
      if (!people.isMasking && dice.chance(0.25)) people.mask();
      people.add({ isCoded: false });
      await world.clock.sleep(dice.pick([1, HOUR_MS / 4, 21 * HOUR_MS]));
      if (dice.chance(0.5)) await this.#look();
      const meanwhile = world.clock.sleep(dice.between(0, 3000)).then(() => people.act());
      await Promise.all([this.#call(drawTrouble(dice, this.scenario)), meanwhile]);
    }
    if (this.scenario.learns && dice.chance(0.2)) {
      journal.note("learning-removed");
      world.configure({ extraction: { properties: propertiesOf(false) } });
    }
    journal.say(() => "The faults stop.");
    for (let hours = 0; hours < 24; hours += 4) {
      await world.clock.sleep(4 * HOUR_MS);
      const { status, message } = await this.#call(CALM);
      journal.check("catches-up", status === "success", () => `with no fault: ${message}`);
    }
    this.oracle.checkStored();
  }

  #call(plan) {
    return new Call(this.parts, `call-${++this.#callCount}`, plan).run();
  }

  /** An operator looks, before any run has seen the changes. */
  async #look() {
    const { dice, world, people, oracle, journal } = this;
    journal.note("look");
    const ask = (work) => operate({}, world.options(), work);
    const shown = [await ask(listFailures), await reportRun({}, world.options(), "last", 100)];
    for (const id of dice.some(people.orders, 0.15)) shown.push(await ask((call) => explainNode(call, ref(id))));
    oracle.shown(JSON.stringify(shown));
  }
}
