import { fileError } from "../../base/files/errors.js";
import { isFilled, isRule, type Row, type TableReading } from "./row.js";
import { isSummaryRow } from "./summary.js";

/** A line's cells, or none if the line is only layout. */
type Cutter = (text: string, line: number) => string[];

const HEADER_LINES = 200;
const ROW_COUNT = /^\s*(\(\d+ rows?\b.*\)|\d+ rows? (selected|in set)\b.*)\s*$/i;

/**
 * The ways to read a printed report, such as an SAP list or a database console's output: one for each line
 * that is set off by a rule and could be its header. `pieces` gives the whole text, of which `lines` is the start.
 */
export function printedReadings(name: string, lines: string[], pieces: () => Iterable<string>): TableReading[] {
  return lines.slice(0, HEADER_LINES).flatMap((header, index) => {
    const [above = "", below = ""] = [lines[index - 1], lines[index + 1]];
    const isBarred = header.includes("|") && (isRule(below) || (isRule(above) && /^\s*\|/.test(header)));
    if (isRule(header) || !(isBarred || /^ *-+( +-+)+ *$/.test(below))) return [];
    const cutter = (): Cutter => (isBarred ? atBars(name, header) : atGaps(below));
    const sample = [{ line: index + 1, cells: cutter()(header, index + 1) }];
    return [{ delimiter: ",", sample, rows: () => printedRows(pieces(), cutter(), isBarred ? index : 0) }];
  });
}

function* printedRows(pieces: Iterable<string>, cut: Cutter, skippedLines: number): Generator<Row[]> {
  let [rest, line] = ["", 0];
  const rowsIn = (lines: string[]): Row[] =>
    lines
      .map((text) => ({ line: ++line, cells: line <= skippedLines || isLayout(text) ? [] : cut(text, line) }))
      .filter((row) => row.cells.some(isFilled) && !isSubtotal(row));
  for (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield rowsIn(lines);
  }
  yield rowsIn([rest]);
}

const isLayout = (text: string): boolean => isRule(text) || ROW_COUNT.test(text);
/** SAP marks its sums with stars, in the first column. */
const isSubtotal = (row: Row): boolean => /^\*+(\s|$)/.test(row.cells[0] ?? "") || isSummaryRow(row);

/** A text may hold a bar. Such a line is cut where the last line without one was. */
function atBars(name: string, header: string): Cutter {
  const barsIn = (text: string): number[] => [...text.matchAll(/\|/g)].map(({ index }) => index);
  const isBoxed = /^\s*\|/.test(header);
  let bars = barsIn(header);
  return (text, line) => {
    const own = barsIn(text);
    const isTitle = own.length === 0 || (bars.length > 2 && /^\s*\|[^|]*\|\s*$/.test(text) && isBoxed);
    if (isTitle) return [];
    if (own.length === bars.length) bars = own;
    else if (bars.some((at) => text[at] !== "|")) {
      throw fileError(name, line, "This line's bars are not under the header's. Align them, or export a spreadsheet.");
    }
    const cells = [-1, ...bars].map((at, index) => text.slice(at + 1, bars[index]).trim());
    return isBoxed ? cells.slice(1, cells.at(-1) ? undefined : -1) : cells;
  };
}

/** Each run of dashes in the rule starts a column. */
function atGaps(rule: string): Cutter {
  const starts = [...rule.matchAll(/-+/g)].map(({ index }, column) => (column === 0 ? 0 : index));
  return (text) => starts.map((start, column) => text.slice(start, starts[column + 1]).trim());
}
