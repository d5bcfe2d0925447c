import { describe, expect, test } from "vitest";
import { TagIndex } from "../../src/extract/merge/links.js";
import { proposeConventions } from "../../src/extract/values/conventions.js";
import { judged } from "../support/asking.js";

const oslo = { timeZone: "Europe/Oslo" };
const DAY = "2024-01-15";

test.each([
  ["invoice of 1,500", "float64", 1500, 1500, { decimalSeparator: "." }],
  ["invoice of 1,500.00", "float64", 1500, 1500],
  ["invoice of 1,500, that is 1500", "float64", 1500, 1500],
  ["gap 0,125", "float64", 0.125, 0.125],
  ["a dozen bolts", "int32", 12, 12],
  ["on 03/04/2024", "date", "2024-04-03", "2024-04-03", { dateOrder: "DMY" }],
  ["on 25/12/2024 and 03/04/2024", "date", "2024-12-25", "2024-12-25"],
  ["on 04/04/2024", "date", "2024-04-04", "2024-04-04"],
  ["on 2024-03-04", "date", "2024-03-04", "2024-03-04"],
  [`${DAY} 08:00 CET`, "timestamp", `${DAY}T08:00:00`, `${DAY}T07:00:00.000Z`],
  [`${DAY} 08:00 CET`, "timestamp", `${DAY}T08:00:00Z`, `${DAY}T07:00:00.000Z`],
  [`${DAY} 08:00 CET`, "timestamp", `${DAY}T07:00:00Z`, `${DAY}T07:00:00.000Z`],
  [`${DAY} 08:00 CET`, "timestamp", `${DAY} 08:00 CET`, `${DAY}T07:00:00.000Z`],
  [`${DAY} 8 p.m. (EST)`, "timestamp", `${DAY}T20:00:00`, "2024-01-16T01:00:00.000Z", oslo],
  [`${DAY} AT 0800 HRS EST`, "timestamp", `${DAY}T08:00:00`, `${DAY}T13:00:00.000Z`],
  [`${DAY} 08:00 UTC+5:30`, "timestamp", `${DAY}T08:00:00`, `${DAY}T02:30:00.000Z`],
  [`${DAY}T08:00:00-05:00`, "timestamp", `${DAY}T08:00:00`, `${DAY}T13:00:00.000Z`],
  [`${DAY}T08:00:00Z`, "timestamp", `${DAY}T08:00:00Z`, `${DAY}T08:00:00.000Z`, oslo],
  [`${DAY} 08:00 CST`, "timestamp", `${DAY}T08:00:00-06:00`, `${DAY}T14:00:00.000Z`],
  [`${DAY} 08:00 CST`, "timestamp", `${DAY}T08:00:00`, `${DAY}T00:00:00.000Z`, { timeZone: "Asia/Shanghai" }],
  [`${DAY} 08:00-10:00 CET`, "timestamp", `${DAY}T08:00:00+01:00`, `${DAY}T07:00:00.000Z`],
  [`${DAY} 08:00-10:00 CET`, "timestamp", `${DAY}T10:00:00`, `${DAY}T09:00:00.000Z`],
  [`${DAY} 08:00-10:00`, "timestamp", `${DAY}T08:00:00`, `${DAY}T07:00:00.000Z`, oslo],
  [`${DAY} 08:00`, "timestamp", `${DAY}T08:00:00Z`, `${DAY}T07:00:00.000Z`, oslo],
  [`${DAY} 08:00`, "timestamp", `${DAY}T07:00:00Z`, `${DAY}T07:00:00.000Z`, oslo],
  [`${DAY} 08:00 Zone 2`, "timestamp", `${DAY}T08:00:00`, `${DAY}T07:00:00.000Z`, oslo],
  ...["UTC 08:00", "08:00 [UTC]", "08:00 Zulu", "17時00分（JST）"].map((time) => [
    `${DAY} ${time}`,
    "timestamp",
    `${DAY}T${time.match(/\d\d/)}:00:00`,
    `${DAY}T08:00:00.000Z`,
    oslo,
  ]),
  [`${DAY} 07:00 UTC 08:00 local`, "timestamp", `${DAY}T08:00:00`, `${DAY}T07:00:00.000Z`, oslo],
  [`${DAY}T08:00-05:00`, "timestamp", `${DAY}T08:00:00`, `${DAY}T13:00:00.000Z`, oslo],
  ["on 03042024", "date", "2024-04-03", "2024-04-03", { dateOrder: "DMY" }],
  ["on 20032024", "date", "2024-03-20", "2024-03-20"],
  ["on 20240304", "date", "2024-03-04", "2024-03-04"],
  ["on 24/03/04", "date", "2024-03-04", "2024-03-04", { dateOrder: "YMD" }],
  ["on 25/12/24", "date", "2024-12-25", "2024-12-25", { dateOrder: "DMY" }],
  ["on 12/25/24", "date", "2024-12-25", "2024-12-25"],
  ["vu le 2024-03-04, réparé le 3 avril", "date", "2024-04-03", "2024-04-03"],
  ["2024-03-04 to 2024-04-03", "date", "2024-04-03", "2024-04-03"],
  ...[
    ["08:00 15.01.2024 UTC"],
    ["08:00 on 15 January 2024 (UTC)"],
    [`08:00, ${DAY} GMT+0`],
    ["Mon Jan 15 09:00:00 2024 EET", "09:00", "07:00"],
    [`${DAY} JST 17:00`, "17:00"],
    [`${DAY} 15.00 WIB`, "15:00+07:00"],
    [`${DAY} 11:00 МСК насос`, "11:00+03:00"],
    [`11:00 15.01.2024 (МСК)`, "11:00+03:00"],
    [`${DAY} 09:00 ESD tripped`, "09:00+01:00"],
    ...["PSV-101 lifted", "THE PUMP TRIPPED", "PUMP TRIP noted", "Pump tripped"].map((words) => [
      `${DAY} 09:00 ${words}`,
      "09:00",
    ]),
    ["TRIPPED AT 08:00 ON 1/15/24 UTC DUE TO ICE"],
    [`DOWN ${DAY} 08:00 TO 10:00 UTC`],
    [`${DAY} 09:00 at 2000 RPM and 5.2 BAR`, "09:00"],
    ["TRIPPED AT 09:00 ON 1/15/24 DUE TO ICE", "09:00"],
    [`${DAY} 09:00. Logged 2024-01-16 UTC`, "09:00"],
    [`${DAY} 09:00, logged 2024-01-16 14:00 UTC`, "09:00"],
  ].map(([text, time = "08:00", utc = "08:00"]) => [
    text,
    "timestamp",
    `${DAY}T${time}`,
    `${DAY}T${utc}:00.000Z`,
    oslo,
  ]),
  [`${DAY} 08:00 ESD`, "timestamp", `${DAY}T08:00+00:00`, `${DAY}T08:00:00.000Z`, { timeZone: "UTC" }],
  [`done ${DAY}`, "timestamp", `${DAY}T00:00:00`, `${DAY}T00:00:00.000Z`],
])("%s, as a %s answered %j, is %j", async (text, type, p, value, conventions = {}) => {
  expect(await judged(text, type, { values: { p } }, conventions)).toEqual({ value });
});

