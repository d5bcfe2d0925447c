import { chmodSync, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CodedWorld, MODES, orders } from "../support/coded.js";
import { answered, csvOf, openPage, reviewerOf, rowsIn, sheetsOf } from "../support/reviewing.js";
import { readableInFile } from "../support/stored-text.js";
import { userFolder } from "../support/user-folder.js";
import { configOf } from "./support.js";

const LEARNS = { property: "mode", allowedValues: MODES, learnFrom: true };
const [JAN, FEB, CODED] = [orders(60), orders(60, { seed: 2 }), orders(120, { seed: 3 })];
const TRUTH = new Map([...JAN, ...FEB].map(({ text, mode }) => [text, mode]));
const uncoded = (rows) => csvOf(rows.map(({ text }) => ({ text, mode: "" })));
const coded = (rows) => csvOf(rows.map(({ text, mode }) => ({ text, mode })));

function plant(files, property = LEARNS) {
  const config = configOf([property], property.learnFrom && { llm: { provider: "none" } });
  const user = userFolder({ "c.yaml": config, ...files });
  const run = (line, io) => user.run(`${line} --config c.yaml`, io);
  const extract = async (line) => (await run(`extract ${line} --json`)).json;
  const sheets = (name) => sheetsOf(user, (line) => run(`review ${name} ${line}`));
  const audit = async (name, size, truthOf = (text) => TRUTH.get(text)) => {
    const rows = answered(await sheets(name).sheet(`--audit ${size}`), truthOf);
    expect((await sheets(name).handIn(rows)).code).toBe(0);
    return rows.map(({ text }) => text);
  };
  const output = (name) => rowsIn(user.read(`${name}.extracted.csv`));
  const basisOf = async (name) => (await run(`report ${name} --chart mode --json`)).json.chart.basis;
  return {
    ...user,
    bare: user.run,
    run,
    extract,
    sheets,
    audit,
    output,
    basisOf,
    path: (name) => join(user.cwd, name),
  };
}

/** January's export, with 40 rows audited. */
async function audited(files = {}) {
  const user = plant({ "jan.csv": uncoded(JAN), "feb.csv": uncoded(FEB), ...files });
  await user.extract("jan.csv");
  return { ...user, decided: await user.audit("jan.csv", 40) };
}

describe("a decision", () => {
  const ORDERS = "text,part\none part=pump,\ntwo part=fan,\n";
  const correctPump = async (page) => {
    const item = (await page.items()).find(({ suggestion }) => suggestion.value === "pump");
    await page.decide(item, { kind: "correct", value: "motor" }, "first");
    return item;
  };

  it("holds in every export at once, costs no request there, and can be taken back", async () => {
    const user = plant({ "jan.csv": ORDERS, "feb.csv": ORDERS, "mar.csv": ORDERS }, { property: "part" });
    for (const name of ["jan.csv", "feb.csv"]) await user.extract(name);
    const page = await openPage((more, io) => user.run(`review jan.csv --audit 5 ${more}`, io));
    const item = await correctPump(page);

    await user.run("export feb.csv --out all.csv");
    expect(rowsIn(user.read("all.csv"))[0]).toMatchObject({ part: "motor", partSource: "person" });
    expect([(await user.extract("mar.csv")).asked, user.output("mar")[0].part]).toEqual([1, "motor"]);

    await page.decide(item, { kind: "takeBack", decision: "first" }, "second");
    await page.stop();
    await user.extract("mar.csv");
    expect([user.output("jan")[0].part, user.output("mar")[0].part]).toEqual(["pump", "pump"]);
  });

  it("belongs to its config, and stays with its output under a copy of that", async () => {
    const user = plant({ "jan.csv": ORDERS, "feb.csv": ORDERS }, { property: "part" });
    await user.extract("jan.csv");
    await user.audit("jan.csv", 5, () => "motor");
    user.write("other.yaml", user.read("c.yaml"));
    const partUnderOther = async (name) => {
      await user.bare(`extract ${name}.csv --config other.yaml`);
      return user.output(name)[0].part;
    };
    expect([await partUnderOther("feb"), existsSync(user.path("other.decisions.db"))]).toEqual(["pump", false]);
    expect(await partUnderOther("jan")).toBe("motor");
  });

  it("trains the next export from the one that has its text, until that is deleted", async () => {
    const user = await audited();
    expect(await user.extract("feb.csv")).toMatchObject({ learning: [{ labels: 40 }] });
    const right = user.output("feb").filter((row) => (row.mode || row.modeSuggestion) === TRUTH.get(row.text));
    expect(right.length).toBeGreaterThan(40);
    const stored = ["c.decisions.db", "feb.extracted.csv.db"].map((name) => readableInFile(user.path(name))).join();
    expect(user.decided.filter((text) => stored.includes(text))).toEqual([]);

    rmSync(user.path("jan.csv"));
    const { learning, warnings } = await user.extract("feb.csv");
    expect([learning[0].labels, warnings.join()]).toEqual([0, expect.stringContaining("gone or filtered out: 40")]);
    user.write("kept.csv", uncoded(JAN));
    expect(await user.extract("feb.csv --learn-from kept.csv")).toMatchObject({ learning: [{ labels: 40 }] });
  });

  it("trains on an export whose extract has restored a lost decisions file", async () => {
    const user = await audited();
    await user.extract("jan.csv");
    for (let losses = 0; losses < 2; losses++) {
      rmSync(user.path("c.decisions.db"));
      await user.extract("jan.csv");
    }
    expect(await user.extract("feb.csv")).toMatchObject({ learning: [{ labels: 40 }] });
  });

  it("leaves extract nothing to do once it has trained", async () => {
    const user = await audited();
    await user.extract("jan.csv");
    const { ino } = statSync(user.path("jan.extracted.csv"));
    await user.extract("jan.csv");
    expect(statSync(user.path("jan.extracted.csv")).ino).toBe(ino);
  });

  it("trains eval on an export that was never extracted", async () => {
    const user = await audited({ "few.csv": coded(FEB.slice(0, 12)) });
    const { json } = await user.run("eval few.csv --json");
    expect(json.configs[0].properties[0].learning.taught.labels).toBe(52);
  });

  it("is no more readable than its export, nor is a model that it trains", async () => {
    const user = plant({ "jan.csv": uncoded(JAN), "feb.csv": uncoded(FEB) });
    chmodSync(user.path("jan.csv"), 0o600);
    await user.extract("jan.csv");
    await user.audit("jan.csv", 3);
    await user.extract("feb.csv");
    const modes = ["c.decisions.db", "feb.extracted.csv.db"].map((name) => statSync(user.path(name)).mode & 0o777);
    expect(modes).toEqual([0o600, 0o600]);
  });
});

