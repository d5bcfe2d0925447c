import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { userFolder } from "../support/user-folder.js";

const configOf = (about = "The part", more = "") => `llm: {provider: openai, model: gpt-4o}
spending: {prices: {input: 2, output: 8}}
extraction: {textProperty: text, properties: [{property: part, description: ${about}}]}
${more}`;
/** 120 distinct texts, each twice, and one row that has its value. */
const ORDERS = ["text,part", ...Array.from({ length: 240 }, (_, at) => `leak ${at % 120} part=p${at % 3},`), "x,fan"];

function folder(config = configOf(), rows = ORDERS) {
  const user = userFolder({ "in.csv": rows.join("\n"), "c.yaml": config });
  const json = async (command) => {
    const { code, stdout, stderr } = await user.run(`${command} in.csv --config c.yaml --json`);
    expect(code, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return { ...user, json, edit: (text) => writeFileSync(join(user.cwd, "c.yaml"), text) };
}

describe("preview FILE", () => {
  test("tries a few rows, estimates what extract then uses, and no answer is paid for twice", async () => {
    const { json, model, cwd } = folder();
    const { records, estimate, usage } = await json("preview");
    const asked = model.asked;
    expect(records).toHaveLength(10);
    expect(records[0].row).toMatch(/^line \d+$/);
    expect(records[0].properties).toMatchObject([{ before: null, after: records[0].inputs[0].text.slice(-2) }]);
    expect(estimate).toMatchObject({ records: 240, recordsToAsk: 120, modelCalls: 120, seconds: 4 });
    expect(existsSync(join(cwd, "in.extracted.csv"))).toBe(false);

    const second = await json("preview");
    asked.push(...model.asked);
    expect(second.estimate.recordsToAsk).toBe(110);
    const run = await json("extract");
    expect([...asked, ...model.asked]).toHaveLength(120);
    expect(run.pendingRows).toBe(0);
    expect((usage.cost + second.usage.cost + run.usage.cost) / estimate.cost).toBeCloseTo(1, 1);
    expect((await json("preview")).estimate.records).toBe(0);
  });

  test("the answers to a draft are not used, and a preview forgets no answer", async () => {
    const { json, model, edit } = folder(configOf("A draft"));
    await json("preview");
    edit(configOf("The part", "stateStore: {configVersion: v1}"));
    await json("extract");
    expect(model.asked).toHaveLength(120);
    edit(configOf("The part", "stateStore: {configVersion: v2}"));
    expect((await json("preview")).estimate.recordsToAsk).toBe(120);
    edit(configOf("The part", "stateStore: {configVersion: v1}"));
    await json("extract");
    expect(model.asked).toEqual([]);
  });

  test("--limit 0 needs no key, and llmBatchSize is suggested until it is set", async () => {
    const { run, json, edit } = folder();
    const { stdout, code } = await run("preview in.csv --config c.yaml --limit 0", { model: undefined });
    expect(code).toBe(0);
    expect(stdout).toMatch(/Model calls +about 120.*llmBatchSize: 10, it would take about 12 calls/s);
    const { batching } = (await json("preview --limit 0")).estimate;
    edit(configOf("The part", "processing: {llmBatchSize: 10}"));
    const { estimate } = await json("preview --limit 0");
    expect(estimate).toMatchObject({ modelCalls: 12, cost: batching.cost });
    expect(estimate.batching).toBeUndefined();
  });

  test("forecasts what is learned, and keeps the model's answers for a property that learns", async () => {
    const parts = ["pump", "valve", "fan"];
    const coded = Array.from(
      { length: 90 },
      (_, at) => `${parts[at % 3]} broke on day ${at} part=${parts[at % 3]},${parts[at % 3]}`,
    );
    const config = configOf("The part, learnFrom: true, minAccuracy: 0.8");
    const { json, model } = folder(config, ["text,part", ...coded, "pump broke on day 3 part=pump,", "strange hum,"]);
    const { estimate } = await json("preview");
    const asked = model.asked;
    expect(estimate.learning).toMatchObject([{ property: "part", values: 2, learned: 1, asked: 1 }]);
    expect(asked).toEqual(["strange hum"]);
    await json("extract");
    expect(model.asked).not.toContain("strange hum");
  });
});
