import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { installedFrom, itServesPrograms } from "./installed.js";

const installed = installedFrom(async (run) => {
  const tarball = (await run("npm", "pack", process.cwd(), "--silent")).trim().split("\n").at(-1);
  return `./${tarball}`;
});
const { cwd, asked, environment, run } = installed;
const command = join(cwd, "node_modules/.bin/ai-extractor");
const extractor = (...argv) => run(command, ...argv);

itServesPrograms(installed);

it("does not force the local model's runtime on its users", () => {
  expect(existsSync(join(cwd, "node_modules/node-llama-cpp"))).toBe(false);
});

it("runs the main job, asks nothing the second time, and reports on it", async () => {
  expect(await extractor("demo")).toMatch(/([A-Z]-\d{3}).*\1/);
  const { length } = asked;
  await extractor("demo");
  expect([length > 0, asked.length]).toEqual([true, length]);
  await extractor("report", "--local");
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("equipmentTag");
});

it("serves the review page", async () => {
  const server = spawn(command, ["review", "--local", "--audit", "3"], { cwd, env: environment() });
  onTestFinished(() => void server.kill());
  const [url] = await once(server.stdout, "data");
  expect(await (await fetch(String(url).trim())).text()).toMatch(/"isAudit":true.*Take back/s);
});

it("stages a Toolkit module that holds the bundle, and nothing of the local project", async () => {
  await extractor("stage", "toolkit", "--example");
  const [bundle] = (await run("find", "toolkit", "-name", "*.mjs")).trim().split("\n");
  const code = readFileSync(join(cwd, bundle), "utf8");
  expect(code).toContain("ExtractionPipelineExtId");
  expect(code).not.toMatch(/libsql|node-llama-cpp|csv-parse/);
});

it.each([
  ["chunks", ["zod", "yaml", "jsonrepair"]],
  ["function", ["zod", "openai", "undici"]],
  ["pages", ["preact"]],
])("has the licences of the packages that are built into dist/%s", (name, packages) => {
  const folder = join(cwd, "node_modules/ai-property-extractor/dist", name);
  const built = readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
  for (const one of packages) {
    const [file] = readdirSync(join("node_modules", one)).filter((each) => each.startsWith("LICENSE"));
    const licence = readFileSync(join("node_modules", one, file), "utf8").trim();
    expect(
      built.some((code) => code.includes(licence)),
      one,
    ).toBe(true);
  }
});
