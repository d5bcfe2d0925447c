import { describe, expect, it } from "vitest";
import { ALL_CAPABILITIES } from "../../src/cdf/emulator/access.js";
import { opened } from "../compatibility/samples.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { ref } from "../support/graph.js";
import { GraphWorld } from "../support/graph-world.js";
import { queueOf } from "../support/reviewing.js";
import { quotingLines, readableInRaw } from "../support/stored-text.js";
import { STATE, World } from "../support/world.js";

const DAY = 24 * 60;
const SECRET = /Marchbanks/;

/** A name stands in a quote of `quoted`, in the failure of `failed`, and in the rejected first answer for `rejected`. */
async function worldWithNames(extraction = {}) {
  const properties = [{ property: "component" }, { property: "priority" }];
  const config = { processing: { maxAttempts: 1 }, extraction: { properties, evidence: "record", ...extraction } };
  const world = new World({ config });
  quotingLines(world.model);
  const { answer } = world.model;
  const rejected = ["Marchbanks"];
  world.model.answer = (text) => (text.startsWith("ask") ? { priority: rejected.pop() ?? null } : answer(text));
  world.put({
    quoted: "Marchbanks changed component=seal",
    failed: "priority=Marchbanks",
    rejected: "ask Marchbanks",
    other: "component=fan",
  });
  await world.call();
  return world.later();
}
const NAMED = ["quoted", "failed", "rejected"];

async function shownBy(world) {
  const folder = scratch();
  const run = async (line) => {
    const { code, stdout, stderr } = await cli(line.split(" "), { ...ioOf(world), cwd: folder.cwd });
    expect([line, code, stderr]).toEqual([line, 0, expect.any(String)]);
    return stdout;
  };
  const shown = [await run("failures --json")];
  for (const id of NAMED) shown.push(await run(`explain plant:${id} --json`));
  await run("export --out all.jsonl");
  await run("report last --out run.html");
  return [...shown, folder.read("all.jsonl"), folder.read("run.html")];
}

const withRights = (world, changes) => {
  const capabilities = ALL_CAPABILITIES.filter((one) => !Object.keys(one).some((acl) => acl in changes[0]));
  return {
    env: { ...world.project.env, CDF_TOKEN: world.project.issueToken({ capabilities: [...capabilities, ...changes] }) },
  };
};

it("shows quotes, rejections and failure messages while their text is there", async () => {
  const shown = await shownBy(await worldWithNames());
  const [failures, quoted, failed, rejected] = shown.slice(0, 4).map((json) => JSON.parse(json));
  expect(failures.causes[0].failures[0].message).toMatch(SECRET);
  expect(quoted.properties[0].answer.evidence).toMatchObject([{ quote: "Marchbanks changed component=seal" }]);
  expect(failed.properties[1].failure.message).toMatch(SECRET);
  expect(rejected.properties[1].answer.rejection).toMatch(SECRET);
});

describe.each([
  ["deleted", (world) => NAMED.map((id) => world.remove(id))],
  ["edited", (world) => world.put(Object.fromEntries(NAMED.map((id) => [id, "component=seal"])))],
  ["emptied", (world) => world.put(Object.fromEntries(NAMED.map((id) => [id, { description: null }])))],
  ["masked", (world) => world.configure({ extraction: { redact: ["March\\w+"] } })],
])("a text that is %s", (_how, remove) => {
  it.each([undefined, "provenance"])(
    "is not shown again, and is gone within a day (%s)",
    async (provenanceProperty) => {
      const world = await worldWithNames({ provenanceProperty });
      remove(world);
      expect((await shownBy(world)).join()).not.toMatch(SECRET);
      expect(await world.later(DAY).call()).toMatchObject({ status: "success" });
      expect(JSON.stringify([world.model.requests, world.get("quoted")?.provenance])).not.toMatch(SECRET);
      expect(readableInRaw(world)).not.toMatch(SECRET);
    },
  );
});

describe("a value in free text", () => {
  async function worldWithValue() {
    const world = new World({ config: { extraction: { properties: ["component", "tags"] } } });
    world.put({ quoted: "component=Marchbanks tags=seal,Marchbanks", other: "component=fan" });
    await world.call();
    expect(readableInRaw(world)).toMatch(SECRET);
    world.model.answer = () => ({ tags: ["seal"] });
    return world.later();
  }

  it.each([
    ["deleted", (world) => world.remove("quoted")],
    ["masked", (world) => world.configure({ extraction: { redact: ["March\\w+"] } })],
  ])("is not shown once its text is %s, and is gone within a day", async (_how, remove) => {
    const world = await worldWithValue();
    remove(world);
    expect((await shownBy(world)).join()).not.toMatch(SECRET);
    expect(await world.later(DAY).call()).toMatchObject({ status: "success" });
    expect(readableInRaw(world)).not.toMatch(SECRET);
  });

  it("is told from a code that a pattern happens to match", async () => {
    const properties = [{ property: "component", allowedValues: ["Marchbanks"] }];
    const world = new World({ config: { extraction: { properties, redact: ["March\\w+"] } } });
    world.put({ coded: { description: "a text", component: "Marchbanks" } });
    await world.call();
    expect((await cli(["explain", "plant:coded", "--json"], ioOf(world))).json.properties[0].value).toBe("Marchbanks");
  });
});

