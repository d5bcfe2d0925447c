import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeXlsx } from "hucre";
import { describe, expect, it } from "vitest";
import { CodedWorld } from "../support/coded.js";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";
import { dataIn, datedFolder, everyDay, runIn } from "./fixture.js";

const REPORT = "report in.csv --config c.yaml --json";

async function reportOn(rows, options = "--over date", config = undefined) {
  const folder = datedFolder(rows, config);
  return { ...(await folder.run(`${REPORT} ${options}`.trim())), folder };
}

const onDates = (dates, ...rest) =>
  reportOn(
    dates.map((date) => ({ date })),
    ...rest,
  );
const daysIn = (result) => dataIn(result).rows.map(({ day }) => day);
const totals = ({ periods }) =>
  periods.map(({ name, total, isPartial }) => `${name} ${total}${isPartial ? " partial" : ""}`);
const verdicts = ({ changes }) => Object.fromEntries(changes.map(({ value, verdict }) => [value ?? "all", verdict]));

describe("the dates", () => {
  it.each([
    ["the day first", ["03/04/2024", "31/01/2024"]],
    ["the month first, with times", ["4/3/2024 2:30 PM", "1/31/2024 0:00"]],
    ["two digits of the year", ["03.04.24", "31.01.24 14.30"]],
    ["month names", ["3-Apr-24", "January 31, 2024"]],
    ["SAP's digits", ["20240403", "20240131"]],
    ["Excel's day numbers", ["45385", "45322.5"]],
    ["milliseconds", ["1712145600000", "1706659200000"]],
    ["their own zones", ["2024-04-03T23:30:00-05:00", "2024-01-31 00:10:00.000"]],
  ])("are read with %s", async (_, dates) => {
    expect(daysIn(await onDates(dates))).toEqual(["2024-04-03", "2024-01-31"]);
  });

  it("are read from a workbook's date cells, whatever a redact pattern matches", async () => {
    const folder = userFolder({
      "c.yaml": "extraction: { textProperty: text, properties: [part], redact: ['\\d{4}'] }",
    });
    const rows = [
      ["text", "date", "part"],
      ["one", new Date("2024-04-03T23:30Z"), "hose"],
      ["two", new Date("2024-01-31"), "pump"],
    ];
    writeFileSync(join(folder.cwd, "in.xlsx"), await writeXlsx({ sheets: [{ name: "Orders", rows }] }));
    await folder.run("report in.xlsx --config c.yaml --over date");
    expect(daysIn({ folder })).toEqual(["2024-04-03", "2024-01-31"]);
  });

  it("need the config's order where they can be read two ways", async () => {
    const dates = ["03/04/2024", "01/02/2024"];
    const problem = '"03/04/2024" in WO-1 can mean 2024-04-03 or 2024-03-04. Set extraction.dateOrder to DMY or MDY';
    const refused = await onDates(dates);
    expect([refused.code, refused.json.message]).toEqual([1, expect.stringContaining(problem)]);
    const byConfig = await onDates(dates, "", { report: { over: "date" } });
    expect(byConfig.json).toMatchObject({
      trend: null,
      chart: { total: 2 },
      notes: expect.arrayContaining([expect.stringContaining(problem)]),
    });
    expect(daysIn(await onDates(dates, "--over date", { extraction: { dateOrder: "MDY" } }))).toEqual([
      "2024-03-04",
      "2024-01-02",
    ]);
  });

  it("of a view fall on the days of the config's time zone", async () => {
    const world = new World({
      properties: { at: { type: { type: "timestamp" } } },
      config: { extraction: { timeZone: "Australia/Perth" }, report: { over: "at" } },
    });
    world.put({
      a: { description: "component=hose", at: "2023-12-31T15:59:00Z" },
      b: { description: "component=hose", at: "2023-12-31T16:00:00Z" },
    });
    await world.call();
    const { json } = await runIn(world, ["report", "--per", "year", "--json"]);
    expect(totals(json.trend)).toEqual(["2023 1 partial", "2024 1 partial"]);
  });

  it.each([
    ["--over cost", 'it holds no dates, but values such as "1" in WO-1'],
    ["--per month", "--per needs a column of dates"],
    ["--over dat", "--over dat is not one of its choices"],
  ])("are refused with %s", async (options, message) => {
    expect((await onDates(["2024-01-31"], options)).json.message).toContain(message);
  });
});

