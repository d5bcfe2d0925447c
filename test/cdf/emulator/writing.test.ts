import { describe, expect, test } from "vitest";
import { container, id, link, namesOf, node, plant, refusal, START, view } from "./plant.js";

const text = { type: "text" };

describe("values", () => {
  test.each([
    ["text", 5],
    ["text", "a\0b"],
    ["text", "half \ud800"],
    ["text", ["a"]],
    ["code", "æøå"],
    ["tags", "a"],
    ["tags", ["a", "b", "c", "d"]],
    ["tags", ["a", null]],
    ["tags", ["a".repeat(64_001), "b".repeat(64_000)]],
    ["kind", "Leak"],
    ["kind", "other"],
    ["kind", "constructor"],
    ["count", 2 ** 31],
    ["count", 1.5],
    ["count", "1"],
    ["big", 2n ** 63n],
    ["hours", 1e39],
    ["done", "true"],
    ["day", "2026-02-30"],
    ["day", "0000-01-01"],
    ["start", "2026-01-01"],
    ["start", "2026-01-01T10:00:00.1234Z"],
    ["start", START],
    ["extra", "text"],
    ["extra", { note: "x".repeat(10_241) }],
    ["extra", Object.fromEntries(Array.from({ length: 257 }, (_, index) => [index, 1]))],
    ["parent", "a"],
  ])("a bad %s fails the whole request (%#)", (name, value) => {
    const { apply, list } = plant();
    expect(refusal(() => apply([node("good", { text: "ok" }), node("bad", { [name]: value })]))).toMatch(
      `400 Invalid value for property '${name}'`,
    );
    expect(list().items).toEqual([]);
  });

  test.each([
    ["code", "æø", "æø"],
    ["text", 'a "pump" 😀', 'a "pump" 😀'],
    ["start", "2026-01-01T10:00:00.000Z", "2026-01-01T10:00:00+00:00"],
    ["start", "2026-01-01T12:00:00.5+02:00", "2026-01-01T10:00:00.500+00:00"],
    ["start", "2026-01-01T10:00:00", "2026-01-01T10:00:00+00:00"],
    ["hours", 16_777_217, 16_777_216],
    ["hours", 0.1, 0.1],
    ["done", false, false],
    ["tags", [], []],
  ])("%s %j reads back as %j, and writing it again changes nothing", (name, value, expected) => {
    const { apply, values } = plant();
    apply([node("a", { [name]: value })]);
    expect(values("a")).toEqual({ [name]: expected });
    expect(apply([node("a", { [name]: value })])[0].wasModified).toBe(false);
  });

  test("an int64 past 2^53 stays exact", () => {
    const { apply, send } = plant();
    apply([node("a", { big: 9007199254740993n, text: "x: 9007199254740993" })]);
    const { body } = send("POST", "/models/instances/list", { sources: [{ source: view("Order") }] });
    expect(body).toContain('{"text":"x: 9007199254740993","big":9007199254740993}');
  });
});

