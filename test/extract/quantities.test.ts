import { expect, test } from "vitest";
import { UnitCatalogue } from "../../src/extract/units/catalogue.js";
import { ask, field, judged, said } from "../support/asking.js";

const of = (externalId, more = {}) => ({ type: "float64", unit: { externalId }, ...more });
const [bar, barg, celsius, mm] = ["pressure:bar", "pressure:barg", "temperature:deg_c", "length:millim"].map((id) =>
  of(id),
);
const hours = of("time:hr");
const answered = (text, type, p, guidance?) => judged(text, type, { values: { p } }, guidance);

test.each([
  ["tested to 150 psi", bar, "150 psi", 10.3421],
  ["tested to 150 psi", bar, 150, 10.3421],
  ["tested to 150 psi", bar, "150 bar", 10.3421],
  ["tested to 150 psi", bar, 10.3, 10.3421],
  ["P-150 TESTED TO 150PSI.", bar, 150, 10.3421],
  ["tested to 12 bar.", bar, 12, 12],
  ["pressure was 12", bar, 12, 12],
  ["pressure was 12, 80 °C", bar, "12", 12],
  ["150 psi (10.3 bar)", bar, "10.3 bar", 10.3],
  ["Pressure (psi): 150", bar, 150, 10.3421],
  ["All pressures in psi. Inlet 150, outlet 90", bar, "90 psi", 6.2053],
  ["PSI 150", bar, "150 psi", 10.3421],
  ["between 100-150 psi", bar, "100 psi", 6.8948],
  ["100 to 150 psi", bar, "100 psi", 6.8948],
  ["from 150 psi to 200", bar, "200 psi", 13.7895],
  ["tested to 150\npsi", bar, 150, 10.3421],
  ["tested to 150 (psi)", bar, 150, 10.3421],
  ["tested to 150 p.s.i. today", bar, 150, 10.3421],
  ["tested to twenty psi", bar, "20 psi (twenty psi)", 1.379],
  ["took half an hour, 2 days later", hours, "0.5 h (half an hour)", 0.5],
  ["pressure 12 w/o leaks", bar, "12 bar", 12],
  ["80 of the bearing", celsius, "80 °C", 80],
  ["read 5 MPa", bar, 5, 50],
  ["read 5 mPa", of("pressure:pa"), "5 MPa", 0.005],
  ["READ 5 MPA", bar, "5 MPa", 50],
  ["read 7 kg/cm2", bar, 7, 6.8647],
  ["read 10 barg", bar, 10, 11.01325],
  ["read 10 bar (g)", bar, "10 bar", 11.01325],
  ["read 150 psig", barg, 150, 10.3421],
  ["read 10 bara", barg, "10 bara", 8.98675],
  ["read 1 MPa(g)", barg, 1, 10],
  ["read 10 bar", { type: "float64", unit: { externalId: "pressure:barg", sourceUnit: "bar" } }, 10, 10],
  ["bearing at 212 °F", celsius, 212, 100],
  ["ambient -40F", celsius, "-40F", -40],
  ["held at 300 K", celsius, "300 K", 26.85],
  ["bearing rose by 18 °F", celsius, "Δ18 °F", 10],
  ["bearing rose to 80 degrees", celsius, "80 degrees", 80],
  ['a 3/4" valve', mm, '3/4"', 19.05],
  ['a 3/4" valve', mm, 0.75, 19.05],
  ["a 1-1/2 inch valve", mm, 1.5, 38.1],
  ["a 1½” valve", mm, "1½”", 38.1],
  ["a 6-inch pipe", mm, 6, 152.4],
  ["a two inch pipe", mm, 2, 50.8],
  ["a 6 in pipe", mm, "6 in", 152.4],
  ["gap .005 in.", mm, ".005 in", 0.127],
  ["10 m in length", mm, 10, 10_000],
  ["5 ft 6 in long", mm, "5 ft 6 in", 1676.4],
  ["veggtap 2,5 cm", mm, "2,5 cm", 25],
  ["veggtap 2,5 cm", mm, 2.5, 25],
  ["read 1 500 kPa", bar, 1500, 15],
  ["took 1 h 30 min", hours, "1 h 30 min", 1.5],
  ["took 2 days", { ...hours, type: "int64" }, 2, 48],
  ["flow 100 gpm", of("volume_flow_rate:m3-per-hr"), 100, 22.7125],
  ["flow 60 litres per minute", of("volume_flow_rate:m3-per-hr"), 60, 3.6],
  ["torqued to 100 ft-lbs", of("torque:n-m"), 100, 135.5818],
  ["runs at 1500 RPM", of("angular_velocity:rev-per-sec"), 1500, 25],
  ["temperature increased 18 °F", celsius, "Δ18 °F", 10],
  ["the rise across the cooler was 18 °F", celsius, "Δ18 °F", 10],
  ["difference between inlet and outlet is 18 °F", celsius, "Δ18", 10],
  ["an 18 °F drop, delta-T of 10 K", celsius, "Δ18 °F", 10],
  ["an 18 °F drop, delta-T of 10 K", celsius, "Δ10 K", 10],
  ["temperaturen økte med 10 K", celsius, "Δ10 K", 10],
  ["temperature increased to 212 °F", celsius, 212, 100],
  ["upper bearing 212 °F lower bearing 170 °F", celsius, 212, 100],
  ["Riser 212 °F, temperature rising 194 °F", celsius, 194, 90],
  ["DP 10 barg", bar, "10 barg", 11.01325],
  ["dP 150 psi", barg, "Δ150 psi", 10.3421],
  ["70°C -80°C", celsius, 80, 80],
  ["Thickness (min): 12", mm, 12, 12],
  ["Temp (F): 212", celsius, 212, 100],
  ["at 212 degs F", celsius, 212, 100],
  ["at 212 degrees farenheit", celsius, 212, 100],
  ["at 300 degrees Kelvin", celsius, 300, 26.85],
  ["inlet 180 °F, outlet 212 degrees", celsius, "212 °F", 100],
  ["set to 100 psi, lifted at 150", bar, "150 psi", 10.3421],
  ["Inlet (psi) Outlet (bar)\n150 10", bar, "150 psi", 10.3421],
  ["Inlet (psi): 150, outlet (kPa): 90", bar, 90, 0.9],
  ["pressure_psi=150", bar, "150 psi", 10.3421],
  ["from 200 down to 150 psi", bar, "200 psi", 13.7895],
  ["dP 150 psid", bar, 150, 10.3421],
  ["at 10 bar G-101 tripped", bar, 10, 10],
  ["read 500 mBar", bar, 500, 0.5],
  ['vacuum 29" Hg', bar, '29" Hg', 0.982],
  ["tested to 150 psi", bar, 10.342, 10.3421],
  ['a 1.1/2" valve', mm, '1.1/2"', 38.1],
  ["took 1 h 30 min", hours, 1.5, 1.5],
  ["5 ft 6 in", mm, "66 in", 1676.4],
  ["laid 6 m 50 mm pipe", mm, "50 mm", 50],
  ["fed by 11 kVAC", of("electric_potential:v"), 11, 11_000],
  ["read 0.3 in/s RMS", of("velocity:millim-per-sec"), "0.3 in/s RMS", 7.62],
  ["pressure was 12 yesterday", bar, "12 bar", 12],
  ["second shift, downtime 3", hours, 3, 3],
  ["reads 4 widgets", of("other:widgets"), "4 widgets", 4],
])("%s, into %j, answered %j, is %s", async (text, type, answer, value) => {
  expect(await answered(text, type, answer)).toEqual({ value: expect.closeTo(value, 3) });
});

