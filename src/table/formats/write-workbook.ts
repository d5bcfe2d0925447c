import { type CellValue, writeXlsxStream } from "hucre";
import { fileError } from "../../base/files/errors.js";
import { type Batches, type Cell, cellText, LONGEST_SHEET_CELL } from "./row.js";

const SAMPLE_ROWS = 200;
const DAY_MS = 86_400_000;

/** One sheet with a frozen header. A string is stored as a string, so none can become a formula. */
export async function* workbookBytes(name: string, batches: Batches): AsyncGenerator<Uint8Array> {
  const rows = checkedRows(name, batches);
  // The columns' widths and formats are written before the first row.
  const head: CellValue[][] = [];
  for (let next = await rows.next(); !next.done; next = await rows.next()) {
    if (head.push(next.value) === SAMPLE_ROWS) break;
  }
  async function* all(): AsyncGenerator<CellValue[]> {
    yield* head;
    yield* rows;
  }
  const columns = (head[0] ?? []).map((_, column) => columnFor(head.map((row) => row[column] ?? null)));
  yield* writeXlsxStream(all(), { name: "Sheet1", columns, freezePane: { rows: 1 } });
}

function columnFor(cells: Cell[]): { width: number; numFmt?: string } {
  const hasTimes = cells.some((cell) => cell instanceof Date && cell.getTime() % DAY_MS !== 0);
  const longest = Math.max(...cells.map((cell) => cellText(cell).length));
  return { width: Math.min(Math.max(longest + 2, 12), 60), numFmt: hasTimes ? "yyyy-mm-dd hh:mm:ss" : undefined };
}

async function* checkedRows(name: string, batches: Batches): AsyncGenerator<CellValue[]> {
  let line = 0;
  for await (const rows of batches) {
    for (const row of rows) {
      line++;
      if (row.some((cell) => typeof cell !== "number" && cellText(cell).length > LONGEST_SHEET_CELL)) {
        throw fileError(name, line, "A cell has more than the 32,767 characters that Excel allows. Write a .csv.");
      }
      yield row.map(storedCell);
    }
  }
}

/** Spreadsheets read _x0041_ as "A", unless its first underscore is itself written that way. */
export function storedCell(cell: Cell): CellValue {
  if (typeof cell === "object" && cell !== null && !(cell instanceof Date)) return storedCell(cellText(cell));
  return typeof cell === "string" ? cell.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_") || null : cell;
}