describe("apply", () => {
  test("it patches, clears with null, and resets with replace", () => {
    const { apply, values } = plant();
    apply([node("a", { text: "t", count: 1, done: true })]);
    apply([node("a", { count: 2, done: null })]);
    expect(values("a")).toEqual({ text: "t", count: 2 });
    apply([node("a", { code: "c" })], { replace: true });
    expect(values("a")).toEqual({ code: "c" });
  });

  test("its items share a timestamp, and a no-op keeps version and time", () => {
    const { apply, time } = plant();
    apply([node("a", { extra: { x: 1, y: 2 } })]);
    time.now += 5;
    expect(apply([node("c", {}), node("a", { extra: { y: 2, x: 1 } }), node("b", {})])).toMatchObject([
      { externalId: "c", version: 1, wasModified: true, lastUpdatedTime: START + 5 },
      { externalId: "a", version: 1, wasModified: false, lastUpdatedTime: START },
      { externalId: "b", version: 1, wasModified: true, lastUpdatedTime: START + 5 },
    ]);
  });

  test("backdated writes carry an earlier time, and only they", () => {
    const { apply, project } = plant();
    expect(project.backdated(900, () => apply([node("a", {})]))[0].lastUpdatedTime).toBe(START - 900);
    expect(apply([node("b", {})])[0].lastUpdatedTime).toBe(START);
  });

  test.each([
    [[node("a", {}), node("a", {})], "Duplicate node externalIds for space 'site' present in request"],
    [Array.from({ length: 1001 }, (_, index) => id(`n${index}`)), "between 1 and 1000"],
    [[], "between 1 and 1000"],
    [[id("x".repeat(257))], "externalId"],
    [[id("a", "nowhere")], "spaces do not exist"],
    [[node("a", { colour: 1 })], "'colour' does not exist"],
    [[node("a", {}, view("Missing"))], "One or more views do not exist"],
    [[{ ...id("a"), instanceType: "edge" }], "an edge needs a type, a startNode and an endNode"],
  ])("it refuses a malformed request (%#)", (items, words) => {
    expect(refusal(() => plant().apply(items))).toMatch(new RegExp(`^400 .*${words}`));
  });

  test("required, default and immutable properties are honoured", () => {
    const { define, apply, values } = plant({ immutableStatus: 409 });
    define("Strict", {
      needed: { type: text, nullable: false },
      fixed: { type: text, immutable: true },
      usual: { type: text, defaultValue: "u" },
    });
    const write = (properties) => refusal(() => apply([node("a", properties, view("Strict"))]));
    expect(write({ fixed: "f" })).toMatch(/^400 Missing value .*'needed'/);
    expect(write({ needed: "n", fixed: "f" })).toBe("accepted");
    expect(write({ needed: null })).toBe("400 Invalid value for non-nullable property 'needed'. Value cannot be null.");
    expect(write({ fixed: "f" })).toBe("accepted");
    expect(write({ fixed: "g" })).toBe("409 Cannot update immutable property 'model.Strict.fixed'.");
    expect(values("a", "Strict")).toEqual({ needed: "n", fixed: "f", usual: "u" });
  });

  test("a container needs data in those that it requires", () => {
    const { define, apply } = plant();
    const constraints = { order: { constraintType: "requires", require: container("Order") } };
    define("Note", { note: { type: text } }, { constraints });
    const note = node("a", { note: "n" }, container("Note"));
    expect(refusal(() => apply([note]))).toMatch(/^400 .*requires data in container 'model:Order'/);
    apply([node("a", { text: "t" })]);
    expect(apply([note])[0].version).toBe(2);
  });

  test("an invented reference creates a node, unless told not to", () => {
    const { apply, list } = plant();
    const strictly = { autoCreateDirectRelations: false };
    expect(refusal(() => apply([node("a", { parent: link("p") })], strictly))).toMatch(/^400 .*'site:p' does not/);
    apply([node("a", { parent: link("b") }), node("b", {})], strictly);
    apply([node("a", { parent: link("p") })]);
    expect(namesOf(list().items)).toEqual(["a", "b", "p"]);
  });
});

describe("existingVersion", () => {
  const at = (existingVersion, name = "a") => ({ ...node(name, { text: "mine" }), existingVersion });
  const edited = (quirks) => {
    const world = plant(quirks);
    for (const text of ["first", "second"]) world.apply([node("a", { text })]);
    return world;
  };

  test.each([409, 400])("a stale write fails with %i, and a current one passes", (conflictStatus) => {
    const { apply } = edited({ conflictStatus });
    for (const stale of [0, 1]) {
      expect(refusal(() => apply([at(stale)]))).toBe(`${conflictStatus} A version conflict caused the ingest to fail.`);
    }
    expect(apply([at(2), at(0, "new")]).map(({ version }) => version)).toEqual([3, 1]);
  });

  test.each([
    ["absent", [{ externalId: "b" }]],
    ["unmodified", [{ externalId: "a", version: 2, wasModified: false }, { externalId: "b" }]],
  ])("a skipped item is %s", (skippedItems, expected) => {
    const { apply, values } = edited({ skippedItems });
    expect(apply([at(1), at(0, "b")], { skipOnVersionConflict: true })).toMatchObject(expected);
    expect(values("a")).toEqual({ text: "second" });
  });

  test.each([
    [true, undefined],
    [false, { text: "mine" }],
  ])("when preventing revival is %s, a write after a delete leaves %j", (existingVersionPreventsRevival, expected) => {
    const { apply, remove, values } = edited({ existingVersionPreventsRevival });
    remove("a");
    apply([at(2)], { skipOnVersionConflict: true });
    expect(values("a")).toEqual(expected);
  });

  test("without it, a write revives a deleted node, but not its values", () => {
    const { apply, remove, values } = edited();
    expect(namesOf(remove("a", "unknown"))).toEqual(["a"]);
    expect(apply([node("a", { count: 1 })])[0].version).toBe(4);
    expect(values("a")).toEqual({ count: 1 });
  });
});