test.each([
  ...[1.5, 1500, "1500", "1,500"].map((p) => ["invoice of 1,500", "float64", p, "no decimalSeparator"]),
  ["faktura på -1.500 kr", "int32", -1500, "no decimalSeparator"],
  ["invoice of 1,500", "float64", 1.5, "means 1500", { decimalSeparator: "." }],
  ...["2024-03-04", "2024-04-03", "4 March 2024"].map((p) => ["on 03/04/2024", "date", p, "no dateOrder"]),
  ...["3/4-2024", "3/4-24", "03 04 2024", "03 / 04 / 2024", "03–04–2024", "01-03/04/2024", "3.4.24-9.4.24"].map(
    (day) => [`on ${day}`, "date", "2024-04-03", "no dateOrder"],
  ),
  ["03/04/2024-08:00", "date", "2024-04-03", "no dateOrder"],
  ["发票1，500元", "float64", 1.5, "no decimalSeparator"],
  ["on 3.4.24", "date", "2024-04-03", "no dateOrder"],
  ["2024: done 3/4", "date", "2024-03-04", "no dateOrder"],
  ["on 03/04/2024", "date", "2024-03-04", "means 2024-04-03", { dateOrder: "DMY" }],
  ["03/04/2024 00:30 CET", "timestamp", "2024-03-03T23:30:00Z", "no dateOrder"],
  ...["", "Z", "+01:00", " CET"].map((zone) => [`${DAY} 08:00`, "timestamp", `${DAY}T08:00:00${zone}`, "no timeZone"]),
  [`${DAY} 08:00, logged 14:00 UTC`, "timestamp", `${DAY}T08:00:00`, "no timeZone"],
  [`${DAY} 08:00, logged 14:00 UTC`, "timestamp", `${DAY}T08:00:00Z`, "no timeZone"],
  [`${DAY} 08:00 CST`, "timestamp", `${DAY}T08:00:00`, "several zones"],
  [`${DAY} 08:00 Houston time`, "timestamp", `${DAY}T08:00:00-06:00`, "several zones", oslo],
  ...["2024-03-04", "2024/3/4 08:03", "20240304", "2024年3月4日", "2024. 3. 4."].map((day) => [
    day,
    "date",
    "2024-04-03",
    "means 2024-03-04",
  ]),
  ["2024-03-04T08:00Z", "timestamp", "2024-04-03T08:00Z", "means 2024-03-04"],
  ...["03042024", "030424"].map((day) => [`on ${day}`, "date", "2024-04-03", "no dateOrder"]),
  ...["2024-03-04", "2004-03-24"].map((p) => ["on 24/03/04", "date", p, "no dateOrder"]),
  ["on 24/03/04", "date", "2004-03-24", "means 2024-03-04", { dateOrder: "YMD" }],
  ["on 03/04/2024", "date", "2024-03-04", "not YMD", { dateOrder: "YMD" }],
  ...[
    `${DAY} 08:00 WIB`,
    `${DAY} 08:00WIB`,
    `${DAY} 08:00 Asia/Jakarta`,
    `${DAY} 8:00 am ET`,
    `${DAY} 08:00-10:00 МСК`,
    "сбой в 08:00 15.01.2024 МСК",
  ].flatMap((text) =>
    ["08:00", "08:00Z", "01:00Z", "07:00Z"].map((time) => [
      text,
      "timestamp",
      `${DAY}T${time}`,
      "If not, add +01:00",
      oslo,
    ]),
  ),
  ["2024-10-27 02:30", "timestamp", "2024-10-27T02:30:00", "change of clocks", oslo],
])("%s, as a %s answered %j, is rejected: %s", async (text, type, p, words, conventions = {}) => {
  expect((await judged(text, type, { values: { p } }, conventions)).fault?.message).toContain(words);
});

