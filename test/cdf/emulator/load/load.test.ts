import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { LocalProject } from "../../../../src/cdf/emulator/project.js";
import { cli } from "../../../support/cli.js";
import { userFolder } from "../../../support/user-folder.js";

const ID = { space: "plant", externalId: "Order" };
const TYPES = {
  description: { type: "text" },
  component: { type: "text" },
  tags: { type: "text", list: true },
  cost: { type: "float64" },
  started: { type: "date" },
  ended: { type: "timestamp" },
  urgent: { type: "boolean" },
  asset: { type: "direct" },
};
const mapped = (make) => Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [name, make(name, type)]));
const FILES = {
  "model/plant.Space.yaml": "space: plant",
  "model/deep/order.Container.yaml": JSON.stringify({ ...ID, properties: mapped((_, type) => ({ type })) }),
  "model/order.View.yaml": JSON.stringify({
    ...ID,
    version: "v1",
    properties: mapped((name) => ({ container: ID, containerPropertyIdentifier: name })),
  }),
  "config.yaml": JSON.stringify({
    llm: { provider: "local" },
    view: ID,
    extraction: {
      textProperty: "description",
      properties: [
        { property: "component", writeMode: "overwrite" },
        { property: "tags", writeMode: "append" },
        { property: "cost" },
      ],
    },
  }),
};
const LOAD = "load --local model orders.csv --config config.yaml --json";

function stored({ cwd }) {
  const project = LocalProject.open(join(cwd, ".ai-extractor/project.db"));
  const sources = [{ source: { type: "view", ...ID, version: "v1" } }];
  const { items } = project.api("POST", "/models/instances/list", { sources });
  project.close();
  return Object.fromEntries(items.map(({ externalId, properties }) => [externalId, properties.plant["Order/v1"]]));
}

