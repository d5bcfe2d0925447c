import { expect, it } from "vitest";
import { cli, scratch } from "../support/cli.js";
import { MODES, orders } from "../support/coded.js";
import { rowsIn } from "../support/reviewing.js";
import { start } from "../support/served-command.js";
import { userFolder } from "../support/user-folder.js";
import { reviewer } from "./reviewer.js";

/** Too few are coded to prove the accuracy, so the other four texts are held. */
const records = orders(24);
const rows = [...records, records.at(-1)].map(({ text, mode }, index) => `n${index},${text},${index < 20 ? mode : ""}`);
const config = {
  llm: { provider: "none" },
  extraction: {
    textProperty: "description",
    properties: [{ property: "mode", allowedValues: MODES, minAccuracy: 0.95 }],
  },
};
const ORDER = { space: "plant", externalId: "Order" };
const columns = ["description", "mode"];
const eachColumn = (definition) => Object.fromEntries(columns.map((name) => [name, definition(name)]));
const FILES = {
  "in.csv": ["externalId,description,mode", ...rows].join("\n"),
  "view.yaml": JSON.stringify({ ...config, view: { ...ORDER, version: "v1" }, processing: { lagSeconds: 0 } }),
  "model/plant.Space.yaml": "space: plant",
  "model/Order.Container.yaml": JSON.stringify({
    ...ORDER,
    properties: eachColumn(() => ({ type: { type: "text" } })),
  }),
  "model/Order.View.yaml": JSON.stringify({
    ...ORDER,
    version: "v1",
    properties: eachColumn((name) => ({ container: ORDER, containerPropertyIdentifier: name })),
  }),
};

async function localProject() {
  const folder = scratch(FILES);
  const run = async (line) => {
    const { code, stderr } = await cli(line.split(" "), { cwd: folder.cwd });
    expect(code, stderr).toBe(0);
  };
  await run("load model in.csv --config view.yaml");
  await run("run --local");
  return { ...folder, run };
}

it("reviews the local project through a killed server", async () => {
  const { run, ...folder } = await localProject();
  const first = await start("review --local", folder.cwd);
  const person = await reviewer();
  const { page, press, type, sees, hasAlternatives } = await person.open(first.url);
  await sees("0 decided, 5 left", "learned from coded records", "How people coded the nearest records");
  const expected = {};
  const decide = async (value, keys) => {
    expected[await page.locator(".record").textContent()] = value;
    await type(keys);
  };
  const suggestion = () => page.locator(".suggestion .value").textContent();

  await decide(await suggestion(), "\n");
  await hasAlternatives();
  await press("n");
  await sees("All saved");
  await first.stop("SIGKILL");
  await press("z");
  await decide(await page.locator(".alternatives bdi").first().textContent(), "1");
  await decide(null, "n");
  await sees("Not saved yet");

  const second = await start("review --local", folder.cwd);
  await (await person.open(second.url)).page.close();
  await sees("All saved");
  await decide("stuck", "estuck\n");
  await sees("Nothing left to decide", "0 left", "All saved");
  expect(await page.getByRole("alert").innerText()).toBe("");
  expect(await second.stop("SIGINT")).toEqual([0, null]);

  await run("export --local --out values.jsonl");
  const exported = folder.read("values.jsonl").trim().split("\n").map(JSON.parse);
  const values = rows.slice(20).map((row) => exported.find((one) => Object.values(one).includes(row.split(",")[0])));
  expect(values.map((one) => one?.mode ?? null)).toEqual(rows.slice(20).map((row) => expected[row.split(",")[1]]));
});

it("keeps an unsent decision for its own project while another is reviewed on the same port", async () => {
  const [a, b] = [await localProject(), await localProject()];
  const first = await start("review --local", a.cwd);
  const samePort = `review --local --port ${new URL(first.url).port}`;
  const person = await reviewer();
  const { press, sees } = await person.open(first.url);
  await sees("0 decided, 5 left", "learned from coded records");
  await first.stop("SIGINT");
  await press("n");
  await sees("Not saved yet");

  const other = await start(samePort, b.cwd);
  const tab = await person.open(other.url);
  await sees("for another review");
  await tab.sees("0 decided, 5 left", "All saved");
  await other.stop("SIGINT");

  const again = await start(samePort, a.cwd);
  await (await person.open(again.url)).sees("2 decided, 3 left", "All saved");
});

it("audits a file, whose output then holds the decisions", async () => {
  const { extraction } = config;
  const properties = [{ property: "mode", allowedValues: MODES, minAccuracy: 0.99 }];
  const folder = userFolder({
    "in.csv": "description\npump dripping\nfan rattling\nvalve odd",
    "config.yaml": JSON.stringify({
      llm: { provider: "openai", model: "test" },
      extraction: { ...extraction, properties },
    }),
  });
  Object.assign(folder.model, { name: "openai/test", answer: () => ({ mode: "leak" }) });
  const extract = () => folder.run("extract in.csv --config config.yaml --out out.csv");
  await extract();
  const server = await start("review in.csv --config config.yaml --out out.csv --audit 3", folder.cwd);
  const { page, press, sees, hasAlternatives } = await (await reviewer()).open(server.url);
  await sees("0 decided, 3 left", "stuck");
  const keys = { "pump dripping": "Enter", "fan rattling": "2", "valve odd": "n" };
  await press("n", "z");
  for (const _ of Object.keys(keys)) {
    await hasAlternatives();
    await press(keys[await page.locator(".record").textContent()]);
  }
  await sees("Nothing left to decide", "All saved", "by 3 checks in a random audit");
  await sees("33% right (at least", "Too many are wrong to prove minAccuracy 0.99");
  const [figure] = /\d+% right \(at least [^)]*\)/.exec(await page.locator(".accuracy").first().innerText());
  await server.stop("SIGINT");
  const { stdout, stderr } = await extract();
  expect(stdout + stderr).toContain(figure);
  expect(rowsIn(folder.read("out.csv")).map(({ mode }) => mode)).toEqual(["leak", "noise", ""]);
});
