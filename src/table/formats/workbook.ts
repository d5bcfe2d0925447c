import { unzipSync } from "fflate";
import { dateToSerial, formatValue, readXlsx, type Sheet, streamXlsxRows, type Workbook } from "hucre";
import { messageOf } from "../../base/errors.js";
import { fileError } from "../../base/files/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { type Cell, cellText, isFilled, type Row, type TableReading } from "./row.js";

const MAX_UNPACKED_MB = 500;
/** Sheets pack ten to thirty times. */
const MAX_PACKING = 200;
const HEAD_ROWS = 200;
const BATCH_ROWS = 5000;
const SAVE_AS = "Save it as an Excel workbook (.xlsx) or as CSV.";

/** One reading for each sheet that is shown, or only for the one that is `wanted`. */
export async function workbookReadings(
  bytes: Buffer,
  name: string,
  { sheet: wanted, warn }: { sheet?: string; warn?(message: string): void },
): Promise<TableReading[]> {
  const undamaged = <T>(read: () => T | Promise<T>): Promise<T> =>
    (async () => read())().catch((error: unknown) => {
      throw fileError(
        name,
        undefined,
        `The Excel workbook is damaged (${messageOf(error)}). Open it and save it again.`,
      );
    });
  const parts = await undamaged(() => partSizes(bytes));
  checkParts(name, parts, bytes.length);
  const charts = [...parts.keys()].filter((part) => /(chart|dialog|macro)sheets\/[^/]+\.xml$/.test(part));
  const book = await undamaged(() => headsOf(bytes, charts.length));
  return chosen(name, book.sheets, wanted).map((sheet) => {
    const rowOf = rowReader(sheet, book.dateSystem === "1904");
    const open = async (): Promise<() => Row[][]> => {
      const uncomputed = [...(sheet.cells?.values() ?? [])].some(({ formula, value }) => formula && value === null);
      if (uncomputed) warn?.(`${name}: formulas with no stored result are blank. Open it in Excel and save it.`);
      const batches: Row[][] = [[]];
      await undamaged(async () => {
        for await (const { index, values } of streamXlsxRows(bytes, { sheet: sheet.name })) {
          if (batches.at(-1)?.push(...rowOf(values, index)) === BATCH_ROWS) batches.push([]);
        }
      });
      return () => batches;
    };
    return { sheet: sheet.name, delimiter: ",", sample: sheet.rows.flatMap(rowOf), open };
  });
}

/** A whole sheet would come as a grid, padded out to its farthest cell. So only its head does, and the rows stream. */
async function headsOf(bytes: Buffer, chartCount: number, charts: string[] = []): Promise<Workbook> {
  const sheets = ({ name }: { name: string }): boolean => !charts.includes(name);
  try {
    return await readXlsx(bytes, { range: `A1:XFD${HEAD_ROWS}`, readStyles: true, sheets });
  } catch (error) {
    // The library takes a tab that is only a chart for a lost sheet.
    const chart = /missing worksheet file for sheet "(.*)"/.exec(messageOf(error))?.[1];
    if (chart === undefined || charts.length === chartCount) throw error;
    return headsOf(bytes, chartCount, [...charts, chart]);
  }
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

function chosen(name: string, sheets: Sheet[], wanted: string | undefined): Sheet[] {
  if (wanted === undefined) return sheets.filter(({ hidden, veryHidden }) => !hidden && !veryHidden);
  const folded = (text: string): string => text.trim().toLowerCase();
  const sheet = sheets.find((each) => folded(each.name) === folded(wanted)) ?? sheets[Number(wanted) - 1];
  if (sheet) return [sheet];
  const names = sheets.map((each) => each.name);
  const choices = `${didYouMean(wanted, names)} Give --sheet one of: ${listNames(names)}.`;
  throw fileError(name, undefined, `There is no sheet "${wanted}".${choices}`);
}

/** Gives a sheet's rows, in order, or none for a blank one. A cell that is merged downwards counts in each row. */
function rowReader({ rows: head, cells, merges = [] }: Sheet, is1904: boolean): (values: Cell[], at: number) => Row[] {
  const tall = merges.filter(({ startRow, endRow }) => endRow > startRow);
  const startingAt = new Map<number, typeof tall>();
  for (const merge of tall) startingAt.set(merge.startRow, [...(startingAt.get(merge.startRow) ?? []), merge]);
  const above = new Map<number, { value: Cell; startRow: number; endRow: number }>();
  // Past the head, a column keeps the format that it last had.
  const formats: (string | undefined)[] = [];
  return (values, at) => {
    const own = values.slice(0, values.findLastIndex((value) => value !== null) + 1);
    if (!own.some((value) => isFilled(cellText(value)))) return [];
    for (const merge of startingAt.get(at) ?? [])
      above.set(merge.startCol, { ...merge, value: own[merge.startCol] ?? null });
    for (const [column, { value, startRow, endRow }] of above) if (at > startRow && at <= endRow) own[column] = value;
    const typed = Array.from(own, (value = null, column) => {
      if (at < head.length && value !== null) formats[column] = cells?.get(`${at},${column}`)?.style?.numFmt;
      return asShown(value, formats[column] ?? "", is1904);
    });
    return [{ line: at + 1, cells: typed.map(cellText), typed }];
  };
}

/** Where the format is part of the meaning, as in the code 00123 or the duration 36:30, the value is that text. */
function asShown(value: Cell, format: string, is1904: boolean): Cell {
  if (typeof value === "string") return value.replace(/\r\n?/g, "\n");
  if (typeof value === "number")
    return /^00[-0\\ ]*$/.test(format) && Number.isInteger(value) ? formatValue(value, format) : value;
  if (!(value instanceof Date)) return value;
  const days = dateToSerial(value, is1904);
  if (days >= 1 && !/\[[hms]+]/i.test(format)) return value;
  const seconds = Math.round(Math.abs(days) * 86_400);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return (days < 0 ? "-" : "") + parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}