describe("load", () => {
  it("succeeds when another load makes the pipeline at the last moment", async () => {
    const { api } = LocalProject.prototype;
    const spy = vi.spyOn(LocalProject.prototype, "api").mockImplementation(function (...request) {
      if (request[1] === "/extpipes") api.apply(this, request);
      return api.apply(this, request);
    });
    onTestFinished(() => spy.mockRestore());
    expect((await userFolder(FILES).run("load model --config config.yaml --json")).json).toMatchObject({
      status: "success",
    });
  });

  it.skipIf(process.platform === "win32")("makes a project that only its owner can read", async () => {
    const { cwd, run } = userFolder(FILES);
    await run("load model");
    expect(statSync(join(cwd, ".ai-extractor/project.db")).mode & 0o077).toBe(0);
  });

  it("reads a folder once, though a link in it leads back up", async () => {
    const { cwd, run } = userFolder(FILES);
    symlinkSync(join(cwd, "model"), join(cwd, "model/deep/up"), "junction");
    expect((await run("load model --json")).json.dataModel).toEqual({ space: 1, container: 1, view: 1 });
  });

  it("takes a view that names its container by alias hundreds of times", async () => {
    const lines = Array.from({ length: 250 }, (_, n) => `  p${n}: {container: *c, containerPropertyIdentifier: cost}`);
    const first = `  cost: {container: &c ${JSON.stringify(ID)}, containerPropertyIdentifier: cost}`;
    const view = ["space: plant", "externalId: Wide", "version: v1", "properties:", first, ...lines].join("\n");
    const { json } = await userFolder({ ...FILES, "model/wide.View.yaml": view }).run("load model --json");
    expect(json.dataModel).toMatchObject({ view: 2 });
  });

  it.each([
    ["a repeated key", { "model/plant.Space.yaml": "space: a\nspace: b" }, /plant.Space.yaml.*space is there twice/],
    [
      "too many files",
      Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`model/${n}.Space.yaml`, ""])),
      /model: .*over 5000/,
    ],
  ])("refuses %s", async (_, files, message) => {
    expect((await userFolder({ ...FILES, ...files }).run("load model")).stderr).toMatch(message);
  });

  it("converts cells by the view's types, in the column's own conventions", async () => {
    const csv =
      "External ID;COST;Started;urgent;tags;asset;note\n007;1.250,5;31.01.2024;Yes;a|b;P-1;x\n8;1.500;01.02.2024;0;;;\nTotal;2.750,5\n";
    const user = userFolder({ ...FILES, "orders.csv": csv });
    const { json, stderr } = await user.run(LOAD);
    expect(json.records).toMatchObject([{ created: 2 }]);
    expect(stderr).toMatch(/no property for note[\s\S]*line 4: left out/);
    const asset = { space: "plant", externalId: "P-1" };
    expect(stored(user)).toEqual({
      "007": { cost: 1250.5, started: "2024-01-31", urgent: true, tags: ["a", "b"], asset },
      8: { cost: 1500, started: "2024-02-01", urgent: false },
    });
  });

  it.each([
    ["externalId,started\na,2024-01-01\nb,01/02/2024", /line 3: .*"started".*2024-02-01 or 2024-01-02.*--date-order/],
    ['externalId,cost\na,"1,500"', /line 2: .*--decimal-separator/],
    ["externalId,ended\na,2024-01-01 08:00", /line 2: .*"ended".*--time-zone/],
    ["externalId,cost\na,1\nb,dear", /line 3: .*"dear" is not a number/],
    ["externalId,cost\na,1\n\na,2", /line 4: .*"a" is on line 2/],
    ["externalId,cost\na,1\n,2", /line 3: The row needs an id/],
    ["order,cost\na,1", /no column "externalId".*--id-column/],
  ])("refuses %j with the line and the remedy, and loads no row", async (csv, message) => {
    const user = userFolder({ ...FILES, "orders.csv": csv });
    expect(await user.run(LOAD)).toMatchObject({ code: 1, json: { message: expect.stringMatching(message) } });
    expect(stored(user)).toEqual({});
  });

  it("changes only what differs on a reload, and never clears extracted values", async () => {
    const header = "externalId,description,component,tags,cost,urgent\n";
    const first = "a,component=pump tags=new cost=5,old,mine,,true\n";
    const user = userFolder({ ...FILES, "orders.csv": `${header}${first}b,tags=found cost=7,,one;two,,true\n` });
    await user.run(LOAD);
    await user.run("run --local");
    user.write("orders.csv", `${header}${first}b,tags=found cost=7,,two;three,,\n`);

    expect((await user.run("load orders.csv --json")).json.records).toMatchObject([{ changed: 1, unchanged: 1 }]);
    expect(stored(user).a).toMatchObject({ component: "pump", tags: ["mine", "new"], cost: 5 });
    expect(stored(user).b).toEqual({ description: "tags=found cost=7", tags: ["two", "three", "found"], cost: 7 });
    await user.run("run --local");
    expect(user.model.asked).toEqual([]);
  });

  it.each([
    ["load", "nothing to load"],
    ["load config.yaml", "Give a config with --config"],
    ["load model orders.csv", "--view"],
    ["load orders.csv --view plant:Other/v1", "no view plant:Other/v1"],
  ])("tells what %j lacks", async (line, words) => {
    const user = userFolder({ ...FILES, "orders.csv": "externalId,cost\na,1" });
    expect(await user.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  });
});

describe("serve", () => {
  it("prints variables that reach the project, until it is stopped", async () => {
    const user = userFolder({ ...FILES, "orders.csv": "externalId,description\na,component=pump" });
    await user.run(LOAD);
    const stop = new AbortController();
    let serving = Promise.resolve();
    const variables = await new Promise((onStdout) => {
      serving = cli(["serve"], { cwd: user.cwd, signal: stop.signal, onStdout });
    });
    expect(variables).toContain("CDF_URL=http://127.0.0.1:");
    user.write(".env", variables);
    user.model.clock = { sleep: async () => {} };
    const { json } = await cli(["run", "--json"], { cwd: user.cwd, model: user.model });
    stop.abort();
    expect(json.updated).toBe(1);
    expect((await serving).code).toBe(0);
  });
});
