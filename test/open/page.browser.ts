import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { reviewer } from "../review/reviewer.js";
import { scratch } from "../support/cli.js";
import { start } from "../support/served-command.js";
import { CONFIG, exportOf, partIn } from "./support.js";

const project = () => scratch({ "orders.csv": exportOf(), "config.yaml": CONFIG });

it("goes from the code list to a saved report, and asks nothing of any other host", async () => {
  const folder = project();
  const server = await start("open orders.csv", folder.cwd);
  const person = await reviewer();
  const { page, press, type, sees } = await person.open(server.url);
  await sees("120 rows. 100% of the texts name a code");
  await page.getByRole("button", { name: /^valve/ }).click();
  await sees("valve noisy");
  await page.getByLabel("Name of valve").fill("pump");
  await press("Enter");
  await sees('More than one code of "part" is named "pump"');
  expect(await page.getByLabel("Name of valve").inputValue()).toBe("valve");
  for (const [from, to] of [
    ["valve", "tap"],
    ["tap", "valve"],
  ]) {
    await page.getByLabel(`Name of ${from}`).fill(to);
    await press("Tab");
    await page.getByLabel(`Other words for ${to}`).and(page.locator(":focus")).waitFor();
  }
  await page.getByLabel("Name of the property part").fill("<b>Teil</b>");
  await page.getByLabel("Select motor", { exact: true }).focus();
  await page.getByLabel("Name of the property <b>Teil</b>").waitFor();
  for (const name of ["motor", "fan"]) await page.getByLabel(`Select ${name}`, { exact: true }).check();
  await page.getByRole("button", { name: "Merge into motor" }).click();
  await sees("motor fan");

  await page.getByRole("link", { name: "Go to Review" }).click();
  await sees("<b>Teil</b> 0 decided");
  for (let count = 0; count < 70; count++) {
    const part = partIn(await page.locator(".record").innerText()).replace("fan", "motor");
    const suggestion = await page.locator(".suggestion .value").innerText();
    // The first rests on the names alone. The others rest on as many decisions as the last training happened to see.
    expect(count === 0 ? [part] : ["pump", "valve", "motor"]).toContain(suggestion);
    if (suggestion === part) await press("Enter");
    else await page.locator(".alternatives button", { hasText: part }).click();
  }
  await sees("70 decided", "You can stop. The top 3 ranks are settled: pump, valve, motor.");
  await press("e");
  await type("belt");
  await page.getByRole("option", { selected: true, name: "belt Add as a new code" }).waitFor();
  await press("Enter");
  await sees("Corrected to belt", "71 decided");
  expect(folder.read("config.yaml")).toMatch(/motor: fan\s+belt:/);

  await page.getByRole("link", { name: "Report", exact: true }).click();
  const report = page.frameLocator("iframe").locator("#app");
  await sees("Up to date.");
  await expect.poll(() => report.innerText()).toContain("belt");
  // The browser's menu prints the outer page.
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  expect(await page.locator("body").innerText()).toMatch(/^(?!.*Save as HTML).*belt/s);
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  await expect.poll(() => report.innerText()).toContain("belt");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save as HTML").click()]);
  const saved = readFileSync(await download.path(), "utf8");
  expect([download.suggestedFilename(), saved.includes("belt"), saved.includes(server.url.split("=")[1])]).toEqual([
    "orders.report.html",
    true,
    false,
  ]);
  expect(new Set(person.requests.map((url) => new URL(url).origin))).toEqual(new Set([new URL(server.url).origin]));
  expect(person.problems.filter((problem) => !problem.includes("422"))).toEqual([]);
});

it("loses no decision or edit to a killed server and a closed tab, at 390 px", async () => {
  const folder = project();
  const first = await start("open orders.csv", folder.cwd);
  const person = await reviewer(390, 664);
  const tab = await person.open(`${first.url}#review`);
  await tab.sees("part 0 decided");
  await tab.page.locator(".record").waitFor();
  await tab.press("Enter", "Enter");
  await tab.sees("2 decided", "All saved");
  await tab.fits();
  await first.stop("SIGKILL");
  await tab.press("Enter", "n");
  await tab.page.getByRole("link", { name: "Codes" }).click();
  await tab.page.getByLabel("Add a code to part").fill("belt");
  await tab.press("Enter");
  for (const name of ["Machine", "Date"]) await tab.page.getByRole("combobox", { name }).selectOption("");
  await tab.sees("5 not saved", "Run ai-extractor open again");
  await tab.fits();
  await tab.page.close();

  const second = await start("open orders.csv", folder.cwd);
  const again = await person.open(`${second.url}#review`);
  await again.sees("part 4 decided", "All saved");
  expect(folder.read("config.yaml")).toMatch(/belt:\s+report: {sum: Cost}/);
  expect(await second.stop("SIGINT")).toEqual([0, null]);
  expect(folder.read("orders.extracted.csv").match(/,person/g)).toHaveLength(4);
});