it("takes a quote out of the provenance where the value stays", async () => {
  const properties = [{ property: "component", writeMode: "add_new_only" }];
  const world = await worldWithNames({ provenanceProperty: "provenance", properties });
  expect(world.get("quoted").provenance.component[0].quote).toMatch(SECRET);
  world.put({ quoted: "Someone changed it" });
  await world.call();
  expect([world.model.asked, world.get("quoted").provenance.component]).toMatchObject([
    [],
    [{ value: "seal", quote: null }],
  ]);
});

describe("the row of a deleted node", () => {
  it("keeps its codes for 30 days, should the node come back", async () => {
    const world = await worldWithNames({ properties: [{ property: "component", allowedValues: ["seal", "fan"] }] });
    for (const id of ["quoted", "other"]) world.remove(id);
    await world.later(DAY).call();
    world.later(29 * DAY).put({ other: "component=fan" });
    await world.call();
    expect([world.model.asked, world.get("other").component, world.row("quoted")]).toEqual([
      [],
      "fan",
      expect.anything(),
    ]);
    await world.later(2 * DAY).call();
    expect([world.row("quoted"), world.row("other").deleted_since]).toEqual([undefined, undefined]);
  });

  it("is not that of a node which the identity cannot see", async () => {
    const world = await worldWithNames();
    const before = world.row("quoted");
    const scope = { spaceIdScope: { spaceIds: ["elsewhere"] } };
    for (const days of [1, 40])
      await world
        .later(days * DAY)
        .call({}, withRights(world, [{ dataModelInstancesAcl: { actions: ["READ"], scope } }]));
    expect([world.metadata().clean_up.has_no_quotes, world.row("quoted")]).toEqual([true, before]);
    await world.later().call({ retryFailed: false });
    expect([world.model.asked, world.failure("failed").parked]).toEqual([[], true]);
  });
});

