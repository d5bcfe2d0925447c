import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, inflateRawSync, inflateSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { readTable } from "../../src/table/formats/table.js";
import { writeTable } from "../../src/table/formats/write-table.js";
import { samplePath } from "../compatibility/samples.js";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

/** The ways to run again, by the files that a person edits the values and the texts in, and the one that is written. */
const WAYS = {
  "a separate output": { first: EXTRACT, values: OUT, texts: "in.csv", again: EXTRACT, out: OUT },
  "the input itself": {
    ...{ first: `${EXTRACT} --out in.csv --yes`, again: `${EXTRACT} --out in.csv --yes` },
    ...{ values: "in.csv", texts: "in.csv", out: "in.csv" },
  },
  "an output used as the next input": {
    ...{ first: EXTRACT, again: `extract ${OUT} --config c.yaml --json --out next.csv` },
    ...{ values: OUT, texts: OUT, out: "next.csv" },
  },
};

describe.each(Object.entries(WAYS))("in %s", (_, way) => {
  async function extracted(texts, property = {}, idOf = (at) => ({ order: `WO-${at}` })) {
    const user = csvFolder("text\nx\n", [{ property: "part", ...property }]);
    user.edit((rows) => rows.splice(0, 1, ...texts.map((text, at) => ({ ...idOf(at), text }))), { name: "in.csv" });
    if (property.type) user.model.answer = (text) => ({ part: text.split(" ") });
    await user.run(way.first);
    const set = (name, header, cells) =>
      user.edit((rows) => rows.map((row, at) => Object.assign(row, { [header]: cells[at] ?? row[header] })), { name });
    /** The output's values, which a second run must leave as they are. */
    const again = async () => {
      expect((await user.run(way.again)).json.status).toBe("success");
      const values = user.column("part", way.out);
      const { asked } = (await user.run(way.again)).json;
      expect([asked, user.column("part", way.out)]).toEqual([0, values]);
      return values;
    };
    return {
      ...{ ...user, again },
      setValues: (...cells) => set(way.values, "part", cells),
      setTexts: (...cells) => set(way.texts, "text", cells),
    };
  }

  it("our value follows its text, and only a new text is asked about", async () => {
    const user = await extracted(["part=thumb", "part=knee", "part=toe", "part=hip"]);
    user.setTexts("part=knee", "false alarm", "");
    expect((await user.run(way.again)).json.asked).toBe(1);
    expect(await user.again()).toEqual(["knee", "", "", "hip"]);
  });

  it.each([
    ["an id", undefined],
    ["a row number", (at) => ({ id: at + 1 })],
    ["no id", (at) => ({ site: `plant ${at % 2}` })],
  ])("a value that a person removed or replaced never comes back, in a file with %s", async (_id, idOf) => {
    const user = await extracted(["part=a", "part=b", "part=c", "part=d", "part=e", "part=f"], {}, idOf);
    user.setValues("", "mine", "");
    user.setTexts("part=a .", "part=b checked", "part=new");
    expect(await user.again()).toEqual(["", "mine", "new", "d", "e", "f"]);
    user.setTexts(undefined, "part=other", "part=c");
    expect(await user.again()).toEqual(["", "mine", "", "d", "e", "f"]);
  });

  it("under overwrite, only a new text with another answer replaces a correction", async () => {
    const user = await extracted(["part=a", "part=b", "part=c"], { writeMode: "overwrite" });
    user.setValues("mine", "mine", "mine");
    await user.again();
    user.setTexts("part=a .", "part=new");
    expect(await user.again()).toEqual(["mine", "new", "mine"]);
  });

  it("under append, a new text adds its items, except those that a person removed", async () => {
    const user = await extracted(["a b"], { writeMode: "append", type: "text[]" });
    user.setValues('["a","mine"]');
    await user.again();
    user.setTexts("a b c");
    const [cell] = await user.again();
    expect(JSON.parse(cell)).toEqual(["a", "mine", "c"]);
  });

  it("a review decision outlasts a change of its text, and the rejected value stays out", async () => {
    const user = await extracted(["part=a", "part=b", "part=c"]);
    const review = `review in.csv --config c.yaml ${way.values === "in.csv" ? "--out in.csv --yes" : ""}`.trim();
    await user.run(`${review} --audit 3 --export sheet.csv`);
    const verdicts = { "part=a": { correct: "no" }, "part=b": { rightValue: "decided" } };
    user.edit((rows) => rows.map((row) => Object.assign(row, verdicts[row.text])), { name: "sheet.csv" });
    await user.run(`${review} --import sheet.csv`);
    expect(await user.again()).toEqual(["", "decided", "c"]);
    user.setTexts("part=a .", "part=b .");
    expect(await user.again()).toEqual(["", "decided", "c"]);
  });

  it("what a spreadsheet respells is no correction", async () => {
    const user = await extracted(["part=3/4", "part=50%", "part=seal"]);
    user.setValues("03/04/27", "50.00%");
    expect((await user.run(way.again)).json.editedRows).toBe(0);
    expect(await user.again()).toEqual(["3/4", "50%", "seal"]);
  });
});