describe("a tag's groups of digits", () => {
  const index = new TagIndex();
  for (const tag of ["P-12-3", "21-PA-1001", "23-10-VA-7"]) index.add(tag, { space: "s", externalId: tag });

  test.each([
    ["P-1-23", []],
    ["P-123", []],
    ["p 12.3", ["s:P-12-3"]],
    ["21PA1001", ["s:21-PA-1001"]],
    ["2310VA7", ["s:23-10-VA-7"]],
  ])("%s finds %j", (tag, nodes) => {
    expect(index.find(tag)).toEqual(nodes);
  });

  test.each([
    ["P-12-3", { isTag: true }],
    ["P123", { isTag: true }],
    ["P-12-3", { isTag: true, isCatalogue: true, choices: [{ value: "P-12-3" }] }],
  ])("a model cannot regroup P-1-23 as %s", async (p, extra) => {
    expect(await judged("P-1-23 leaks", "text", { values: { p } }, {}, extra)).toHaveProperty("fault");
  });
});

describe("the conventions that samples show", () => {
  const proposed = (samples, types = ["float64", "timestamp"]) =>
    proposeConventions(samples, types).map(({ key, value, isSettled }) => (isSettled ? `${key}=${value}` : `${key}?`));

  test.each([
    [["2,5 bar kl 08.30", "0,125 mm på P-1.2", "1,500"], ["decimalSeparator=,"]],
    [["1,250,000", "12.5"], ["decimalSeparator=."]],
    [["2,5 bar", "3,5 bar", "2.5 bar", "1,500"], ["decimalSeparator?"]],
    [["items 3,4", "1,500"], ["decimalSeparator?"]],
    [["25.12.2024", "03.04.2024"], ["dateOrder=DMY"]],
    [["12/25/24", "2024-01-30"], ["dateOrder=MDY"]],
    [["25/12/2024", "12/25/2024", "03/04/2024"], ["dateOrder?"]],
    [["a 5/16-18 bolt", "03/04/2024"], ["dateOrder?"]],
    [['a 13/16" bolt', "03/04/2024"], ["dateOrder?"]],
    [["24/03/04", "24/03/17", "23/12/30"], ["dateOrder=YMD"]],
    [["04/03/24", "17/03/24", "30/12/23"], ["dateOrder=DMY"]],
    [["24/03/04"], ["dateOrder?"]],
    [["order 251224"], []],
    [["08:00 CET", "09:00 CEST", "10:00"], ["timeZone=Europe/Berlin"]],
    [["08:00 UTC", "09:00 UTC", "10:00"], ["timeZone?"]],
    [["08:00 EST", "09:00 EST", "09:00 CDT", "10:00"], ["timeZone?"]],
    [["12 bolts in 2 h"], []],
  ])("%j: %j", (samples, expected) => {
    expect(proposed(samples)).toEqual(expected);
  });

  test("none is proposed that no property needs", () => {
    expect(proposed(["1,500 on 03/04/2024 08:00"], ["text", "date"])).toEqual(["dateOrder?"]);
  });
});