test.each([
  ["ran at 150 °C", bar, 150, "is in °C in the text"],
  ["ran at 150 °C", bar, "150 bar", "is in °C in the text"],
  ["ran at 150 °C", bar, "150 °C", "no unit of pressure"],
  ["loses 2 mm/week", mm, 2, "is in mm/week"],
  ["loses 2 mm per year", mm, 2, "does not convert to mm"],
  ["tested to twenty psi", bar, 20, "in brackets"],
  ["tested to 5k psi", bar, 5000, "in brackets"],
  ["tested to 5k psi", bar, 5, "is not in the text"],
  ['a 3/4" valve', mm, 3, "is not in the text"],
  ["a 150# flange", bar, 150, "does not convert"],
  ["read 5 mpa", bar, 5, "right case"],
  ["read 10 bar", barg, 10, "gauge or absolute"],
  ["between 100-150 psi", bar, "100-150 psi", "is not one number"],
  ["inlet 12 psi, outlet 12 bar", bar, 12, 'can be "12 psi" or "12 bar"'],
  ["tested to 150 psi", bar, 15, "is not in the text"],
  ["pressure was 12", bar, "12 psi", "a unit that the text does not"],
  ["read 1,500 psi", bar, "1500 psi", "no decimalSeparator"],
  ["loss of 3 in the elbow", mm, 3, "Copy the number and its unit"],
  ["a 6 in pipe", mm, 6, "Copy the number and its unit"],
  ["read 1,500 psi", bar, "1,500 psi", "no decimalSeparator"],
  ["took 90 min", { ...hours, type: "int64" }, 90, "not a whole number"],
  ["set to 100 psi, lifted at 150", bar, 150, 'the text uses "psi"'],
  ["set to 100 psi, lifted at 150", bar, "150 bar", 'the text uses "psi"'],
  ["0.25 in thick, was 0.31", mm, 0.31, 'the text uses "in"'],
  ["inlet 180 °F, outlet 212 degrees", celsius, "212 degrees", 'the text uses "°F"'],
  ["Pressure | 150 | psi", bar, 150, 'the text uses "psi"'],
  ["Inlet (psi) Outlet (bar)\n150 10", bar, 150, 'the text uses "psi"'],
  ["Pressure (psi): 150\nTemp (°C): 80", bar, 80, 'the text uses "psi"'],
  ["ambient -4 °F", celsius, "4 °F", "minus sign"],
  ["took 1 h 30 min", hours, 1, 'only part of "1 h 30 min"'],
  ["took 1 h 30 min", hours, "30 min", 'only part of "1 h 30 min"'],
  ['a 3/4" valve', mm, 4, "is not in the text"],
  ['a 1-1/2" valve', mm, '1/2"', "is not in the text"],
  ["read 2x10^5 Pa", bar, "2 Pa", "is not in the text"],
  ["read 2 thousand psi", bar, 2, "is not in the text"],
  ["weighs 5 tons", of("mass:kilogm"), 5, "is in tons"],
  ["ground for 12 min", mm, 12, "is in min"],
  ["gap 5zoll", mm, 5, 'followed by "zoll"'],
  ["reads 4 psi", of("other:widgets"), 4, "is in psi"],
])("%s, into %j, answered %j, is rejected", async (text, type, answer, words) => {
  expect((await answered(text, type, answer)).fault?.message).toContain(words);
});

