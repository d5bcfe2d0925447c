import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { container, id, link, namesOf, node, plant, property, refusal, START, UPDATED, view } from "./plant.js";

const on = (operator, name, fields = {}) => ({ [operator]: { property: property(name), ...fields } });

function orders(quirks) {
  const world = plant(quirks);
  world.apply([
    node("a", { text: "pump leak", tags: ["x", "y"], count: 1, done: true, start: "2026-01-01T12:00:00+02:00" }),
    node("b", { text: "", tags: [], count: 2, hours: 0.1, parent: link("a"), start: "2026-01-01T10:30:00Z" }),
    node("c", { tags: ["y"], done: false, start: "2026-01-01T08:00:00Z", end: "2026-01-01T09:00:00Z" }),
    id("bare"),
  ]);
  return world;
}

describe("filters", () => {
  test.each([
    [{ matchAll: {} }, "a b c bare"],
    [{ hasData: [view("Order")] }, "a b c"],
    [{ not: { hasData: [container("Order")] } }, "bare"],
    [on("equals", "done", { value: false }), "c"],
    [on("equals", "hours", { value: 0.1 }), "b"],
    [on("equals", "parent", { value: link("a") }), "b"],
    [on("equals", "tags", { value: ["y"] }), "c"],
    [on("equals", "text", { value: "' OR 1=1 --" }), ""],
    [{ not: on("equals", "count", { value: 1 }) }, "b c bare"],
    [on("in", "count", { values: [2, 3] }), "b"],
    [on("in", "parent", { values: [["site", "a"]] }), "b"],
    [on("containsAny", "tags", { values: ["y", "z"] }), "a c"],
    [on("containsAll", "tags", { values: ["y", "x"] }), "a"],
    [on("prefix", "text", { value: "pump" }), "a"],
    [on("prefix", "tags", { value: ["x"] }), "a"],
    [on("exists", "text"), "a b"],
    [on("range", "start", { gt: "2026-01-01T11:00:00+01:00" }), "b"],
    [{ range: { property: ["node", "externalId"], gte: "b", lt: "c" } }, "b bare"],
    [{ equals: { property: ["model", "Order", "count"], value: 2 } }, "b"],
    [{ or: [on("equals", "count", { value: 1 }), { range: { property: UPDATED, gt: START } }] }, "a"],
    [{ or: Array.from({ length: 1500 }, (_, n) => on("equals", "count", { value: n + 2 })) }, "b"],
    [{ nested: { scope: property("parent"), filter: on("equals", "done", { value: true }) } }, "b"],
    [
      { overlaps: { startProperty: property("start"), endProperty: property("end"), gt: "2026-01-01T09:00:00Z" } },
      "a b",
    ],
    [{ instanceReferences: [link("c"), link("unknown")] }, "c"],
  ])("each finds its nodes (%#)", (filter, expected) => {
    expect(orders().listAll({ filter }).join(" ")).toBe(expected);
  });

  test.each([
    [{ like: {} }, "Unknown filter operator"],
    [{}, "exactly one operator"],
    [on("exists", "colour"), "'colour' does not exist"],
    [on("equals", "count", { value: "1" }), "Invalid filter value"],
    [on("containsAny", "text", { values: ["a"] }), "not a list"],
    [on("in", "count", { values: Array(1001).fill(1) }), "1000"],
    [on("range", "count"), "at least one"],
    [{ range: { property: UPDATED, gte: "2026-01-01T00:00:00Z" } }, "Invalid filter value"],
    [{ hasData: [view("Missing")] }, "One or more views do not exist"],
  ])("a bad one is refused (%#)", (filter, words) => {
    expect(refusal(() => orders().list({ filter }))).toMatch(new RegExp(`^400 .*${words}`));
  });

  test("the unknown behaviours can go the other way", () => {
    const { listAll } = orders({ existsMatchesEmpty: false, isoRangeBounds: "accepted", rangeOnIds: "refused" });
    expect(listAll({ filter: on("exists", "text") })).toEqual(["a"]);
    expect(listAll({ filter: on("exists", "tags") })).toEqual(["a", "c"]);
    expect(listAll({ filter: { range: { property: UPDATED, gte: "2026-01-01T00:00:00Z" } } })).toHaveLength(4);
    expect(refusal(() => listAll({ filter: { range: { property: ["node", "space"], gt: "a" } } }))).toMatch(/^400/);
  });
});

