import { expect } from "vitest";
import { MODES, orders } from "../support/coded.js";
import { contract, NEEDS_STATE } from "./contract.js";

const NO_CODE = ["inspected", "painted", "relocated", "labelled", "renamed", "photographed"];

/** Orders that say nothing of a fault, and share their other words with the coded ones. */
function withoutFault(prefix, count, seed = 900) {
  return orders(count, { seed, vagueShare: 1 }).map(({ text }, index) => ({
    id: `${prefix}-${index}`,
    description: text,
  }));
}

function coding(data, property = { minAccuracy: 0.9 }) {
  data.learn(property);
  data.add("coded", 200, { into: "mode", vagueShare: 0.1 });
}

contract("uncoded records that are a random part are written, and the figure says what it rests on", async (data) => {
  coding(data);
  const blank = data.add("new", 60, { vagueShare: 0.1 });

  expect(await data.learning()).toMatchObject({ uncodedDiffers: false, accuracy: { basis: "coded" } });
  expect(data.written(blank).length).toBeGreaterThan(45);
});

contract("where only the easy records are coded, nothing is written and an audit is asked for", async (data) => {
  coding(data);
  const blank = data.add("new", 60, { vagueShare: 0.7 });
  const { learning, warnings } = await data.run();

  expect(learning).toMatchObject([{ uncodedDiffers: true, threshold: null, accuracy: null }]);
  expect(warnings).toContainEqual(expect.stringMatching(/uncoded records look different.*review --audit/));
  expect(data.written(blank)).toEqual([]);
  expect((await data.evaluate()).warnings).toContainEqual(expect.stringContaining("uncoded records look different"));
});

contract("texts that get no value for being unlike the coded ones also show that the rest differs", async (data) => {
  coding(data);
  data.add("new", 40, { vagueShare: 0.1 });
  const things = NO_CODE.flatMap((one) => NO_CODE.map((other) => `${one} and ${other}`));
  data.put(things.map((description, id) => ({ id: `odd-${id}`, description })));

  expect(await data.learning()).toMatchObject({ uncodedDiffers: true });
});

contract("without minAccuracy the values are written, with a warning that the figure may not hold", async (data) => {
  coding(data, {});
  const blank = data.add("new", 60, { vagueShare: 0.7 });
  const { learning, warnings } = await data.run();

  expect(learning).toMatchObject([{ uncodedDiffers: true }]);
  expect(warnings).toContainEqual(expect.stringContaining("its accuracy may not hold"));
  expect(data.written(blank).length).toBeGreaterThan(50);
});

contract("a few hard records in each run add up to a hold, which outlasts a new training", async (data) => {
  coding(data);
  await data.run();
  for (const run of [1, 2, 3, 4]) {
    data.put(withoutFault(`hard${run}`, 4, 900 + run));
    await data.run();
  }
  const easy = data.add("easy", 3);
  data.add("more", 10, { into: "mode" });

  expect(await data.learning()).toMatchObject({ labels: 210, uncodedDiffers: true, threshold: null });
  expect(data.written(easy)).toEqual([]);
});

const IS_READ_WHOLE = { file: "A file's rows have no time of arrival.", ...NEEDS_STATE };

contract(
  "hard records are noticed after many that were like the coded ones",
  { except: IS_READ_WHOLE },
  async (data) => {
    coding(data);
    data.add("old", 600, { vagueShare: 0.1 });
    await data.run();
    await data.run();
    const blank = data.add("new", 60, { vagueShare: 0.8 });

    expect(await data.learning()).toMatchObject({ uncodedDiffers: true, threshold: null });
    expect(data.written(blank)).toEqual([]);
  },
);

contract(
  "decisions that no value applies train a class, and such texts get none",
  { except: NEEDS_STATE },
  async (data) => {
    data.learn({ minAccuracy: 0.9 });
    data.add("coded", 200, { into: "mode" });
    const [faults, others] = [data.add("new", 40), withoutFault("other", 60)];
    data.put(others);
    await data.run();
    const decided = new Set(others.slice(0, 30).map(({ description }) => description));
    const rows = await data.sheet();
    await data.handIn(rows.map((row) => ({ ...row, correct: decided.has(row.text) ? "no" : "" })));
    await data.run();

    expect([data.written(others), data.held(others), await data.sheet()]).toEqual([[], [], []]);
    expect(data.values(faults)).toEqual(faults.map(({ mode }) => mode));
  },
);

/** Each text ten times, with different order numbers. */
function copiesOf(prefix, texts, from) {
  return texts.flatMap(({ text, mode }, row) =>
    Array.from({ length: 10 }, (_, copy) => ({
      id: `${prefix}-${row}-${copy}`,
      description: `WO-${from + row * 10 + copy} ${text}`,
      mode,
    })),
  );
}

