import { type CellValue, type ColumnDef, writeXlsxStream } from "hucre";
import { fileError } from "../../base/files/errors.js";
import { type Batches, type Cell, cellText, FormattedValue, LONGEST_SHEET_CELL } from "./row.js";

const SAMPLE_ROWS = 200;
const DAY_MS = 86_400_000;

/** One sheet with a frozen header. A string is stored as a string, so none can become a formula. */
export async function* workbookBytes(name: string, batches: Batches): AsyncGenerator<Uint8Array> {
  const rows = checkedRows(name, batches);
  // The columns' widths are written before the first row.
  const head: Cell[][] = [];
  for (let next = await rows.next(); !next.done; next = await rows.next()) {
    if (head.push(next.value) === SAMPLE_ROWS) break;
  }
  const columns = (head[0] ?? []).map((_, column) => columnFor(head.map((row) => row[column] ?? null)));
  async function* all(): AsyncGenerator<CellValue[]> {
    for (const part of [head, rows]) {
      for await (const row of part) {
        // The library has formats only for columns, and looks them up as it takes each row.
        for (const [at, column] of columns.entries()) column.numFmt = formatOf(row[at]);
        yield row.map(storedCell);
      }
    }
  }
  yield* writeXlsxStream(all(), { name: "Sheet1", columns, freezePane: { rows: 1 } });
}

function columnFor(cells: Cell[]): ColumnDef {
  const longest = Math.max(...cells.map((cell) => cellText(cell).length));
  // A number that does not fit, with its currency and separators, shows as ####.
  const room = cells.some((cell) => cell instanceof FormattedValue) ? 10 : 2;
  return { width: Math.min(Math.max(longest + room, 12), 60) };
}

function formatOf(cell: Cell | undefined): string | undefined {
  if (cell instanceof FormattedValue) return cell.format;
  return cell instanceof Date && cell.getTime() % DAY_MS !== 0 ? "yyyy-mm-dd hh:mm:ss" : undefined;
}

async function* checkedRows(name: string, batches: Batches): AsyncGenerator<Cell[]> {
  let line = 0;
  for await (const rows of batches) {
    for (const row of rows) {
      line++;
      if (row.some((cell) => typeof cell !== "number" && cellText(cell).length > LONGEST_SHEET_CELL)) {
        throw fileError(name, line, "A cell has more than the 32,767 characters that Excel allows. Write a .csv.");
      }
      yield row;
    }
  }
}

/** Spreadsheets read _x0041_ as "A", unless its first underscore is itself written that way. */
export function storedCell(cell: Cell): CellValue {
  if (cell instanceof FormattedValue) return storedCell(cell.value);
  if (typeof cell === "object" && cell !== null && !(cell instanceof Date)) return storedCell(cellText(cell));
  return typeof cell === "string" ? cell.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_") || null : cell;
}
