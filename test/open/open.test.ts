import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { settledRanks } from "../../src/open/ranking.js";
import { withDecisions } from "../../src/table/store/decisions-file.js";
import { cli, scratch } from "../support/cli.js";
import { CONFIG, exportOf, opened, partIn } from "./support.js";

const project = (config = CONFIG) => scratch({ "orders.csv": exportOf(), "config.yaml": config });
const code = (name, property = "part") => ({ property, name });
const countsIn = ({ decided }) => Object.fromEntries(decided.map(([name, own]) => [name, Object.fromEntries(own)]));
const chartOf = async ({ cwd }, file = "orders.csv") =>
  (await cli(["report", file, "--config", "config.yaml", "--json"], { cwd })).json.chart;

it("goes from a raw export to suggestions and a report, and shows what the codes cover", async () => {
  const folder = scratch({ "orders.csv": exportOf() });
  const { url, call, idle, next } = await opened(folder);
  const status = await idle();
  expect(status.problem).toBeUndefined();
  expect(status.columns).toMatchObject({ text: ["Text"], cost: "Cost", date: "Date" });
  expect(folder.read("config.yaml")).toContain("provider: none");
  const { rows, coverage } = await call("survey");
  const [{ name, share, examples }] = coverage.properties[0].codes;
  const naming = exportOf()
    .split("\n")
    .filter((row) => row.includes(name));
  expect([rows, share, examples[0]]).toEqual([120, naming.length / 120, expect.stringContaining(name)]);
  const items = (await next(120, status.codes[0].property)).filter(({ inputs }) => inputs[0].text.includes(name));
  expect(items.some(({ suggestion }) => suggestion.value === name)).toBe(true);
  const report = await fetch(`${url.origin}/report${url.search}`);
  expect(await report.text()).toContain("pump");
  expect(report.headers.get("content-security-policy")).toBe("frame-ancestors 'self'");
  const refused = [
    await fetch(`${url.origin}/report`),
    await fetch(`${url.origin}/api/edit${url.search}`, { method: "POST", headers: { origin: "http://other.test" } }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([401, 403]);
});

it("keeps one audit through trainings and a restart, and gives the totals that report does", async () => {
  const folder = project();
  const first = await opened(folder);
  await first.idle();
  const order = await first.next(70);
  await first.decide(order.slice(0, 15));
  const early = (await first.idle()).rankings[0];
  await first.decide(order.slice(15, 30));
  const { margins } = (await first.idle()).rankings[0];
  expect(early.canStop).toBe(false);
  expect(margins.map(({ checks }) => checks)).toEqual([15, 30]);
  expect(margins[1].margin).toBeLessThan(margins[0].margin);
  await first.stop();

  const second = await opened(folder);
  await second.idle();
  expect((await second.next(40)).map(({ id }) => id)).toEqual(order.slice(30).map(({ id }) => id));
  await second.decide(order.slice(30));
  const [ranking] = (await second.idle()).rankings;
  expect(ranking).toMatchObject({ sum: "Cost", canStop: true });
  expect(ranking.values.map(({ value }) => value)).toEqual(["pump", "valve", "motor", "fan"]);
  expect(await chartOf(folder)).toMatchObject({ basis: "audit", values: ranking.values });
});

it("completes a rename that a kill cut short after the config was written, and drops one cut short before", async () => {
  const folder = project();
  const first = await opened(folder);
  await first.idle();
  await first.decide(await first.next(2), () => "pump");
  await first.stop();
  const [path, renamed] = [join(folder.cwd, "config.decisions.db"), CONFIG.replace("pump:", "Pumpe:")];
  for (const [config, part] of [
    [CONFIG, { pump: 2 }],
    [renamed, { Pumpe: 2 }],
  ]) {
    await withDecisions({ path, name: "decisions" }, (file) =>
      file.stage(
        file.all().map((one) => ({ ...one, value: "Pumpe" })),
        renamed,
      ),
    );
    writeFileSync(join(folder.cwd, "config.yaml"), config);
    const again = await opened(folder);
    expect(countsIn(await again.idle())).toEqual({ part });
    await again.stop();
  }
});

it("keeps the audit whole when a decision from before a training is taken back and made anew", async () => {
  const { call, idle, next, decide } = await opened(project());
  await idle();
  const items = await next(12);
  const [{ id, item }] = await decide(items);
  await idle();
  await call("decide", { decisions: [{ id: "back", item, verdict: { kind: "takeBack", decision: id } }] });
  await decide(items.slice(0, 1));
  expect((await idle()).rankings[0].margins.at(-1).checks).toBe(12);
});

it("carries decisions through renames and merges, and asks again about those of a removed code", async () => {
  const folder = project();
  const { call, idle, next, decide, stop } = await opened(folder);
  await idle();
  const items = await next(60);
  await decide(items);
  const { pump, valve, motor, fan = 0 } = countsIn(await idle()).part;
  const accuracy = async () => (await call("progress")).properties[0].accuracy;
  const before = await accuracy();

  await call("edit", { kind: "change", from: code("pump"), code: { name: "Pumpe", variants: [] } });
  await call("edit", { kind: "merge", codes: [code("motor"), code("fan")], into: code("motor"), words: ["drive"] });
  // There and back, with a training between.
  for (const [property, name] of [
    ["part", "部品"],
    ["部品", "part"],
  ]) {
    await call("edit", { kind: "renameProperty", property, name });
    expect(countsIn(await idle())).toEqual({ [name]: { Pumpe: pump, valve, motor: motor + fan } });
  }
  expect((await accuracy()).checks).toBe(before.checks);
  expect(folder.read("config.yaml")).toMatch(/part # what broke.*Pumpe: pump # the dear one.*motor: fan, drive/s);

  await call("edit", { kind: "remove", codes: [code("valve")] });
  expect(countsIn(await idle()).part).toEqual({ Pumpe: pump, motor: motor + fan });
  const again = await next(valve);
  expect(again.map(({ id }) => id)).toEqual(
    items.filter(({ inputs }) => partIn(inputs[0].text) === "valve").map(({ id }) => id),
  );
  await stop();
  const cells = folder.read("orders.extracted.csv").split(/[,\r\n]/);
  expect(["pump", "fan", "valve"].filter((name) => cells.includes(name))).toEqual([]);
});

it("still measures by the audit after a code is added to the config by hand", async () => {
  const folder = project(CONFIG.replace("sum: Cost, ", ""));
  const { idle, next, decide, stop } = await opened(folder);
  await idle();
  await decide(await next(40));
  await stop();
  folder.write("config.yaml", folder.read("config.yaml").replace("fan:", "fan:\n        belt:"));
  const { json } = await cli(["extract", "orders.csv", "--config", "config.yaml", "--json"], { cwd: folder.cwd });
  expect(json.learning[0].accuracy).toMatchObject({ basis: "audit", checks: 40 });
});

it("adds a code on the spot, and has the decision in the output when it is stopped at once", async () => {
  const folder = project();
  const { call, idle, next, decide, stop } = await opened(folder);
  await idle();
  const items = await next(1);
  const { options } = await call("search", { property: "part", text: "gear: box #1" });
  expect(options).toEqual([{ entry: "gear: box #1", meaning: "Add as a new code", isNew: true }]);
  await call("check", { property: "part", entries: ["gear: box #1"], isNew: true });
  await decide(items, () => "gear: box #1");
  expect((await stop()).code).toBe(0);
  expect(folder.read("orders.extracted.csv")).toMatch(new RegExp(`${items[0].inputs[0].text},.*,gear: box #1,`));
});

it("keeps decisions in next month's export, and draws its new rows too", async () => {
  const folder = project();
  const first = await opened(folder);
  await first.idle();
  await first.decide(await first.next(20));
  await first.stop();
  folder.write("next.csv", `${exportOf()}\n5000,the great pump,M1,2024-10-01,9000000`);
  const second = await opened(folder, "next.csv");
  expect(Object.values(countsIn(await second.idle()).part).reduce((sum, count) => sum + count)).toBe(20);
  expect((await second.idle()).review.audited).toEqual([0]);
  const items = await second.next(200);
  expect([items.length, items[0].inputs[0].text]).toEqual([101, "the great pump"]);
});

it("explains a bad edit, column or config, and goes on once it is mended", async () => {
  const folder = project();
  const { call, idle } = await opened(folder);
  const twice = { kind: "change", from: code("pump"), code: { name: "Valve", variants: [] } };
  await expect(call("edit", twice)).rejects.toThrow(/More than one code.*Merge them/);
  await expect(call("edit", { kind: "remove", codes: [code("gone")] })).rejects.toThrow(/has no code "gone"/);
  const all = ["pump", "valve", "motor", "fan"].map((name) => code(name));
  await expect(call("edit", { kind: "remove", codes: all })).rejects.toThrow(/would leave nothing to code/);
  expect(folder.read("config.yaml")).toBe(CONFIG);

  await call("edit", { kind: "columns", columns: { cost: "Machine" } });
  expect((await idle()).problem).toMatch(/The cost column Machine: it does not hold numbers/);
  folder.write("config.yaml", CONFIG.replace("Text", "Title"));
  expect((await idle()).problem).toMatch(/There is no column "Title"/);
  expect(await call("survey")).toMatchObject({ rows: 120, problem: "Choose the column of the texts above." });
  folder.write("config.yaml", CONFIG.replace("Text", "text"));
  await idle();
  expect((await call("survey")).coverage.share).toBe(1);
  folder.write("config.yaml", "extraction: [");
  expect((await idle()).problem).toMatch(/config\.yaml/);
  await expect(call("edit", { kind: "remove", codes: [code("fan")] })).rejects.toThrow(/config\.yaml/);
  folder.write("config.yaml", CONFIG);
  expect(await idle()).not.toHaveProperty("problem");
});

it("leaves another program's file alone", async () => {
  const folder = project();
  folder.write("orders.extracted.csv", "Text\nmine");
  const { idle, stop } = await opened(folder);
  expect((await idle()).problem).toMatch(/orders\.extracted\.csv is not an output.*--out/);
  await stop();
  expect(folder.read("orders.extracted.csv")).toBe("Text\nmine");
});

function countingModel(answer) {
  const model = { name: "scripted", calls: 0 };
  const usage = { inputTokens: 1, cachedInputTokens: 0, outputTokens: 1 };
  model.complete = async () => ({ text: JSON.stringify(answer), usage, finish: "stop", count: model.calls++ });
  return model;
}

it("asks --model only for the list, and only after a yes", async () => {
  const codes = ["pump", "valve"].map((name) => ({ name, variants: [] }));
  const model = countingModel({ properties: [{ property: "component", codes }] });
  const folder = scratch({ "orders.csv": exportOf() });
  await expect(opened(folder, "orders.csv --model m", { model, answer: "n" })).rejects.toThrow(
    /Cost: .*Not confirmed/s,
  );
  expect(model.calls).toBe(0);
  const { idle } = await opened(folder, "orders.csv --model m", { model, answer: "y" });
  expect(await idle()).toMatchObject({ codes: [{ property: "component", codes }], hasModel: false });
  expect(model.calls).toBe(1);
});

it("asks a config's model before the page opens, and never from the page", async () => {
  const model = countingModel({ part: "pump" });
  const folder = project(CONFIG.replace("none", "openai, model: m").replace(/ +(learnFrom|minAccuracy).*\n/g, ""));
  const { call, idle, next, decide } = await opened(folder, "orders.csv", { model });
  const { calls } = model;
  await idle();
  await decide(await next(3));
  await call("edit", { kind: "add", property: "part", code: { name: "belt", variants: [] } });
  expect([await idle(), calls > 0, model.calls]).toEqual([
    expect.not.objectContaining({ problem: expect.anything() }),
    true,
    calls,
  ]);
  expect(await next(1)).toHaveLength(1);
});

it("retrains beside a config's model, and writes its held answers once the audit proves them", async () => {
  const model = countingModel({ part: "pump" });
  const folder = project(CONFIG.replace("none", "openai, model: m").replace("sum: Cost, ", ""));
  const { idle, next, decide } = await opened(folder, "orders.csv", { model });
  const { calls } = model;
  const written = () => folder.read("orders.extracted.csv").match(/,pump,[\d.]*,model,/g)?.length ?? 0;
  await idle();
  expect(written()).toBe(0);
  await decide(await next(80), () => "pump");
  expect([(await idle()).problem, written(), model.calls]).toEqual([undefined, 40, calls]);
});

it("makes no totals from a model's answers for a code that has since been renamed", async () => {
  const folder = project(CONFIG.replace("none", "openai, model: m"));
  const { call, idle, stop } = await opened(folder, "orders.csv", { model: countingModel({ part: "pump" }) });
  await call("edit", { kind: "change", from: code("pump"), code: { name: "Pumpe", variants: [] } });
  expect(await idle()).toMatchObject({ rankings: [], problem: expect.stringMatching(/for other codes.*"open" again/) });
  expect((await stop()).code).toBe(0);
});

it("says to stop when each top rank is settled or a tie", () => {
  const ranks = (...intervals) =>
    settledRanks(
      intervals.map(([low, high], at) => ({ value: "abcd"[at], low, high })),
      100,
    );
  expect(ranks([40, 50], [20, 30], [8, 12], [1, 5])).toEqual({ settled: 4, canStop: true, rivals: undefined });
  expect(ranks([40, 50], [20, 30], [8, 12], [1, 21])).toEqual({ settled: 1, canStop: false, rivals: ["b", "d"] });
  expect(ranks([40, 50], [20, 23], [19, 22], [1, 5])).toEqual({ settled: 1, canStop: true, rivals: ["b", "c"] });
});
