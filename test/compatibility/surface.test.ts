import { describe, expect, it } from "vitest";
import { World } from "../support/world.js";
import { readSample } from "./samples.js";
import { configKeys, exportedValues, flagsOf, keysOnCdf, keysOnFiles, resultKeys } from "./surface.js";

const released = readSample("surface.yaml");

/** A bare path was null in the release, and may now have any type. */
function lost(facts, present) {
  const kept = new Set(present.flatMap((fact) => [fact, fact.replace(/:\w+$/, "")]));
  return facts.filter((fact) => !kept.has(fact));
}

describe("what the released user docs show is still there", () => {
  it("among the exports, whose types `npm run typecheck` tries on consumer.ts", () => {
    expect(lost(released.exports, exportedValues())).toEqual([]);
  });

  it("in the config", () => {
    expect(lost(released.config, configKeys())).toEqual([]);
  });

  it.each(Object.entries(released.payload))("in the payload: %s", async (key, value) => {
    const world = new World({ config: { processing: { spaces: key === "selfTest" ? ["plant"] : [] } } });
    world.putMany(1);
    const accepted = await world.later().call({ resetState: key === "clearHistory", [key]: value });
    expect(accepted).toMatchObject({ status: "success", warnings: [] });
    expect(await world.call({ [key]: [[]] })).toMatchObject({
      status: "failure",
      message: expect.stringContaining(key),
    });
  });

  for (const [part, title, factsOf] of [
    ["flags", "in the help of %s", flagsOf],
    ["results", "in the result for %s", resultKeys],
    ["onCdf", "in the JSON of %s", keysOnCdf],
    ["onFiles", "in the JSON of %s", keysOnFiles],
  ]) {
    it.each(Object.entries(released[part]))(title, async (line, facts) => {
      expect(lost(facts, await factsOf(line))).toEqual([]);
    });
  }
});
