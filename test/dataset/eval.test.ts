import { expect } from "vitest";
import { MODES } from "../support/coded.js";
import { contract, NEEDS_STATE, otherThan } from "./contract.js";

const scoreOf = async (data, options) => (await data.evaluate(options)).configs[0].properties[0];

contract("every label trains, however few are scored", async (data) => {
  data.add("coded", 80, { into: "mode" });
  data.add("new", 10);

  expect(await scoreOf(data, { sample: 10 })).toMatchObject({ records: 10, learning: { taught: { labels: 80 } } });
});

contract("our own values are neither scored nor trained on", async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.add("new", 20);
  await data.run();
  const { configs, warnings } = await data.evaluate();

  expect(configs[0].properties).toMatchObject([{ records: 40, learning: { taught: { labels: 40 } } }]);
  expect(warnings).toContainEqual(expect.stringContaining("the extractor wrote are not labels: 20 passed over"));
});

contract(
  "80 labels and 20 corrections all train, and only the 80 are scored",
  { except: NEEDS_STATE },
  async (data) => {
    data.add("coded", 80, { into: "mode" });
    const blank = data.add("new", 30);
    await data.run();
    const corrected = data.written(blank).slice(0, 20);
    for (const { id } of corrected) data.edit(id, { mode: otherThan(data.get(id).value) });
    const expected = { records: 80, learning: { taught: { labels: 100 } } };

    const beforeRun = await scoreOf(data);
    await data.run();
    expect([beforeRun, await scoreOf(data)]).toMatchObject([expected, expected]);
  },
);

contract("a correction is scored where the property does not learn", { except: NEEDS_STATE }, async (data) => {
  data.extract([{ property: "component" }]);
  data.put(["ours", "corrected"].map((id) => ({ id, description: `${id} component=seal` })));
  await data.run();
  data.edit("corrected", { component: "gasket" });

  expect((await data.evaluate()).records).toMatchObject([{ labels: { component: ["gasket"] } }]);
});

contract("a label outside the allowed values is a miss, with a warning", async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.put([{ id: "odd", description: "pump rusty", mode: "corrosion" }]);
  const { configs, warnings } = await data.evaluate();

  expect(configs[0].properties).toMatchObject([{ records: 41, learning: { taught: { labels: 40 } } }]);
  expect(warnings).toContainEqual(expect.stringContaining("not an allowed value in 1 of the records"));
});

for (const [none, options] of [
  [undefined, { blankIsNone: "all" }],
  ["NotStated", { none: ["NotStated"] }],
]) {
  contract(`"no value" is learned from another field under ${JSON.stringify(options)}`, async (data) => {
    data.add("coded", 120, { into: "coded" });
    data.add("vague", 60, { vagueShare: 1, fields: { coded: none } });
    const score = await scoreOf(data, { label: { mode: "coded" }, sample: 50, ...options });

    expect(score).toMatchObject({ label: "coded", records: 50, learning: { taught: { labels: 180 } } });
    expect(score.exact).toBeGreaterThan(0.85);
  });
}

contract("a property is scored only where listedIn lists it", async (data) => {
  data.extract([{ property: "component" }]);
  data.put([
    { id: "stated", description: "component=seal", component: "seal", tags: ["component"] },
    { id: "known", description: "as before", component: "hose" },
  ]);

  expect(await scoreOf(data, { listedIn: [{ source: "tags" }] })).toMatchObject({ records: 1, f1: 1 });
});

contract("an empty list is scored as no value, and trains no more than it does in a run", async (data) => {
  data.extract([{ property: "tags", type: "text[]", allowedValues: MODES, learnFrom: true }], { llm: data.llm });
  data.put(data.add("coded", 40).map(({ id, mode }, index) => ({ id, tags: index < 30 ? [mode] : [] })));

  expect(await scoreOf(data)).toMatchObject({ records: 40, learning: { taught: { labels: 30 } } });
  expect(await data.learning()).toMatchObject({ labels: 30 });
});

contract("two configs are scored on the same labels, after a run too", async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.add("new", 10);
  await data.run();
  const { configs } = await data.evaluate({ compare: data.driver.asCompared() });

  expect(configs.map(({ properties }) => properties[0].records)).toEqual([40, 40]);
});
