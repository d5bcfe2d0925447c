import { describe, expect, it } from "vitest";
import { viewId } from "../support/data-model.js";
import { errorReply, never, STATE, World } from "../support/world.js";

const PROPERTIES = [
  { property: "component", writeMode: "overwrite" },
  { property: "tags", writeMode: "append" },
  { property: "priority" },
];
const TEXT = "component=seal tags=x,y priority=2";
const isApply = ({ path }) => path === "/models/instances";
const storesRow = (status) => (request) =>
  request.path === `${STATE}/rows` && request.body?.items[0].columns.properties?.component.status === status;

function oneRecord(quirks = {}) {
  const world = new World({ config: { extraction: { properties: PROPERTIES } }, quirks });
  world.put({ a: { description: TEXT, component: "old", tags: ["theirs"] } });
  return world;
}

/** Runs `edit` once: while the model thinks, or in the gap between our last read and our write. */
function editOnce(world, moment, edit) {
  let isDone = false;
  const once = () => {
    if (!isDone) edit();
    isDone = true;
  };
  if (moment === "asking") world.model.reply = once;
  else {
    world.intercept = (request, send) => {
      if (isApply(request)) once();
      return send();
    };
  }
}

describe.each([
  ["asking", {}],
  ["writing", { skippedItems: "absent" }],
  ["writing", { skippedItems: "unmodified" }],
])("an edit while we are %s %j", (moment, quirks) => {
  it("of something else costs no second question", async () => {
    const world = oneRecord(quirks);
    editOnce(world, moment, () => world.put({ a: { site: "north" } }));
    await world.call();
    expect([world.get("a"), world.model.asked]).toMatchObject([
      { site: "north", component: "seal", priority: 2 },
      [TEXT],
    ]);
  });

  it("of the targets stands, and append merges into the new list", async () => {
    const world = oneRecord(quirks);
    editOnce(world, moment, () => world.put({ a: { component: "mine", priority: 9, tags: ["y", "new"] } }));
    await world.call();
    await world.call();
    expect([world.get("a"), world.model.asked]).toMatchObject([
      { component: "mine", priority: 9, tags: ["y", "new", "x"] },
      [TEXT],
    ]);
  });

  it("of the text drops the answer", async () => {
    const world = oneRecord(quirks);
    editOnce(world, moment, () => world.put({ a: "tags=z," }));
    await world.call();
    await world.later().call();
    expect(world.get("a")).toEqual({ description: "tags=z,", component: "old", tags: ["theirs", "z"] });
  });

  it("that deletes the node leaves it deleted", async () => {
    const world = oneRecord(quirks);
    editOnce(world, moment, () => world.remove("a"));
    expect(await world.call()).toMatchObject({ status: "success", updated: 0, failed: 0 });
    expect(world.node("a")).toBeUndefined();
  });
});

describe("where existingVersion would not stop a revival", () => {
  const quirks = { existingVersionPreventsRevival: false };

  it("the read before the write does", async () => {
    const world = oneRecord(quirks);
    editOnce(world, "asking", () => world.remove("a"));
    await world.call();
    expect(world.node("a")).toBeUndefined();
  });

  it("WRITE_PROPERTIES closes the last gap, and the other records are written", async () => {
    const world = oneRecord(quirks);
    world.put({ b: "component=pump" });
    editOnce(world, "writing", () => world.remove("a"));
    const actions = {
      dataModelsAcl: ["READ"],
      dataModelInstancesAcl: ["READ", "WRITE_PROPERTIES"],
      rawAcl: ["READ", "WRITE"],
      extractionConfigsAcl: ["READ"],
    };
    const capabilities = Object.entries(actions).map(([acl, actions]) => ({ [acl]: { actions, scope: { all: {} } } }));
    const result = await world.call({}, { token: async () => world.project.issueToken({ capabilities }) });
    expect([result.status, world.node("a"), world.get("b").component]).toEqual(["success", undefined, "pump"]);
  });
});

describe("a kill", () => {
  it.each([
    ["after the answers are stored", storesRow("pending"), "after"],
    ["before the write", isApply, "before"],
    ["after the write", isApply, "after"],
    ["after the rows are marked", storesRow("success"), "after"],
  ])("%s costs no question, and appends nothing twice", async (_name, isFatal, when) => {
    const world = oneRecord();
    await world.killAt(isFatal, { when });
    await world.later().call();
    expect([world.get("a"), world.model.asked]).toMatchObject([
      { component: "seal", tags: ["theirs", "x", "y"], priority: 2 },
      [],
    ]);
    expect(world.row("a").properties.component).toMatchObject({
      status: "success",
      last_write: { before: "old", after: "seal" },
    });
  });

  it("after the write appends nothing twice even if the state is then deleted", async () => {
    const world = oneRecord();
    await world.killAt(isApply, { when: "after" });
    world.project.api("POST", "/raw/dbs/ai_extractor_state/tables/delete", { items: [{ name: "extraction_state" }] });
    await world.later().call();
    expect(world.get("a").tags).toEqual(["theirs", "x", "y"]);
  });

  it("before the write leaves a later edit standing", async () => {
    const world = oneRecord();
    await world.killAt(isApply);
    world.later().put({ a: { component: "mine" } });
    await world.call();
    expect([world.get("a"), world.model.asked]).toMatchObject([{ component: "mine", priority: 2 }, []]);
  });
});

