import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

const ORDERS = "id,text\n1,part=pump\n2,part=pump\n3,nothing\n4,part=seal\n";
const IN_PLACE = `${EXTRACT} --out in.csv --yes`;

async function extracted(...setting) {
  const user = csvFolder(...setting);
  await user.run(EXTRACT);
  return user;
}

describe("a cell that someone edited in the output", () => {
  it.each(["add_new_only", "overwrite"])(
    "stays corrected, filled or cleared under %s, run after run",
    async (writeMode) => {
      const user = await extracted(ORDERS, [{ property: "part", writeMode }]);
      user.edit((rows) => {
        [rows[1].part, rows[2].part, rows[3].part] = ["motor", "hose", ""];
      });
      for (const stateStore of [{}, { configVersion: "1" }, { configVersion: "2" }]) {
        user.write("c.yaml", configOf([{ property: "part", writeMode }], { stateStore }));
        expect((await user.run(EXTRACT)).json).toMatchObject({ editedRows: 3, warnings: [] });
        expect(user.column("part")).toEqual(["pump", "motor", "hose", ""]);
      }
      expect([user.model.asked, user.copies()]).toEqual([["part=pump"], []]);
    },
  );

  it.each([
    ["10-11-12", "10-12-11"],
    ["04.03.2024", "03.04.2024"],
    ["1924-03-04", "2024-03-04"],
  ])("stays where the text %s became %s, though both could be one date", async (was, now) => {
    const user = await extracted(`id,text\n1,part=${was}\n`, [{ property: "part" }]);
    user.edit((rows) => Object.assign(rows[0], { part: now }));
    await user.run(EXTRACT);
    expect(user.column("part")).toEqual([now]);
  });

  it("is told from what a spreadsheet respells, in a sorted file with more columns", async () => {
    const types = { code: "text", hours: "number", ok: "boolean", day: "date" };
    const properties = Object.entries(types).map(([property, type]) => ({ property, type }));
    const text = "code=007 hours=2.5 ok=yes day=2024-03-01";
    const csv = `id,created,text\n001,2024-01-31,${text}\n002,2024-01-31,${text}\n003,2024-01-31,day=2024-03-20\n`;
    const user = await extracted(csv, properties);
    user.edit(
      (rows) => {
        for (const row of rows) Object.assign(row, { id: Number(row.id), created: "31.01.24", day: "20.03.2024" });
        for (const row of rows.slice(0, 2))
          Object.assign(row, { code: "7", hours: "2,5", ok: "WAHR", day: "01.03.2024" });
        Object.assign(rows[1], { day: "03.01.2024", checkedBy: "Åse" });
        rows.reverse();
      },
      { delimiter: ";" },
    );
    for (const _run of [1, 2]) {
      expect((await user.run(EXTRACT)).json).toMatchObject({ editedRows: 1, warnings: [] });
      expect(user.rows().map((row) => row.toSpliced(1, 2))).toEqual([
        ["id", "code", "hours", "ok", "day", "checkedBy"],
        ["001", "007", "2.5", "true", "2024-03-01", ""],
        ["002", "007", "2.5", "true", "03.01.2024", "Åse"],
        ["003", "", "", "", "2024-03-20", ""],
      ]);
    }
    user.edit((rows) => delete rows[1].checkedBy && rows.map((row) => delete row.checkedBy));
    await user.run(EXTRACT);
    expect(user.rows()[0]).not.toContain("checkedBy");
  });

  it("follows its row through any order of the input and of the output", async () => {
    const ids = [1, 2, 3, 4, 5, 6];
    const order = fc.shuffledSubarray(ids, { minLength: ids.length });
    const csvOf = (sorted, state) =>
      `state,id,text\n${sorted.map((id) => `${state},${id},part=p${id % 2}\n`).join("")}`;
    const property = fc.asyncProperty(fc.subarray(ids), order, order, async (edited, saved, exported) => {
      const user = await extracted(csvOf(ids, "open"));
      user.edit((rows) => {
        for (const id of edited) rows[id - 1].part = `p${1 - (id % 2)}`;
        rows.sort((a, b) => saved.indexOf(Number(a.id)) - saved.indexOf(Number(b.id)));
      });
      user.write("in.csv", csvOf(exported, "closed"));
      await user.run(EXTRACT);
      expect(user.column("part")).toEqual(exported.map((id) => `p${edited.includes(id) ? 1 - (id % 2) : id % 2}`));
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it("stays in its place among rows that are all alike", async () => {
    const user = await extracted("text\npart=a\npart=a\npart=a\n");
    user.edit((rows) => Object.assign(rows[0], { part: "b" }));
    await user.run(EXTRACT);
    expect(user.column("part")).toEqual(["b", "a", "a"]);
  });

  it("is kept in a copy while its row is gone, and comes back with the row", async () => {
    const user = await extracted(ORDERS);
    user.edit((rows) => Object.assign(rows[3], { part: "gasket" }));
    const saved = user.read(OUT);
    user.write("in.csv", ORDERS.replace("4,part=seal", "5,part=valve"));
    expect((await user.run(EXTRACT)).stderr).toMatch(/kept as in.extracted.edited.csv.*edited rows.*\(1\)/);
    expect([user.column("part")[3], user.read("in.extracted.edited.csv")]).toEqual(["valve", saved]);
    expect((await user.run(EXTRACT)).json.warnings).toEqual([]);
    user.write("in.csv", ORDERS);
    await user.run(EXTRACT);
    expect(user.column("part")[3]).toBe("gasket");
  });

  it.each([
    ["a changed text", (csv) => csv.replace("nothing", "something")],
    ["a changed cell of the input's", (csv) => csv.replace("4,", "44,")],
    ["a new row", (csv) => `${csv}5,mine,typed\r\n`],
    ["no text column", (csv) => csv.replace("text", "words"), " --yes"],
    ["an open quote", (csv) => csv.replace("3,", '3,"'), " --yes"],
  ])("is not lost in an output with %s: the file is kept, and it says so", async (_, change, yes = "") => {
    const user = await extracted(ORDERS);
    for (const copy of ["in.extracted.edited.csv", "in.extracted.edited-2.csv"]) {
      const saved = change(user.read(OUT));
      user.write(OUT, saved);
      if (yes) expect((await user.run(EXTRACT)).json.message).toContain("add --yes");
      expect((await user.run(EXTRACT + yes)).json.warnings).toEqual([expect.stringContaining(`kept as ${copy}`)]);
      expect([user.read(copy), user.column("part")]).toEqual([saved, ["pump", "pump", "", "seal"]]);
    }
  });

  it("is kept in a copy when the answers were deleted", async () => {
    const user = await extracted(ORDERS);
    user.edit((rows) => Object.assign(rows[0], { part: "motor" }));
    rmSync(join(user.cwd, `${OUT}.db`));
    expect((await user.run(EXTRACT)).json.message).toContain("add --yes");
    await user.run(`${EXTRACT} --yes`);
    expect([user.column("part")[0], user.column("part", "in.extracted.edited.csv")[0]]).toEqual(["pump", "motor"]);
  });

  it("gives way to a value that is later put in the input", async () => {
    const user = await extracted("text,part\npart=a,\npart=b,old\n");
    user.edit((rows) => rows.map((row) => Object.assign(row, { part: "edited" })));
    await user.run(EXTRACT);
    user.write("in.csv", "text,part\npart=a,new\npart=b,old\n");
    await user.run(EXTRACT);
    expect([user.column("part"), user.copies()]).toEqual([["new", "edited"], ["in.extracted.edited.csv"]]);
  });

  it("keeps its column when the property leaves the config", async () => {
    const user = await extracted("text\npart=a n=1\npart=b n=2\n", ["part", "n"]);
    user.edit((rows) => Object.assign(rows[0], { n: "9" }));
    user.write("c.yaml", configOf(["part"]));
    await user.run(EXTRACT);
    expect(user.column("n")).toEqual(["9", ""]);
  });

  it("is kept when it is saved while the model is at work", async () => {
    const user = await extracted(ORDERS);
    user.write("in.csv", `${ORDERS}5,part=new\n`);
    user.model.reply = () => user.edit((rows) => Object.assign(rows[0], { part: "motor" }));
    await user.run(EXTRACT);
    expect(user.column("part")).toEqual(["motor", "pump", "", "seal", "new"]);
  });

  it("is kept from an older output, whose rows without an answer are not taken as cleared", async () => {
    const user = await extracted(ORDERS, ["part"], { spending: { maxModelCallsPerRun: 2 } });
    const older = user.read(OUT);
    expect(older).toContain("Not extracted yet");
    await user.run(EXTRACT);
    user.write(OUT, older.replace(",pump", ",motor"));
    await user.run(EXTRACT);
    expect(user.column("part")).toEqual(["motor", "pump", "", "seal"]);
  });

  it("is kept where the output is the input, and a new export over it clears nothing", async () => {
    const csv = "id,text,part\n1,part=a,\n2,part=b,\n3,part=c,\n4,part=d,\n5,part=e,\n";
    const user = csvFolder(csv, [{ property: "part", writeMode: "overwrite" }]);
    await user.run(IN_PLACE);
    user.edit((rows) => [Object.assign(rows[0], { part: "mine" }), Object.assign(rows[1], { part: "" })], {
      name: "in.csv",
    });
    for (const saved of [undefined, undefined, csv]) {
      if (saved) user.write("in.csv", saved);
      await user.run(IN_PLACE);
      expect([user.column("part", "in.csv"), user.copies()]).toEqual([["mine", "", "c", "d", "e"], []]);
    }
  });
});
