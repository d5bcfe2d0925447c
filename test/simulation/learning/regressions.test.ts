import { expect, test } from "vitest";
import { answerTo } from "../../pipeline/operate/operator.js";
import { CodedWorld, MODES } from "../../support/coded.js";
import { SPACE } from "../../support/data-model.js";
import { queueOf } from "../../support/reviewing.js";
import { errorReply } from "../../support/world.js";

const PROVENANCE = { extraction: { provenanceProperty: "provenance" } };
const CLEAR = { resetState: true, clearHistory: true };

/** Forty coded records, and ten that the first call answers. */
async function trained(property, { into = "mode", config } = {}) {
  const world = new CodedWorld({ property, config });
  const coded = world.add("coded", 40, { into });
  const fresh = world.add("new", 10);
  const result = await world.later().call();
  return { world: world.later(), coded, fresh, result };
}

test("a confidence goes with the value that a person corrects or clears", async () => {
  const { world } = await trained({ confidenceProperty: "sureness", protectManualEdits: true }, { config: PROVENANCE });
  const other = MODES.find((mode) => mode !== world.get("new-0").mode);
  world.put({ "new-0": { mode: other }, "new-1": { mode: null } });
  await world.later().call();
  expect([0, 1, 2].map((index) => typeof world.get(`new-${index}`).sureness)).toEqual([
    "undefined",
    "undefined",
    "number",
  ]);
  expect(world.get("new-0").mode).toBe(other);
  expect((await world.later().call(CLEAR)).learning[0]).toMatchObject({ coded: 40, corrected: 1 });
});

test("a confidence goes too where the call died between its write and the record of it", async () => {
  const { world } = await trained({ confidenceProperty: "sureness" });
  const [{ id, text }] = world.add("late", 1);
  await world.later().killAt(({ path }) => path === "/models/instances", { when: "after" });
  const mode = MODES.find((other) => other !== world.get(id).mode);
  world.put({ [id]: { description: `${text} again`, mode } });
  await world.later().call();
  expect(world.get(id)).toEqual({ description: `${text} again`, mode });
});

test.each([
  [
    "after",
    [
      [{}, CLEAR],
      [PROVENANCE, {}],
    ],
    15,
  ],
  ["with", [[PROVENANCE, CLEAR]], 15],
  [
    "a run before",
    [
      [PROVENANCE, {}],
      [{}, CLEAR],
    ],
    16,
  ],
])("our values do not train where the provenance comes %s a clearHistory", async (_when, steps, coded) => {
  const world = new CodedWorld({ property: { learnFrom: undefined } });
  world.useModel(1);
  world.add("new", 12);
  world.add("early", 1, { into: "mode" });
  await world.later().call();
  for (const [config, payload] of steps) {
    world.configure(config);
    await world.later().call(payload);
  }
  world.later().add("coded", 15, { into: "mode" });
  world.learn({});
  expect((await world.later().call()).learning[0].coded).toBe(coded);
});

test("the history is kept when the provenance comes with the clearHistory", async () => {
  const { world } = await trained({});
  world.configure(PROVENANCE);
  const { learning, warnings } = await world.call(CLEAR);
  expect([learning[0].coded, warnings]).toEqual([40, [expect.stringContaining("its history is kept")]]);
});

test("a record that a person has coded in another property gets that value, and is not audited", async () => {
  const { world, coded, result } = await trained({ learnFrom: "coded", minAccuracy: 0.99 }, { into: "coded" });
  expect([result.held, result.updated, world.shareRight(coded)]).toEqual([10, 40, 1]);
  world.put({ "new-0": { coded: "stuck" }, "new-1": { coded: "not allowed" } });
  await world.later().call();
  expect([world.get("new-0").mode, world.status("new-1")]).toEqual(["stuck", "held"]);
  expect(await (await queueOf(world, { audit: 50 })).items()).toHaveLength(9);
});

test("held values are written once nothing learns, through a kill", async () => {
  const { world, fresh } = await trained({ minAccuracy: 0.99 });
  world.useModel(1);
  world.learn({ learnFrom: undefined });
  await world.killAt(({ path }) => path === "/models/instances");
  await world.later().call();
  expect(world.written(fresh)).toEqual(fresh);
});

test("other people's columns outlast a release, a narrowed reset and an undo", async () => {
  const { world } = await trained({ minAccuracy: 0.99 });
  await world.call();
  world.putRow(`${SPACE}:new-0`, { ...world.row("new-0"), remark: "mine" });
  world.learn({});
  await world.later().call();
  expect(world.row("new-0")).toMatchObject({ remark: "mine", properties: { mode: { status: "success" } } });
  await answerTo(world.later(), "undo last");
  await answerTo(world.later(), "state reset --property mode --yes");
  expect(world.row("new-0")).toMatchObject({
    remark: "mine",
    properties: { mode: { status: "undone", generation: "reset" } },
  });
});

test("a correction is still no check once the run that it corrected is undone", async () => {
  const { world, result } = await trained();
  world.put({ "new-0": { mode: MODES.find((mode) => mode !== world.get("new-0").mode) } });
  await answerTo(world.later(), `undo ${result.runId}`);
  world.put({ "new-1": { mode: MODES[0] } });
  expect((await world.later().call({ resetState: true })).learning[0]).toMatchObject({ coded: 41, corrected: 1 });
});

test("labels that come while a training on too few is unfinished are used by the next call", async () => {
  const world = new CodedWorld();
  world.add("coded", 8, { into: "mode" });
  const interrupt = new AbortController();
  const onProgress = ({ teaching }) => teaching?.stage === "fitting" && interrupt.abort();
  expect((await world.later().call({}, { onProgress, signal: interrupt.signal })).isTeaching).toBe(true);
  world.later().add("more", 20, { into: "mode" });
  expect(await world.later().call()).toMatchObject({ status: "success", learning: [{ coded: 28 }] });
});

test("a decision that landed just before its reviewer was cut off is no coded record once the text changes", async () => {
  const { world } = await trained({ minAccuracy: 0.999 });
  const queue = await queueOf(world);
  const [item] = await queue.items();
  const id = item.records[0].split(":")[1];
  const { intercept } = world;
  world.intercept = (request, send) =>
    world.get(id).mode && request.path.includes("_reviews") ? errorReply(403) : intercept(request, send);
  expect((await queue.decide(item, { kind: "confirm" })).status).toBe("failed");
  world.intercept = intercept;
  world.later().put({ [id]: { description: "pump of another kind" } });
  await queueOf(world.later());
  expect(world.get(id).mode).toBe(item.suggestion.value);
  expect((await world.later().call({ resetState: true })).learning[0].coded).toBe(40);
});

test("a correction that comes between a new answer and its write is no coded record", async () => {
  const { world } = await trained({ refreshOwnValues: true });
  const { description, mode } = world.get("new-0");
  const corrected = MODES.find((other) => other !== mode);
  world.put({ "new-0": { description: `${description} again` } });
  const { intercept } = world;
  world.intercept = (request, send) => {
    if (world.status("new-0") === "pending") world.put({ "new-0": { mode: corrected } });
    return intercept(request, send);
  };
  await world.later().call();
  expect(world.get("new-0").mode).toBe(corrected);
  expect((await world.later().call({ resetState: true })).learning[0]).toMatchObject({ coded: 40, corrected: 1 });
});
