import { openView } from "../../../src/pipeline/operate/dataset.js";
import { undoWrites } from "../../../src/pipeline/operate/undo/undo.js";
import { DecisionLog } from "../../../src/review/decision-log.js";
import { Queue } from "../../../src/review/queue.js";
import { Call as Session } from "../../../src/run/call.js";
import { Call, drawTrouble } from "../call.js";
import { FaultyModel } from "../faulty-model.js";
import { GHOST } from "./texts.js";

export const STAGES = ["reading", "storing", "measuring", "releasing"];

/** As in any story, but half the calls are also cut short at one of the steps of learning: at `stage`, if it is due. */
export function drawLearningTrouble(dice, scenario, stage = dice.pick(STAGES)) {
  const trouble = drawTrouble(dice, scenario);
  if (dice.chance(0.5)) return trouble;
  const ambush = { stage, at: dice.between(1, 3), fault: dice.pick(["kill-before", "kill-after"]) };
  const interruptAtLog = dice.chance(0.25) && dice.pick(["Reading people's labels", "Training on", "Measuring"]);
  return { ...trouble, kill: false, ambush, interruptAtLog };
}

export class LearningCall extends Call {
  #strikes = 0;

  nextFault(lane, kinds, request) {
    const { ambush } = this.plan;
    const { oracle, journal } = this.simulation;
    if (!ambush || oracle.stageOf(this, lane, request) !== ambush.stage || ++this.#strikes !== ambush.at)
      return super.nextFault(lane, kinds);
    journal.note(`killed-${ambush.stage}`, this.name);
    return ambush.fault;
  }
}

/** An operator's command, under the same faults. It resolves to `{message}` where it fails. */
class Command extends Call {
  isCommand = true;

  work(options) {
    return this.perform(options).catch((error) => {
      const isExplained = error.name !== "TypeError" && error.name !== "RangeError";
      this.simulation.journal.check("errors-are-explained", isExplained, () => error.stack);
      return { stopReason: "refused", message: error.message };
    });
  }
}

export class Undo extends Command {
  isUndo = true;

  async perform(options) {
    const { reversed, cancelled } = await undoWrites({}, options, { since: this.plan.since });
    this.simulation.oracle.undid([...reversed, ...cancelled]);
    return { stopReason: "undone", message: `${reversed.length} reversed, ${cancelled.length} cancelled` };
  }
}

/** Someone who decides some of the queue, rightly, and now and then finds no value in a text. */
export class Review extends Command {
  isReview = true;

  async perform(options) {
    const { dice, people, plant } = this.simulation;
    const { audit, rejectsAll } = this.plan;
    const view = await openView(new Session({ maxRuntimeSeconds: 3600 }, options));
    const decisionLog = await DecisionLog.open(await view.review(), "anna");
    const queue = await Queue.open(decisionLog, { audit });
    const { items } = await queue.page({ filter: {}, limit: rejectsAll ? audit : dice.between(1, 8) });
    const isWritten = ({ records }) => plant.orders.get(records[0].split(":")[1]).slots.mode.items.length > 0;
    this.rejectedWritten = rejectsAll ? items.filter(isWritten).length : 0;
    await this.sleep(dice.between(0, 3000));
    const decisions = items.map(({ id, inputs, suggestion }, index) => {
      const value = people.truthOf(inputs[0].text);
      const verdict = value === suggestion.value ? { kind: "confirm" } : { kind: "correct", value };
      return {
        id: `${this.name}-${index}`,
        item: id,
        verdict: rejectsAll || dice.chance(0.1) ? { kind: "noValue" } : verdict,
      };
    });
    return { stopReason: "reviewed", message: JSON.stringify(await queue.decide(decisions)) };
  }
}

/** Right as often as the scenario says, and otherwise it gives the ghost. In the past it gave nothing else. */
export class SkilledModel extends FaultyModel {
  read({ id, text }) {
    const { isPast, modelSkill } = this.scenario;
    return { id, values: { mode: !isPast && this.dice.chance(modelSkill) ? this.people.truthOf(text) : GHOST } };
  }
}