contract("near-duplicates of coded records do not flatter the score for other texts", async (data) => {
  data.put(copiesOf("copy", orders(40, { seed: 7, vagueShare: 1 }), 1000));
  data.add("new", 30, { vagueShare: 1 });
  expect((await data.learning()).accuracy.share).toBeLessThan(0.5);

  data.learn({ minAccuracy: 0.9 });
  const blank = data.add("later", 30, { vagueShare: 1 });
  await data.run();
  expect(data.written(blank)).toEqual([]);
});

contract("data that is all templates is written", async (data) => {
  const texts = orders(8, { seed: 7, vagueShare: 1 });
  const blank = copiesOf("new", texts, 5000);
  data.learn({ minAccuracy: 0.9 });
  data.put([...copiesOf("coded", texts, 1000), ...blank.map(({ mode, ...record }) => record)]);
  await data.run();

  expect(data.values(blank)).toEqual(blank.map(({ mode }) => mode));
});

contract("a template whose digits decide the class is learned from them", async (data) => {
  const alarms = Array.from({ length: 120 }, (_, row) => ({
    id: `a-${row}`,
    description: `Alarm E${["17", "42", "58", "93"][row % 4]} on order ${7000 + row * 7}`,
    mode: MODES[row % 4],
  }));
  const blank = alarms.slice(100);
  data.learn({ minAccuracy: 0.9 });
  data.put([...alarms.slice(0, 100), ...blank.map(({ mode, ...record }) => record)]);
  await data.run();

  const written = data.written(blank);
  expect(written.length).toBeGreaterThan(15);
  expect(data.values(written)).toEqual(written.map(({ mode }) => mode));
});

for (const minAccuracy of [undefined, 0.9]) {
  contract(
    `a text unlike any coded one gets no value until some are coded: minAccuracy ${minAccuracy}`,
    async (data) => {
      coding(data, { minAccuracy });
      data.put([{ id: "odd", description: "Buy coffee" }]);
      await data.run();
      expect(data.get("odd")).toMatchObject({ value: null, held: null });

      const kinds = [...NO_CODE, ...NO_CODE.map((word) => `un${word}`)];
      data.put(kinds.map((word) => ({ id: word, description: `Buy coffee ${word}`, mode: "heat" })));
      await data.run();
      expect(data.get("odd").value).toBe("heat");
    },
  );
}

contract("a text is read to its end", async (data) => {
  coding(data, {});
  const start = "at ".repeat(4000);
  data.put(["leaking", "rattling", "smoking"].map((word) => ({ id: word, description: `${start}pump ${word}` })));
  await data.run();

  expect(["leaking", "rattling", "smoking"].map((id) => data.get(id).value)).toEqual(["leak", "noise", "heat"]);
});

async function withUnknowns(data, property) {
  data.learn(property);
  data.add("coded", 100, { into: "mode" });
  data.put(withoutFault("unknown", 40).map((record) => ({ ...record, mode: "Unknown" })));
  const blank = withoutFault("new", 5, 901);
  data.put(blank);
  expect(await data.learning()).toMatchObject({ coded: 140, labels: 140, unfit: 0, accuracy: { checks: 140 } });
  return data.values(blank);
}

contract("Unknown is a class where people code it", async (data) => {
  expect(await withUnknowns(data, { allowedValues: undefined })).toEqual(Array(5).fill("Unknown"));
  expect((await data.evaluate()).configs[0].properties).toMatchObject([{ records: 140 }]);
});

contract("where Unknown is no allowed value, such texts get none", async (data) => {
  expect(await withUnknowns(data, {})).toEqual(Array(5).fill(null));
});

const HAS_NO_MARKS = { view: "CDF has blanks of its own.", array: "So has a program." };

for (const site of ["12", "North"]) {
  contract(`NA is a blank where a column of values like ${site} uses it so`, { except: HAS_NO_MARKS }, async (data) => {
    data.learn({ allowedValues: undefined });
    data.add("coded", 100, { into: "mode", fields: { site } });
    const blank = data.add("new", 150, { fields: { mode: "NA", site: "NA" } });

    expect((await data.evaluate()).configs[0].properties).toMatchObject([{ records: 100 }]);
    expect(await data.learning()).toMatchObject({ coded: 100, labels: 100 });
    expect(data.values(blank)).not.toContain("NA");
    expect(data.written(blank).length).toBeGreaterThan(140);
  });
}

contract("NA is a class where no other column uses it", async (data) => {
  data.learn({ allowedValues: undefined });
  data.add("coded", 60, { into: "mode", fields: { site: "12" } });
  data.put(withoutFault("na", 20).map((record) => ({ ...record, mode: "NA", site: "7" })));

  expect(await data.learning()).toMatchObject({ coded: 80, labels: 80 });
});
