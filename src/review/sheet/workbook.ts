import { type CellValue, type ColumnDef, colToLetter, type DataValidation, writeXlsx, writeXlsxStream } from "hucre";
import type { Cell } from "../../table/formats/row.js";
import { storedCell } from "../../table/formats/write-workbook.js";
import { SHEET_COLUMNS, type SheetColumn } from "./layout.js";
import { withRows } from "./splice.js";

/** The rows of one property. */
export interface Section {
  rowCount: number;
  options: string[];
  /** A cell may hold several of the options. */
  isOpenEnded: boolean;
}

const OPTIONS_SHEET = "Options";
const WIDTHS: Record<SheetColumn, number> = {
  ...{ id: 22, property: 18, text: 70, value: 26, confidence: 13 },
  ...{ correct: 11, rightValue: 26, records: 10, key: 14 },
};
const LAYOUT = { name: "Review", columns: SHEET_COLUMNS.map(columnOf), freezePane: { rows: 1 } };

const letterOf = (column: SheetColumn): string => colToLetter(SHEET_COLUMNS.indexOf(column));

export async function* workbookOf(sections: Section[], batches: Iterable<Cell[][]>): AsyncGenerator<Uint8Array> {
  yield* withRows(await frameOf(sections), writeXlsxStream(storedRows(batches), { ...LAYOUT, compress: false }));
}

function* storedRows(batches: Iterable<Cell[][]>): Generator<CellValue[]> {
  for (const rows of batches) for (const row of rows) yield row.map(storedCell);
}

/** The workbook without its rows. The options have a hidden sheet, since a list inside a validation takes only 255 characters. */
function frameOf(sections: Section[]): Promise<Uint8Array> {
  const rowCount = sections.reduce((sum, section) => sum + section.rowCount, 0);
  const longest = Math.max(1, ...sections.map(({ options }) => options.length));
  const options = Array.from({ length: longest }, (_, at) =>
    sections.map(({ options }) => storedCell(options[at] ?? null)),
  );
  const sheet = {
    ...LAYOUT,
    data: [],
    autoFilter: { range: `A1:${letterOf("key")}${rowCount + 1}` },
    dataValidations: rowCount > 0 ? [verdicts(rowCount), ...dropDowns(sections)] : [],
  };
  return writeXlsx({ sheets: [sheet, { name: OPTIONS_SHEET, rows: options, hidden: true }] });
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
  return sections.flatMap(({ rowCount, options, isOpenEnded }, index): DataValidation[] => {
    const [first, list, column] = [next, colToLetter(index), letterOf("rightValue")];
    next += rowCount;
    if (rowCount === 0 || options.length === 0) return [];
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