test("a number that stands very often is still found with its unit", async () => {
  expect(await answered(`${"step 2. ".repeat(500)}Lost 2 cm.`, mm, 2)).toEqual({ value: 20 });
});

test("conversion leaves no rounding noise", async () => {
  expect(await answered("at 32 °F", celsius, 32)).toEqual({ value: 0 });
  expect(await answered('3/4"', mm, '3/4"')).toEqual({ value: 19.05 });
});

test("the decimal separator decides, whatever the model made of the number", async () => {
  expect(await answered("1,500 cm", mm, 1500, { decimalSeparator: "," })).toEqual({ value: 15 });
  expect(await answered("1,500 cm", mm, "1,500 cm", { decimalSeparator: "." })).toEqual({ value: 15_000 });
});

test("each item of a list takes its own unit, or the list's", async () => {
  const result = await answered("gaps of 1, 2 and 3 cm, then 4 mm", { ...mm, list: true }, ["1 cm", "2 cm", 3, 4]);
  expect(result).toEqual({ value: [10, 20, 30, 4] });
});

test("a quote tells which of two is meant, and the quantity is its own evidence", async () => {
  const text = "inlet 12 bar, outlet 12 kPa";
  const quoted = await judged(
    text,
    bar,
    { values: { p: 12 }, evidence: { p: "outlet 12 kPa" } },
    { evidence: "require" },
  );
  expect(quoted.value).toBe(0.12);
  const unquoted = await answered(text, bar, "12 kPa", { evidence: "require" });
  expect(unquoted.evidence).toMatchObject([{ value: 0.12, quote: "12 kPa", start: 21 }]);
});