describe("the trend", () => {
  it("counts each record once, and compares whole periods alone", async () => {
    const odd = ["", "soon", "9999-12-31", "2042-03-01"].map((date) => ({ date }));
    const { json } = await reportOn([...everyDay("2020-12-01", "2023-02-10"), ...odd], "--over date --per year");
    expect(totals(json.trend)).toEqual(["2020 31 partial", "2021 365", "2022 365", "2023 41 partial"]);
    expect([json.trend.undated.total, json.chart.total]).toEqual([4, 806]);
    expect(json.trend.changes[0]).toMatchObject({
      earlier: { periods: "2021" },
      later: { periods: "2022" },
      verdict: "unclear",
    });
    expect(json.notes.slice(-2)).toEqual([
      expect.stringContaining('date is not a date in 1 record, such as "soon"'),
      expect.stringContaining('years from all the other dates in 2 records, such as "9999-12-31"'),
    ]);
  });

  it("takes a weekend at either end as covered, and an order planned far ahead as no cover", async () => {
    const weekdays = everyDay("2022-01-01", "2022-12-31").filter(({ date }) => new Date(date).getUTCDay() % 6 > 0);
    const { json } = await reportOn([...weekdays, { date: "2023-06-30" }], "--over date --per quarter");
    expect(totals(json.trend)).toEqual([
      "2022-Q1 64",
      "2022-Q2 65",
      "2022-Q3 66",
      "2022-Q4 65",
      "2023-Q1 0 partial",
      "2023-Q2 1 partial",
    ]);
  });

  it("tells a change from chance, for each class, and for each machine in its own years", async () => {
    const rows = [
      ...everyDay("2020-01-01", "2023-12-31", (date, day) => ({
        part: day % (date < "2022" ? 10 : 3) ? "hose" : "pump",
      })),
      ...everyDay("2022-01-01", "2023-12-31", (date) => ({
        machine: "B",
        part: "boom",
        cost: date === "2023-05-05" ? 900 : 1,
      })),
    ];
    const { trend } = (await reportOn(rows, "--over date --per year --split machine --sum cost")).json;
    expect(trend.splits.map(verdicts)).toEqual([
      { all: "unclear", hose: "falling", pump: "rising" },
      { all: "unclear", boom: "unclear" },
    ]);
    expect(totals(trend.splits[1])).toEqual(["2022 365", "2023 1264"]);
  });

  it("gives no verdict that undated records could overturn, or on unchecked predictions", async () => {
    const rows = [...everyDay("2022-01-01", "2023-12-31"), ...everyDay("2022-01-01", "2022-12-31")];
    const verdictsOn = async (some) => verdicts((await reportOn(some, "--over date --per year")).json.trend);
    expect(await verdictsOn([...rows, ...Array(350).fill({ date: "" })])).toEqual({ all: "undated", hose: "undated" });
    expect(await verdictsOn(rows.map((row) => ({ ...row, partSource: "model" })))).toEqual({
      all: "falling",
      hose: "unchecked",
    });
  });

  it("estimates each period, also one that nobody coded, with an interval that holds the truth", async () => {
    const world = new CodedWorld({ property: { minAccuracy: 0.9 }, properties: { on: { type: { type: "date" } } } });
    const coded = world.add("coded", 200, { into: "mode", vagueShare: 0.4 });
    const records = [...coded, ...world.add("new", 180, { vagueShare: 0.4 })].map((record, row) => ({
      ...record,
      on: `${2020 + (row % (row < coded.length ? 2 : 3))}-01-01`,
    }));
    world.put(Object.fromEntries(records.map(({ id, on }) => [id, { on }])));
    await world.call();
    const { periods } = (await runIn(world, ["report", "--over", "on", "--per", "year", "--json"])).json.trend;

    expect(periods.map(({ total, borrowsChecks }) => [total, borrowsChecks])).toEqual([
      [160, false],
      [160, false],
      [60, true],
    ]);
    for (const { from, values } of periods) {
      expect(values).toHaveLength(4);
      for (const { value, low, high } of values) {
        const truth = records.filter(({ on, mode }) => on === from && mode === value).length;
        expect(low <= truth && truth <= high && low < high, `${from} ${value}: ${truth} in ${low} to ${high}`).toBe(
          true,
        );
      }
    }
  });
});

describe("the chart", () => {
  const barsOf = ({ json }) => [
    json.chart.property,
    ...json.chart.values.map(({ value, coded }) => `${value} ${coded}`),
  ];

  it("has one bar for the spellings of a free text", async () => {
    const rows = ["BUCKET pin", "bucket pin", "bucket pin", "Bucket  pin", "hose"].map((part) => ({ part }));
    expect(barsOf(await reportOn(rows, ""))).toEqual(["part", "bucket pin 4", "hose 1"]);
  });

  it("ranks a field of the findings", async () => {
    const config = {
      extraction: { properties: [{ property: "part", fields: [{ name: "item" }, { name: "state" }] }] },
    };
    const findings = [
      [
        { item: "seal", state: "worn" },
        { item: "Seal", state: "torn" },
      ],
      [{ item: "seal", state: null }],
      [{ item: "hose", state: "worn" }],
    ];
    const rows = findings.map((part) => ({ part: JSON.stringify(part) }));
    expect(barsOf(await reportOn(rows, "--chart part", config))).toEqual(["part.item", "seal 2", "hose 1"]);
    expect(barsOf(await reportOn(rows, "--chart part.state", config))).toEqual(["part.state", "worn 2", "torn 1"]);
  });
});
