import { CsvError, parse } from "csv-parse/sync";
import { looseName } from "./columns.js";
import type { TextFile } from "./disk.js";
import { fileError } from "./errors.js";
import { unguard } from "./spreadsheet.js";

export interface Row {
  /** Where the row starts in the file, from 1. */
  line: number;
  cells: string[];
}

export interface Table {
  name: string;
  delimiter: string;
  headerLine: number;
  columns: string[];
  /** None is blank, and each has a cell for every column. */
  rows: Row[];
}

interface Names {
  expected: Set<string>;
  required: string[];
}

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 100;
/** The share of rows that makes a file's habit. It leaves room for a footer or a broken row. */
const MOST = 0.75;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t ]*$/im;

/**
 * `expected` are names that the header may hold. They tell it from a title, and settle the delimiter.
 * They count only in a row with one of the `required`, as a record's cell may happen to equal a name.
 */
export function parseTable(file: TextFile, expected: readonly string[], required = expected): Table {
  const stated = SEPARATOR_LINE.exec(file.text.split("\n", 1).join(""));
  const source = { ...file, text: file.text.slice(stated?.[0].length ?? 0) };
  const names = { expected: new Set(expected.map(looseName)), required: required.map(looseName) };
  const delimiter = stated?.[1] ?? likeliestDelimiter(source, names);
  const all = splitRows(source, delimiter);
  const [header, rival] = likeliestHeaders(all.slice(0, SAMPLE_ROWS), names);
  if (!header) throw fileError(file.name, undefined, "The file is empty. It needs a header and a row for each record.");
  if (rival) throw twoHeaders(file.name, header, rival);
  const body = all.filter((row) => row.line > header.line && !isSameRow(row, header));
  const width = body.reduce((widest, row) => Math.max(widest, usedWidth(row)), usedWidth(header));
  const overlong = body.find((row) => usedWidth(row) > header.cells.length) ?? shiftedRow(body, header);
  if (overlong) throw tooManyCells(file.name, overlong, header, delimiter);
  const fit = (cells: string[]): string[] => Array.from({ length: width }, (_, index) => unguard(cells[index] ?? ""));
  return {
    name: file.name,
    delimiter,
    headerLine: header.line,
    columns: fit(header.cells).map((column) => column.trim()),
    rows: body.map(({ line, cells }) => ({ line, cells: fit(cells) })),
  };
}

const isFilled = (cell: string): boolean => cell.trim() !== "";
const usedWidth = ({ cells }: Row): number => cells.findLastIndex(isFilled) + 1;
const holdsForMost = (rows: Row[], test: (row: Row) => boolean): boolean =>
  rows.length > 0 && rows.filter(test).length >= rows.length * MOST;
/** A cell that starts as prose does after a comma. */
const hasSpacedCell = ({ cells }: Row): boolean => cells.slice(1).some((cell) => /^ \p{L}/u.test(cell));
/** As in the title "Sorted by:;Description". */
const hasLabel = ({ cells }: Row): boolean => cells.some((cell) => cell.trimEnd().endsWith(":"));

/** A row whose surplus cells are blank, but which may owe them to an unquoted delimiter that moved its text. */
function shiftedRow(body: Row[], header: Row): Row | undefined {
  const isProse = (row: Row): boolean => hasSpacedCell(row) && !hasSpacedCell(header);
  const counts = body.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const usual = counts[counts.length >> 1] ?? 0;
  const isHabit = body.length > 1 && holdsForMost(body, (row) => row.cells.length >= usual && !isProse(row));
  const allowed = Math.max(header.cells.length, isHabit ? usual : 0);
  // An id holds no delimiter, so the cell after it is in its place.
  const startsWithId = ({ cells }: Row): boolean =>
    /^(external)?id$/.test(looseName(header.cells[0] ?? "")) || /^\S*\d$/.test(cells[0] ?? "");
  return body.find((row) => row.cells.length > allowed && usedWidth(row) > (startsWithId(row) ? 2 : 1));
}

/** Joined exports repeat their header. */
function isSameRow(row: Row, header: Row): boolean {
  return usedWidth(header) > 1 && header.cells.every((cell, index) => cell === row.cells[index]);
}

function splitRows({ name, text }: TextFile, delimiter: string, limit?: number): Row[] {
  const rows: Row[] = [];
  let line = 1;
  const keep = ({ record, raw }: { record: string[]; raw: string }): null => {
    if (limit === undefined && record.some((cell) => hasSwallowedLines(cell, raw))) throw unclosedQuote(name, line);
    if (record.some(isFilled)) rows.push({ line, cells: record });
    line += record.join("").split("\n").length;
    return null;
  };
  try {
    const leniency = { relax_column_count: true, relax_quotes: true };
    const source = withoutPadding(text, delimiter);
    parse(source, { ...leniency, delimiter, record_delimiter: "\n", raw: true, to: limit, on_record: keep as never });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (limit === undefined) throw unclosedQuote(name, line);
  }
  return rows;
}

