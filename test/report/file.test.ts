import { describe, expect, it } from "vitest";
import { userFolder } from "../support/user-folder.js";
import { dataIn } from "./fixture.js";

const properties = ["part", { property: "tags", type: "text[]" }];
const CONFIG = JSON.stringify({ extraction: { textProperty: "text", properties, evidence: "record" } });
const ORDERS = `id;text;unit;cost;part
a;part=hose tags=leak,worn;007;1.200,50;
b;part=hose tags=leak,worn;008;30;hose
c;part=pump;007;tbd;
d;nothing;008;5,25;
Total;;;1.235,75;
`;

async function extracted(csv = ORDERS) {
  const user = userFolder({ "in.csv": csv, "c.yaml": CONFIG });
  await user.run("extract in.csv --config c.yaml");
  return user;
}

async function exported(user, rest = "in.csv") {
  const { code, stderr } = await user.run(`export ${rest} --config c.yaml --out o.jsonl`);
  expect([code, user.model.requests], stderr).toEqual([0, []]);
  return user.read("o.jsonl").split("\n").filter(Boolean).map(JSON.parse);
}

describe("export FILE", () => {
  it("reads the output under either name, with typed columns, sources and evidence, and no total", async () => {
    const user = await extracted();
    const records = await exported(user, "in.csv --all-columns");
    expect(records).toMatchObject([
      { id: "a", unit: "007", cost: 1200.5, part: "hose", partSource: "model", partEvidence: ["hose"] },
      { id: "b", part: "hose", partSource: "person", partEvidence: null, tags: ["leak", "worn"], tagsSource: "model" },
      { id: "c", cost: "tbd" },
      { id: "d", cost: 5.25, part: null, partSource: null },
    ]);
    expect(await exported(user, "in.extracted.csv --all-columns")).toEqual(records);
  });

  it("knows who gave what after the output was sorted and corrected", async () => {
    const user = await extracted();
    const [header, ...rows] = user.read("in.extracted.csv").trimEnd().split("\r\n");
    user.write("in.extracted.csv", [header, ...rows.reverse()].join("\n").replace(";pump;", ";motor;"));
    expect((await exported(user)).map(({ id, part, partSource }) => [id, part, partSource])).toEqual([
      ["d", null, null],
      ["c", "motor", "person"],
      ["b", "hose", "person"],
      ["a", "hose", "model"],
    ]);
  });

  it("keeps the file's delimiter and spellings in a CSV", async () => {
    const user = await extracted();
    await user.run("export in.csv --config c.yaml --out o.csv --node a --column cost --property part");
    expect(user.read("o.csv").split("\r\n")[1]).toBe("a;part=hose tags=leak,worn;1.200,50;hose;;model;;hose;");
  });

  it("narrows by a list's item, a number and a blank", async () => {
    const user = await extracted();
    const ids = async (options) => (await exported(user, `in.csv ${options}`)).map(({ id }) => id);
    expect(await ids("--where tags=leak --where unit=008")).toEqual(["b"]);
    expect(await ids("--where cost=1200.5")).toEqual(["a"]);
    expect(await ids("--where part=")).toEqual(["d"]);
  });

  it("reads confidence, source and suggestion from their columns", async () => {
    const csv = `text,part,partConfidence,partSource,partSuggestion,tags
one,hose,0.97,learned,,
two,,0.6,model,pump,
three,seal,0.6,model,pump,
four,belt,,,,
`;
    const records = await exported(userFolder({ "in.csv": csv, "c.yaml": CONFIG }));
    expect(records.map((one) => [one.row, one.partSource, one.partConfidence, one.partSuggestion])).toEqual([
      ["line 2", "learned", 0.97, null],
      ["line 3", "model", 0.6, "pump"],
      ["line 4", "person", null, null],
      ["line 5", null, null, null],
    ]);
  });

  it("counts an allowed value as one however it was typed, and an emptied cell as a person's", async () => {
    const part = { property: "part", allowedValues: ["Hose", "Pump"], learnFrom: true };
    const config = JSON.stringify({ extraction: { textProperty: "text", properties: [part] } });
    const user = userFolder({
      "in.csv": "id,text,part\na,part=Hose,\nb,x,hose\nc,y,Belt\nd,part=Pump,\n",
      "c.yaml": config,
    });
    await user.run("extract in.csv --config c.yaml");
    user.write("in.extracted.csv", user.read("in.extracted.csv").replace(",Pump,", ",,"));

    expect((await exported(user)).map(({ part, partSource }) => `${part} ${partSource}`)).toEqual([
      "Hose model",
      "Hose person",
      "Belt person",
      "null person",
    ]);
    expect((await exported(user, "in.csv --where part=HOSE")).map(({ id }) => id)).toEqual(["a", "b"]);
  });

  it("never replaces the records, and says when extract has yet to run", async () => {
    const user = await extracted();
    for (const out of ["in.csv", "./in.extracted.csv"]) {
      expect((await user.run(`export in.csv --config c.yaml --out ${out}`)).stderr).toContain("would replace");
    }
    expect(user.read("in.csv")).toBe(ORDERS);
    const fresh = userFolder({ "in.csv": ORDERS, "c.yaml": CONFIG });
    expect((await fresh.run("export in.csv --config c.yaml --out o.csv")).stderr).toMatch(/"tags".*Run "extract"/s);
  });
});

it("reports on a file, and says what its sums leave out", async () => {
  const user = await extracted();
  await user.run("report in.csv --config c.yaml --sum cost --column unit");
  const { columns, rows, notes } = dataIn({ folder: user });
  expect([columns, rows.length, rows[0].cells]).toEqual([["unit", "cost"], 4, ["007", 1200.5]]);
  expect(notes).toEqual([expect.stringContaining("line 6"), expect.stringMatching(/cost.*1, such as "tbd" in c/)]);
});

it("does not guess at a cost that reads two ways", async () => {
  const user = await extracted('text,cost\npart=a,"1,500"\npart=b,20\n');
  const report = "report in.csv --config c.yaml --sum cost";
  expect((await user.run(report)).stderr).toMatch(/1,500 can mean 1500 or 1.5.*decimalSeparator/s);
  user.write("c.yaml", CONFIG.replace('"evidence"', '"decimalSeparator":".","evidence"'));
  await user.run(report);
  expect(dataIn({ folder: user }).rows.map(({ cells }) => cells)).toEqual([[1500], [20]]);
});

it("marks a word to its end, so that the property's name does not split it", async () => {
  const user = userFolder({ "in.csv": "text\nHOSES LEAKING.\n", "c.yaml": CONFIG });
  const record = { id: "r1", values: { part: "HOSE", tags: [] }, evidence: { part: "HOSE", tags: [] } };
  user.model.reply = () => ({ text: JSON.stringify({ records: [record] }), finish: "stop" });
  await user.run("extract in.csv --config c.yaml");
  await user.run("report in.csv --config c.yaml");
  expect(dataIn({ folder: user }).rows[0].inputs[0].stretches).toEqual([["HOSES", "part"], [" LEAKING."]]);
});
