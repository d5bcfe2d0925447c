import { expect } from "vitest";
import { MODES } from "../support/coded.js";
import { contract, NEEDS_STATE, otherThan } from "./contract.js";

const modesOf = (records) => records.map(({ mode }) => mode);

contract("people's values are labels, and the blanks are coded from them with no model", async (data) => {
  const coded = data.add("coded", 120, { into: "mode" });
  const blank = data.add("new", 20);
  const result = await data.run();

  expect(result).toMatchObject({ status: "success", warnings: [], usage: { modelCalls: 0 } });
  expect(result.learning).toMatchObject([
    { property: "mode", coded: 120, corrected: 0, labels: 120, unfit: 0, method: "class", accuracy: { checks: 120 } },
  ]);
  expect(data.values([...coded, ...blank])).toEqual(modesOf([...coded, ...blank]));
  expect(data.get("new-0").confidence).toBeGreaterThan(0.8);
});

contract("a label's case and spacing do not matter, and one with no text is none", async (data) => {
  const coded = data.add("coded", 30);
  data.put(coded.map(({ id, mode }) => ({ id, mode: ` ${mode.toUpperCase()}` })));
  data.put([{ id: "silent", description: " ", mode: "leak" }]);

  expect(await data.learning()).toMatchObject({ coded: 30, labels: 30, unfit: 0 });
});

contract("too few labels, and no allowed values, are refused with the remedy", async (data) => {
  data.learn({ allowedValues: undefined });
  data.add("coded", 4, { into: "mode" });
  data.add("new", 2);

  expect(await data.run()).toMatchObject({
    status: "failure",
    message: expect.stringMatching(/too few labels to learn from: 4 different texts are coded.*Code more records/),
  });
});

contract("a label outside the allowed values is a check, does not train, and is left as it is", async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.put(["pump", "fan"].map((id) => ({ id, description: `${id} rusty`, mode: "corrosion" })));
  const { learning, warnings } = await data.run();

  expect(learning).toMatchObject([{ coded: 40, labels: 40, unfit: 2, accuracy: { checks: 42 } }]);
  expect(warnings).toEqual([expect.stringMatching(/2 labels in .* are outside the allowed values/)]);
  expect(data.get("pump").value).toBe("corrosion");
});

contract("a label like N/A is neither trained on, nor a check, nor scored", async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.add("dash", 5, { fields: { mode: "-" } });
  data.add("na", 5, { fields: { mode: "N/A" } });

  expect((await data.evaluate()).records).toHaveLength(40);
  expect(await data.learning()).toMatchObject({ coded: 40, labels: 40, accuracy: { checks: 40 } });
});

contract("a filter on the text's fields narrows the labels, and one on the target does not", async (data) => {
  const filters = [
    { type: "not_exists", property: "mode" },
    { property: "site", value: "north" },
  ];
  data.learn({}, { processing: { filters } });
  data.add("north", 30, { into: "mode", fields: { site: "north" } });
  data.add("south", 20, { into: "mode", fields: { site: "south" } });

  expect((await data.evaluate()).records).toHaveLength(30);
  expect(await data.learning()).toMatchObject({ coded: 30, labels: 30 });
});

contract("where learnFrom names another field, a record's own label is copied with confidence 1", async (data) => {
  data.learn({ learnFrom: "coded", minAccuracy: 0.99 });
  const coded = data.add("coded", 40, { into: "coded", vagueShare: 0.5 });

  expect(await data.learning()).toMatchObject({ coded: 40, corrected: 0 });
  expect(coded.map(({ id }) => data.get(id))).toEqual(
    coded.map(({ mode }) => ({ value: mode, held: null, confidence: 1 })),
  );
});

contract("where learnFrom names another field, someone's value in the target is no label", async (data) => {
  data.learn({ learnFrom: "coded" });
  data.add("coded", 30, { into: "coded" });
  data.add("other", 10, { into: "mode" });

  expect(await data.learning()).toMatchObject({ coded: 30, corrected: 0, labels: 30 });
});

for (const writeMode of ["add_new_only", "append", "overwrite"]) {
  contract(`a label is left alone under ${writeMode}, even where the others contradict it`, async (data) => {
    data.learn({ writeMode });
    data.add("coded", 40, { into: "mode" });
    data.put([{ id: "odd", description: "pump leaking dripping", mode: "heat" }]);
    await data.run();

    expect(data.get("odd").value).toBe("heat");
  });
}

for (const into of ["mode", "coded"]) {
  contract(`our own values never train (labels in ${into})`, async (data) => {
    data.learn({ learnFrom: into === "mode" || into });
    data.add("coded", 40, { into });
    const blank = data.add("new", 30);
    await data.run();

    expect(data.written(blank)).toEqual(blank);
    expect((await data.runOnOwnOutput()).learning).toMatchObject([
      { coded: 40, corrected: 0, labels: 40, accuracy: { checks: 40 } },
    ]);
  });

  contract(`corrections train and do not measure (labels in ${into})`, { except: NEEDS_STATE }, async (data) => {
    data.learn({ learnFrom: into === "mode" || into });
    data.add("coded", 40, { into });
    const corrected = data.add("new", 10).slice(0, 5);
    await data.run();
    const values = data.values(corrected).map(otherThan);
    for (const [index, { id }] of corrected.entries()) data.edit(id, { mode: values[index] });
    const expected = { coded: 40, corrected: 5, labels: 45, accuracy: { checks: 40 } };

    expect(await data.learning()).toMatchObject(expected);
    expect(data.values(corrected)).toEqual(values);
    expect((await data.runOnOwnOutput()).learning).toMatchObject([expected]);
  });
}

contract("a value that a person removed is no label", { except: NEEDS_STATE }, async (data) => {
  data.add("coded", 40, { into: "mode" });
  data.add("new", 2);
  await data.run();
  data.edit("new-0", { mode: null });

  expect(await data.learning()).toMatchObject({ coded: 40, corrected: 0, labels: 40 });
});

contract("new and changed labels reach the next run", async (data) => {
  const coded = data.add("coded", 30, { into: "mode" });
  await data.run();
  data.add("more", 10, { into: "mode" });
  data.put(coded.map(({ id }) => ({ id, mode: MODES[0] })));
  data.put([{ id: "late", description: coded.find(({ mode }) => mode !== MODES[0]).text }]);

  expect(await data.learning()).toMatchObject({ coded: 40, corrected: 0 });
  expect(data.get("late").value).toBe(MODES[0]);
});

contract("labels are redacted before the model sees them", async (data) => {
  data.useModel(1);
  data.learn({}, { extraction: { redact: ["(pump)"] } });
  data.add("coded", 30, { into: "mode" });
  data.add("new", 3);
  await data.run();

  expect(data.model.requests.length).toBeGreaterThan(0);
  expect(JSON.stringify(data.model.requests)).not.toContain("pump");
});
