import { expect, test } from "vitest";
import { errorReply, World } from "../support/world.js";

const float = (externalId?) => ({ type: { type: "float64", unit: externalId && { externalId } } });
const properties = { pressure: float("pressure:bar"), gap: float(), findings: { type: { type: "json", list: true } } };
const FIELDS = [
  "component",
  { name: "severity", allowedValues: ["low", "high"] },
  { name: "wallLoss", unit: "length:millim" },
];
const worldOf = (asked, more = {}) => new World({ properties, config: { extraction: { properties: asked } }, ...more });
const unitReads = (world) => world.requests.filter(({ path }) => path.startsWith("/units")).length;

test("quantities are converted to the view's unit or the config's, and the catalogue is read once, by a call with work", async () => {
  const world = worldOf([{ property: "pressure" }, { property: "gap", unit: "length:millim" }]);
  world.put({ a: "pressure=150 psi, gap=2 cm", b: "pressure=10barg", c: "pressure=80 °C" });
  await world.call();
  expect(world.get("a")).toMatchObject({ pressure: expect.closeTo(10.342, 3), gap: 20 });
  expect(world.get("b").pressure).toBe(11.01325);
  expect(world.get("c").pressure).toBeUndefined();
  expect(JSON.stringify(world.failure("c"))).toContain("does not convert to bar");
  expect(unitReads(world)).toBe(1);

  world.remove("c");
  await world.later().call();
  expect(unitReads(world)).toBe(0);
  world.put({ d: "pressure=1 MPa" });
  const preview = await world.later().call({ dryRun: true });
  expect(JSON.stringify(preview)).toContain('"after":10');
});

test("a config with no unit never reads the catalogue", async () => {
  const world = worldOf([{ property: "gap" }]);
  world.put({ a: "gap=2" });
  await world.call();
  expect([world.get("a").gap, unitReads(world)]).toEqual([2, 0]);
});

test("a group that may not read the catalogue converts by the built-in one", async () => {
  const world = worldOf([{ property: "pressure" }], { quirks: { unitsAccess: "refused" } });
  world.put({ a: "pressure=200 kPa" });
  await world.call();
  expect(world.get("a").pressure).toBe(2);
  expect(world.logs.map(({ message }) => message).join()).toContain("the built-in one is used");
});

test("an outage of the catalogue asks nothing and blames no record", async () => {
  const world = worldOf([{ property: "pressure" }]);
  world.put({ a: "pressure=200 kPa" });
  world.intercept = ({ path }, send) => (path === "/units" ? errorReply(503) : send());
  expect(JSON.stringify(await world.call())).toContain("catalogue of units");
  expect([world.model.asked, world.failure("a")]).toEqual([[], undefined]);
  world.intercept = (_, send) => send();
  await world.later().call();
  expect(world.get("a").pressure).toBe(2);
});

test("an answer that the release stored for a property with a unit stays valid, also when the config repeats the unit", async () => {
  const world = worldOf([{ property: "pressure" }]);
  world.configure({ stateStore: { onDefinitionChange: "reextract" } });
  world.put({ a: "pressure=12" });
  await world.call();
  expect(JSON.stringify(world.row("a"))).toContain('"definition":"7533463abbe1ee71"');
  world.configure({ extraction: { properties: [{ property: "pressure", unit: "pressure:bar" }] } });
  await world.later().call();
  expect(world.model.asked).toEqual([]);
});

test.each([
  [{ property: "gap", unit: "length:milim" }, 'Did you mean \\"length:millim\\"'],
  [{ property: "gap", unit: "mm" }, 'Did you mean \\"length:millim\\"'],
  [{ property: "pressure", unit: "pressure:psi" }, "stores this property in pressure:bar"],
  [{ property: "component", unit: "pressure:psi" }, "Only a number has a unit"],
  [{ property: "gap", units: "length:m" }, "units: Unknown key. Did you mean"],
  [{ property: "gap", uom: "length:m" }, "uom: Unknown key. Use one of"],
  [{ property: "component", fields: FIELDS }, "Name a json or json[] target"],
  [{ property: "findings", feilds: FIELDS }, "feilds: Unknown key. Did you mean"],
  [{ property: "findings", fields: ["a", "a"] }, "listed twice"],
  [{ property: "findings", fields: [{ name: "a", unit: "length:mm" }] }, "fields[0].unit"],
  [{ property: "findings", fields: [{ name: "a", unti: "length:m" }] }, "fields[0].unti: Unknown key. Did you mean"],
  [
    { property: "findings", fields: [{ name: "a", choices: ["x"] }] },
    "Use one of name, type, description, allowedValues",
  ],
  [{ property: "findings", fields: [{ name: "a", type: "integer", allowedValues: ["x"] }] }, "cannot be written"],
])("%j is refused by a call and by the self-test, before any record is asked about", async (property, words) => {
  const world = worldOf([property]);
  world.put({ a: "gap=2" });
  expect(JSON.stringify(await world.call())).toContain(words);
  expect(JSON.stringify(await world.call({ selfTest: true }))).toContain(words);
  expect(world.model.asked).toEqual([]);
});

test("findings are list items: appended once, and withdrawn without touching a person's", async () => {
  const world = worldOf([{ property: "findings", fields: FIELDS, writeMode: "append", refreshOwnValues: true }]);
  const theirs = { component: "valve", severity: "low" };
  const elbow = { component: "elbow", severity: "high", wallLoss: 20 };
  const stated = [{ component: "elbow", severity: "high", wallLoss: "2 cm" }, { component: "flange" }, theirs];
  world.model.answer = (text) => ({ findings: stated.filter(({ component }) => text.includes(component)) });
  world.put({ a: { description: "elbow lost 2 cm; flange; valve", findings: [theirs] } });
  await world.call();
  expect(world.get("a").findings).toEqual([theirs, elbow, { component: "flange", severity: null, wallLoss: null }]);
  world.later().put({ a: "elbow lost 2 cm" });
  await world.later().call();
  expect(world.get("a").findings).toEqual([theirs, elbow]);
});

test("the local project serves its units, and refuses one that CDF would", () => {
  const world = worldOf([{ property: "gap" }]);
  const byIds = (body) => world.project.api("POST", "/units/byids", body).items;
  const items = [{ externalId: "temperature:deg_f" }, { externalId: "length:nope" }];
  expect(byIds({ items, ignoreUnknownIds: true })).toMatchObject([
    {
      quantity: "Temperature",
      symbol: "°F",
      conversion: { multiplier: expect.closeTo(5 / 9, 9), offset: expect.closeTo(459.67, 9) },
    },
  ]);
  expect(() => byIds({ items })).toThrow("not found");
  expect(() => world.defineView("A", { p: float("length:nope") })).toThrow("not in the catalogue");
  expect(() => world.defineView("B", { p: { type: { type: "int32", unit: { externalId: "time:hr" } } } })).toThrow(
    "only float",
  );
});

test("people's rounded values agree with exact conversions, so the model passes the threshold", async () => {
  const world = worldOf([{ property: "pressure", minAccuracy: 0.8 }]);
  for (let psi = 100; psi < 160; psi++)
    world.put({
      [`wo-${psi}`]: { description: `pressure=${psi} psi`, pressure: Number((psi / 14.503774).toFixed(2)) },
    });
  world.put({ fresh: "pressure=200 psi" });
  expect(await world.call()).toMatchObject({ held: 0 });
  expect(world.get("fresh").pressure).toBeCloseTo(13.79, 2);
});
