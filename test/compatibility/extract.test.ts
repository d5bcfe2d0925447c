import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cli, scratch } from "../support/cli.js";
import { ScriptedModel } from "../support/scripted-model.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { samplePath, withQuotes } from "./samples.js";

const FAILED_ROW = /^7,.*\r?\n/m;

/** Stands in for the model's endpoint and the hub. Its first request interrupts the command. */
async function tripwire() {
  const requests = [];
  const tripped = new AbortController();
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(401, { connection: "close" }).end();
    tripped.abort();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  return { requests, signal: tripped.signal, url: `http://127.0.0.1:${server.address().port}` };
}

/** The folder in which the release wrote NAME.csv and its answers, NAME.csv.db. */
async function folderOf(name, config, { isHosted }) {
  const folder = scratch();
  cpSync(samplePath("extract"), folder.cwd, { recursive: true });
  rmSync(join(folder.cwd, `${name}.csv`));
  const { requests, signal, url } = await tripwire();
  const env = { AI_EXTRACTOR_CACHE: join(folder.cwd, "cache"), HF_ENDPOINT: url };
  if (isHosted) env.OPENAI_BASE_URL = url;
  const argv = ["extract", "orders.csv", "--config", config, "--out", `${name}.csv`, "--json"];
  const extract = (io) => cli(argv, { cwd: folder.cwd, env, signal, ...io });
  return { ...folder, requests, extract, released: readFileSync(samplePath(`extract/${name}.csv`), "utf8") };
}

describe("the answers that the release's extract stored", () => {
  // The model is the one that the command picks, so a new default must still honour what the old default answered.
  it.each([
    ["default-local", false],
    ["default-hosted", true],
  ])("give the same %s.csv, time after time, with no question and no download", async (name, isHosted) => {
    const folder = await folderOf(name, "default.yaml", { isHosted });
    for (const _time of [1, 2]) {
      expect(await folder.extract()).toMatchObject({ code: 0, json: { asked: 0, usage: { modelCalls: 0 } } });
      expect([folder.requests, folder.read(`${name}.csv`)]).toEqual([[], folder.released]);
    }
  });

  it("of the earlier default model still count once a later release has run on them", async () => {
    const folder = await folderOf("default-hosted", "default.yaml", { isHosted: true });
    cpSync(samplePath("extract/default-hosted-format-2.csv.db"), join(folder.cwd, "default-hosted.csv.db"));
    folder.write("default-hosted.csv", folder.released);
    const argv = ["export", "default-hosted.csv", "--config", "default.yaml", "--out", "values.jsonl"];
    expect(await cli(argv, { cwd: folder.cwd })).toMatchObject({ code: 0 });
    expect(folder.read("values.jsonl")).toMatch(/"Part":"seal".*"PartSource":"model"/);
    expect(await folder.extract()).toMatchObject({ code: 0, json: { asked: 0, usage: { modelCalls: 0 } } });
    expect([folder.requests, folder.read("default-hosted.csv")]).toEqual([[], folder.released]);
  });

  it("hold for a model that the config names, with types, examples, evidence and redaction", async () => {
    const folder = await folderOf("named", "named.yaml", { isHosted: true });
    folder.write("orders.csv", folder.read("orders.csv").replace(FAILED_ROW, ""));
    expect(await folder.extract()).toMatchObject({ code: 0, json: { asked: 0, failedRows: 0, pendingRows: 0 } });
    const withoutErrors = folder.released.replace(FAILED_ROW, "").replace(/,(extractionError)?(\r?\n)/g, "$2");
    expect([folder.requests, folder.read("named.csv")]).toEqual([[], withoutErrors]);
  });

  it("leave only a failed property and a new row to ask about", async () => {
    const folder = await folderOf("named", "named.yaml", { isHosted: true });
    const clock = new VirtualClock({ start: Date.parse("2026-04-01") });
    const model = Object.assign(withQuotes(new ScriptedModel(clock)), { name: "openai/plant-model" });
    folder.write("orders.csv", `${folder.read("orders.csv")}8,Part=hose,,\n`);
    await folder.extract({ clock, model });
    const propertiesByText = Object.fromEntries(model.questions.map(({ text, properties }) => [text, properties]));
    expect(Object.entries(propertiesByText).sort()).toEqual([
      [expect.stringContaining("Part=hose"), ["Part", "hours", "trade", "day", "tags"]],
      [expect.stringContaining("Part=shaft hours=many"), ["hours"]],
    ]);
    expect(folder.read("named.csv").slice(0, folder.released.length)).toBe(folder.released);
  });
});

it("asks before another input replaces a release's output, which may have replaced its own input", async () => {
  const folder = scratch({ "next.csv": "id,text,mode,component\nnew,fan hot,heat,casing\n" });
  cpSync(samplePath("extract/format-2"), folder.cwd, { recursive: true });
  for (const end of ["", ".db"])
    cpSync(join(folder.cwd, `orders.extracted.csv${end}`), join(folder.cwd, `mine.csv${end}`));
  const [before, clock] = [folder.read("mine.csv"), new VirtualClock()];
  const extract = (input) =>
    cli(["extract", input, "--config", "config.yaml", "--out", "mine.csv"], {
      ...{ cwd: folder.cwd, clock, model: new ScriptedModel(clock) },
    });
  expect([(await extract("next.csv")).stderr, folder.read("mine.csv")]).toEqual([
    expect.stringMatching(/--yes/),
    before,
  ]);
  expect((await extract("orders.csv")).code).toBe(0);
});
