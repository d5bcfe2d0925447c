import { parse } from "csv-parse/sync";
import { fileError } from "../../base/files/errors.js";
import { looseName } from "./columns.js";
import { hasSpacedCell, isFilled, type Row, type TableReading, usedWidth } from "./row.js";
import { unguard } from "./write-table.js";

const DELIMITERS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t ]*\n/i;
/** The share of rows that makes a file's habit. It leaves room for a footer or a broken row. */
const MOST = 0.75;
const LONGEST_ROW = 8_000_000;
/** The only error that is left to skip is a quote that is open at the end. */
const LENIENT = { relax_column_count: true, relax_quotes: true, skip_records_with_error: true, record_delimiter: "\n" };
const UNCLOSED_QUOTE =
  'A cell opens a quote that it does not close. Close it, and write each quote inside a quoted cell twice, as in "6"" pipe".';

interface Split {
  rows: Row[];
  /** The line after the last whole row. */
  nextLine: number;
  /** The first line with a quote that ran on past its row. */
  strayQuote?: number;
}

/** One reading for each delimiter. `pieces` gives the whole text, of which `lines` is the start. */
export function delimitedReadings(name: string, lines: string[], pieces: () => Iterable<string>): TableReading[] {
  const start = `${lines.join("\n")}\n`;
  const stated = SEPARATOR_LINE.exec(start)?.[1];
  // Delimiters that the sample lacks all read it alike, so the first stands for them.
  const lacking = DELIMITERS.find((delimiter) => !start.includes(delimiter));
  const candidates = DELIMITERS.filter((delimiter) => delimiter === lacking || start.includes(delimiter));
  return (stated ? [stated] : candidates).map((delimiter) => {
    const sample = splitRows(start, delimiter).rows.slice(stated ? 1 : 0);
    function* rows(header: Row): Generator<Row[]> {
      const isOverlong = overlongTest(
        header,
        sample.filter(({ line }) => line > header.line),
      );
      for (const batch of delimitedRows(name, pieces(), delimiter)) {
        const overlong = batch.find((row) => row.line > header.line && isOverlong(row));
        if (overlong) throw tooManyCells(name, overlong, header, delimiter);
        yield batch;
      }
    }
    return { delimiter, sample, rows };
  });
}

/** The rows that are not blank, a batch for each piece of text. */
function* delimitedRows(name: string, pieces: Iterable<string>, delimiter: string): Generator<Row[]> {
  let [rest, line, leftOver] = ["", 1, 0];
  const take = (end: number): Row[] => {
    const { rows, nextLine, strayQuote } = splitRows(rest.slice(0, end), delimiter, line);
    if (strayQuote) throw fileError(name, strayQuote, UNCLOSED_QUOTE);
    let start = 0;
    for (; line < nextLine; line++) start = rest.indexOf("\n", start) + 1;
    rest = rest.slice(start);
    return rows;
  };
  for (const piece of pieces) {
    rest += piece;
    // A row that spans many pieces is not parsed anew for each.
    if (rest.length < Math.min(2 * leftOver, LONGEST_ROW)) continue;
    yield take(rest.lastIndexOf("\n") + 1);
    leftOver = rest.length;
    if (rest.length > LONGEST_ROW) throw fileError(name, line, `The row is over 8 MB. Perhaps: ${UNCLOSED_QUOTE}`);
  }
  rest += "\n";
  const last = take(rest.length);
  if (rest !== "") throw fileError(name, line, UNCLOSED_QUOTE);
  yield last;
}

/** `text` is whole lines. It stops before a row whose quote is still open at the end. */
function splitRows(text: string, delimiter: string, firstLine = 1): Split {
  const split: Split = { rows: [], nextLine: firstLine };
  const lines = text.split("\n").slice(0, -1);
  for (const cells of recordsIn(lines, delimiter)) {
    const line = split.nextLine++;
    if (cells.some(isFilled)) split.rows.push({ line, cells: cells.map(unguard) });
    const tall = cells.filter((cell) => cell.includes("\n"));
    if (tall.length === 0) continue;
    split.nextLine += tall.join("").split("\n").length - 1;
    // Stray quotes, as in `6" pipe`, are text. One that opens a cell and never closes it eats the rows after it.
    const raw = lines.slice(line - firstLine, split.nextLine - firstLine).join("\n");
    if (tall.some((cell) => !raw.includes(`"${cell.replaceAll('"', '""')}"`))) split.strayQuote ??= line;
  }
  return split;
}

/** Splitting is several times as fast as parsing, so the parser gets only the lines with quotes, unless a row spans lines. */
function recordsIn(lines: string[], delimiter: string): string[][] {
  const parsed = (some: string[]): string[][] =>
    parse(withoutPadding(`${some.join("\n")}\n`, delimiter), { ...LENIENT, delimiter });
  const quoted = lines.filter((line) => line.includes('"'));
  const records = quoted.length > 0 && quoted.every((line) => line.split('"').length % 2 === 1) ? parsed(quoted) : [];
  if (records.length < quoted.length) return parsed(lines);
  let next = 0;
  return lines.map((line) => (line.includes('"') ? (records[next++] as string[]) : line.split(delimiter)));
}

/** Drops the spaces around a quoted cell, as in `a, "b, c"`, which would make its quotes part of the text. */
function withoutPadding(text: string, delimiter: string): string {
  const edge = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}\\n`;
  return text.replace(new RegExp(`(?<![^${edge}]) *("[^"]*(?:""[^"]*)*(?:"|$)) *(?![^${edge}])`, "g"), "$1");
}

/** Surplus cells that are blank may still be owed to an unquoted delimiter that moved the row's text. */
function overlongTest(header: Row, sample: Row[]): (row: Row) => boolean {
  const usual = sample.map(({ cells }) => cells.length).sort((a, b) => a - b)[sample.length >> 1] ?? 0;
  const alike = sample.filter((row) => row.cells.length >= usual && (!hasSpacedCell(row) || hasSpacedCell(header)));
  const allowed = Math.max(header.cells.length, sample.length > 1 && alike.length >= sample.length * MOST ? usual : 0);
  // An id holds no delimiter, so the cell after it is in its place.
  const startsWithId = ({ cells }: Row): boolean =>
    /^(external)?id$/.test(looseName(header.cells[0] ?? "")) || /^\S*\d$/.test(cells[0] ?? "");
  return (row) =>
    usedWidth(row) > header.cells.length ||
    (row.cells.length > allowed && usedWidth(row) > (startsWithId(row) ? 2 : 1));
}

function tooManyCells(name: string, row: Row, header: Row, delimiter: string): Error {
  const isSurplusBlank = usedWidth(row) <= header.cells.length;
  const count = isSurplusBlank ? row.cells.length : usedWidth(row);
  const counts = `This row has ${count} cells, but the header on line ${header.line} has ${header.cells.length}.`;
  const remedy = `Put quotes around each cell that holds ${JSON.stringify(delimiter)}`;
  const other = isSurplusBlank ? ", or remove the extra ones at its end" : "";
  return fileError(name, row.line, `${counts} ${remedy}${other}.`);
}
