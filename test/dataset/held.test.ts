import { expect } from "vitest";
import { contract, NEEDS_STATE, otherThan } from "./contract.js";

/** Some texts do not say what their mode is, so those are held. */
async function holding(data) {
  data.learn({ minAccuracy: 0.9 });
  data.add("coded", 200, { into: "mode", vagueShare: 0.4 });
  const blank = data.add("new", 40, { vagueShare: 0.4 });
  const result = await data.run();
  const held = data.held(blank);
  expect(held.length).toBeGreaterThan(5);
  return { blank, held, result };
}

contract("a value under the threshold is held with its confidence, and the rest is written", async (data) => {
  const { blank, held, result } = await holding(data);
  const written = data.written(blank);
  const { threshold } = result.learning[0];

  expect(result.status).toBe("success");
  expect(written).toEqual(blank.filter((record) => !held.includes(record)));
  expect(written.filter(({ id, mode }) => data.get(id).value === mode).length / written.length).toBeGreaterThan(0.85);
  expect(blank.filter(({ id }) => data.get(id).confidence < threshold)).toEqual(held);
});

contract("held values are written once minAccuracy is taken away", async (data) => {
  const { held } = await holding(data);
  const suggested = held.map(({ id }) => data.get(id).held);
  data.learn();
  await data.run();

  expect([data.values(held), data.held(held)]).toEqual([suggested, []]);
});

contract("held values are judged again by new labels", async (data) => {
  const { held } = await holding(data);
  const twins = [0, 1].flatMap((copy) =>
    held.map(({ id, text, mode }) => ({ id: `${id}-twin-${copy}`, description: text, mode })),
  );
  data.put(twins);
  await data.run();

  expect(data.values(held)).toEqual(held.map(({ mode }) => mode));
});

async function typedOverHeld(data) {
  const [{ id }] = (await holding(data)).held;
  const value = otherThan(data.get(id).held);
  data.edit(id, { mode: value });
  data.learn();
  return { id, value, learning: await data.learning() };
}

contract("a value typed in place of a held one trains, and stays", { except: NEEDS_STATE }, async (data) => {
  const { id, value, learning } = await typedOverHeld(data);

  expect(learning.labels).toBe(201);
  expect(data.get(id)).toMatchObject({ value, held: null });
});

const SHOWS_NO_SUGGESTION = { view: "Whoever codes the record in CDF does not see the held value.", ...NEEDS_STATE };

contract("a value typed beside a suggestion does not measure", { except: SHOWS_NO_SUGGESTION }, async (data) => {
  expect((await typedOverHeld(data)).learning).toMatchObject({ coded: 200, corrected: 1, accuracy: { checks: 200 } });
});

contract("with no labels, every value is held, and the result says how many checks are needed", async (data) => {
  data.useModel(1);
  data.learn({ minAccuracy: 0.9 });
  const blank = data.add("new", 10);
  const result = await data.run();

  expect(result).toMatchObject({ status: "success", learning: [{ labels: 0, checksNeeded: 29 }] });
  expect(result.warnings).toContainEqual(expect.stringContaining("29 more checks"));
  expect(data.held(blank)).toEqual(blank);
});

contract(
  "held answers are written once there are checks, and not paid for again",
  { except: NEEDS_STATE },
  async (data) => {
    data.useModel(1);
    data.learn({ minAccuracy: 0.9 });
    const blank = data.add("new", 10, { vagueShare: 1 });
    await data.run();
    data.add("coded", 70, { into: "mode", vagueShare: 1 });
    await data.run();

    expect(data.values(blank)).toEqual(blank.map(({ mode }) => mode));
    expect(blank.filter(({ text }) => data.model.asked.includes(text))).toEqual([]);
  },
);

contract("a poor model is measured on each coded text, and then not asked", async (data) => {
  data.useModel(0.3);
  data.learn();
  const coded = data.add("coded", 150, { into: "mode" });
  const blank = data.add("new", 10);
  await data.run();

  expect(data.model.asked.toSorted()).toEqual(coded.map(({ text }) => text).sort());
  expect(data.values(blank)).toEqual(blank.map(({ mode }) => mode));
});

contract(
  "no check is paid for twice, through a cap, new labels and minAccuracy",
  { except: NEEDS_STATE },
  async (data) => {
    const asked = [];
    const run = async (...config) => {
      data.learn(...config);
      const result = await data.run();
      asked.push(...data.model.asked);
      return result;
    };
    data.useModel(0.3);
    data.add("coded", 40, { into: "mode" });
    data.add("new", 1);
    expect(await run({}, { spending: { maxModelCallsPerRun: 25 } })).toMatchObject({ stopReason: "spend_budget" });
    expect(await run()).toMatchObject({ status: "success" });
    data.add("more", 20, { into: "mode" });
    await run();
    await run({ minAccuracy: 0.8 });

    expect(asked).toEqual([...new Set(asked)]);
    expect(asked.length).toBeGreaterThanOrEqual(60);
  },
);

contract("the model is measured again when a second textProperty changes every text", async (data) => {
  const config = { processing: { llmBatchSize: 50 } };
  data.useModel(1);
  // A check shows the model its inputs as one text.
  data.model.answer = (text) => ({ mode: data.truth.get(/\w+ \w+ at \w+/.exec(JSON.stringify(text))[0]) });
  data.learn({ minAccuracy: 0.9 }, config);
  const options = { vagueShare: 1, fields: { longText: "see the log" } };
  data.add("coded", 340, { into: "mode", ...options });
  await data.run();
  data.learn({ minAccuracy: 0.9 }, { ...config, extraction: { textProperty: ["description", "longText"] } });
  const blank = data.add("new", 60, options);
  await data.run();

  expect(data.values(blank)).toEqual(blank.map(({ mode }) => mode));
});
