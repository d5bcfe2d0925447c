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
  const header = likeliestHeader(all.slice(0, SAMPLE_ROWS), names);
  if (!header) throw fileError(file.name, undefined, "The file is empty. It needs a header and a row for each record.");
  const body = all.filter((row) => row.line > header.line && !isSameRow(row, header));
  const width = body.reduce((widest, row) => Math.max(widest, usedWidth(row)), usedWidth(header));
  const overlong = body.find((row) => usedWidth(row) > header.cells.length);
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

/** The first row with the most expected names; among equals, the fullest. */
function likeliestHeader(rows: Row[], names: Names): Row | undefined {
  return best(rows, (row) => [matchCount(row, names), row.cells.filter(isFilled).length]);
}

function likeliestDelimiter(file: TextFile, names: Names): string {
  const score = (delimiter: string): number[] => {
    const rows = splitRows(file, delimiter, SAMPLE_ROWS * 2);
    const header = likeliestHeader(rows.slice(0, SAMPLE_ROWS), names);
    if (!header) return [];
    const overlong = rows.filter((row) => row.line > header.line && usedWidth(row) > header.cells.length);
    return [matchCount(header, names), -header.line, usedWidth(header), -overlong.length];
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
  const counts = `This row has ${usedWidth(row)} cells, but the header on line ${header.line} has ${header.cells.length}.`;
  return fileError(name, row.line, `${counts} Put quotes around each cell that holds ${JSON.stringify(delimiter)}.`);
}