describe("a write whose outcome is unknown", () => {
  it.each([
    ["a 502", () => errorReply(502)],
    ["a broken connection", () => Promise.reject(new Error("socket hang up"))],
    ["a stall", never],
  ])("after %s is resolved by reading", async (_name, fail) => {
    const world = oneRecord();
    world.intercept = async (request, send) => {
      const response = await send();
      return isApply(request) && world.applies.length === 1 ? fail() : response;
    };
    expect(await world.call()).toMatchObject({ status: "success", updated: 1, propertiesWritten: 3 });
    expect([world.node("a").version, world.get("a").tags]).toEqual([2, ["theirs", "x", "y"]]);
  });
});

describe("a conflict that fails the whole request", () => {
  it.each([400, 409])("with status %i is read again and written", async (status) => {
    const world = oneRecord();
    world.intercept = (request, send) =>
      isApply(request) && world.applies.length === 1
        ? errorReply(status, "A version conflict caused the ingest to fail.")
        : send();
    expect(await world.call()).toMatchObject({ updated: 1, failed: 0, asked: 1 });
  });
});

describe("a node that never holds still", () => {
  it("is listed as failed, and written later from the stored answer", async () => {
    const world = oneRecord();
    world.intercept = (request, send) => {
      if (isApply(request)) world.put({ a: { site: `visit ${world.applies.length}` } });
      return send();
    };
    expect(await world.call()).toMatchObject({ status: "success", failed: 1 });
    world.intercept = (_request, send) => send();
    expect(await world.later().call()).toMatchObject({ updated: 1, asked: 0 });
    expect(world.failure("a")).toBeUndefined();
  });
});

describe("a space that cannot be written to", () => {
  it("fails the call, names the space, and keeps no other space from being written", async () => {
    const world = oneRecord();
    const sources = [
      { source: { type: "view", ...viewId("WorkOrder") }, properties: { description: "component=pump" } },
    ];
    world.project.api("POST", "/models/spaces", { items: [{ space: "archive" }] });
    world.project.api("POST", "/models/instances", {
      items: [{ instanceType: "node", space: "archive", externalId: "old", sources }],
    });
    world.intercept = (request, send) =>
      isApply(request) && request.body.items.some(({ space }) => space === "archive") ? errorReply(403) : send();
    expect(await world.call()).toMatchObject({
      status: "failure",
      updated: 1,
      failed: 1,
      message: expect.stringContaining("WRITE_PROPERTIES on archive."),
    });
    world.intercept = (_request, send) => send();
    expect(await world.later().call()).toMatchObject({ status: "success", updated: 1, asked: 0 });
  });
});

describe("a value that CDF refuses", () => {
  const refusing = (word) => (request, send) =>
    isApply(request) && JSON.stringify(request.body).includes(word)
      ? errorReply(400, `Invalid value '${word}'`)
      : send();

  it("costs only itself, and is retried without the model", async () => {
    const world = oneRecord();
    world.putMany(20);
    world.put({ bad: "component=cursed priority=1 tags=t," });
    world.intercept = refusing("cursed");
    const result = await world.call();
    expect(result).toMatchObject({ status: "success", updated: 22, failed: 1 });
    expect(world.get("bad")).toEqual({ description: expect.any(String), priority: 1, tags: ["t"] });
    expect(world.failure("bad").properties).toEqual({
      component: { cause: "write_refused", message: expect.stringContaining("cursed") },
    });
    expect(JSON.stringify([result, world.logs, world.pipelineRuns()])).not.toContain("cursed");
    world.intercept = (_request, send) => send();
    await world.later().call();
    expect([world.get("bad").component, world.model.asked]).toEqual(["cursed", []]);
  });

  it("ends the call when it happens to every record", async () => {
    const world = new World({ config: { processing: { concurrency: 4 } } });
    world.putMany(400);
    world.intercept = refusing("part");
    expect(await world.call()).toMatchObject({
      status: "failure",
      message: expect.stringContaining("25 records in a row"),
    });
    const { length: askedFirst } = world.model.asked;
    expect(askedFirst).toBeLessThan(100);
    world.intercept = (_request, send) => send();
    expect(await world.later().call()).toMatchObject({ updated: 400, asked: 400 - askedFirst });
  });
});
