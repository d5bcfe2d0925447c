import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { LocalProject } from "../../../../src/cdf/emulator/project.js";
import { userFolder } from "../../../support/user-folder.js";

const SAMPLE = ".ai-extractor/work-orders/work-orders.csv";

function demoFolder() {
  const user = userFolder();
  user.model.answer = (text) => ({
    equipmentTag: /[A-Z]-\d+/.exec(text)?.[0],
    partsReplaced: /Replaced the (\w+)/.exec(text)?.slice(1),
    downtimeHours: /([\d.]+) hour/.exec(text)?.[1] ?? null,
  });
  return user;
}

describe("demo", () => {
  it("prints each text beside its values, and asks nothing the second time", async () => {
    const user = demoFolder();
    const first = await user.run("demo");
    expect(first.code).toBe(0);
    expect(first.stdout).toMatch(/WO-1001 +Pump P-101 is leaking.* equipmentTag: P-101/);
    expect(first.stdout).toContain("asked about 8 of 8");
    expect(first.stdout).toContain(SAMPLE);

    user.model.prepare = () => Promise.reject(new Error("The model was loaded."));
    const second = await user.run("demo");
    expect([second.code, user.model.asked]).toEqual([0, []]);
    expect(second.stdout).toContain("equipmentTag: P-101");
  });

  it("asks about an edited text alone, and shows only its new values", async () => {
    const user = demoFolder();
    await user.run("demo");
    user.write(SAMPLE, user.read(SAMPLE).replace(/Pump P-101.*/, "Pump P-999. Replaced the impeller."));
    const { json } = await user.run("demo --json");
    expect(user.model.asked).toEqual(["Pump P-999. Replaced the impeller."]);
    expect(json.records[0].values).toMatchObject({
      equipmentTag: "P-999",
      partsReplaced: ["impeller"],
      downtimeHours: null,
    });
  });

  it("leaves a pipeline that --local addresses, whatever CDF the environment names", async () => {
    const user = demoFolder();
    await user.run("demo");
    const env = { CDF_PROJECT: "production", LOGIN_FLOW: "client_credentials" };
    expect((await user.run("run --local --json", { env })).json).toMatchObject({ status: "success", asked: 0 });
  });

  it.each([
    ["demo", {}, "the local model"],
    ["demo", { OPENAI_API_KEY: "key", OPENAI_MODEL: "small" }, "openai/small"],
    ["demo --model large", { OPENAI_API_KEY: "key", OPENAI_MODEL: "small" }, "openai/large"],
  ])("%s with %j uses %s", async (line, env, model) => {
    expect((await demoFolder().run(line, { env })).stderr).toContain(model);
  });

  it("does not wait for the lease of a demo that was killed", async () => {
    const user = demoFolder();
    await user.run("demo");
    const project = LocalProject.open(join(user.cwd, ".ai-extractor/project.db"));
    const state = "/raw/dbs/ai_extractor_state/tables/extraction_state/rows";
    const { columns } = project.api("GET", `${state}/_metadata`);
    const lease = { run_id: "killed", until: "2999-01-01T00:00:00Z" };
    project.api("POST", state, { items: [{ key: "_metadata", columns: { ...columns, lease } }] });
    const worker = { key: "ai_extractor_state:extraction_state", columns: { pid: process.pid } };
    project.api("POST", "/raw/dbs/ai_extractor_loads/tables/workers/rows", { items: [worker] });
    project.close();
    expect((await user.run("demo --json")).json).toMatchObject({ status: "success", asked: 0 });
  });

  it("draws a bar on a terminal", async () => {
    expect((await demoFolder().run("demo", { columns: 80 })).stderr).toMatch(/Extracting ░+ 0 of 8 records/);
  });

  it("does not replace a user's own pipeline", async () => {
    const user = userFolder({ "c.yaml": "view: {space: mine, externalId: Order}\nextraction: {textProperty: text}" });
    await user.run("load --config c.yaml");
    expect(await user.run("demo")).toMatchObject({ code: 1, stderr: expect.stringContaining("--local demo.db") });
  });
});
