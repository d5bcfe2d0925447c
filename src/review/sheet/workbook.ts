import { type ColumnDef, colToLetter, type DataValidation, writeXlsx } from "hucre";
import type { Cell } from "../../table/formats/row.js";
import { storedCell } from "../../table/formats/write-workbook.js";
import { SHEET_COLUMNS, type SheetColumn } from "./layout.js";

/** The rows of one property. */
export interface Section {
  rows: Cell[][];
  options: string[];
  /** A cell may hold several of the options. */
  isOpenEnded: boolean;
}

const OPTIONS_SHEET = "Options";
const WIDTHS: Record<SheetColumn, number> = {
  ...{ id: 22, property: 18, text: 70, value: 26, confidence: 13 },
  ...{ correct: 11, rightValue: 26, records: 10, key: 14 },
};

const letterOf = (column: SheetColumn): string => colToLetter(SHEET_COLUMNS.indexOf(column));

/** The options have a hidden sheet of their own, since a list inside a validation takes only 255 characters. */
export async function* workbookOf(sections: Section[]): AsyncGenerator<Uint8Array> {
  const rows = sections.flatMap(({ rows }) => rows);
  const data = rows.map((row) =>
    Object.fromEntries(SHEET_COLUMNS.map((name, at) => [name, storedCell(row[at] ?? null)])),
  );
  const longest = Math.max(1, ...sections.map(({ options }) => options.length));
  const options = Array.from({ length: longest }, (_, at) =>
    sections.map(({ options }) => storedCell(options[at] ?? null)),
  );
  const sheet = {
    ...{ name: "Review", columns: SHEET_COLUMNS.map(columnOf), data, freezePane: { rows: 1 } },
    autoFilter: { range: `A1:${letterOf("key")}${rows.length + 1}` },
    dataValidations: rows.length > 0 ? [verdicts(rows.length), ...dropDowns(sections)] : [],
  };
  yield await writeXlsx({ sheets: [sheet, { name: OPTIONS_SHEET, rows: options, hidden: true }] });
}

/** What is typed as a right value stays text, or "007" would become 7 and "1-2" a date. */
function columnOf(name: SheetColumn): ColumnDef {
  const style = { alignment: { wrapText: name !== "key", vertical: "top" as const } };
  return { key: name, header: name, width: WIDTHS[name], style, numFmt: name === "rightValue" ? "@" : undefined };
}

function verdicts(rowCount: number): DataValidation {
  return {
    ...{ type: "list", values: ["yes", "no"], allowBlank: true, showInputMessage: true },
    range: `${letterOf("correct")}2:${letterOf("correct")}${rowCount + 1}`,
    inputMessage: "yes: the value is right. no: the text has no such value. For another value, fill in rightValue.",
  };
}

function dropDowns(sections: Section[]): DataValidation[] {
  let next = 2;
  return sections.flatMap(({ rows, options, isOpenEnded }, index): DataValidation[] => {
    const [first, list, column] = [next, colToLetter(index), letterOf("rightValue")];
    next += rows.length;
    if (rows.length === 0 || options.length === 0) return [];
    return [
      {
        type: "list",
        formula1: `${OPTIONS_SHEET}!$${list}$1:$${list}$${options.length}`,
        range: `${column}${first}:${column}${next - 1}`,
        allowBlank: true,
        // Sorting moves cells and leaves their drop-downs, so another value is only warned of. The import checks it.
        ...{ showErrorMessage: !isOpenEnded, errorStyle: "warning" },
      },
    ];
  });
}
