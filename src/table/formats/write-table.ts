import { stringify } from "csv-stringify/sync";
import { type WriteOptions, writeStream } from "../../base/files/disk.js";
import { type Batches, type Cell, cellText } from "./row.js";

const FORMULA_START = /^'*(\s*[=+\-@＝＋－＠]|\t)/;
/** A negative number, or a dash by itself. */
const HARMLESS = /^\s*-([.,]?\d[\d.,\s]*(e[-+]?\d+)?%?)?$/i;

const needsGuard = (cell: string): boolean => FORMULA_START.test(cell) && !HARMLESS.test(cell);

/** Takes off the apostrophe that `writeTable` puts on, so that an output can be read again. */
export function unguard(cell: string): string {
  return cell.startsWith("'") && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
}

export const isWorkbookName = (name: string): boolean => /\.xlsx$/i.test(name);

/** A workbook or JSON lines if the name ends in .xlsx or .jsonl, and otherwise a CSV. The header is the first row. */
export async function writeTable(
  path: string,
  name: string,
  batches: Batches,
  options: WriteOptions & { delimiter: string },
): Promise<void> {
  const content = isWorkbookName(name)
    ? (await import("./write-workbook.js")).workbookBytes(name, batches)
    : (/\.jsonl$/i.test(name) ? jsonLines : csvText)(batches, options.delimiter);
  await writeStream(path, name, content, options);
}

async function* jsonLines(batches: Batches): AsyncGenerator<string> {
  let keys: string[] | undefined;
  for await (const rows of batches) {
    const records = rows.slice(keys ? 0 : 1);
    keys ??= rows[0]?.map(cellText);
    const lineOf = (row: Cell[]): string =>
      JSON.stringify(Object.fromEntries((keys ?? []).map((key, at) => [key, row[at] ?? null])));
    yield records.map((row) => `${lineOf(row)}\n`).join("");
  }
}

/** For a spreadsheet: Excel needs the byte-order mark to see UTF-8, and no cell may run as a formula. */
async function* csvText(batches: Batches, delimiter: string): AsyncGenerator<string> {
  const guarded = (cell: string): string => (needsGuard(cell) ? `'${cell}` : cell);
  const cast = { string: guarded, number: cellText, boolean: cellText, date: cellText };
  const options = { delimiter, cast, record_delimiter: "windows", quoted_match: /[;\t\n]|,\s*[=+\-@]/ };
  yield "\uFEFF";
  for await (const rows of batches) yield stringify(rows, options);
}
