import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { World } from "../support/world.js";
import { HOSTILE, mixedWorld, runIn } from "./fixture.js";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error("These tests need Chromium. Install it, or set CHROMIUM to its path.");
  return found;
}

let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
});
afterAll(() => browser?.close());

async function open(world, argv) {
  const { folder } = await runIn(world, argv);
  const page = await browser.newPage();
  const seen = { problems: [], requests: [] };
  page.on("pageerror", (error) => seen.problems.push(error.message));
  page.on("console", (message) => seen.problems.push(message.text()));
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(pathToFileURL(join(folder.cwd, "report.html")).href);
  return { page, seen, ids: () => page.locator(".id").allTextContents() };
}

it("shows markup in texts, ids and values as text, and loads nothing", async () => {
  const { page, seen, ids } = await open(mixedWorld(), ["report", "--preview"]);
  expect(await ids()).toContain("plant:<i>id</i>");
  expect(await page.locator("table").textContent()).toContain(HOSTILE);
  expect(await page.locator("img, i, u, table b").count()).toBe(0);
  expect([await page.title(), seen.problems, seen.requests.length]).toEqual(["Preview", [], 1]);
});

it("highlights the evidence beside before and after, and narrows by search, kind, value and cause", async () => {
  const world = mixedWorld();
  await world.call();
  const { page, ids } = await open(world, ["report"]);
  await page.getByRole("searchbox").fill("LEAK seal");
  expect(await ids()).toEqual(["plant:changed"]);
  expect(await page.locator("mark").allTextContents()).toEqual(["seal", "oil", "leak", "2"]);
  expect([await page.locator("del").allTextContents(), await page.locator("ins").allTextContents()]).toEqual([
    ["pump"],
    ["seal", "leak", "2"],
  ]);
  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "invalid_value" }).click();
  expect(await ids()).toEqual(["plant:failing"]);
  await page.getByRole("button", { name: "seal 2" }).click();
  await page.getByRole("combobox").selectOption("unchanged");
  expect(await ids()).toEqual(["plant:same"]);
});

it("keeps the page small at 10,000 records, and searches them all", async () => {
  const world = new World({ config: { processing: { llmBatchSize: 50, batchSize: 100 } } });
  world.putMany(10_000);
  await world.call();
  const { page, ids } = await open(world, ["report"]);
  await page.getByRole("button", { name: "Next" }).click();
  expect(await page.getByRole("status").textContent()).toBe("51–100 of 10,000");
  expect(await page.locator("*").count()).toBeLessThan(1000);
  await page.getByRole("searchbox").fill("part9876");
  expect(await ids()).toEqual(["plant:wo-9876"]);
});
