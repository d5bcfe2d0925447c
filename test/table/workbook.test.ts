import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readXlsx, writeXlsx } from "hucre";
import { describe, expect, it } from "vitest";
import { csvFolder } from "./support.js";

const TYPES = { code: "text", hours: "number", ok: "boolean", day: "date", at: "timestamp", tags: "text[]" };
const PROPERTIES = Object.entries(TYPES).map(([property, type]) => ({ property, type }));
const TEXT = "code=007 hours=1234 ok=yes day=2024-03-01 at=2024-03-01T10:30:00Z tags=a,b";
const EXTRACT = "extract in.xlsx --config c.yaml --sheet Orders --json";
const OUT = "in.extracted.xlsx";

describe("extract with workbooks", () => {
  async function workbookFolder() {
    const user = csvFolder("", PROPERTIES, { extraction: { decimalSeparator: "," } });
    const orders = [["id", "made", "text"], ...[1, 2].map((id) => [id, new Date("2024-01-31"), TEXT])];
    const sheets = [
      { name: "Old", rows: [["text"], ["code=old"]] },
      { name: "Orders", rows: orders },
    ];
    user.write("in.xlsx", await writeXlsx({ sheets }));
    return { ...user, sheet: async () => (await readXlsx(readFileSync(join(user.cwd, OUT)))).sheets[0].rows };
  }

  it("writes the chosen sheet back with typed cells, and keeps what is then edited in it", async () => {
    const user = await workbookFolder();
    await user.run(EXTRACT);
    const rows = await user.sheet();
    const extracted = ["007", 1234, true, new Date("2024-03-01"), new Date("2024-03-01T10:30:00Z"), '["a","b"]'];
    expect(rows.slice(1)).toEqual([1, 2].map((id) => [id, new Date("2024-01-31"), TEXT, ...extracted]));

    rows[2].splice(4, 3, 1.234, false, new Date("2024-01-03"));
    user.write(OUT, await writeXlsx({ sheets: [{ name: "Mine", rows: [rows[0], rows[2], rows[1]] }] }));
    for (const _run of [1, 2]) {
      expect((await user.run(EXTRACT)).json).toMatchObject({ asked: 0, editedRows: 1 });
      expect([await user.sheet(), user.copies()]).toEqual([rows, ["in.extracted.edited.xlsx"]]);
    }
  });

  it("cuts an answer that Excel cannot hold, and writes the other rows", async () => {
    const user = csvFolder("text\nlong\nshort\n", [{ property: "note" }]);
    user.model.answer = (text) => ({ note: text === "long" ? "x".repeat(40_000) : "fine" });
    expect((await user.run("extract in.csv --config c.yaml --out o.xlsx")).code).toBe(0);
    const { rows } = (await readXlsx(readFileSync(join(user.cwd, "o.xlsx")))).sheets[0];
    expect(rows.map(([, note]) => note)).toEqual(["note", expect.stringMatching(/^x+… \[cut/), "fine"]);
  });

  it("does not replace the input, which holds more than its table", async () => {
    const user = await workbookFolder();
    expect((await user.run(`${EXTRACT} --out in.xlsx --yes`)).json.message).toContain("other sheets");
  });
});