test("a quote that stands twice tells nothing, and is shown where the quantity is", async () => {
  const quoting = (text, p) => judged(text, bar, { values: { p }, evidence: { p: "12" } }, { evidence: "record" });
  expect((await quoting("inlet 12 bar, outlet 12 kPa", 12)).fault.message).toContain("can be");
  expect((await quoting("inlet 12 bar, outlet 12 kPa", "12 kPa")).evidence).toMatchObject([{ value: 0.12, start: 21 }]);
});

test("a unit that is unknown is not dropped by the second answer", async () => {
  const model = (_, count) => said({ records: [{ id: "r1", values: { p: count === 1 ? "150 pz" : 150 } }] });
  const { results } = await ask(["tested to 150 pz"], [field("p", bar)], model);
  expect(results[0].p.fault.message).toContain('followed by "pz"');
});

test("the model is asked whether the word after a bare number is its unit", async () => {
  const model = (_, count) => said({ records: [{ id: "r1", values: { p: count === 1 ? 5 : "5 Zoll" } }] });
  const { requests, results } = await ask(["Rohr 5 Zoll"], [field("p", mm)], model);
  expect(JSON.stringify(requests[1].messages)).toContain("If that is its unit");
  expect(results[0].p).toHaveProperty("fault");
});

test("a JSON number is not read by the text's decimal separator", async () => {
  expect(await answered('about 1/8"', mm, 3.175, { decimalSeparator: "," })).toEqual({ value: 3.175 });
});

test("allowed values are checked after conversion", async () => {
  const choices = [{ value: 25.4 }, { value: 2 }];
  expect(await judged('a 1" pipe', mm, { values: { p: 1 } }, {}, { choices })).toEqual({ value: 25.4 });
  expect(await judged('a 2" pipe', mm, { values: { p: 2 } }, {}, { choices })).toHaveProperty("fault");
});

test("an example shows the quantity as its text has it, and is not to be copied", async () => {
  const examples = [{ text: "tested to 150 psi", values: { p: 10.3421367 } }];
  const model = () => said({ records: [{ id: "r1", values: { p: 10.3421367 } }] });
  const { requests, results } = await ask(["no test"], [field("p", bar)], model, { examples });
  expect(requests[0].messages[2].content).toContain('"p":"150 psi"');
  expect(requests[0].schema.properties.records.items.properties.values.properties.p.type).toEqual(["string", "null"]);
  expect(results[0].p.fault.message).toContain("is not in the text");
  expect(
    await answered("no test", bar, "150 psi", { examples: [{ text: "to 150 psi", values: { p: 10.34 } }] }),
  ).toHaveProperty("fault");
});

test("CDF's spellings and figures come before the standard ones", async () => {
  const unit = (externalId, multiplier, aliasNames) => ({
    externalId,
    symbol: "",
    aliasNames,
    conversion: { multiplier, offset: 0 },
  });
  const units = new UnitCatalogue([
    unit("pressure:bar", 1e5, []),
    unit("pressure:psi", 7000, []),
    unit("pressure:pieze", 1000, ["pz"]),
  ]);
  expect(await answered("at 100 psi", bar, 100, { units })).toEqual({ value: 7 });
  expect(await answered("at 100 pz", bar, 100, { units })).toEqual({ value: 1 });
  expect(await answered("at 100 kPa", bar, 100, { units })).toEqual({ value: 1 });
});
