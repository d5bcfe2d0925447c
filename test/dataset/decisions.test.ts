import { expect } from "vitest";
import { answered } from "../support/reviewing.js";
import { contract, NEEDS_STATE, otherThan } from "./contract.js";

const reviewing = (title, scenario) => contract(title, { except: NEEDS_STATE }, scenario);

/** With no labels, every answer of the model is held. */
async function allHeld(data, count, shareRight = 1) {
  data.useModel(shareRight);
  data.learn({ minAccuracy: 0.9 }, { processing: { llmBatchSize: 50 } });
  const records = data.add("wo", count);
  await data.run();
  return records;
}

/** Confirms the first record, corrects the second, and says that the third has no value. Gives their values. */
async function decideThree(data, [first, second, third], flags) {
  const marks = {
    [first.text]: { correct: "yes" },
    [second.text]: { rightValue: otherThan(second.mode) },
    [third.text]: { correct: "no" },
  };
  const rows = (await data.sheet(flags)).map((row) => ({ correct: "", rightValue: "", ...row, ...marks[row.text] }));
  expect((await data.handIn(rows)).json).toMatchObject({ confirmed: 1, corrected: 1, noValue: 1, notApplied: [] });
  return [first.mode, otherThan(second.mode), null];
}

reviewing("decisions are written at once, and leave the queue", async (data) => {
  const records = await allHeld(data, 4);
  const values = await decideThree(data, records);

  expect(data.values(records)).toEqual([...values, null]);
  expect((await data.sheet()).map(({ text }) => text)).toEqual([records[3].text]);
});

reviewing("decisions stand when the held values are released, and under a new configVersion", async (data) => {
  const records = await allHeld(data, 4);
  const values = await decideThree(data, records);
  data.learn({}, { stateStore: { configVersion: "first" } });
  await data.run();
  expect(data.values(records)).toEqual([...values, records[3].mode]);

  data.useModel(0);
  data.learn({ writeMode: "overwrite" }, { stateStore: { configVersion: "second" } });
  await data.run();
  expect(data.values(records.slice(0, 3))).toEqual(values);
  expect(data.model.asked).toEqual([records[3].text]);
});

reviewing("confirmations train, and count neither as coded, nor as corrections, nor as checks", async (data) => {
  await allHeld(data, 8);
  await data.handIn((await data.sheet()).slice(0, 5).map((row) => ({ ...row, correct: "yes" })));

  expect(await data.learning()).toMatchObject({ coded: 0, corrected: 0, labels: 5, accuracy: null });
});

reviewing("every kind of decision trains", async (data) => {
  await decideThree(data, await allHeld(data, 4));

  expect(await data.learning()).toMatchObject({ coded: 0, corrected: 0, labels: 3, accuracy: null });
});

reviewing("a decision covers the records with the same text, except those that a person has coded", async (data) => {
  const [{ text, mode }] = await allHeld(data, 1);
  data.put([{ id: "twin", description: text }]);
  await data.run();
  const rows = await data.sheet();
  data.put([{ id: "coded", description: text, mode }]);
  await data.handIn(rows.map((row) => ({ ...row, rightValue: otherThan(mode) })));
  await data.run();

  expect(rows).toMatchObject([{ records: "2" }]);
  expect(["wo-0", "twin", "coded"].map((id) => data.get(id).value)).toEqual([otherThan(mode), otherThan(mode), mode]);
});

reviewing("a decision about a text or value that has changed since is listed, and not applied", async (data) => {
  const records = await allHeld(data, 3);
  const rows = await data.sheet();
  const typed = otherThan(records[1].mode);
  data.put([{ id: "wo-0", description: "reworded" }]);
  await data.run();
  data.edit("wo-1", { mode: typed });
  const { json } = await data.handIn(rows.map((row) => ({ ...row, correct: "yes" })));

  expect([json.confirmed, json.notApplied.length]).toEqual([1, 2]);
  expect(data.values(records)).toEqual([null, typed, records[2].mode]);
});

reviewing("a later edit outranks a decision", async (data) => {
  const records = await allHeld(data, 3);
  const [confirmed] = await decideThree(data, records);
  data.edit("wo-0", { mode: otherThan(confirmed) });

  expect(await data.learning()).toMatchObject({ corrected: 1, labels: 3 });
  expect(data.get("wo-0").value).toBe(otherThan(confirmed));
});

reviewing("a decision that is taken back, after a restart too, is held again and does not train", async (data) => {
  const [{ id, mode }] = await allHeld(data, 1);
  const first = await data.serve();
  const [item] = (await first.post("page", { filter: {}, limit: 1 })).items;
  const decide = async (page, decision, verdict) => {
    const { outcomes } = await page.post("decide", { decisions: [{ id: decision, item: item.id, verdict }] });
    await page.stop();
    expect(outcomes).toMatchObject([{ status: "saved" }]);
  };
  await decide(first, "first", { kind: "correct", value: otherThan(mode) });
  expect(data.get(id).value).toBe(otherThan(mode));
  await decide(await data.serve(), "back", { kind: "takeBack", decision: "first" });

  expect(await data.learning()).toMatchObject({ labels: 0 });
  expect(data.get(id)).toMatchObject({ value: null, held: mode });
});

for (const [shareRight, outcome, written] of [
  [1, "releases the rest", 80],
  [0.6, "releases nothing", 50],
]) {
  reviewing(`an audit measures a model that is right ${shareRight} of the time, and ${outcome}`, async (data) => {
    const records = await allHeld(data, 80, shareRight);
    const { json } = await data.handIn(answered(await data.sheet("--audit 50"), (text) => data.truth.get(text)));

    expect(json.properties).toMatchObject([{ accuracy: { checks: 50 } }]);
    expect(await data.run()).toMatchObject({ usage: { modelCalls: 0 }, learning: [{ coded: 0, labels: 50 }] });
    expect(data.written(records)).toHaveLength(written);
  });
}

reviewing("eval scores decisions, and says that those about held values are the hard ones", async (data) => {
  const values = await decideThree(data, await allHeld(data, 4));
  const { records, warnings } = await data.evaluate();

  expect(records.map(({ labels }) => labels.mode[0] ?? null).sort()).toEqual(values.sort());
  expect(warnings).toContainEqual(expect.stringContaining("3 labels are decisions about held values"));
});
