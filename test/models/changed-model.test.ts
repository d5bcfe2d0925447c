import { describe, expect, it } from "vitest";
import { STATE, World } from "../support/world.js";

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

describe("the answers of the earlier default model, under reextract", () => {
  const [FORMER, SUCCESSOR] = ["openai/gpt-4.1-mini", "openai/gpt-6-luna"];

  it.each([false, true])("stay valid in an earlier release's state (which ran the successor: %s)", async (hasMoved) => {
    const properties = [{ property: "component", writeMode: "overwrite" }];
    const config = { extraction: { properties }, stateStore: { onDefinitionChange: "reextract" } };
    const [world, moved] = [new World({ config }), new World({ config })];
    world.putMany(3);
    [world.model.name, moved.model.name] = [FORMER, SUCCESSOR];
    await Promise.all([world.call(), moved.call()]);
    const { migrated_definitions, ...columns } = world.metadata();
    const { definition_signatures } = (hasMoved ? moved : world).metadata();
    const released = { ...columns, definition_signatures, scope_signature: "earlier" };
    world.project.api("POST", `${STATE}/rows`, { items: [{ key: "_metadata", columns: released }] });
    const askedBy = async (name, label) => {
      world.later().model.name = name;
      world.put({ "wo-0": { tags: [label] } });
      return (await world.call()).asked;
    };
    expect([await askedBy(SUCCESSOR, "a"), await askedBy(SUCCESSOR, "b")]).toEqual([0, 0]);
    expect([await askedBy(FORMER, "c"), await askedBy(FORMER, "d")]).toEqual([3, 0]);
  });

  it("are asked again where the model is changed after the upgrade", async () => {
    expect(await afterChange("reextract", FORMER, SUCCESSOR)).toEqual({ warnings: 0, modelCalls: 3 });
  });
});
