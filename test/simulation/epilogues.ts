import { undoWrites } from "../../src/pipeline/operate/undo/undo.js";
import { SPACE } from "../support/data-model.js";
import { errorReply } from "../support/world.js";
import { sparesOthers } from "./oracle/writes.js";
import { asItems, isSameList } from "./texts.js";

/*
 * What an operator may do to the state that a story leaves behind. The oracle's account ends here: these go straight to
 * the local project, with a plain model, and compare the targets before and after.
 */
export async function playEpilogue(parts) {
  const { dice, world, plant, scenario } = parts;
  if (scenario.size !== "small" || !dice.chance(0.5)) return;
  world.configure({ spending: undefined });
  world.model.answer = () => ({});
  const targets = () =>
    plant.living.flatMap((order) =>
      scenario.rules.map((rule) => ({
        order,
        rule,
        items: asItems(world.get(order.id, scenario.targetView)?.[rule.name]),
      })),
    );
  const call = async () => {
    await world.clock.sleep(70 * 60_000);
    return world.start();
  };
  await call();
  await dice.pick([undo, redefine])({ ...parts, targets, call });
}

async function undo({ dice, world, plant, scenario, journal, targets, call }) {
  journal.note("undo");
  const edited = dice.pick(plant.living.filter((order) => plant.isInScope(order)));
  if (edited) world.put({ [edited.id]: "A text from before the undo" });
  const { reversed } = await undoWrites({}, world.options(), { since: "999d" });
  const left = targets();
  world.configure({ stateStore: { onUnavailable: "continue" } });
  world.intercept = ({ path }, send) => (path.startsWith("/raw") ? errorReply(503) : send());
  world.model.forget();
  await call();
  journal.check("undo-holds", world.model.asked.length === 0, () => `in an outage, ${world.model.asked} was asked`);
  world.intercept = (_request, send) => send();
  await call();
  for (const [index, { order, rule, items }] of targets().entries()) {
    const write = reversed.find(({ node, property }) => node === `${SPACE}:${order.id}` && property === rule.name);
    if (!write) continue;
    const name = `${order.id} ${rule.name}`;
    if (order !== edited) {
      const isBack = items.some((item) => !left[index].items.includes(item));
      journal.check("undo-holds", !isBack, () => `${name} is [${items}] after an undo to [${left[index].items}]`);
    } else if (write.after === null && !rule.protects) {
      const isAsked = world.model.questions.some(
        ({ text, properties }) => text.includes("before the undo") && properties.includes(rule.name),
      );
      journal.check("undo-holds", isAsked, () => `${name} was not asked about for its new text (${scenario.inputs})`);
    }
  }
}

async function redefine({ world, plant, journal, targets, call }) {
  journal.note("redefinition");
  const before = targets();
  world.model.name = "a model that finds nothing";
  world.configure({ stateStore: { onDefinitionChange: "reextract" } });
  await call();
  for (const [index, { order, rule, items }] of targets().entries()) {
    const was = before[index].items;
    const slot = order.slots[rule.name];
    const isClear = !slot.editedAt && !slot.blurredBy && !order.isContested && plant.isInScope(order);
    const isParked = Object.values(world.table("_failures")).some((row) => row.instance_external_id === order.id);
    const kept = sparesOthers(rule) ? was.filter((item) => !slot.written.has(item)) : was;
    const isRight =
      sparesOthers(rule) && isClear && !isParked
        ? items.length === 0
        : isSameList(
            items.filter((item) => kept.includes(item)),
            kept,
          );
    journal.check("redefinition-withdraws", isRight, () => `${order.id} ${rule.name} went from [${was}] to [${items}]`);
  }
}
