import { inflateSync } from "node:zlib";
import { expect, it } from "vitest";
import { cli, ioOf } from "../../support/cli.js";
import { FILE_VIEW, ref } from "../../support/graph.js";
import { GraphWorld } from "../../support/graph-world.js";
import { errorReply } from "../../support/world.js";

function worldWithReport(quirks, text = "component=seal") {
  const world = new GraphWorld(["description", "files.$content"], { quirks, extraction: { redact: ["email"] } });
  world.file("report", text);
  world.put({
    a: { description: "order a", files: [ref("report")] },
    b: { description: "order b", files: [ref("report")] },
  });
  return world;
}

it("fetches a version once, for all its records, and not again for our write, a rename or an equal upload", async () => {
  const world = worldWithReport({}, "component=seal by kim@example.com");
  await world.call();
  expect(world.model.asked[0]).toBe("description: order a\nfiles.$content[1]: component=seal by [email]");
  expect([world.fetches, world.get("b").component]).toEqual([1, "seal"]);
  world.later().file("report", "component=seal by kim@example.com", "another name");
  await world.call();
  expect([world.fetches, world.model.asked]).toEqual([0, []]);
  world.later().file("report", "component=shaft");
  await world.call();
  expect([world.fetches, world.get("b").component]).toEqual([1, "shaft"]);
});

it("fetches no version twice, and keeps no text that RAW's readers can open", async () => {
  const world = worldWithReport({}, "component=seal, says the inspector");
  await world.call();
  world.later().put({ a: { description: "order a, edited" }, c: { description: "c", files: [ref("report")] } });
  await world.call();
  expect(world.fetches).toBe(0);
  expect(world.model.asked).toEqual(Array(2).fill(expect.stringContaining("component=seal, says the inspector")));
  world.later().file("report", "component=shaft, says the inspector");
  await world.call();
  expect([world.fetches, world.get("c").component]).toEqual([1, "shaft"]);
  const copies = Object.values(world.table("_files"));
  expect(copies).toEqual([{ file: "plant:report", sealed: expect.any(String) }]);
  expect(() => inflateSync(Buffer.from(copies[0].sealed, "base64").subarray(12))).toThrow();
  const { items } = world.project.api("POST", "/documents/list", {});
  const state = JSON.stringify(["", "_files", "_runs"].map((suffix) => world.table(suffix)));
  expect(state).not.toMatch(new RegExp(`inspector|${items[0].sourceFile.hash}`));
});

it("fetches a file again whose copy is damaged", async () => {
  const world = worldWithReport();
  await world.call();
  const items = [{ key: "plant:report", columns: { sealed: "AAAA" } }];
  world.project.api("POST", "/raw/dbs/ai_extractor_state/tables/extraction_state_files/rows", { items });
  world.later().put({ a: { description: "edited" } });
  expect(await world.call()).toMatchObject({ status: "success", warnings: [] });
  expect([world.fetches, world.model.asked]).toEqual([1, [expect.stringContaining("component=seal")]]);
});

it.each(["absent", "listed"])("waits for a file that is %s until it is indexed", async (unindexedDocument) => {
  const world = worldWithReport({ indexingDelayMs: 3_600_000, unindexedDocument });
  for (const [before, after] of [
    [undefined, "seal"],
    ["seal", "shaft"],
  ]) {
    if (before) world.file("report", `component=${after}`);
    // By the second call the upload is behind every cursor.
    for (let calls = 0; calls < 2; calls++) {
      const result = await world.later().call();
      expect(result).toMatchObject({
        status: "success",
        failed: 0,
        warnings: [expect.stringMatching(/wait.*: 2.*plant:report/)],
      });
      expect([world.model.asked, world.get("a").component]).toEqual([[], before]);
    }
    expect((await cli(["explain", "plant:a"], ioOf(world))).stdout).toContain(
      "waits until CDF has indexed the file plant:report",
    );
    expect((await cli(["status"], ioOf(world))).stdout).toMatch(/Waiting +2 records, for CDF to index a file/);
    await world.later(60).call();
    expect((await cli(["status", "--json"], ioOf(world))).json.backlog.waitingForFiles).toBe(0);
    expect([world.get("a").component, world.table("_waiting")]).toEqual([after, {}]);
  }
});

it("waits an hour for the bytes of a new file, then goes on without them", async () => {
  const world = worldWithReport();
  world.file("empty");
  world.put({ c: { description: "order c", files: [ref("empty")] } });
  await world.call();
  expect(world.model.asked.join()).not.toContain("order c");
  await world.later(61).call();
  expect(world.model.asked).toEqual(["description: order c"]);
});

it.each([400, 404, "empty"])("tries a file without text three times, where CDF gives %s", async (missingContent) => {
  const world = worldWithReport({ missingContent }, "");
  const warnings = ["Files for which CDF gave no text: 1 (plant:report)."];
  for (let calls = 0; calls < 2; calls++) {
    const message = expect.stringContaining("2 failed (2 no_file_text)");
    expect(await world.later().call()).toMatchObject({ status: "success", asked: 0, message, warnings });
  }
  expect(world.failure("a").properties.component.message).toContain("no text for plant:report");
  expect(await world.later(16).call()).toMatchObject({ status: "success", failed: 0, warnings });
  expect(world.model.asked).toEqual(["description: order a", "description: order b"]);
  await world.later().call();
  expect([world.fetches, world.model.asked, world.table("_failures")]).toEqual([0, [], {}]);
});

