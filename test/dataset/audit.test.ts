import { expect } from "vitest";
import { describeNextStep } from "../../src/learn/calibration/basis.js";
import { describeMeasure } from "../../src/learn/index.js";
import { answered } from "../support/reviewing.js";
import { contract, NEEDS_STATE, otherThan } from "./contract.js";
import { FileDriver } from "./drivers.js";

const auditing = (title, scenario) => contract(title, { except: NEEDS_STATE }, scenario);
const truthfully = (data, rows) => answered(rows, (text) => data.truth.get(text));
const tickingOnly = (data, rows) =>
  rows.map((row) => (data.truth.get(row.text) === row.value ? { ...row, correct: "yes" } : row));
const idOf = ({ id }) => id.replace("plant:", "");
const undecided = (records, rows) => records.filter(({ id }) => !rows.some((row) => idOf(row) === id));

/** No coded records, so every answer of the model is held. */
async function allHeld(data, count, shareRight, options) {
  data.useModel(shareRight);
  data.learn({ minAccuracy: 0.9 });
  const records = data.add("new", count, options);
  await data.run();
  return records;
}

/** The coded records prove the accuracy, and the uncoded ones are written. */
async function allWritten(data, property = {}) {
  data.learn({ minAccuracy: 0.9, ...property });
  data.add("coded", 200, { into: "mode" });
  const records = data.add("new", 160);
  expect(await data.learning()).toMatchObject({ accuracy: { basis: "coded" } });
  expect(data.written(records).length).toBeGreaterThan(150);
  return records;
}

const withMisses = (rows) =>
  rows.map((row, index) => (index % 8 < 5 ? { ...row, correct: "yes" } : { ...row, rightValue: otherThan(row.value) }));

for (const property of [{}, { writeMode: "add_new_only" }, { writeMode: "overwrite" }, { protectManualEdits: true }]) {
  auditing(
    `an audit that contradicts the coded records withdraws our values, under ${JSON.stringify(property)}`,
    async (data) => {
      const records = await allWritten(data, property);
      const rows = withMisses(await data.sheet("--audit 80"));
      const { json } = await data.handIn(rows);
      const [edited, ...rest] = data.written(undecided(records, rows));
      data.edit(edited.id, { mode: otherThan(edited.mode) });
      const { learning, message, usage } = await data.run();

      const accuracy = { share: 0.625, checks: 80, basis: "audit", lowerBound: json.properties[0].accuracy.lowerBound };
      expect(learning).toMatchObject([{ accuracy, threshold: null }]);
      expect(describeMeasure(learning[0])).toMatch(/^The answers, held or not, are 62% right/);
      expect([message, usage.modelCalls]).toEqual([expect.stringContaining("withdrawn and held"), 0]);
      expect([data.written(rest), data.held(rest)]).toEqual([[], rest]);
      expect(data.get(edited.id).value).toBe(otherThan(edited.mode));
      expect(rows.map((row) => data.get(idOf(row)).value)).toEqual(rows.map((row) => row.rightValue || row.value));

      data.learn(property);
      await data.run();
      expect(data.written(rest)).toEqual(rest);
    },
  );
}

for (const property of [{}, { writeMode: "overwrite", refreshOwnValues: false }]) {
  auditing(
    `a value is withdrawn too where its text is reworded before the next run: ${JSON.stringify(property)}`,
    async (data) => {
      const records = await allWritten(data, property);
      const rows = withMisses(await data.sheet("--audit 80"));
      await data.handIn(rows);
      const [reworded] = data.written(undecided(records, rows));
      data.put([{ id: reworded.id, description: `${reworded.text} again` }]);
      await data.run();

      expect([data.written([reworded]), data.held([reworded])]).toEqual([[], [reworded]]);
    },
  );
}

auditing("an audit that agrees with the coded records gives the figure, and withdraws nothing", async (data) => {
  const records = await allWritten(data);
  const before = data.written(records);
  await data.handIn(truthfully(data, await data.sheet("--audit 60")));

  expect(await data.run()).toMatchObject({ status: "success", learning: [{ accuracy: { basis: "audit" } }] });
  const { stdout } = await data.driver.command(`eval ${data.driver.evalTarget}`);
  expect(stdout).toMatch(/measured on your coded records; a run states what the audit/);
  expect(data.written(before)).toEqual(before);
});

auditing("an audit that leaves minAccuracy open says so, and the values stay", async (data) => {
  const records = await allWritten(data);
  const rows = (await data.sheet("--audit 40")).map((row, index) =>
    index % 8 ? { ...row, correct: "yes" } : { ...row, rightValue: otherThan(row.value) },
  );
  const { json } = await data.handIn(rows);
  const [summary] = (await data.run()).learning;

  expect(describeNextStep(json.properties[0])).toContain("neither proves nor refutes minAccuracy 0.9");
  expect(describeMeasure(summary)).toMatch(/^What is written is 8\d% right .* neither proves nor refutes/);
  expect(data.written(undecided(records, rows)).length).toBeGreaterThan(100);
});

