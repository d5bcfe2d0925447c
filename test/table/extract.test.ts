import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { configOf, csvFolder, EXTRACT } from "./support.js";

describe("extract", () => {
  it("reads the encoding that --encoding names, and refuses an unknown one", async () => {
    const user = csvFolder(Buffer.from("text\npart=\xb3o\xbfysko\n", "latin1"));
    expect((await user.run(`${EXTRACT} --encoding windows-1250`)).code).toBe(0);
    expect(user.column("part")).toEqual(["łożysko"]);
    expect((await user.run(`${EXTRACT} --encoding polish`)).json.message).toContain("Name an encoding");
  });

  it("takes a name with a dot for a column's, and not for a path", async () => {
    const extraction = { textProperty: ["asset.name", "$content"] };
    const user = csvFolder("asset.name,$content\npart=pump,n=3\n", ["part", "n"], { extraction });
    expect((await user.run(EXTRACT)).code).toBe(0);
    expect([user.column("part"), user.column("n")]).toEqual([["pump"], ["3"]]);
  });

  it("keeps every row and column, and adds typed ones", async () => {
    const csv = 'id,text,id,\n1,part=pump hours=-2.5 ok=yes day=2024-03-01 n=3,007,x\n1,,,\n,"tags=a,b",,\n';
    const types = { part: "text", hours: "number", ok: "boolean", day: "date", n: "integer", tags: "text[]" };
    const user = csvFolder(
      csv,
      Object.entries(types).map(([property, type]) => ({ property, type })),
    );
    expect(await user.run(EXTRACT)).toMatchObject({ code: 0, json: { rows: 3, asked: 2, failedRows: 0 } });
    expect(user.rows()).toEqual([
      ["id", "text", "id", "", ...Object.keys(types)],
      [
        "1",
        "part=pump hours=-2.5 ok=yes day=2024-03-01 n=3",
        "007",
        "x",
        "pump",
        "-2.5",
        "true",
        "2024-03-01",
        "3",
        "",
      ],
      ["1", "", "", "", "", "", "", "", "", ""],
      ["", "tags=a,b", "", "", "", "", "", "", "", '["a","b"]'],
    ]);
    expect(user.read("in.csv")).toBe(csv);
  });

  it("asks only about new and edited texts, however the rows move", async () => {
    const user = csvFolder("text\npart=a\npart=b\nnothing\npart=c\npart=a\n");
    await user.run(EXTRACT);
    expect(user.model.asked).toHaveLength(4);
    user.write("in.csv", "note,text\n1,part=new\n2,nothing\n3,part=edited\n4,part=a\n");
    await user.run(EXTRACT);
    expect(user.model.asked.sort()).toEqual(["part=edited", "part=new"]);
    expect(user.column("part")).toEqual(["new", "", "edited", "a"]);

    user.write("in.csv", "text\npart=c\n");
    await user.run(EXTRACT);
    expect([user.model.asked, user.column("part")]).toEqual([[], ["c"]]);
  });

  it("applies the write modes to existing cells, the same on every run", async () => {
    const properties = [
      { property: "hours", type: "number" },
      { property: "part", writeMode: "overwrite" },
      { property: "tags", type: "text[]", writeMode: "append" },
    ];
    const text = '"hours=2 part=pump tags=a,b"';
    const user = csvFolder(`text,Hours,PART,tags\n${text},about 9,old,b;z\n${text},,,\nnone,0,old,z\n`, properties);
    for (const asked of [2, 0]) {
      expect((await user.run(EXTRACT)).json.asked).toBe(asked);
      expect(user.rows().map((row) => row.slice(1))).toEqual([
        ["Hours", "PART", "tags"],
        ["about 9", "pump", '["b","z","a"]'],
        ["2", "pump", '["a","b"]'],
        ["0", "old", "z"],
      ]);
    }
  });

  it("asks nothing for a filled cell, until it is emptied", async () => {
    const user = csvFolder("text,n\nn=4,many\n", [{ property: "n", type: "integer" }]);
    await user.run(EXTRACT);
    expect([user.model.asked, user.column("n")]).toEqual([[], ["many"]]);
    user.write("in.csv", "text,n\nn=4,NULL\n");
    await user.run(EXTRACT);
    expect(user.column("n")).toEqual(["4"]);
  });

  it("asks again about just the property whose definition changed", async () => {
    const user = csvFolder("text\npart=a n=04\n", ["part", "n"]);
    await user.run(EXTRACT);
    user.write("c.yaml", configOf(["part", { property: "n", type: "integer" }]));
    await user.run(EXTRACT);
    expect(user.model.questions.map(({ properties }) => properties)).toEqual([["n"]]);
    expect(user.rows()[1]).toEqual(["part=a n=04", "a", "4"]);
  });

  it("says in a column why a row failed, and tries it again", async () => {
    const user = csvFolder(`text\nn=1\nn=lots\n${"x".repeat(130_000)}\n`, [{ property: "n", type: "integer" }]);
    expect((await user.run(EXTRACT)).json.failedRows).toBe(2);
    expect(user.column("extractionError")).toEqual([
      "",
      expect.stringContaining('"lots" is not a number'),
      expect.stringContaining("The text"),
    ]);
    user.model.answer = () => ({ n: 9 });
    await user.run(EXTRACT);
    expect(user.column("n")).toEqual(["1", "9", ""]);
    expect(user.column("extractionError")[1]).toBe("");
  });

  it("writes what it has when interrupted, marks the rest, and resumes", async () => {
    const user = csvFolder("text\nempty 1\nempty 2\nempty 3\nempty 4\n", ["part"], { processing: { concurrency: 1 } });
    const stop = new AbortController();
    user.model.reply = () => void (user.model.asked.length === 3 && stop.abort());
    expect(await user.run(EXTRACT, { signal: stop.signal })).toMatchObject({ code: 1, json: { pendingRows: 2 } });
    expect(user.column("extractionError").filter((cell) => cell.startsWith("Not extracted"))).toHaveLength(2);
    expect(await user.run(EXTRACT)).toMatchObject({ code: 0, json: { asked: 2, pendingRows: 0 } });
  });

  it("takes a config written for CDF", async () => {
    const config = {
      agent: { externalId: "agent" },
      view: { space: "plant", externalId: "Order", version: "v3" },
      targetView: { space: "plant", externalId: "Coded" },
      extraction: {
        textProperty: ["name", "Long Text"],
        aiTimestampProperty: "stamp",
        propertiesToExtract: '["part"]',
        aiPropertyMapping: { part: "ai_part" },
      },
      processing: {
        filters: [
          { type: "in", property: "status", value: ["open"] },
          { property: ["node", "space"], value: "plant" },
        ],
      },
      stateStore: { enabled: false },
    };
    const user = csvFolder("name,long_text,status,space\nA,part=a,open,plant\nB,part=b,closed,plant\n");
    user.write("c.yaml", JSON.stringify({ externalId: "ep", config }));
    await user.run(EXTRACT);
    expect(user.column("ai_part")).toEqual(["a", ""]);
    expect((await user.run(EXTRACT)).json.asked).toBe(0);
  });

  it("writes for the spreadsheet that the file came from, with no formula", async () => {
    const csv = Buffer.from("Export\r\n\r\nTEXT;cost\r\n=Öl part=@SUM(1) hours=-1.5;-2,5\r\n", "latin1");
    const user = csvFolder(csv, ["part", { property: "hours", type: "number" }]);
    await user.run(EXTRACT);
    expect(user.read("in.extracted.csv")).toBe(
      "\uFEFFTEXT;cost;part;hours\r\n'=Öl part=@SUM(1) hours=-1.5;-2,5;'@SUM(1);-1,5\r\n",
    );
  });

  it("takes a config pasted from a web page", async () => {
    const user = csvFolder("text\npart=a\n");
    user.write(
      "c.yaml",
      "```yaml\nextraction:\n  textProperty: text\n  properties:\n  - part\n```\n".replaceAll(" ", "\u00A0"),
    );
    await user.run(EXTRACT);
    expect(user.column("part")).toEqual(["a"]);
  });

  it("takes no record for the header because its cells equal the properties' names", async () => {
    const user = csvFolder("text,kind,state\nleak=yes,Leak,Urgent\n", ["leak", "urgent"]);
    await user.run(EXTRACT);
    expect(user.column("leak")).toEqual(["yes"]);
  });

  it("points to the output for the details when every answer fails, and says so once", async () => {
    const user = csvFolder(["text", ...Array.from({ length: 30 }, (_, index) => `part=${index}`)].join("\n"));
    user.model.reply = () => ({ text: "No.", finish: "stop" });
    const { code, stdout, stderr } = await user.run("extract in.csv --config c.yaml");
    expect(code).toBe(1);
    expect(stdout).toMatch(/records in a row failed.*The column extractionError has the details\./);
    expect(stdout + stderr).not.toContain("ai-extractor failures");
  });

  it("warns of a file without texts in the file's terms, not CDF's", async () => {
    const { code, stderr } = await csvFolder("id,text\n1,\n").run(EXTRACT);
    expect([code, stderr]).toEqual([0, expect.stringContaining("No row has a text")]);
    expect(stderr).not.toContain("resetState");
  });

  it.each([
    ["part=a", "coded.ods"],
    ["x".repeat(40_000), "coded.xlsx"],
  ])("refuses an output that a spreadsheet would not open, before it asks anything (%#)", async (text, out) => {
    const user = csvFolder(`text\n${text}\n`);
    expect((await user.run(`${EXTRACT} --out ${out}`)).json.message).toContain("End --out in .csv");
    expect(user.model.asked).toEqual([]);
  });

  it("writes a formula's error back, unless it has a value for the cell", async () => {
    const user = csvFolder("text,n\nn=1,#DIV/0!\nnothing,#DIV/0!\n", [{ property: "n", type: "integer" }]);
    for (const _run of [1, 2]) {
      expect((await user.run(EXTRACT)).json).toMatchObject({
        editedRows: 0,
        warnings: [expect.stringContaining("#DIV/0!")],
      });
      expect(user.column("n")).toEqual(["1", "#DIV/0!"]);
      user.edit(() => {});
    }
  });

  it("replaces the input only when told to", async () => {
    const user = csvFolder("text\npart=a\n");
    symlinkSync("in.csv", join(user.cwd, "link.csv"));
    expect((await user.run("extract link.csv --config c.yaml --out in.csv")).stderr).toContain("add --yes");
    expect((await user.run(`${EXTRACT} --out ./in.csv`, { answer: "n" })).code).toBe(1);
    expect((await user.run(`${EXTRACT} --out c.yaml --yes`)).code).toBe(1);
    expect(user.read("in.csv")).toBe("text\npart=a\n");
    await user.run(`${EXTRACT} --out in.csv`, { answer: "y" });
    expect(user.read("in.csv")).toContain("part=a,a");
  });

  it.each([
    ["txet\na", ["part"], 'no column "text". Did you mean "txet"?'],
    ["txet,kind\na,leak", ["leak"], 'line 1: There is no column "text". Did you mean "txet"?'],
    ["text\na", ["text"], "holds the text itself"],
    ["text\na", [{ property: "n", type: "integr" }], 'Did you mean "integer"?'],
    ["text\na", [], "list the properties"],
  ])("refuses %j with %j, and writes nothing", async (csv, properties, words) => {
    const user = csvFolder(csv, properties);
    expect(await user.run(EXTRACT)).toMatchObject({ code: 1, json: { message: expect.stringContaining(words) } });
    expect(existsSync(join(user.cwd, "in.extracted.csv"))).toBe(false);
  });
});