it.each(["next.csv", "next.xlsx"])("a value whose text is gone from a workbook is withdrawn from %s", async (out) => {
  const user = csvFolder("id,text\n1,part=thumb\n2,part=knee\n");
  await user.run(`${EXTRACT} --out first.xlsx`);
  const saved = [
    ["id", "text", "part"],
    [1, "false alarm", "thumb"],
    [2, "part=knee", "knee"],
  ];
  await writeTable(join(user.cwd, "first.xlsx"), "first.xlsx", [saved], { delimiter: ",", mode: 0o600 });
  await user.run(`extract first.xlsx --config c.yaml --out ${out}`);
  const { rows } = await readTable(join(user.cwd, out), out, { required: ["text"], expected: [] });
  expect(rows.map(({ cells }) => cells[2] ?? "")).toEqual(["", "knee"]);
});

describe("a file that is extracted in place", () => {
  const IN_PLACE = WAYS["the input itself"].first;

  it("keeps our value after a change of text where add_new_only is named", async () => {
    const user = csvFolder("id,text\n1,part=thumb\n", [{ property: "part", writeMode: "add_new_only" }]);
    await user.run(IN_PLACE);
    user.write("in.csv", user.read("in.csv").replace("part=thumb", "part=knee"));
    expect([(await user.run(IN_PLACE)).json.asked, user.column("part", "in.csv")]).toEqual([0, ["thumb"]]);
  });

  it("keeps a coded value that equals the answer, after a change of text", async () => {
    const user = csvFolder("id,text,part\n1,part=thumb,thumb\n2,part=thumb,\n");
    for (const _run of [1, 2]) await user.run(IN_PLACE);
    user.write("in.csv", user.read("in.csv").replaceAll("part=thumb", "part=knee"));
    await user.run(IN_PLACE);
    expect(user.column("part", "in.csv")).toEqual(["thumb", "knee"]);
  });

  it("does not take most values being corrected for a new export", async () => {
    const user = csvFolder("id,text\n1,part=a\n2,part=b\n3,part=c\n", [{ property: "part", writeMode: "overwrite" }]);
    await user.run(IN_PLACE);
    user.write("in.csv", "id,text,part\n1,part=a,mine\n2,part=b,\n3,part=c,c\n");
    await user.run(IN_PLACE);
    expect(user.column("part", "in.csv")).toEqual(["mine", "", "c"]);
  });
});

it.each([
  ["a new export", (texts) => texts.map((text) => `${text}x`)],
  ["an inserted row", (texts) => texts.toSpliced(15, 0, "part=new")],
  ["a deleted row", (texts) => texts.toSpliced(15, 1)],
])("a correction does not pass to the record that has its row number after %s", async (_, change) => {
  const csvOf = (texts) => `id,text\n${texts.map((text, at) => `${at + 1},${text}\n`).join("")}`;
  const texts = Array.from({ length: 20 }, (_text, at) => `part=p${at}`);
  const user = csvFolder(csvOf(texts));
  await user.run(EXTRACT);
  user.edit((rows) => Object.assign(rows[15], { part: "mine" }));
  user.write("in.csv", csvOf(change(texts)));
  await user.run(EXTRACT);
  expect(user.column("part")).toEqual(change(texts).map((text) => (text === "part=p15" ? "mine" : text.slice(5))));
});