auditing("after a contradiction, the values that the audit supports stay, and the others go", async (data) => {
  data.learn({ minAccuracy: 0.9 });
  data.add("coded", 200, { into: "mode" });
  const records = data.add("new", 300);
  await data.run();
  // No code applies to these, whatever their texts say.
  const isOdd = ({ mode }) => mode === records[0].mode;
  const rows = (await data.sheet("--audit 200")).map((row) => ({
    ...row,
    correct: row.value === records[0].mode ? "no" : "yes",
  }));
  await data.handIn(rows);
  const { status, learning } = await data.run();
  const rest = undecided(records, rows);

  expect([status, learning[0].accuracy.basis]).toEqual(["success", "audit"]);
  expect(data.written(rest.filter(isOdd)).length).toBeLessThan(data.written(rest).length * 0.15);
  expect(data.written(rest.filter((one) => !isOdd(one))).length).toBeGreaterThan(rest.length / 2);
});

auditing("ticking the right rows and leaving the wrong ones blank releases nothing", async (data) => {
  const records = await allHeld(data, 160, 0.6);
  const rows = tickingOnly(data, await data.sheet("--audit 100"));
  const { json } = await data.handIn(rows);
  const ticked = rows.filter(({ correct }) => correct);
  const checks = rows.findLastIndex(({ correct }) => correct) + 1;

  expect(json.properties).toMatchObject([
    { accuracy: { checks, right: ticked.length }, skipped: checks - ticked.length, checksNeeded: null },
  ]);
  await data.run();
  expect(data.written(undecided(records, ticked))).toEqual([]);
  expect((await data.sheet("--audit 100")).map(idOf)).toEqual(rows.filter(({ correct }) => !correct).map(idOf));
});

auditing("a row that is skipped in the page counts as wrong until it is decided", async (data) => {
  await allHeld(data, 20, 1);
  const page = await data.serve("--audit 5");
  const { items } = await page.post("page", { filter: {}, limit: 5 });
  const confirm = async (...chosen) => {
    const decisions = chosen.map((at) => ({ id: `d${at}`, item: items[at].id, verdict: { kind: "confirm" } }));
    return (await page.post("decide", { decisions })).progress.properties[0];
  };

  expect(await confirm(0, 3)).toMatchObject({ accuracy: { checks: 4, right: 2 }, skipped: 2 });
  expect(await confirm(1, 2)).toMatchObject({ accuracy: { checks: 4, right: 4 }, skipped: 0 });
  await page.stop();
});

auditing("a skipped row that is then corrected by hand is not replaced by a fresh draw", async (data) => {
  await allHeld(data, 40, 1);
  const [first, skipped, third] = await data.sheet("--audit 10");
  await data.handIn(truthfully(data, [first, third]));
  data.edit(idOf(skipped), { mode: otherThan(skipped.value) });
  // More would make a file another export, which gets an audit of its own.
  data.add("late", data.driver instanceof FileDriver ? 1 : 40);
  await data.run();
  const { json } = await data.handIn(truthfully(data, await data.sheet("--audit 10")));

  expect(json.auditLeft).toBe(0);
  expect(json.properties[0].accuracy.right).toBe(10);
  expect(json.properties[0].skipped).toBe(1);
});

auditing("blank answers are drawn too, and do not make up for wrong values", async (data) => {
  data.useModel(1);
  data.learn({ minAccuracy: 0.9 });
  const records = data.add("new", 80);
  const valued = records.slice(0, 6).map(({ text }) => text);
  data.model.answer = (text) => ({ mode: valued.includes(text) ? data.truth.get(text) : null });
  await data.run();
  expect(await data.sheet()).toHaveLength(6);
  const rows = await data.sheet("--audit 70");

  expect(rows.filter(({ value }) => value === "").length).toBeGreaterThan(60);
  expect((await data.handIn(rows.map((row) => ({ ...row, correct: "no" })))).json.message).toContain("rightValue");
  const { json } = await data.handIn(rows.map((row) => ({ ...row, correct: "yes" })));
  expect(json.properties).toMatchObject([{ accuracy: { checks: 70, right: 70 } }]);
  expect(json.properties[0].checksNeeded).toBeGreaterThan(0);
});

auditing("an audit by cost draws the largest for certain, and states the accuracy of the records", async (data) => {
  data.useModel(1);
  data.learn({ minAccuracy: 0.9 });
  const records = data.add("new", 300);
  const dear = records.slice(0, 60);
  data.put(
    records.map(({ id }, index) => ({ id, cost: index < 3 ? 20_000 : index < 60 ? 2000 : index % 2 ? 1 : null })),
  );
  data.model.answer = (text) => ({
    mode: dear.some((one) => one.text === text) ? data.truth.get(text) : otherThan(data.truth.get(text)),
  });
  await data.run();
  const rows = await data.sheet("--audit 60 --by cost");
  const { json } = await data.handIn(truthfully(data, rows));

  expect(rows.map(idOf)).toEqual(expect.arrayContaining(["new-0", "new-1", "new-2"]));
  expect(undecided(dear, rows).length).toBeLessThan(25);
  // One record in five is right.
  const { accuracy } = json.properties[0];
  expect(accuracy.lowerBound).toBeLessThan(0.2);
  expect([accuracy.checks < 30, accuracy.checks + accuracy.uncounted]).toEqual([true, 60]);
  expect(describeMeasure((await data.run()).learning[0])).toContain(
    `${accuracy.uncounted} more that were drawn for their amounts count only for the totals`,
  );
  expect((await data.driver.review("--audit 5 --by site")).stderr).toContain("Use one of: ");
  expect((await data.driver.review("--by cost")).stderr).toContain("Add --audit");
});