it.each([1, 6])("answers once, and with the file, after %i runs in which CDF refuses its text", async (refusals) => {
  const world = await worldWithReport().settle();
  const { intercept } = world;
  world.file("report", "component=shaft");
  world.intercept = ({ path }, send) => (path === "/documents/content" ? errorReply(400) : send());
  for (let calls = 0; calls < refusals; calls++) expect((await world.later(24 * 60).call()).asked).toBe(0);
  expect([world.get("a").component, world.failure("a").parked]).toEqual(["seal", refusals > 5]);
  world.intercept = intercept;
  expect(await world.later().call({ retryFailed: refusals > 5 })).toMatchObject({ asked: 2, failed: 0 });
  expect(world.get("a").component).toBe("shaft");
});

it.each([
  ["component=seal", 60, "seal"],
  ["", 24 * 60, undefined],
])("does not wait for ever where CDF leaves out lastIndexedTime (text: %j)", async (text, minutes, component) => {
  const world = worldWithReport({ showsIndexedTime: false }, text);
  expect((await world.later(minutes - 1).call()).warnings).toEqual([expect.stringContaining("wait for CDF")]);
  await world.later().call();
  await world.later(16).call();
  await world.later(16).call();
  expect([world.row("a").extraction_count, world.get("a").component]).toEqual([1, component]);
});

it("the self-test reads one file, also where no record that it samples has any", async () => {
  const world = new GraphWorld(["description", "files.$content"]);
  const fileCheck = async () => (await world.call({ selfTest: true })).checks.find(({ name }) => name === "files");
  world.put({ a: "order a" });
  expect(await fileCheck()).toMatchObject({ ok: true, detail: "none with a text was found" });
  for (const name of ["p1", "p2", "p3", "report"]) world.file(name, name === "report" ? "component=seal" : "");
  expect(await fileCheck()).toMatchObject({ ok: true, detail: "14 characters read from plant:report" });
  expect(world.fetches).toBe(1);
  world.intercept = ({ path }, send) => (path === "/documents/content" ? errorReply(404) : send());
  expect(await fileCheck()).toMatchObject({ ok: false, detail: expect.stringContaining("plant:report") });
});

it("says that a text was cut at CDF's limit", async () => {
  const world = worldWithReport({}, "blåbær ".repeat(130_000));
  const { json } = await cli(["explain", "plant:a", "--json"], ioOf(world));
  expect(json.text[1]).toMatchObject({
    node: "plant:report",
    text: expect.stringMatching(/\[Cut: CDF gives only the first 1 MiB/),
  });
});

it("holds only a few large files at a time, and returns inside its budget", async () => {
  const world = new GraphWorld("files.$content", { config: { processing: { concurrency: 1 } } });
  for (let index = 0; index < 100; index++) {
    world.file(`f-${index}`);
    const source = { hash: `h${index}`, size: 5_000_000 };
    world.project.api("POST", "/local/files", { instanceId: ref(`f-${index}`), text: `report ${index}`, source });
    world.put({ [`wo-${index}`]: { files: [ref(`f-${index}`)] } });
  }
  let fetchedEarly = 0;
  world.model.reply = () => {
    if (world.model.requests.length === 2) fetchedEarly = world.fetches;
  };
  const result = await world.call({ maxRuntimeSeconds: 30 });
  expect(result).toMatchObject({ status: "success", stopReason: "time_budget" });
  expect(fetchedEarly).toBeGreaterThan(20);
  expect(fetchedEarly).toBeLessThan(36);
});

it("reads $content on a view of files", async () => {
  const { type, ...view } = FILE_VIEW;
  const targetView = { space: "plant", externalId: "WorkOrder", version: "v1" };
  const world = new GraphWorld("$content", { quirks: { indexingDelayMs: 90_000 }, config: { view, targetView } });
  world.file("report", "component=seal");
  await world.call();
  await world.later().call();
  expect([world.model.asked, world.get("report").component]).toEqual([["component=seal"], "seal"]);
});

it("names filesAcl before any model call", async () => {
  const world = worldWithReport();
  const all = (...actions) => ({ actions, scope: { all: {} } });
  const capabilities = [
    { dataModelInstancesAcl: all("WRITE"), dataModelsAcl: all("READ"), rawAcl: all("READ", "WRITE") },
    {
      extractionConfigsAcl: all("READ"),
      extractionRunsAcl: all("WRITE"),
      projectsAcl: all("LIST"),
      groupsAcl: all("LIST"),
    },
  ];
  const env = { ...world.project.env, CDF_TOKEN: world.project.issueToken({ capabilities }) };
  expect((await world.call({}, { env })).message).toContain("Grant filesAcl READ");
  expect(world.model.requests).toEqual([]);
  expect((await world.call({ selfTest: true }, { env })).message).toContain(
    "Add to the identity's group: filesAcl READ",
  );
});

it("learns from the files of coded records", async () => {
  const world = new GraphWorld("files.$content", {
    extraction: { properties: [{ property: "discipline", learnFrom: true }] },
  });
  for (let index = 0; index < 41; index++) {
    const [discipline, words] = index % 2 ? ["electrical", "test cable"] : ["mechanical", "grease bearing"];
    world.file(`f-${index}`, words);
    world.put({ [`wo-${index}`]: { files: [ref(`f-${index}`)], ...(index < 40 && { discipline }) } });
  }
  expect(await world.call()).toMatchObject({ status: "success", learned: 1 });
  expect([world.get("wo-40").discipline, world.fetches]).toEqual(["mechanical", 2]);
  await world.settle();
  world.put({ "wo-7": { component: "an unrelated edit" } });
  await world.later().call();
  expect(world.requests.filter(({ path }) => /_files|content/.test(path))).toEqual([]);
});
