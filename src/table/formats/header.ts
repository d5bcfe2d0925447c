import { fileError } from "../../base/files/errors.js";
import { looseName } from "./columns.js";
import { hasSpacedCell, isFilled, isRule, type Row, usedWidth } from "./row.js";

export interface ColumnNames {
  /** Names that the header may hold. */
  expected: readonly string[];
  /** It holds at least one of these. Default: `expected`. */
  required?: readonly string[];
}

interface HeaderGuess<Reading> {
  reading: Reading;
  header: Row;
  names: number;
}

const HEADER_ROWS = 100;

/**
 * The first row that has the columns, in any of the ways to read the file, unless it is a title that mentions one.
 * If none has them it is the fullest row, so that the caller can say which columns there are.
 */
export function findHeader<Reading extends { sample: Row[] }>(
  name: string,
  readings: Reading[],
  { expected, required = expected }: ColumnNames,
): HeaderGuess<Reading> {
  const [needed, known] = [required.map(looseName), [...new Set([...expected, ...required].map(looseName))]];
  const all = readings.flatMap((reading) =>
    reading.sample.slice(0, HEADER_ROWS).map((header) => {
      const cells = new Set(header.cells.filter(isFilled).map(looseName));
      const names = needed.some((each) => cells.has(each)) ? known.filter((each) => cells.has(each)).length : 0;
      return { reading, header, names, filled: cells.size, isSplitBelow: isSplitBelow(header, reading.sample) };
    }),
  );
  all.sort((a, b) => a.header.line - b.header.line || b.filled - a.filled || +a.isSplitBelow - +b.isSplitBelow);
  const [first, ...later] = all.filter(({ names }) => names > 0);
  const found = first ? later.reduce((held, next) => (isTitle(name, held, next) ? next : held), first) : undefined;
  const header = found ?? (needed.length > 0 ? all.sort((a, b) => b.filled - a.filled)[0] : likeliestHeader(all));
  if (!header) throw fileError(name, undefined, "The file is empty. It needs a header and a row for each record.");
  return header;
}

/** With no names to go by: in the reading whose rows are most alike in width, the first row that is no title. */
function likeliestHeader<Guess extends HeaderGuess<{ sample: Row[] }>>(all: Guess[]): Guess | undefined {
  const evenness = ({ sample }: Guess["reading"]): number => {
    const counts = new Map<number, number>();
    for (const { cells } of sample) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
    return Math.max(...[...counts].map(([width, count]) => width * (count / sample.length) ** 4));
  };
  const [reading] = [...new Set(all.map((guess) => guess.reading))].sort((a, b) => evenness(b) - evenness(a));
  const rows = all.filter((guess) => guess.reading === reading);
  const filled = ({ header }: Guess): number => header.cells.filter(isFilled).length;
  const usual = rows.map(filled).sort((a, b) => a - b)[rows.length >> 1] ?? 0;
  return (
    rows.find((row) => filled(row) > usual * 0.7 && !hasLabel(row.header) && !isRule(row.header.cells.join(""))) ??
    rows[0]
  );
}

/** The commas of a single column's prose are no delimiters. */
function isSplitBelow(header: Row, rows: Row[]): boolean {
  return rows.some((row) => row.line > header.line && row.cells.length > header.cells.length);
}

/** As in the title "Sorted by:;Description". */
const hasLabel = ({ cells }: Row): boolean => cells.some((cell) => cell.trimEnd().endsWith(":"));
const namesIn = ({ cells }: Row): string => cells.filter(isFilled).map(looseName).join();

/** Whether `held` is a title, given that the row `next` names columns too. */
function isTitle(name: string, held: HeaderGuess<unknown>, next: HeaderGuess<{ sample: Row[] }>): boolean {
  const [upper, lower] = [held.header, next.header];
  if (next.names !== held.names) return next.names > held.names;
  if (usedWidth(lower) < 2 || hasSpacedCell(lower) || hasLabel(lower) || namesIn(lower) === namesIn(upper))
    return false;
  if (lower.line === upper.line || isRecord(lower, next.reading.sample, upper)) return false;
  if (hasLabel(upper) || upper.cells.length !== lower.cells.length || usedWidth(upper) < usedWidth(lower)) return true;
  const cause = `Lines ${upper.line} and ${lower.line} could each be the header.`;
  throw fileError(name, upper.line, `${cause} Remove the one that is not.`);
}

/** A record's cell may equal a name too. It shows in being last, in a number like the next row's, or in a like row above. */
function isRecord(row: Row, rows: Row[], header: Row): boolean {
  const [above, below] = [rows[rows.indexOf(row) - 1], rows[rows.indexOf(row) + 1]];
  const shape = (cell = ""): string => cell.replace(/\d+/g, "0");
  if (!below || row.cells.some((cell, at) => /\d/.test(cell) && shape(cell) === shape(below.cells[at]))) return true;
  if (!above || above.line === header.line) return false;
  return !hasLabel(above) && above.cells.length === row.cells.length && usedWidth(above) > 1;
}

/** Joined exports and printed pages repeat their header, their titles with another page number, and their rules. */
export function layoutTest(header: Row, firstRows: Row[]): (row: Row) => boolean {
  const width = usedWidth(header);
  const shapeOf = ({ cells }: Row): string => cells.join("").replace(/\s+/g, "").replace(/\d+/g, "0");
  const titles = new Set(
    firstRows
      .filter((row) => row.line < header.line)
      .map(shapeOf)
      .filter((shape) => /\p{L}{4}/u.test(shape)),
  );
  const isHeader = ({ cells }: Row): boolean => header.cells.every((cell, at) => cell === (cells[at] ?? ""));
  const isDrawn = ({ cells }: Row): boolean => isRule(cells[0] ?? "") && isRule(cells.join(""));
  return (row) => width > 1 && (isHeader(row) || isDrawn(row) || (titles.size > 0 && titles.has(shapeOf(row))));
}
