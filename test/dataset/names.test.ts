import { expect } from "vitest";
import { answered } from "../support/reviewing.js";
import { contract, NEEDS_STATE } from "./contract.js";

const DESCRIBED = {
  leak: "leaking, dripping, seepage, weeping",
  noise: "rattling, squealing, knocking, humming",
  heat: "overheating, scorched, smoking, glowing",
  stuck: "seized, jammed, frozen, blocked",
};
const isDescribed = ({ text, mode }) => DESCRIBED[mode].includes(text.split(" ")[1]);
const suggested = (data, records) => records.map(({ id }) => data.get(id).held);
const modesOf = (records) => records.map(({ mode }) => mode);

for (const property of [{}, { minAccuracy: 0.9 }]) {
  contract(
    `with no labels, the descriptions suggest and all is held, under ${JSON.stringify(property)}`,
    async (data) => {
      data.learn({ allowedValues: DESCRIBED, ...property });
      const records = data.add("new", 30);
      data.put([{ id: "odd", description: "buy coffee" }]);
      await data.run();
      const result = await data.run();

      expect(result).toMatchObject({ status: "success", learning: [{ labels: 0, accuracy: null, checksNeeded: 30 }] });
      expect(result.warnings).toContainEqual(expect.stringMatching(/Every value of mode is held.*review --audit/));
      expect(data.written(records)).toEqual([]);
      expect(suggested(data, records.filter(isDescribed))).toEqual(modesOf(records.filter(isDescribed)));
      expect(data.get("odd")).toMatchObject({ value: null, held: null });
    },
  );
}

contract("a name is found in a long text, however the name is joined", async (data) => {
  data.learn({ allowedValues: ["OilLeak", "HIGH_VIBRATION"] });
  const round = "During the weekly round of the northern plant, our operator noticed";
  data.put(["vibration", "a leak"].map((what, id) => ({ id: `n${id}`, description: `${round} ${what} there.` })));
  await data.run();

  expect(suggested(data, [{ id: "n0" }, { id: "n1" }])).toEqual(["HIGH_VIBRATION", "OilLeak"]);
});

contract("names are never checks, and give a class that nobody has coded", async (data) => {
  data.learn({ allowedValues: { ...DESCRIBED, rust: "corroded, pitted" } });
  data.add("coded", 40, { into: "mode" });
  data.put([{ id: "rusty", description: "pump corroded" }]);

  expect(await data.learning()).toMatchObject({ labels: 40, accuracy: { checks: 40 } });
  expect(data.get("rusty").value).toBe("rust");
});

contract("labels of a single class prove nothing", async (data) => {
  data.learn({ minAccuracy: 0.9 });
  data.put(data.add("coded", 60).map(({ id }) => ({ id, mode: "leak" })));
  const records = data.add("new", 10);

  expect([(await data.run()).status, data.written(records)]).toEqual(["success", []]);
});

contract(
  "an audit both trains and measures, and 30 decisions release the values",
  { except: NEEDS_STATE },
  async (data) => {
    const audit = async (size) => {
      await data.handIn(answered(await data.sheet(`--audit ${size}`), (text) => data.truth.get(text)));
      return data.learning();
    };
    const records = data.add("new", 150);
    await data.run();

    expect(await audit(20)).toMatchObject({ labels: 20, checksNeeded: 10 });
    expect(data.written(records)).toHaveLength(20);
    expect(await audit(60)).toMatchObject({ labels: 80, accuracy: { basis: "audit", checks: 80 } });
    expect(records.filter(({ id, mode }) => data.get(id).value === mode).length).toBeGreaterThan(135);
  },
);

contract("the figure is of the values written, not of the first suggestions", { except: NEEDS_STATE }, async (data) => {
  data.learn({ allowedValues: ["leak", "noise", "heat", "stuck"] });
  const records = data.add("new", 200);
  await data.run();
  const { json } = await data.handIn(answered(await data.sheet("--audit 100"), (text) => data.truth.get(text)));
  const { accuracy } = await data.learning();
  const right = records.filter(({ id, mode }) => data.get(id).value === mode).length / records.length;

  expect(json.properties[0].accuracy.share).toBeLessThan(0.6);
  expect(accuracy.share).toBeGreaterThan(0.85);
  expect(accuracy.lowerBound).toBeLessThan(right);
});

contract("a new description changes the suggestions", async (data) => {
  data.learn({ allowedValues: { leak: "dripping", noise: "rattling" } });
  data.put([{ id: "a", description: "fan squealing" }]);
  await data.run();
  data.learn({ allowedValues: { leak: "dripping", noise: "rattling, squealing" } });
  await data.run();

  expect(data.get("a")).toMatchObject({ value: null, held: "noise" });
});

for (const learnFrom of [true, undefined]) {
  contract(
    `a model that is named later answers in place of the suggestions, with learnFrom ${learnFrom}`,
    async (data) => {
      const allowedValues = {
        leak: "rattling, squealing, seized, jammed",
        noise: "leaking, dripping",
        heat: null,
        stuck: null,
      };
      data.learn({ allowedValues });
      const records = data.add("new", 12);
      await data.run();
      data.useModel(1);
      data.model.name = "a later model";
      data.learn({ allowedValues, learnFrom });
      await data.run();

      expect(data.values(records)).toEqual(modesOf(records));
    },
  );
}
