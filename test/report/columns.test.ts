import { describe, expect, it } from "vitest";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";
import { dataIn, runIn } from "./fixture.js";

const RECORD = { reporter: "Kari Nordmann", contact: "kari@example.com", salary: 812345, cost: 100, site: "north" };
const TEXT = "part=hose ring +47 912 34 567";
const SECRETS = /Kari|kari@|812345|912 34/;

async function onFile(report, extraction = { redact: ["email", "phone"] }) {
  const config = (more) =>
    JSON.stringify({ extraction: { textProperty: "text", properties: ["part"], ...more }, report });
  const csv = `id,text,${Object.keys(RECORD)}\na,${TEXT},${Object.values(RECORD)}\n`;
  const user = userFolder({ "in.csv": csv, "c.yaml": config(extraction) });
  await user.run("extract in.csv --config c.yaml");
  return async (line) => Object.assign(await user.run(`${line} in.csv --config c.yaml`), { folder: user });
}

async function onView(report) {
  const [text, float64] = [{ type: { type: "text" } }, { type: { type: "float64" } }];
  const world = new World({
    properties: { part: text, reporter: text, contact: text, salary: float64, cost: float64 },
    config: { extraction: { properties: ["part"], redact: ["email", "phone"] }, report },
  });
  world.put({ a: { description: TEXT, ...RECORD } });
  await world.call();
  return (line) => runIn(world, line.split(" "));
}

describe.each([
  ["a file", onFile],
  ["a view", onView],
])("the columns of %s", (_, open) => {
  it.each(["export --out o.csv", "export --out o.jsonl", "report --all --out o.html"])(
    "are left out of %s, and the text is redacted",
    async (line) => {
      const { folder, stdout } = await (await open())(`${line} --json`);
      const written = folder.read(line.split(" ").at(-1));
      expect(written).toContain("part=hose ring [");
      expect(written + stdout).not.toMatch(SECRETS);
    },
  );

  it("are carried where the config or an option names them", async () => {
    const run = await open({ sum: "cost", split: "part", columns: ["site"] });
    const page = dataIn(await run("report --all"));
    expect([page.columns.sort(), page.choice]).toEqual([["cost", "site"], { sum: "cost", split: "part" }]);
    expect(dataIn(await run("report --all --split site")).choice).toEqual({ sum: "cost", split: "site" });
    const row = JSON.parse((await run("export --out o.jsonl --column reporter")).folder.read("o.jsonl"));
    expect(Object.keys(RECORD).filter((name) => name in row)).toEqual(["reporter", "cost", "site"]);
  });

  it("are all carried with --all-columns, and still redacted", async () => {
    const run = await open();
    const written = (await run("export --out o.jsonl --all-columns")).folder.read("o.jsonl");
    expect(JSON.parse(written)).toMatchObject({ ...RECORD, contact: expect.stringMatching(/^\[\w+\]$/) });
    expect(written).not.toContain("912 34");
    expect(dataIn(await run("report --all-columns")).columns).toEqual(expect.arrayContaining(Object.keys(RECORD)));
  });

  it("must exist", async () => {
    const { stderr } = await (await open({ columns: ["cots"] }))("export --out o.csv");
    expect(stderr).toMatch(/report.columns cots.*"cost"/);
  });
});

it("shows no cell of another column in a note, and no masked text in a stored error", async () => {
  const config = { extraction: { textProperty: "text", properties: ["part"], redact: "email" } };
  const csv = 'text,salary,part,extractionError\nx,"812,345",,No such part: kari@example.com\n';
  const user = userFolder({ "in.csv": csv, "c.yaml": JSON.stringify(config) });
  for (const line of ["export --out o.csv", "report --out o.html"]) {
    const { stdout } = await user.run(`${line} in.csv --config c.yaml`);
    const written = user.read(line.split(" ").at(-1));
    expect(written).toContain("No such part");
    expect(written + stdout).not.toMatch(/812,345|kari@/);
  }
});

it("masks a file's free-text values under a pattern that is newer than they are, and no code", async () => {
  const properties = ["who", { property: "part", allowedValues: ["Seal"] }];
  const config = (redact) => JSON.stringify({ extraction: { textProperty: "text", properties, redact } });
  const user = userFolder({ "in.csv": "id,text\na,who=Kari part=Seal\n", "c.yaml": config([]) });
  await user.run("extract in.csv --config c.yaml");
  user.write("c.yaml", config(["[A-Z][a-z]+"]));
  await user.run("export in.csv --config c.yaml --out o.jsonl");
  expect(JSON.parse(user.read("o.jsonl"))).toMatchObject({ who: "[redacted]", part: "Seal" });
});
