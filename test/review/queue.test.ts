import { expect, test } from "vitest";
import { DecisionLog } from "../../src/review/decision-log.js";
import { Queue } from "../../src/review/queue.js";
import { CodedWorld } from "../support/coded.js";
import { SPACE, text, viewId } from "../support/data-model.js";
import { heldWorld, queueOf } from "../support/reviewing.js";
import { never, World } from "../support/world.js";

test("filters combine, and a page goes on behind an item", async () => {
  const { world, records } = await heldWorld({ count: 40 });
  const { queue, items } = await queueOf(world);
  const all = await items();
  const wanted = records.filter(({ text, mode }) => mode === "leak" && text.includes("pump"));

  expect(await items({ value: "leak", text: "PUMP" })).toHaveLength(wanted.length);
  expect((await world.clock.run(queue.page({ filter: {}, after: all[9].id, limit: 5 }))).items).toEqual(
    all.slice(10, 15),
  );
  expect(new Set(all.slice(0, 4).map(({ suggestion }) => suggestion.value)).size).toBe(4);
});

test("a search finds the starts of words, and a page learns which of its items are decided", async () => {
  const { world } = await heldWorld();
  const { queue, items, decide } = await queueOf(world);
  const all = await items();
  const [word] = all[0].inputs[0].text.match(/\p{L}{4,}/u);
  expect(await items({ text: word.slice(0, 3) })).toContainEqual(all[0]);
  for (const text of [word.slice(1), `"${word.slice(0, 3)}"`]) expect(await items({ text })).toEqual([]);

  await decide(all[1], { kind: "confirm" });
  const page = await world.clock.run(queue.page({ filter: {}, loaded: all.map(({ id }) => id), limit: 1 }));
  expect(page.decided).toEqual([all[1].id]);
});

test("a search of a long queue gives its first matches before it has read every text, and misses none", async () => {
  const rule = { name: "mode", type: { type: "text" } };
  const candidates = Array.from({ length: 12_000 }, (_, at) => {
    return { record: `wo-${at}`, rule, textHash: `${at}`, answer: { value: "leak", model: "m" }, isHeld: true };
  });
  let readCount = 0;
  const source = {
    ...{
      properties: [{ rule, field: rule }],
      guidance: {},
      decisions: async () => [],
      candidates: async () => candidates,
    },
    async texts(asked) {
      readCount += asked.length;
      return asked.map(({ textHash }) => [{ name: "text", text: textHash % 3000 === 7 ? "Pump" : "Fan" }]);
    },
  };
  const queue = await Queue.open(await DecisionLog.open(source, "anna"), {});
  const next = (page) => queue.page({ filter: { text: "pump" }, after: page?.items.at(-1).id, limit: 60 });
  const first = await next();
  expect([readCount, first.unsearched]).toEqual([5000, 7000]);

  const second = await next(first);
  const third = await next(second);
  expect(third).toMatchObject({ matching: 4, unsearched: 0 });
  const found = [first, second, third].flatMap(({ items }) => items.flatMap(({ records }) => records));
  expect(found).toEqual(["wo-7", "wo-3007", "wo-6007", "wo-9007"]);
});

test("the least sure come first, with other values and the nearest coded records", async () => {
  const world = new CodedWorld({ property: { minAccuracy: 0.999 } });
  world.add("coded", 120, { into: "mode", vagueShare: 0.3 });
  world.add("new", 20, { vagueShare: 0.5 });
  await world.later().call();
  const { queue, items } = await queueOf(world);
  const all = await items();
  const { alternatives, neighbours } = await world.clock.run(queue.details(all[0].id));

  expect(all[0].confidence).toBeLessThan(all.at(-1).confidence);
  expect(alternatives.length).toBeGreaterThan(0);
  expect(alternatives).not.toContainEqual(all[0].suggestion);
  expect(neighbours[0].id).toContain("coded");
});

