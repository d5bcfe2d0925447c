import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { extractText } from "unpdf";
import { describe, expect, it, onTestFinished } from "vitest";
import { useChromium } from "../support/chromium.js";
import { CodedWorld } from "../support/coded.js";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";
import { costedWorld, datedFolder, everyDay, HOSTILE, mixedWorld, runIn } from "./fixture.js";

const browser = useChromium();

async function openIn(folder, width = 1280) {
  const page = await browser().newPage({ viewport: { width, height: 800 } });
  onTestFinished(() => page.close());
  const seen = { problems: [], requests: [] };
  page.on("pageerror", (error) => seen.problems.push(error.message));
  page.on("console", (message) => seen.problems.push(message.text()));
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(pathToFileURL(join(folder.cwd, "report.html")).href);
  const texts = (selector) => expect.poll(() => page.locator(selector).allTextContents());
  const button = (name) => page.getByRole("button", { name, exact: true });
  const filter = (facet, name) => page.getByRole("group", { name: facet, exact: true }).getByRole("button", { name });
  const lists = (...ids) => texts(".id").toEqual(ids.map((id) => `plant:${id}`));
  return { page, seen, texts, button, filter, lists };
}

const open = async (world, argv, width) => openIn((await runIn(world, argv)).folder, width);

async function ranWorld(world = mixedWorld()) {
  await world.call();
  return world;
}

function manyRecords(count) {
  const world = new World({ config: { processing: { llmBatchSize: 50, batchSize: 100 } } });
  world.putMany(count);
  return ranWorld(world);
}

describe("a run's report", () => {
  it("shows markup in texts, ids and values as text, and loads nothing", async () => {
    const { page, seen, texts, filter, lists } = await open(mixedWorld(), ["report", "--preview"]);
    await filter("component", "<u>part</u>").click();
    await lists("<i>id</i>");
    await texts("table").toEqual([expect.stringContaining(HOSTILE)]);
    expect(await page.locator("img, i, u, b").count()).toBe(0);
    expect([await page.title(), seen.problems, seen.requests.length]).toEqual(["Preview", [], 1]);
  });

  it("names the property of each highlight, beside before and after", async () => {
    const { page, texts, lists } = await open(await ranWorld(), ["report"]);
    await page.getByRole("searchbox").fill("LEAK seal");
    await lists("changed");
    const marks = await page
      .locator("mark")
      .evaluateAll((all) => all.map((mark) => `${mark.textContent} ${getComputedStyle(mark, "::after").content}`));
    expect(marks).toEqual(['seal "component"', 'oil "tags"', 'leak "tags"', '2 "priority"']);
    await texts("del").toEqual(["pump"]);
    await texts("ins").toEqual(["seal", "leak", "2"]);
  });

  it("searches the texts and not the failures, which have a filter", async () => {
    const { page, texts, filter, lists } = await open(await ranWorld(), ["report"]);
    await texts(".summary .card:first-child :is(dt, dd)").toEqual(
      "Processed 4 Failed 1 Updated 2 Unchanged 1".split(" "),
    );
    await filter("Failure", "invalid_value").click();
    await lists("failing");
    await texts("table").toEqual([expect.stringContaining("not a number")]);
    await page.getByRole("searchbox").fill("number");
    await lists();
  });

  it("does not count a property that the run left alone as having no value", async () => {
    const { texts } = await open(await costedWorld(), ["report"]);
    await texts(".bar-row .name").toEqual(["hose", "pump"]);
  });

  it("flags a value that has no evidence", async () => {
    const world = mixedWorld();
    world.model.answer = (text) => (text.includes("oil") ? { tags: ["leak", "guessed"] } : {});
    const { texts, filter, lists } = await open(await ranWorld(world), ["report"]);
    await filter("Status", "no evidence").click();
    await lists("changed");
    await texts("table .warning").toEqual(["no evidence for guessed"]);
  });

  it("marks a run that was undone, in part and then in whole", async () => {
    const world = await ranWorld();
    await runIn(world, ["undo", "last", "--node", "plant:changed"]);
    const { texts, filter, lists } = await open(world, ["report"]);
    await texts(".notice").toEqual([expect.stringContaining("partly undone, in 1 record.")]);
    await filter("Status", "undone").click();
    await lists("changed");
    await texts("del").toEqual(["seal", "leak", "2"]);
    await runIn(world, ["undo", "last"]);
    await (await open(world, ["report"])).texts(".notice").toEqual([expect.stringContaining("was undone, in 3")]);
  });
});

