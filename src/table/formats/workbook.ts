import { unzipSync } from "fflate";
import { messageOf } from "../../base/errors.js";
import { fileError } from "../../base/files/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { cellText, isFilled, type Row, type TableReading } from "./row.js";
import { sheetCell } from "./workbook-cells.js";
import { type SheetParts, type StoredRow, sheetsIn } from "./workbook-slices.js";

const MAX_UNPACKED_MB = 500;
/** Sheets pack ten to thirty times. */
const MAX_PACKING = 200;
const HEAD_ROWS = 200;
const SAVE_AS = "Save it as an Excel workbook (.xlsx) or as CSV.";

/** One reading for each sheet that is shown, or only for the one that is `wanted`. */
export async function workbookReadings(
  bytes: Buffer,
  name: string,
  { sheet: wanted, warn }: { sheet?: string; warn?(message: string): void },
): Promise<TableReading[]> {
  const damage = (error: unknown): Error => {
    const cause = error instanceof RangeError ? "too large" : "damaged";
    return fileError(
      name,
      undefined,
      `The Excel workbook is ${cause} (${messageOf(error)}). Open it and save it again.`,
    );
  };
  const undamaged = <T>(read: () => T | Promise<T>): Promise<T> =>
    (async () => read())().catch((error: unknown) => Promise.reject(damage(error)));
  checkParts(name, await undamaged(() => partSizes(bytes)), bytes.length);
  const readings: TableReading[] = [];
  for (const sheet of chosen(name, await undamaged(() => sheetsIn(bytes)), wanted)) {
    const sample = await undamaged(() => headOf(sheet));
    async function* rows(): AsyncGenerator<Row[]> {
      try {
        const rowOf = rowReader(sheet);
        for await (const stored of sheet.rows()) yield stored.flatMap(rowOf);
      } catch (error) {
        throw damage(error);
      }
      if (sheet.lacksResults)
        warn?.(`${name}: formulas with no stored result are blank. Open it in Excel and save it.`);
    }
    readings.push({ sheet: sheet.name, delimiter: ",", sample, rows });
  }
  return readings;
}

async function headOf(sheet: SheetParts): Promise<Row[]> {
  const [head, rowOf]: [Row[], RowReader] = [[], rowReader(sheet)];
  for await (const rows of sheet.rows()) if (head.push(...rows.flatMap(rowOf)) >= HEAD_ROWS) break;
  return head.slice(0, HEAD_ROWS);
}

function partSizes(bytes: Buffer): Map<string, number> {
  const sizes = new Map<string, number>();
  unzipSync(bytes, { filter: ({ name, originalSize }) => !sizes.set(name, originalSize) });
  return sizes;
}

/** The library unpacks no more than a part declares. */
function checkParts(name: string, sizes: Map<string, number>, packed: number): void {
  const refusal = (message: string): Error => fileError(name, undefined, message);
  if (sizes.has("mimetype")) throw refusal(`This is an OpenDocument file. ${SAVE_AS}`);
  if (sizes.has("xl/workbook.bin")) throw refusal(`This is a binary workbook (.xlsb). ${SAVE_AS}`);
  if (![...sizes.keys()].some((part) => /workbook[^/]*\.xml$/i.test(part))) {
    throw refusal("This is a zip file, and no Excel workbook. Unpack it, and name the table in it.");
  }
  const megabytes = Math.ceil([...sizes.values()].reduce((sum, size) => sum + size, 0) / 1e6);
  const limit = Math.min(MAX_UNPACKED_MB, Math.max(20, Math.ceil((packed * MAX_PACKING) / 1e6)));
  if (megabytes > limit) {
    throw refusal(`It unpacks to ${megabytes} MB, and the limit for its size is ${limit} MB. Save the sheet as CSV.`);
  }
}

function chosen(name: string, sheets: SheetParts[], wanted: string | undefined): SheetParts[] {
  if (wanted === undefined) return sheets.filter(({ isHidden }) => !isHidden);
  const folded = (text: string): string => text.trim().toLowerCase();
  const sheet = sheets.find((each) => folded(each.name) === folded(wanted)) ?? sheets[Number(wanted) - 1];
  if (sheet) return [sheet];
  const names = sheets.map((each) => each.name);
  const choices = `${didYouMean(wanted, names)} Give --sheet one of: ${listNames(names)}.`;
  throw fileError(name, undefined, `There is no sheet "${wanted}".${choices}`);
}

type RowReader = (stored: StoredRow) => Row[];

/** Gives a sheet's rows, in order, or none for a blank one. A cell that is merged downwards counts in each row. */
function rowReader({ merges, is1904 }: SheetParts): RowReader {
  const tall = merges.filter(({ startRow, endRow }) => endRow > startRow);
  const startingAt = new Map<number, typeof tall>();
  for (const merge of tall) startingAt.set(merge.startRow, [...(startingAt.get(merge.startRow) ?? []), merge]);
  const above = new Map<number, { value: StoredRow["values"][number]; endRow: number }>();
  return ({ values, index }) => {
    const own = values.slice(0, values.findLastIndex((value) => value !== null) + 1);
    if (!own.some((value) => isFilled(cellText(value)))) return [];
    for (const { startCol, endRow } of startingAt.get(index) ?? [])
      above.set(startCol, { value: own[startCol] ?? null, endRow });
    for (const [column, { value, endRow }] of above) if (index <= endRow) own[column] = value;
    const cells = Array.from(own, (value = null) => sheetCell(value, is1904));
    const row: Row = { line: index + 1, cells: cells.map(({ text }) => text) };
    if (cells.some(({ typed }) => typed !== undefined)) row.typed = cells.map(({ typed = null }) => typed);
    if (cells.some(({ format }) => format)) row.formats = cells.map(({ format = "" }) => format);
    return [row];
  };
}