describe("paging", () => {
  test("sorting on lastUpdatedTime, a limit past 1000 and another query's cursor are refused", () => {
    const { list } = orders();
    expect(refusal(() => list({ sort: [{ property: UPDATED }] }))).toBe(
      "400 Invalid sort property '[node, lastUpdatedTime]'",
    );
    expect(refusal(() => list({ limit: 1001 }))).toMatch(/^400 .*limit/);
    const cursor = list({ limit: 1 }).nextCursor;
    expect(refusal(() => list({ cursor, filter: { matchAll: {} } }))).toMatch(/^400 .*another query/);
    expect(refusal(() => list({ cursor: "nonsense" }))).toBe("400 Invalid cursor.");
  });

  test("a time range gives each of its nodes once, in id order, in a project of several index blocks", () => {
    const { apply, time, listAll } = plant();
    const names = Array.from({ length: 9000 }, (_, index) => `n${index}`);
    for (let start = 0; start < names.length; start += 1000) {
      apply(names.slice(start, start + 1000).map((name) => id(name)));
    }
    const edited = names.filter((_, index) => index % 13 === 0);
    time.now += 10;
    apply(edited.toReversed().map((name) => node(name, {})));
    const within = (bounds, limit) => listAll({ filter: { range: { property: UPDATED, ...bounds } }, limit });
    expect(within({ gt: START }, 97)).toEqual(edited);
    expect(within({ gte: START, lte: START + 10 }, 1000)).toEqual(names);
    expect(within({ lt: START + 10 }, 1000)).toHaveLength(names.length - edited.length);
    expect(within({ gt: START + 10 }, 1000)).toEqual([]);
  });

  test("any sort pages through ties and nulls without a gap", () => {
    const { apply, listAll } = plant();
    const counts = [2, null, 1, 2, null, 3, 1, 2];
    apply(counts.map((count, index) => node(`${index}`, { count })));
    const check = (isDescending, nullsFirst, limit) => {
      const rank = (count) => (count === null ? (nullsFirst ? -9 : 9) : count * (isDescending ? -1 : 1));
      const sort = [{ property: property("count"), direction: isDescending ? "descending" : "ascending", nullsFirst }];
      const expected = [...counts.keys()].sort((a, b) => rank(counts[a]) - rank(counts[b]));
      expect(listAll({ sort, limit }).map(Number)).toEqual(expected);
    };
    fc.assert(fc.property(fc.boolean(), fc.boolean(), fc.integer({ min: 1, max: 5 }), check), { seed: 1, numRuns: 40 });
  });

  test("a scrambled default order still gives every node once", () => {
    const filter = { range: { property: UPDATED, gte: 0 } };
    const names = orders({ defaultOrder: "scrambled" }).listAll({ limit: 1, filter });
    expect(names).not.toEqual(["a", "b", "c", "bare"]);
    expect(names.toSorted()).toEqual(["a", "b", "bare", "c"]);
  });
});