describe("filters", () => {
  it("combine, show as chips, survive Back and a reload, and clear together", async () => {
    const { page, texts, button, filter, lists } = await open(await costedWorld(), ["report", "--all"]);
    await filter("tags", "leak").click();
    await filter("component", "hose").click();
    await lists("1", "4");
    await page.getByRole("searchbox").pressSequentially("fourth");
    await lists("4");
    await page.goBack();
    await page.reload();
    await texts(".chips .chip").toEqual(["tags: leak", "component: hose"]);
    await button("Remove component: hose").click();
    await lists("1", "3", "4");
    await filter("tags", "worn").click();
    await lists("1", "2", "3", "4");
    await button("Clear all").click();
    await texts("[role=status]").toEqual(["1–6 of 6"]);
    await page.goBack();
    await lists("1", "2", "3", "4");
  });

  it("reach the rarest of 10,000 values, on a page that stays small", async () => {
    const { page, filter, lists } = await open(await manyRecords(10_000), ["report"]);
    await filter("component", "9,994 rarer values").click();
    expect(await page.locator("*").count()).toBeLessThan(1500);
    await page.getByLabel("Find a value of component").fill("9876");
    await filter("component", "part9876").click();
    await lists("wo-9876");
  });
});

describe("the chart", () => {
  const BARS = ".bar-row:has(.name) :is(.name, .amount)";

  it("ranks by cost, splits by site, and leads to the texts, costliest first", async () => {
    const { page, texts, button, lists } = await open(await costedWorld(), ["report", "--all-columns"]);
    await texts(BARS).toEqual(["hose", "3", "engine", "1", "pump", "1", "no value", "1"]);
    await page.getByRole("combobox", { name: "Sum" }).selectOption("cost");
    await page.getByRole("combobox", { name: "Split by" }).selectOption("site");
    await texts(BARS).toEqual(["pump", "500", "hose", "140", "engine", "40", "no value", "0"]);
    await texts(".leaders tbody tr").toEqual([
      "Apump 500 (no estimate)hose 100 (no estimate)",
      "Bengine 40 (no estimate)hose 40 (no estimate)",
    ]);
    await button("hose, site B: 40").press("Enter");
    await lists("2", "4");
    await texts(":focus").toEqual(["Records"]);
    await page.goBack();
    await button("site A: 600").click();
    await texts(BARS).toEqual(["pump", "500", "hose", "100", "no value", "0"]);
  });

  it("offers no order number to add up or to split by", async () => {
    const rows = Array.from({ length: 30 }, (_, row) => ({
      Order: 4000 + row,
      cost: row ** 3,
      machine: `M${row % 3}`,
    }));
    const { page } = await openFile(rows, "--column Order --column cost --column machine");
    const options = (name) => page.getByRole("combobox", { name }).locator("option").allTextContents();
    expect([await options("Sum"), await options("Split by")]).toEqual([
      ["Count", "cost"],
      ["Nothing", "machine"],
    ]);
  });

  it("shares a record's cost among the items of its list", async () => {
    const { texts } = await open(await costedWorld(), ["report", "--chart", "tags", "--sum", "cost"]);
    await texts(".bar-row:has(.name) .amount").toEqual(["560", "50", "30", "40"]);
  });

  it("has whole totals in its legend, names its conditions, and flags a record that decides a rank", async () => {
    const world = await costedWorld();
    world.put({ blank: { site: "B", cost: 900 } });
    const { texts } = await open(world, ["report", "--sum", "cost", "--split", "site"]);
    await texts(".legend button").toEqual(["A 600", "B 980"]);
    await texts(".chart .notice").toEqual([
      "One unreviewed record decides rank 1: without plant:3 (500), pump would fall to rank 3.",
    ]);
    const narrowed = await open(world, ["report", "--where", "site=B"]);
    await narrowed.texts("h1 + p").toEqual([expect.stringContaining("Only records with site=B")]);
  });

  it("shows the command's estimates with their accuracy, and estimates again under a filter", async () => {
    const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
    world.add("coded", 200, { into: "mode", vagueShare: 0.4 });
    world.add("new", 150, { vagueShare: 0.4 });
    const { json, folder } = await runIn(await ranWorld(world), ["report", "--all", "--json"]);
    const { page, texts, filter } = await openIn(folder);
    const intervals = json.chart.values.map(({ low, high }) => `${Math.round(low)} to ${Math.round(high)}`);
    await texts(".bar-row:has(.name):not(.blank) .range").toEqual(intervals);
    await texts(".trust").toEqual([expect.stringMatching(/200 that people coded.*% right.*not yet audited/)]);
    await page.getByRole("searchbox").fill("pump");
    await texts(".trust").toEqual([expect.stringMatching(/corrected by \d\d that people coded/)]);
    await filter("Status", "held").click();
    await texts(".trust").toEqual([expect.stringContaining("no estimate, as too few of these records were checked")]);
  });

  it("works on a file, and shows who gave each value and what is held", async () => {
    const user = userFolder({
      "in.csv":
        "id,text,cost,part,partConfidence,partSource,partSuggestion\na,one,5,hose,0.97,learned,\nb,two,2,,0.6,model,pump",
      "c.yaml": "extraction: { textProperty: text, properties: [part] }",
    });
    await user.run("report in.csv --config c.yaml --sum cost");
    const { texts, filter } = await openIn(user);
    await texts(BARS).toEqual(["hose", "5", "pump", "2"]);
    await texts(".chart strong").toEqual(["Of 7 in cost: 5 written and 2 held."]);
    await texts(".trust").toEqual([expect.stringMatching(/no estimate.*--audit 200 --by cost.*not measured/)]);
    await texts(".values dd > *").toEqual(["hose", "learned, 97% sure", "held: pump", "model, 60% sure"]);
    await filter("Status", "held").click();
    await texts(".id").toEqual(["b"]);
  });
});

