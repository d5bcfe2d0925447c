import { expect, test } from "vitest";
import { explainNode } from "../../src/pipeline/operate/explain.js";
import { statusOf } from "../../src/pipeline/operate/status.js";
import { operate } from "../../src/run/operation.js";
import { hurryRedaction } from "../support/hurried-redaction.js";
import { World } from "../support/world.js";

const nested = (depth) => JSON.parse(`{"a":${"[".repeat(depth)}${"]".repeat(depth)}}`);
const LONG = Array.from({ length: 24 }, (_, index) => `long${index}`);

const CASES = {
  "a text too slow to redact": {
    config: { extraction: { redact: ["(?i)badge.*signed|badge"] } },
    bad: { description: "badge 17 ".repeat(13_000) },
    message: "extraction.redact[0]",
  },
  "an input of deep JSON": {
    properties: { details: { type: { type: "json" } } },
    config: { extraction: { textProperty: ["description", "details"] } },
    bad: { description: "component=seal", details: nested(800) },
    message: "The JSON in details nests",
  },
  "a target of deep JSON": {
    properties: { details: { type: { type: "json" } } },
    config: { extraction: { properties: ["component", "details"] } },
    bad: { description: "component=seal", details: nested(800) },
    message: "The JSON in details nests",
  },
  "values too large for a RAW row": {
    properties: Object.fromEntries(LONG.map((name) => [name, { type: { type: "text" } }])),
    config: {
      extraction: { properties: ["component", ...LONG.map((property) => ({ property, writeMode: "overwrite" }))] },
    },
    bad: { description: "component=seal", ...Object.fromEntries(LONG.map((name) => [name, "x".repeat(120_000)])) },
    message: "too large to keep in a RAW row",
  },
};

test.each(Object.entries(CASES))("%s costs only its own record", async (_, { bad, message, ...setUp }) => {
  const world = new World(setUp);
  hurryRedaction();
  world.put({ bad });
  world.putMany(40);

  expect(await world.call()).toMatchObject({ status: "success", stopReason: "caught_up", updated: 40, failed: 1 });
  expect(world.failure("bad").properties.component).toEqual({
    cause: "too_long",
    message: expect.stringContaining(message),
  });
  expect(world.get("bad").component).toBeUndefined();
  expect(JSON.stringify(world.model.requests)).not.toContain("badge");
  expect((await world.clock.run(operate({}, world.options(), statusOf))).failures.due).toBe(1);

  world.later().put({
    bad: { ...Object.fromEntries(Object.keys(bad).map((name) => [name, null])), description: "component=belt" },
  });
  expect(await world.call()).toMatchObject({ updated: 1, failed: 0 });
  expect(world.get("bad").component).toBe("belt");
  expect(world.failure("bad")).toBeUndefined();
  const explained = await world.clock.run(
    operate({}, world.options(), (call) => explainNode(call, { space: "plant", externalId: "bad" })),
  );
  expect(explained.properties[0].state).toBe("answered");
});

test("the local project refuses JSON that it could not read back", () => {
  const world = new World({ properties: { details: { type: { type: "json" } } } });
  expect(() => world.put({ bad: { details: nested(3500) } })).toThrow("nests over 900 levels");
});
