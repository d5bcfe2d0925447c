import { hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { decode, encodingOf } from "../../base/files/decode.js";
import { readBytes } from "../../base/files/disk.js";
import { fileError } from "../../base/files/errors.js";
import { listNames } from "../../base/suggest.js";
import { isFormulaError } from "./cells.js";
import { looseName, repeatedColumns, withJoined } from "./columns.js";
import { delimitedReadings } from "./delimited.js";
import { type ColumnNames, findHeader, layoutTest } from "./header.js";
import { PackedRows } from "./packed-rows.js";
import { printedReadings } from "./printed.js";
import { type Header, isFilled, type Row, type TableReading } from "./row.js";

export type { Header, Row };

export interface OpenTable extends Header {
  /** The file's permissions, for files that are made from it. */
  mode: number;
  /** Of the bytes that were read. */
  fileHash?: string;
  /** Each call gives the rows that the file had when it was opened. None is blank. */
  batches(): Iterable<Row[]>;
}

export interface Table extends Header {
  rows: Row[];
}

export interface TableFormat {
  /** Default: detected. */
  encoding?: string;
  /** A workbook's sheet, by name or by number from 1. Default: the first that has the columns. */
  sheet?: string;
}

export interface TableOptions extends TableFormat, ColumnNames {
  /** The columns that hold lists. Where the header repeats one's name, those columns become one. */
  lists?: readonly string[];
  warn?(message: string): void;
}

export const MAX_TABLE_MB = 500;
const MAX_PACKED_BYTES = 1.2e9;
const MAX_ROWS = 2_000_000;
const MAX_COLUMNS = 16_384;
/** More of them come only of a stray cell far to the right. */
const MAX_EMPTY_COLUMNS = 100;
const SAMPLE_LINES = 2000;
/** What report servers send under the name .xls. */
const MARKUP = {
  "an Excel 2003 XML sheet": /^\s*<[?!\w][\s\S]{0,2000}urn:schemas-microsoft-com:office:spreadsheet/,
  "a web page (HTML)":
    /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|meta|link|style|body|div|table|h\d|p|br|span|center|title|font|form|b)[\s/>])/i,
  "a web archive (MHTML)": /^\s*MIME-Version:/i,
  "an XML file": /^\s*<\?xml/,
};

/** Reads a CSV, a printed report or a workbook, and checks all of it. */
export async function openTable(path: string, name: string, options: TableOptions): Promise<OpenTable> {
  const { bytes, mode } = readBytes(path, name, MAX_TABLE_MB);
  const { reading, header } = findHeader(name, await readingsOf(bytes, name, options), options);
  const packed = new PackedRows();
  const { kept: used, erring } = await survey(name, header, recordsOf(name, reading, header, packed), options);
  const repeated = repeatedColumns(header, options.lists ?? []);
  const kept = used.filter((column) => !repeated.some((columns) => columns.indexOf(column) > 0));
  const cleaned = (row: Row): Row => withColumns(repeated.reduce(withJoined, withoutErrors(row, erring)), kept);
  return {
    name,
    mode,
    fileHash: hash("sha256", bytes),
    delimiter: reading.delimiter,
    headerLine: header.line,
    columns: kept.map((column) => header.cells[column]?.trim() ?? ""),
    *batches() {
      for (const batch of packed.batches()) yield batch.map(cleaned);
    },
  };
}

/** Gives the rows under the header that are no mere layout, and keeps them in `packed`. */
async function* recordsOf(name: string, reading: TableReading, header: Row, packed: PackedRows): AsyncGenerator<Row[]> {
  let isLayout: ((row: Row) => boolean) | undefined;
  for await (const batch of reading.rows(header)) {
    // Between batches, Ctrl-C and timers get their turn. The command's limit on its heap is such a timer.
    if (isLayout) await setImmediate();
    isLayout ??= layoutTest(header, batch);
    const records = batch.filter((row) => row.line > header.line && !isLayout?.(row));
    packed.add(records);
    if (packed.bytes > MAX_PACKED_BYTES)
      throw fileError(name, undefined, "It is too large: its cells hold over 1 GB. Split it.");
    yield records;
  }
}

export async function readTable(path: string, name: string, options: TableOptions): Promise<Table> {
  const { batches, ...header } = await openTable(path, name, options);
  return { ...header, rows: [...batches()].flat() };
}