describe("an audit", () => {
  it("is a sample of the same texts under any name, and of no other export", async () => {
    const user = await audited({ "copy.csv": uncoded(JAN.toReversed()), "both.csv": uncoded([...JAN, ...FEB]) });
    for (const name of ["copy.csv", "both.csv"]) await user.extract(name);
    expect([await user.basisOf("copy.csv"), await user.basisOf("both.csv")]).toEqual(["audit", null]);

    user.write("jan.csv", user.read("both.csv"));
    expect((await user.extract("jan.csv")).learning[0].accuracy?.basis).not.toBe("audit");
    expect(await user.basisOf("jan.csv")).toBe(null);
    const again = await user.audit("jan.csv", 20);
    expect([await user.basisOf("jan.csv"), again.filter((text) => user.decided.includes(text))]).toEqual(["audit", []]);
    expect(again.filter((text) => JAN.some((row) => row.text === text)).length).toBeGreaterThan(0);
  });

  it("does not become the next export's when its sheet comes back late", async () => {
    const user = plant({ "in.csv": uncoded(JAN) });
    await user.extract("in.csv");
    const rows = answered(await user.sheets("in.csv").sheet("--audit 30"), (text) => TRUTH.get(text));
    user.write("in.csv", uncoded([...JAN, ...FEB]));
    await user.extract("in.csv");
    const { json } = await user.sheets("in.csv").handIn(rows);
    expect([json.confirmed + json.corrected, json.properties[0].accuracy]).toEqual([30, undefined]);
    expect(json.auditLeft).toBe(undefined);
  });

  it("that refuted the coded rows keeps the next export's values held", async () => {
    const withLabels = (rows) =>
      csvOf([...CODED, ...rows.map(({ text }) => ({ text, mode: "" }))], { columns: ["text", "mode"] });
    const user = plant({ "jan.csv": withLabels(JAN), "feb.csv": withLabels(FEB) }, { ...LEARNS, minAccuracy: 0.8 });
    expect((await user.extract("jan.csv")).learning[0].written).toBeGreaterThan(40);
    let count = 0;
    await user.audit("jan.csv", 40, (text) => MODES[(MODES.indexOf(TRUTH.get(text)) + (count++ % 4 < 3)) % 4]);
    const [summary] = (await user.extract("feb.csv")).learning;
    expect([summary.written, summary.accuracy?.basis]).toEqual([0, undefined]);
  });
});