/** Drops the spaces around a quoted cell, as in `a, "b, c"`, which would make its quotes part of the text. */
function withoutPadding(text: string, delimiter: string): string {
  const edge = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}\\n`;
  const quotedCell = new RegExp(`(?<![^${edge}]) *("[^"]*(?:""[^"]*)*") *(?![^${edge}])`, "g");
  return text.replace(quotedCell, "$1");
}

/** Stray quotes, as in `6" pipe`, are text. One that opens a cell and never closes it would eat the rows after it. */
function hasSwallowedLines(cell: string, raw: string): boolean {
  return cell.includes("\n") && !raw.includes(`"${cell.replaceAll('"', '""')}"`);
}

/**
 * The first row with the most expected names; among equals, the fullest. That may be a title which names a column,
 * so a later row with as many names is weighed against it. There are two when nothing tells which is the header.
 */
function likeliestHeaders(rows: Row[], names: Names): Row[] {
  const first = best(rows, (row) => [matchCount(row, names), row.cells.filter(isFilled).length]);
  if (!first) return [];
  const count = matchCount(first, names);
  let header = first;
  for (const [index, row] of rows.entries()) {
    const isRival = count > 0 && row.line > header.line && matchCount(row, names) === count;
    if (!isRival || usedWidth(row) < 2 || hasSameNames(row, header) || isRecord(row, rows, header)) continue;
    const below = rows.slice(index + 1);
    const merits = (candidate: Row): number[] =>
      [!hasLabel(candidate), holdsForMost(below, ({ cells }) => cells.length === candidate.cells.length)].map(Number);
    if (merits(header).join() === merits(row).join()) return [header, row];
    header = best([header, row], merits) ?? header;
  }
  return [header];
}

function hasSameNames(row: Row, other: Row): boolean {
  const names = ({ cells }: Row): string => cells.filter(isFilled).map(looseName).join();
  return names(row) === names(other);
}

/** A record's cell may equal a name too. It shows in being last, in a number like the next row's, or in a like row above. */
function isRecord(row: Row, rows: Row[], header?: Row): boolean {
  const index = rows.indexOf(row);
  const [above, below] = [rows[index - 1], rows[index + 1]];
  if (!below) return true;
  const shape = (cell = ""): string => cell.replace(/\d+/g, "0");
  if (row.cells.some((cell, column) => /\d/.test(cell) && shape(cell) === shape(below.cells[column]))) return true;
  return (
    !!above && above !== header && !hasLabel(above) && above.cells.length === row.cells.length && usedWidth(above) > 1
  );
}

/** Whether the rows below are split as `header` is. Those below a title are not. */
function headsColumns(header: Row, rows: Row[]): boolean {
  const below = rows.filter(({ line }) => line > header.line);
  const isSplit = ({ cells }: Row): boolean => cells.length > 1;
  // Commas in a single column's prose split it too, but seldom evenly.
  const isAlike = (row: Row): boolean =>
    hasSpacedCell(header) ? row.cells.length === header.cells.length : isSplit(row);
  return [header, ...below.slice(0, 1)].every(isSplit) && holdsForMost(below, isAlike);
}

function likeliestDelimiter(file: TextFile, names: Names): string {
  const score = (delimiter: string): number[] => {
    const rows = splitRows(file, delimiter, SAMPLE_ROWS * 2);
    const [header] = likeliestHeaders(rows.slice(0, SAMPLE_ROWS), names);
    if (!header) return [];
    const count = matchCount(header, names);
    const isTable = count > 0 && headsColumns(header, rows) && !(hasSpacedCell(header) && isRecord(header, rows));
    const overlong = rows.filter((row) => row.line > header.line && usedWidth(row) > header.cells.length);
    return [count, Number(isTable), -header.line, usedWidth(header), -overlong.length];
  };
  return best(DELIMITERS, score) ?? ",";
}

function matchCount({ cells }: Row, { expected, required }: Names): number {
  const found = new Set(cells.map(looseName).filter((name) => expected.has(name)));
  return required.some((name) => found.has(name)) ? found.size : 0;
}

/** The first item with the highest score, compared number by number. */
function best<T>(items: T[], score: (item: T) => number[]): T | undefined {
  const compare = (a: number[], b: number[]): number =>
    b.length - a.length || (b.map((value, index) => value - (a[index] ?? 0)).find((gap) => gap !== 0) ?? 0);
  return items.map((item) => ({ item, score: score(item) })).sort((a, b) => compare(a.score, b.score))[0]?.item;
}

function unclosedQuote(name: string, line: number): Error {
  const remedy = 'Close it, and write each quote inside a quoted cell twice, as in "6"" pipe".';
  return fileError(name, line, `A cell opens a quote that it does not close. ${remedy}`);
}

function tooManyCells(name: string, row: Row, header: Row, delimiter: string): Error {
  const isSurplusBlank = usedWidth(row) <= header.cells.length;
  const count = isSurplusBlank ? row.cells.length : usedWidth(row);
  const counts = `This row has ${count} cells, but the header on line ${header.line} has ${header.cells.length}.`;
  const remedy = `Put quotes around each cell that holds ${JSON.stringify(delimiter)}`;
  return fileError(
    name,
    row.line,
    `${counts} ${remedy}${isSurplusBlank ? ", or remove the extra ones at its end" : ""}.`,
  );
}

function twoHeaders(name: string, first: Row, second: Row): Error {
  const cause = `Lines ${first.line} and ${second.line} could each be the header.`;
  return fileError(name, first.line, `${cause} Remove the one that is not.`);
}
