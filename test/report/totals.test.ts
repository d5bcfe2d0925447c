import { expect, it } from "vitest";
import { contract, NEEDS_STATE } from "../dataset/contract.js";
import { answered } from "../support/reviewing.js";
import { userFolder } from "../support/user-folder.js";
import { dataIn } from "./fixture.js";

const reporting = (title, scenario) => contract(title, { except: NEEDS_STATE }, scenario);
const sum = (values, key) => values.reduce((all, one) => all + one[key], 0);
const audit = async (data, size) =>
  data.handIn(answered(await data.sheet(`--audit ${size}`), (text) => data.truth.get(text)));

async function chartOf({ driver }) {
  const { json, stderr } = await driver.command(`report ${driver.reviewTarget} --all --json`);
  expect(json?.chart, stderr).toBeDefined();
  return json.chart;
}

function expectToHoldTruth(data, { values, total }) {
  const modes = [...data.truth.values()];
  expect([total, sum(values, "estimate")]).toEqual([modes.length, expect.closeTo(modes.length, -1)]);
  for (const { value, low, high } of values) {
    const truth = modes.filter((mode) => mode === value).length;
    expect(low <= truth && truth <= high && low < high, `${value}: ${truth} in ${low} to ${high}`).toBe(true);
  }
}

reporting("the chart counts every record, and is checked by the coded ones and then by an audit", async (data) => {
  data.learn({ minAccuracy: 0.9 });
  data.add("coded", 200, { into: "mode", vagueShare: 0.4 });
  const blank = data.add("new", 150, { vagueShare: 0.4 });
  await data.run();
  const chart = await chartOf(data);

  expect(chart).toMatchObject({ property: "mode", sum: null, total: 350, basis: "coded" });
  expect(Object.keys(chart.values[0])).toEqual(["value", "coded", "written", "held", "estimate", "low", "high"]);
  const parts = ["coded", "written", "held"].map((part) => sum(chart.values, part));
  expect(parts).toEqual([200, data.written(blank).length, data.held(blank).length]);
  expectToHoldTruth(data, chart);
  expect(dataIn(data.driver).trust[0].accuracy).toContain("on your coded records");

  await audit(data, 60);
  await data.run();
  const audited = await chartOf(data);
  expect([audited.basis, sum(audited.values, "coded")]).toEqual(["audit", 260]);
  expectToHoldTruth(data, audited);
});

reporting("a model's values have no estimate until an audit, which corrects their bias", async (data) => {
  data.useModel(0.6);
  data.learn({ learnFrom: undefined });
  data.add("new", 200);
  await data.run();
  const before = await chartOf(data);
  expect([before.basis, sum(before.values, "written")]).toEqual([null, 200]);
  expect(before.values[0]).toMatchObject({ estimate: null, low: null, high: null });

  await audit(data, 60);
  const after = await chartOf(data);
  expect(after.basis).toBe("audit");
  expectToHoldTruth(data, after);
});

reporting("coded records that look unlike the rest give no estimate", async (data) => {
  data.learn({ minAccuracy: 0.9 });
  data.add("coded", 200, { into: "mode", vagueShare: 0.1 });
  data.add("new", 150, { vagueShare: 0.9 });
  await data.run();

  expect(await chartOf(data)).toMatchObject({ basis: null, total: 350, values: { 0: { estimate: null } } });
  expect(dataIn(data.driver).trust[0].looksDifferent).toBe(true);
});

it("sums held amounts apart from written and blank ones", async () => {
  const user = userFolder({
    "in.csv": "text,cost,part,partSource,partSuggestion\none,5,hose,learned,\ntwo,70,,learned,pump\nthree,25,,,",
    "c.yaml": "extraction: { textProperty: text, properties: [part] }",
  });
  expect((await user.run("report in.csv --config c.yaml --sum cost --json")).json.chart).toMatchObject({
    ...{ property: "part", sum: "cost", total: 100, basis: null },
    values: [
      { value: "pump", written: 0, held: 70 },
      { value: "hose", written: 5, held: 0 },
    ],
  });
});