describe("the table", () => {
  const topOf = async (locator) => (await locator.boundingBox()).y;

  it("keeps its header in sight, and starts the next page at its top, with the focus", async () => {
    const { page, texts, button } = await open(await manyRecords(120), ["report"]);
    const next = button("Next").last();
    await next.scrollIntoViewIfNeeded();
    const search = await page.getByRole("searchbox").boundingBox();
    const header = await topOf(page.getByRole("columnheader", { name: "Text" }));
    expect([header >= search.y + search.height, header < 100]).toEqual([true, true]);
    await next.press("Enter");
    await texts("[role=status]").toEqual(["51–100 of 120"]);
    await texts(":focus").toEqual(["Records"]);
    const first = await topOf(page.locator(".id").first());
    expect([first > header, first < 250]).toEqual([true, true]);
  });

  it("gives a text the whole width at 390 px, with nothing to scroll sideways", async () => {
    const world = await costedWorld();
    world.put({ coded: { description: "x".repeat(300), component: "y".repeat(300), site: "z".repeat(300) } });
    const { page, filter, lists } = await open(world, ["report", "--sum", "cost", "--split", "site"], 390);
    await page.getByText("Filters", { exact: true }).click();
    await filter("component", "yyy").click();
    await lists("coded");
    expect((await page.locator(".input").boundingBox()).width).toBeGreaterThan(320);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});

async function openFile(rows, options, { width, config } = {}) {
  const folder = datedFolder(rows, config);
  await folder.run(`report in.csv --config c.yaml ${options}`);
  return openIn(folder, width);
}

describe("the trend", () => {
  const rows = [
    ...everyDay("2020-01-01", "2024-02-10", (date, day) => ({
      part: day % (date < "2022" ? 10 : 3) ? "hose" : "pump",
    })),
    ...everyDay("2022-01-01", "2023-12-31", () => ({ machine: "B" })),
    { cost: 7 },
  ];
  const OPTIONS = "--over date --per year --split machine --sum cost";

  it("says what is rising, for each class and machine, and what would mislead", async () => {
    const { page, seen, texts } = await openFile(rows, OPTIONS, { width: 390 });
    await texts("figcaption").toEqual([
      "All records Rising",
      "hose Rising",
      "pump Rising",
      "machine A No clear change",
      "machine B No clear change",
    ]);
    await texts(".trend .notice").toEqual([expect.stringContaining("The records of machine B begin or end between")]);
    await texts(".trend > p:last-child").toEqual([expect.stringContaining("in no period: 1 record, with 7 in cost")]);
    await page.getByLabel("For each machine").selectOption("hose");
    await texts(".split-panels figcaption").toEqual(["machine A Falling", "machine B No clear change"]);
    expect(await page.locator(".panel").first().locator(".partial").getAttribute("title")).toBe("2024, partial: 41");
    expect([seen.problems, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([[], 390]);
  });

  it("has a period filter for the whole page, and leads from a period to its records", async () => {
    const { page, texts, button } = await openFile(rows, OPTIONS);
    await page.getByRole("combobox", { name: "From" }).selectOption("2021");
    await page.getByRole("combobox", { name: "To" }).selectOption("2021");
    await page.getByRole("combobox", { name: "Per" }).selectOption("quarter");
    await page.reload();
    await texts(".bar-row:has(.name) .amount").toEqual(["328", "37"]);
    await page.getByText("The figures").first().press("Enter");
    await texts(".panel-table tbody td:first-of-type").toEqual(["90", "91", "92", "92"]);
    await page.getByRole("row", { name: "2021-Q2" }).getByRole("button").last().press("Enter");
    await texts("[role=status]").toEqual(["1–9 of 9"]);
    await button("Remove date: 2021-04-01 to 2021-06-30").click();
    await texts(".chips .chip").toEqual(["part: pump"]);
  });
});

describe("finding records", () => {
  it("is by word starts, phrases, a whole id or an order number, with the hits marked", async () => {
    const said = ["Air leak, airbag", "repair leak", "leak of air, see WO-1"];
    const rows = Array.from({ length: 12 }, (_, row) => ({ text: said[row] ?? "x", Order: 95 + row ** 3 * 855 }));
    const { page, texts } = await openFile(rows, "--column Order");
    const finds = async (query, ...ids) => {
      await page.getByRole("searchbox").fill(query);
      await texts(".id").toEqual(ids);
    };
    await finds("air", "WO-1", "WO-3");
    await texts(".hit").toEqual(["Air", "air", "air"]);
    await finds('"air leak"', "WO-1");
    await texts(".hit").toEqual(["Air leak"]);
    await finds("wo-1", "WO-1");
    await finds("95", "WO-1");
    await finds("693", "WO-3");
  });

  it("takes any or all of a list's chosen items", async () => {
    const { page, filter, lists } = await open(await costedWorld(), ["report", "--all"]);
    await filter("tags", "leak").click();
    await filter("tags", "burst").click();
    await lists("1", "3", "4");
    await page.getByLabel("Records with").selectOption("all of these");
    await page.reload();
    await lists("1");
  });

  it("reaches the filters in a few keys, where long names are whole", async () => {
    const rows = ["01", "02"].map((unit) => ({ machine: `Northern pit hydraulic face shovel, fleet 7, unit ${unit}` }));
    const { page, texts, filter } = await openFile(rows, "--split machine", { width: 390 });
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await texts(":focus").toEqual(["Filters"]);
    await expect.poll(() => filter("machine", "unit 02").isVisible()).toBe(true);
    expect(
      await filter("machine", "unit 02")
        .locator("bdi")
        .evaluate((name) => name.scrollWidth <= name.clientWidth),
    ).toBe(true);
  });
});

describe("on paper", () => {
  const printedText = async (page) => (await extractText(new Uint8Array(await page.pdf()), { mergePages: true })).text;

  it("lists the first of many records with the charted property alone", async () => {
    const rows = everyDay("2024-01-01", "2024-12-31", () => ({ cause: "", causeSuggestion: "wear" }));
    const { page, texts } = await openFile(rows, "--chart part", {
      config: { extraction: { properties: ["part", "cause"] } },
    });
    await texts("tbody tr:first-child .item").toEqual(["hose", "held: wear"]);
    expect(await printedText(page)).toMatch(/^(?!.*(wear|Each record counts)).*1–10 of 366.*hose/s);
  });

  it("has the bars' colours, the filters in words, all of a small selection, and no controls", async () => {
    const rows = everyDay("2024-01-01", "2024-12-31", (_, day) => ({ part: day < 74 ? "pump" : "hose" }));
    const { page, texts, filter } = await openFile(rows, "--over date");
    await filter("part", "pump").click();
    const text = await printedText(page);
    expect([text.includes("Filtered by part: pump"), text.match(/WO-\d+/g).length]).toEqual([true, 74]);
    expect(text).not.toMatch(/Clear all|Previous|Choose a bar/);
    await texts("[role=status]").toEqual(["1–50 of 74"]);
    await page.emulateMedia({ media: "print" });
    expect(
      await page
        .locator(".fill")
        .first()
        .evaluate((bar) => getComputedStyle(bar).printColorAdjust),
    ).toBe("exact");
  });
});