async function readingsOf(bytes: Buffer, name: string, options: TableOptions): Promise<TableReading[]> {
  if (bytes.toString("hex", 0, 4) === "504b0304") {
    const { workbookReadings } = await import("./workbook.js");
    return likeliestSheet(name, await workbookReadings(bytes, name, options), options);
  }
  const encoding = options.encoding ?? encodingOf(bytes, name);
  const pieces = (): Iterable<string> => decode(bytes, name, encoding);
  const [start = ""] = pieces();
  const markup = Object.entries(MARKUP).find(([, pattern]) => pattern.test(start));
  if (markup) {
    const remedy = "Open it in Excel, and save it as an Excel workbook (.xlsx) or as CSV.";
    throw fileError(name, undefined, `This is ${markup[0]}, whatever its name says. ${remedy}`);
  }
  if (options.sheet !== undefined) throw fileError(name, undefined, "It is no workbook. Leave out --sheet.");
  const lines = start.split("\n", SAMPLE_LINES);
  return [...printedReadings(name, lines, pieces), ...delimitedReadings(name, lines, pieces)];
}

/** The first of the sheets that have the most of the columns, or with no columns to go by, the most rows. */
function likeliestSheet(name: string, sheets: TableReading[], options: TableOptions): TableReading[] {
  const sizeOf = ({ sample }: TableReading): number => (options.expected.length === 0 ? sample.length : 0);
  const found = sheets.filter(({ sample }) => sample.length > 0).map((sheet) => findHeader(name, [sheet], options));
  const [best, ...others] = found.sort((a, b) => b.names - a.names || sizeOf(b.reading) - sizeOf(a.reading));
  const rivals = others
    .filter(({ names }) => names > 0 || best?.names === 0)
    .map(({ reading }) => `"${reading.sheet}"`);
  if (rivals.length > 0) {
    options.warn?.(
      `${name}: reading the sheet "${best?.reading.sheet}", not ${listNames(rivals)}. Choose with --sheet.`,
    );
  }
  return best ? [best.reading] : [];
}

/** The columns to keep, and those that are read and hold a formula's error. */
async function survey(
  name: string,
  header: Row,
  batches: AsyncIterable<Row[]>,
  { expected, warn }: TableOptions,
): Promise<{ kept: number[]; erring: number[] }> {
  const names = expected.map(looseName);
  const isRead = header.cells.map((cell) => isFilled(cell) && names.includes(looseName(cell)));
  const isUsed = header.cells.map(isFilled);
  const errors = new Map<number, { count: number; first: string }>();
  let rowCount = 0;
  for await (const batch of batches) {
    rowCount += batch.length;
    if (rowCount > MAX_ROWS) throw fileError(name, undefined, "It has over 2,000,000 rows, the limit. Split it.");
    for (const { line, cells } of batch) {
      cells.forEach((cell, column) => {
        isUsed[column] ||= isFilled(cell);
        if (!isRead[column] || !isFormulaError(cell)) return;
        const { count = 0, first = `line ${line}: ${cell.trim()}` } = errors.get(column) ?? {};
        errors.set(column, { count: count + 1, first });
      });
    }
  }
  const width = isUsed.lastIndexOf(true) + 1;
  if (width > MAX_COLUMNS) throw fileError(name, header.line, "It has over 16,384 columns, the limit. Remove some.");
  for (const [column, { count, first }] of errors) {
    const more = count > 1 ? `, as are ${count - 1} more` : "";
    warn?.(`${name}, ${first} in column "${header.cells[column]}" is a formula's error, and is read as blank${more}.`);
  }
  const every = Array.from({ length: width }, (_, column) => column);
  const used = every.filter((column) => isUsed[column]);
  if (width - used.length <= MAX_EMPTY_COLUMNS) return { kept: every, erring: [...errors.keys()] };
  warn?.(`${name}: ${width - used.length} empty columns before column ${width} are left out.`);
  return { kept: used, erring: [...errors.keys()] };
}

function withoutErrors(row: Row, columns: number[]): Row {
  const blanked = columns.filter((column) => isFormulaError(row.cells[column] ?? ""));
  if (blanked.length === 0) return row;
  const cells = row.cells.map((cell, column) => (blanked.includes(column) ? "" : cell));
  return { ...row, cells, typed: row.typed ?? row.cells };
}

function withColumns(row: Row, kept: number[]): Row {
  if (row.cells.length <= kept.length && kept.at(-1) === kept.length - 1) return row;
  const reached = kept.filter((column) => column < row.cells.length);
  const { line, cells, typed, formats } = row;
  const pick = <T>(from: T[], blank: T): T[] => reached.map((at) => from[at] ?? blank);
  return { line, cells: pick(cells, ""), typed: typed && pick(typed, null), formats: formats && pick(formats, "") };
}