describe("a file", () => {
  async function worldWithFile() {
    const world = new GraphWorld(["description", "files.$content"], {
      extraction: { provenanceProperty: "provenance" },
    });
    quotingLines(world.model);
    for (const id of ["reports/a", "reports/b"]) world.file(id, `Marchbanks changed component=seal in ${id}`);
    world.put({
      a: { description: "a", files: [ref("reports/a")] },
      b: { description: "b", files: [ref("reports/b")] },
    });
    await world.call();
    return world;
  }
  const copiesIn = (world) => Object.values(world.table("_files")).map(({ file }) => file);

  it("is quoted to those who may read it, and never in RAW", async () => {
    const world = await worldWithFile();
    const { items, decide } = await queueOf(world.later(), { audit: 2 });
    await decide(
      (await items()).find(({ records }) => records[0] === "plant:b"),
      { kind: "confirm" },
    );
    expect(world.get("a").provenance.component).toMatchObject([{ quote: expect.stringMatching(SECRET) }]);
    expect((await cli(["explain", "plant:a"], ioOf(world))).stdout).toMatch(/Evidence +"Marchbanks/);
    expect(readableInRaw(world)).not.toMatch(SECRET);
  });

  it("is not quoted by a failure or a rejection in RAW", async () => {
    const world = new GraphWorld(["description", "files.$content"], { extraction: { properties: ["priority"] } });
    const rejected = ["Marchbanks"];
    world.model.answer = (text) => ({ priority: text.includes("twice") ? "Marchbanks" : (rejected.pop() ?? null) });
    for (const id of ["once", "twice"]) {
      world.file(`reports/${id}`, `Marchbanks rang ${id}`);
      world.put({ [id]: { description: id, files: [ref(`reports/${id}`)] } });
    }
    expect(await world.call()).toMatchObject({ failed: 1 });
    expect([rejected, world.failure("twice").properties.priority.cause]).toEqual([[], "invalid_value"]);
    expect(readableInRaw(world)).not.toMatch(SECRET);
  });

  it("loses its copy within a day of its deletion, and all do at a clearHistory", async () => {
    const world = await worldWithFile();
    world.remove("reports/a");
    await world.later(DAY).call();
    expect([copiesIn(world), JSON.stringify(world.get("a"))]).toEqual([
      ["plant:reports/b"],
      expect.not.stringMatching(SECRET),
    ]);
    world.remove("b");
    await world.later().call({ resetState: true, clearHistory: true });
    expect(copiesIn(world)).toEqual([]);
  });
});

describe("what an earlier release stored", () => {
  const GONE = ["failed", "audit-wrong", "audit-right", "with-file", "new-report", "coded-file", "coded-report"];
  const quotesIn = (rows) => JSON.stringify(rows).match(/"quote":"[^"]+/g) ?? [];

  it("loses its quotes and deleted texts at the first run, and no decision", async () => {
    const world = opened("format-2-full.db");
    const decisions = Object.values(world.table("_reviews")).map(({ provenance_before, ...rest }) => rest);
    expect(readableInRaw(world)).toMatch(/Pemberton/);
    for (const id of GONE) world.remove(id);
    expect(await world.call()).toMatchObject({ status: "success", asked: 0 });
    expect([quotesIn([world.table(), world.table("_reviews")]), world.table("_files")]).toEqual([[], {}]);
    expect(JSON.stringify(world.table("_failures"))).not.toMatch(/Pemberton/);
    expect(Object.values(world.table("_reviews"))).toMatchObject(decisions);
  });

  it.each([
    ["a run", () => ({})],
    [
      "a run with learnFrom removed",
      (world) => world.configure({ extraction: { properties: [{ property: "component" }] } }),
    ],
    ["a run with _learning deleted", (world) => world.deleteRow("_learning")],
    ["a clearHistory", () => ({ resetState: true, clearHistory: true })],
  ])("has no text of a coded record or its file after %s", async (_what, prepare) => {
    const world = opened("format-2-full.db");
    const texts = ["Quillfeather", world.get("coded-3").description];
    const stored = () => texts.filter((text) => readableInRaw(world).includes(text));
    expect(stored()).toEqual(texts);
    expect(await world.call(prepare(world))).toMatchObject({ status: "success" });
    expect(stored()).toEqual([]);
  });

  it("is left to a reviewer where the function may not write decisions", async () => {
    const world = opened("format-2-full.db");
    for (const id of GONE) world.remove(id);
    const tables = ["", "_failures", "_runs", "_files", "_waiting"].map((suffix) => `extraction_state${suffix}`);
    const scope = { tableScope: { dbsToTables: { ai_extractor_state: { tables } } } };
    const rights = [{ rawAcl: { actions: ["READ"], scope: { all: {} } } }, { rawAcl: { actions: ["WRITE"], scope } }];
    const { status, warnings } = await world.call({}, withRights(world, rights));
    expect([status, warnings, quotesIn(world.table())]).toEqual([
      "success",
      expect.arrayContaining([expect.stringContaining('start "review" once')]),
      [],
    ]);
    await queueOf(world);
    expect(quotesIn(world.table("_reviews"))).toEqual([]);
  });
});

describe("its cost", () => {
  it("falls on one run a day", async () => {
    const world = await worldWithNames();
    const requestsAfter = async (minutes) => (await world.later(minutes).call()) && world.requests.length;
    await requestsAfter(10);
    const idle = await requestsAfter(10);
    expect(idle).toBeLessThanOrEqual(13);
    expect(await requestsAfter(DAY)).toBeGreaterThan(idle);
    expect([await requestsAfter(10), await requestsAfter(19 * 60)]).toEqual([idle, idle]);
  });

  it("takes at most half of a run, and the next goes on where it stopped", async () => {
    const world = await worldWithNames();
    const row = world.row("other");
    for (let start = 0; start < 12_000; start += 4000) {
      const items = Array.from({ length: 4000 }, (_, index) => `old-${start + index}`).map((id) => ({
        key: `archive:${id}`,
        columns: { ...row, instance_space: "archive", instance_external_id: id, properties: {} },
      }));
      world.project.api("POST", `${STATE}/rows`, { items });
    }
    world.remove("rejected");
    world.intercept = async ({ method, path, query }, send) => {
      if (method === "GET" && path === `${STATE}/rows` && query.get("columns") !== "digest")
        await world.clock.sleep(4000);
      return send();
    };
    world.later(DAY);
    let runs = 0;
    do {
      world.put({ [`new-${++runs}`]: `component=part${runs}` });
      expect(await world.later().call({ maxRuntimeSeconds: 40 })).toMatchObject({ updated: 1, warnings: [] });
    } while (world.metadata().clean_up.step !== undefined && runs < 10);
    expect([runs, world.row("rejected").properties.priority.rejection]).toEqual([4, undefined]);
  });
});