describe("--learn-from", () => {
  const FROM = { ...LEARNS, learnFrom: "code", minAccuracy: 0.8 };
  const asCodes = (rows) => csvOf(rows.map(({ text, mode }) => ({ text, code: mode })));
  const textsOnly = (rows) => csvOf(rows.map(({ text }) => ({ text })));

  it("codes a site that has no column of labels, and counts overlapping files once", async () => {
    const files = {
      "a.csv": asCodes(CODED.slice(0, 80)),
      "b.csv": asCodes(CODED.slice(40)),
      "new.csv": textsOnly(JAN),
    };
    const user = plant(files, FROM);
    const { learning, warnings } = await user.extract("new.csv --learn-from a.csv --learn-from b.csv");
    expect([learning[0].labels, learning[0].accuracy.basis, warnings]).toEqual([120, "coded", []]);
    expect(user.output("new").filter(({ text, mode }) => mode === TRUTH.get(text)).length).toBeGreaterThan(50);
    expect(user.output("new")).toHaveLength(60);
    // No row of this site checks the totals.
    expect(await user.basisOf("new.csv --learn-from a.csv")).toBe(null);
  });

  it("holds the values of a site whose texts are unlike the first one's", async () => {
    const vague = orders(60, { seed: 9, vagueShare: 0.7 });
    const user = plant(
      { "a.csv": asCodes(orders(200, { vagueShare: 0.1 })), "new.csv": textsOnly(vague) },
      { ...FROM, minAccuracy: 0.9 },
    );
    expect((await user.extract("new.csv --learn-from a.csv")).learning).toMatchObject([
      { written: 0, uncodedDiffers: true },
    ]);

    const page = await openPage((more, io) => user.run(`review new.csv ${more}`, io));
    const { neighbours } = await page.post("details", { item: (await page.items())[0].id });
    await page.stop();
    expect(neighbours[0]).toMatchObject({
      id: expect.stringMatching(/^a.csv, line/),
      text: expect.stringMatching(/\w/),
    });
  });

  it("takes people's values from an output, and not the extractor's", async () => {
    const rows = [...CODED, ...JAN.map(({ text }) => ({ text, mode: "" }))];
    const user = plant({ "a.csv": coded(rows), "new.csv": uncoded(FEB) });
    await user.extract("a.csv");
    expect((await user.extract("new.csv --learn-from a.extracted.csv")).learning[0].labels).toBe(120);
  });

  it.each(["", " --none nothing"])("trains eval%s, which scores only the file's own rows", async (more) => {
    const user = plant({ "a.csv": coded(CODED), "new.csv": coded(JAN.slice(0, 10)) });
    const { json } = await user.run(`eval new.csv --learn-from a.csv --json${more}`);
    expect(json.configs[0].properties).toMatchObject([{ found: 10, missed: 0 }]);
  });

  it.each([
    ["extract new.csv --learn-from gone.csv", "gone.csv"],
    ["extract new.csv --learn-from other.csv", 'no column "text"'],
    ["extract new.csv --learn-from a.csv --out a.csv", "which this command reads"],
    ["review a.csv --learn-from new.csv", "did not learn from new.csv"],
    ["report a.csv --learn-from new.csv", "did not learn from new.csv"],
    ["eval --learn-from a.csv", "is for a file"],
  ])("refuses %s", async (line, message) => {
    const user = plant({ "a.csv": coded(CODED.slice(0, 30)), "new.csv": uncoded(JAN), "other.csv": "x,y\n1,2\n" });
    if (line.startsWith("re")) await user.extract("a.csv");
    expect(await user.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(existsSync(user.path("new.extracted.csv"))).toBe(false);
  });

  it("warns of a file with no labels", async () => {
    const user = plant({ "a.csv": coded(CODED), "blank.csv": textsOnly(JAN) });
    expect((await user.extract("a.csv --learn-from blank.csv")).warnings).toEqual([
      expect.stringContaining("blank.csv adds no label"),
    ]);
  });
});

it("review --import takes a file's decisions to the nodes with their texts, as no audit", async () => {
  const user = await audited();
  const [twice, theirs, _absent, ...others] = user.decided;
  const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
  const nodes = [twice, twice, theirs, ...others, FEB[0].text];
  world.put(Object.fromEntries(nodes.map((description, at) => [`wo-${at}`, { description }])));
  const anna = reviewerOf(world);
  const take = (name) => anna.run(`review --import ${user.path(name)} --json`);
  expect((await take("jan.csv")).json.message).toContain("Run it first");

  await world.later().call();
  const own = (await anna.sheet("--audit 100")).find(({ text }) => text === theirs);
  const otherMode = MODES.find((mode) => mode !== TRUTH.get(theirs));
  await anna.handIn([{ ...own, rightValue: otherMode }]);
  const { json } = await take("jan.csv");
  expect([json.confirmed + json.corrected, json.unmatched, json.notApplied]).toMatchObject([
    39,
    1,
    [{ id: "plant:wo-2" }],
  ]);
  const expected = [...nodes.slice(0, -1).map((text) => (text === theirs ? otherMode : TRUTH.get(text))), undefined];
  expect(nodes.map((_, at) => world.get(`wo-${at}`).mode)).toEqual(expected);
  const { properties } = (await anna.run("explain plant:wo-0 --json")).json;
  expect(properties[0].decisions).toMatchObject([{ reviewer: "unknown", isAudit: false, stands: true }]);
  for (const name of ["jan.extracted.csv", "c.decisions.db"])
    expect((await take(name)).json).toMatchObject({ confirmed: 0, corrected: 0, alreadyApplied: 38 });
  expect((await world.later().call()).learning[0].labels).toBe(40);
});