describe("sources", () => {
  test("on list and byids they hide a node without data in each", () => {
    const { define, apply, listAll, read } = orders();
    define("Result", { cause: { type: { type: "text" } } });
    apply([node("b", { cause: "wear" }, view("Result"))]);
    expect(listAll({ sources: [{ source: view("Order") }, { source: view("Result") }] })).toEqual(["b"]);
    expect(read("a", "Result")).toBeUndefined();
  });

  test.each([
    ["missingKey", {}],
    ["emptyObject", { model: { "Order/1": {} } }],
  ])("in a query they only project, with an empty view as %s", (emptyView, empty) => {
    const select = { sources: [{ source: view("Order"), properties: ["count"] }] };
    const { items, nextCursor } = orders({ emptyView }).post("/models/instances/query", {
      with: { all: { nodes: {}, limit: 10_000 }, first: { nodes: {}, limit: 1 } },
      select: { all: select, first: select },
    });
    const count = (count) => ({ model: { "Order/1": { count } } });
    expect(items.all.map(({ properties }) => properties)).toEqual([count(1), count(2), empty, empty]);
    expect(Object.keys(nextCursor)).toEqual(["first"]);
  });

  test("a view's own filter decides what it holds, and it inherits properties", () => {
    const { post, listAll, values } = orders();
    const filter = on("equals", "done", { value: true });
    post("/models/views", { items: [{ ...view("Done"), implements: [view("Order")], filter }] });
    expect(listAll({ sources: [{ source: view("Done") }] })).toEqual(["a"]);
    expect(values("a", "Done").text).toBe("pump leak");
  });

  test.each([
    ["allContainers", ["a"]],
    ["namedContainers", []],
  ])("a view needs data in all its containers, and a write through it fills %s", (viewWriteFills, expected) => {
    const { apply, listAll } = plant({ viewWriteFills });
    const core = (externalId) => ({ type: "view", space: "cdf_cdm", externalId, version: "v1" });
    apply([node("a", { name: "P-1" }, core("CogniteAsset")), node("b", { name: "x" }, core("CogniteDescribable"))]);
    expect(listAll({ sources: [{ source: core("CogniteAsset") }] })).toEqual(expected);
    expect(refusal(() => apply([node("a", { root: link("b") }, core("CogniteAsset"))]))).toMatch(/read-only/);
  });
});

describe("sync", () => {
  function feed({ post }, set = {}) {
    let cursor = null;
    return (changes = {}, top = {}) => {
      const page = post("/models/instances/sync", {
        with: { k: { nodes: { filter: { hasData: [view("Order")] } }, ...set, ...changes } },
        select: { k: { sources: [{ source: view("Order"), properties: ["*"] }] } },
        cursors: { k: cursor },
        ...top,
      });
      expect(page.nextCursor.k).toHaveLength(832);
      expect(page.nextCursor.k).not.toBe(cursor);
      cursor = page.nextCursor.k;
      return page.items.k;
    };
  }

  test.each([
    ["onePhase", ["a b", "c a", "", ""]],
    ["twoPhase", ["a b", "c", "a", ""]],
    ["noBackfill", ["", "a", "", ""]],
  ])("%s delivers a late commit made after its first page", (mode, expected) => {
    const world = orders();
    const next = feed(world, { mode, limit: 2 });
    const first = next();
    world.project.backdated(60_000, () => world.apply([node("a", { count: 5 })]));
    expect([first, next(), next(), next()].map((page) => namesOf(page).join(" "))).toEqual(expected);
  });

  test("a tombstone keeps its values, and deletes from before the sync are hidden unless asked for", () => {
    const world = orders();
    world.remove("c");
    const next = feed(world);
    expect(namesOf(next())).toEqual(["a", "b"]);
    world.time.now += 7;
    world.remove("b");
    const times = { deletedTime: START + 7, lastUpdatedTime: START + 7 };
    expect(next()).toMatchObject([{ version: 2, ...times, properties: { model: { "Order/1": { count: 2 } } } }]);
    expect(namesOf(feed(world, { skipAlreadyDeleted: false })())).toEqual(["a", "c", "b"]);
  });

  test("a cursor expires after three days", () => {
    const world = orders();
    const next = feed(world);
    next();
    world.time.now += 3 * 86_400_000 + 1;
    expect(refusal(next)).toMatch(/^400 Cursor has expired/);
    expect(next({}, { allowExpiredCursorsAndAcceptMissedDeletes: true })).toEqual([]);
  });

  test.each([
    ["refused", /^400/],
    ["continues", /accepted/],
  ])("a cursor with a changed filter: %s", (syncCursorWithChangedFilter, expected) => {
    const next = feed(orders({ syncCursorWithChangedFilter }));
    next();
    expect(refusal(() => next({ nodes: {} }))).toMatch(expected);
  });

  test.each([
    { limit: 2001 },
    { sort: [] },
    { backfillSort: [{ property: ["node", "space"] }] },
    { mode: "twoPhase", backfillSort: [{ property: property("count") }] },
  ])("%j is refused", (set) => {
    expect(refusal(feed(orders(), set))).toMatch(/^400/);
  });
});
