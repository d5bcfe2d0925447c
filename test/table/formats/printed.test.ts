import { describe, expect, it } from "vitest";
import { read } from "./support.js";

const page = (number, ...lines) => `04.03.2025      List of Orders            ${number}
-------------------------------------------
|Order   |Description               |Plant|
|-----------------------------------------|
${lines.join("\n")}
-------------------------------------------

`;
const LEAK = "|4000101 |Pump seal leaking         |1000 |";
const BELT = '|4000102 |"Fan" worn, A|B side      |1000 |';
const SUM = "|*       |                          |2000 |";
const report = (text) => read(text.replaceAll("\n", "\r\n"), { expected: ["description"] }, "f.txt");

describe("a printed report", () => {
  it.each(
    Object.entries({
      "an SAP list of two pages": page(1, LEAK) + page(2, BELT),
      "subtotals and a footer": `${page(1, LEAK, SUM, BELT, "|Total   |                          |2000 |")}2 records`,
      "boxes of statistics and titles": `------\n|Records passed|2|\n------\n${page(1, LEAK)}|Page 2   |\n${page(2, BELT)}`,
      "an indent": page(1, LEAK, BELT).replace(/^/gm, "   "),
      "a form feed": `${page(1, LEAK)}\f${page(2, BELT)}`,
      "a box with corners": page(1, LEAK, BELT).replace(/^.-+.$/gm, "+--------+--------------------------+-----+"),
      "no outer bars": `${page(1, LEAK, BELT).replace(/^\||\|$/gm, " ")}(2 rows)\n`,
      "columns of fixed width": (page(1, LEAK) + page(2, BELT))
        .replace(/^-+\n/gm, "")
        .replace(/^\|-+\|$/gm, "-------- -------------------------- -----")
        .replace(/^\|(.{8})\|(.{26})\|(.{5})\|$/gm, "$1 $2 $3"),
      "pages set with tabs": [1, 2]
        .map((n) => `04.03.2025\tList of Orders\t${n}\n\nOrder\tDescription\tPlant\n---\t---\t---\n`)
        .map(
          (top, index) => top + ["4000101\tPump seal leaking\t1000\n", '4000102\t"Fan" worn, A|B side\t1000\n'][index],
        )
        .join(""),
    }),
  )("gives only its records, with %s", async (_name, text) => {
    const { columns, rows } = await report(text);
    expect([columns, ...rows.map(({ cells }) => cells)]).toEqual([
      ["Order", "Description", "Plant"],
      ["4000101", "Pump seal leaking", "1000"],
      ["4000102", '"Fan" worn, A|B side', "1000"],
    ]);
  });

  it("may be a Markdown table", async () => {
    const { rows } = await report("| Order | Description |\n| --- | :--- |\n| 1 | Pump seal leaking |\n| 2 | |");
    expect(rows.map(({ cells }) => cells)).toEqual([
      ["1", "Pump seal leaking"],
      ["2", ""],
    ]);
  });

  it("names a line that cannot be cut", async () => {
    await expect(report(page(1, LEAK, "|4000102|A|B|1000|"))).rejects.toThrow(/line 6: .*bars/);
  });
});