describe("the answers file", () => {
  /** Its bytes and those of any journal, with all that is compressed in them. */
  function contents({ cwd }) {
    const names = readdirSync(cwd).filter((name) => name.includes(".db"));
    const bytes = names.map((name) => readFileSync(join(cwd, name), "latin1")).join("");
    const inflated = (run, skip, inflate) => {
      try {
        return inflate(Buffer.from(run.slice(skip), "base64"), { finishFlush: constants.Z_SYNC_FLUSH }).toString();
      } catch {
        return "";
      }
    };
    const runs = bytes.match(/[\w+/]{60,}/g) ?? [];
    return (
      bytes +
      runs
        .flatMap((run) =>
          [0, 1, 2, 3].map((skip) => inflated(run, skip, inflateRawSync) + inflated(run, skip, inflateSync)),
        )
        .join("")
    );
  }
  const CSV = "id,site,text\n1,north,part=pump\n2,Ingrid's,part=seal mail=ingrid@example.com\n3,south,part=hose\n";

  async function quoted(properties) {
    const user = csvFolder(CSV, properties, { extraction: { evidence: "record" } });
    user.model.reply = ([{ id, text }]) => {
      const values = Object.fromEntries(properties.map((name) => [name, user.model.answer(text)[name] ?? null]));
      const evidence = Object.fromEntries(properties.map((name) => [name, values[name] && text]));
      return { text: JSON.stringify({ records: [{ id, values, evidence }] }), finish: "stop" };
    };
    await user.run(EXTRACT);
    expect(contents(user)).toContain("part=seal mail=ingrid@example.com");
    expect(contents(user)).toContain("Ingrid's");
    return user;
  }

  it("keeps nothing of a deleted row but its values and corrections, which come back with it for free", async () => {
    const user = await quoted(["part"]);
    user.edit((rows) => Object.assign(rows[1], { part: "gasket" }));
    user.write("in.csv", CSV.replace(/^2,.*\n/m, ""));
    await user.run(EXTRACT);
    expect(contents(user)).not.toMatch(/ingrid|part=seal/i);
    expect(contents(user)).toContain("part=pump");
    user.write("in.csv", CSV);
    expect([(await user.run(EXTRACT)).json.asked, user.column("part")]).toEqual([0, ["pump", "gasket", "hose"]]);
  });

  it("drops the trained model when no property learns any more", async () => {
    const rows = Array.from(
      { length: 30 },
      (_, at) => `part=${["alpha", "omega"][at % 2]} ${at},${["alpha", "omega"][at % 2]}`,
    );
    const user = csvFolder(["text,part", ...rows].join("\n"), [{ property: "part", learnFrom: true }]);
    await user.run(EXTRACT);
    expect(contents(user)).toContain("calibrations");
    user.write("c.yaml", configOf(["part"]));
    await user.run(EXTRACT);
    expect(contents(user)).not.toContain("calibrations");
  });

  it("of format 2 loses the texts in its snapshot and its trained model, and no answer", async () => {
    const user = csvFolder("");
    cpSync(samplePath("extract/format-2"), user.cwd, { recursive: true });
    user.model.name = "openai/plant-model";
    expect(contents(user)).toContain("fan troublesome at cbb");
    const { json } = await user.run("extract orders.csv --config config.yaml --json");
    expect(json).toMatchObject({ status: "success", usage: { modelCalls: 0 } });
    expect(contents(user)).not.toContain("fan troublesome at cbb");
  });

  it("is not looked for in another program's file beside the input", async () => {
    const user = csvFolder(CSV);
    user.write("in.csv.db", "Somebody's notes, which are long enough to be taken for a header.");
    expect([(await user.run(EXTRACT)).code, user.read("in.csv.db")]).toEqual([0, expect.stringContaining("notes")]);
  });

  it("keeps nothing that a new redact masks, and only the texts that it changes are asked about", async () => {
    const user = await quoted(["part", "mail"]);
    user.write("c.yaml", configOf(["part", "mail"], { extraction: { evidence: "record", redact: ["email"] } }));
    await user.run(EXTRACT);
    expect(contents(user)).not.toContain("example.com");
    expect(new Set(user.model.asked)).toEqual(new Set(["part=seal mail=[email]"]));
  });
});
