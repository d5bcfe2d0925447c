import { expect, it } from "vitest";
import { World } from "../support/world.js";

async function afterChange(onDefinitionChange, from, to) {
  const properties = [{ property: "component", writeMode: "overwrite", refreshOwnValues: true }];
  const world = new World({ config: { extraction: { properties }, stateStore: { onDefinitionChange } } });
  world.putMany(3);
  world.model.name = from;
  await world.call();
  world.later().model.name = to;
  const { warnings, usage } = await world.call();
  return { warnings: warnings.length, modelCalls: usage.modelCalls };
}

it.each([
  ["warn", { warnings: 1, modelCalls: 0 }],
  ["reextract", { warnings: 0, modelCalls: 3 }],
])("another model counts as a changed definition under onDefinitionChange: %s", async (setting, expected) => {
  expect(await afterChange(setting, "openai/small", "openai/large")).toEqual(expected);
});