test("a link is searched and corrected by its tag", async () => {
  const world = new World({ properties: { asset: { type: { type: "direct" } } } });
  world.defineView("Asset", { name: text });
  world.put({ fan: { name: "F-1" }, pump: { name: "P-101" } }, "Asset");
  const lookup = { view: viewId("Asset"), matchOn: ["name"], offerChoices: false };
  world.configure({ extraction: { properties: [{ property: "asset", lookup }] } });
  world.put({ one: "asset=F-1" });
  await world.later().call();
  const { queue, items, decide } = await queueOf(world, { audit: 1 });
  const [{ entry }] = (await queue.search("asset", "p 1", 5)).options;

  expect(await queue.check("asset", ["X-9"])).toEqual({ problem: '"X-9" matches no node.' });
  await decide((await items())[0], { kind: "correct", value: entry });
  expect(world.get("one").asset).toEqual({ space: SPACE, externalId: "pump" });
});

test.each([3, 300])("of %i link targets, each is shown once with its name, and found by it", async (count) => {
  const world = new World({ properties: { asset: { type: { type: "direct" } } } });
  world.defineView("Asset", { name: text, description: text });
  const others = Array.from({ length: count - 2 }, (_, at) => [`23-V-${at}`, { name: "Valve" }]);
  const pumps = { "23-P-1010": { name: "Spare" }, "23-P-101": { name: "Feed pump", description: "Train A" } };
  world.put({ ...Object.fromEntries(others), ...pumps }, "Asset");
  const lookup = { view: viewId("Asset"), matchOn: ["externalId", "name"], offerChoices: false };
  world.configure({ extraction: { properties: [{ property: "asset", lookup }] } });
  const { queue } = await queueOf(world, { audit: 1 });
  const pump = { entry: "23-P-101", meaning: "Feed pump: Train A" };

  const spare = { entry: "23-P-1010", meaning: "Spare" };
  const search = (text) => queue.search("asset", text, 500);

  expect(await search("23p101")).toEqual({ options: [pump, spare], first: "sole" });
  expect(await search("pump feed")).toEqual({ options: [pump], first: "sole" });
  expect(await search("23-P-10")).toEqual({ options: expect.arrayContaining([pump, spare]) });
  for (const text of ["?", "-", "n/a", "none", "ump"]) expect((await search(text)).options).toEqual([]);
  expect((await search("")).options).toHaveLength(count);
});

test.each([true, false])("each node with a shared tag can be linked (offerChoices: %s)", async (offerChoices) => {
  const world = new World({ properties: { asset: { type: { type: "direct" } } } });
  world.defineView("Asset", { name: text });
  const twins = Array.from({ length: 12 }, (_, at) => [`pump-${at}`, { name: "P-101" }]);
  world.put({ fan: { name: "F-1" }, ...Object.fromEntries(twins) }, "Asset");
  const lookup = { view: viewId("Asset"), matchOn: ["name"], offerChoices };
  world.configure({ extraction: { properties: [{ property: "asset", lookup }] } });
  world.put({ one: "asset=F-1" });
  await world.later().call();
  const { queue, items, decide } = await queueOf(world, { audit: 1 });
  const { options, first } = await queue.search("asset", "P-101", 50);
  expect([options.length, first]).toEqual([12, undefined]);

  const { value } = await queue.check("asset", [options.find(({ entry }) => entry.includes("pump-9")).entry]);
  await decide((await items())[0], { kind: "correct", value });
  await world.later().call({ resetState: true });
  expect(world.get("one").asset).toEqual({ space: SPACE, externalId: "pump-9" });
});

test("in an appended list, other people's items stay", async () => {
  const world = new World({ config: { extraction: { properties: [{ property: "tags", writeMode: "append" }] } } });
  world.put({ one: { description: "tags=pump,seal", tags: ["urgent"] } });
  await world.later().call();
  const { items, decide } = await queueOf(world, { audit: 1 });
  await decide((await items())[0], { kind: "correct", value: ["pump", "hose"] });
  await world.later().call({ resetState: true });

  expect(world.get("one").tags).toEqual(["urgent", "pump", "hose"]);
});

test("a decision that was stored when its reviewer was cut off is written by the next review", async () => {
  const { world, records } = await heldWorld({ count: 1 });
  const { items, decide } = await queueOf(world);
  const [item] = await items();
  world.intercept = (request, send) => (request.path === "/models/instances" ? never() : send());
  await decide(item, { kind: "confirm" });
  world.intercept = (_, send) => send();

  expect(await (await queueOf(world.later())).items()).toEqual([]);
  expect(world.get("wo-0").mode).toBe(records[0].mode);
});
