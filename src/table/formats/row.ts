import type { Json } from "../../base/json.js";

export interface Header {
  /** The file's, as the user gave it. */
  name: string;
  delimiter: string;
  headerLine: number;
  columns: string[];
  /** The table is a program's array, and a row's `line` is its index there. */
  isArray?: boolean;
}

export interface Row {
  /** Where the row starts in the file, from 1. */
  line: number;
  /** There may be fewer than there are columns. */
  cells: string[];
  /** What the file holds, where that may be more than the text in `cells`: a workbook's numbers and dates, say. */
  typed?: Cell[];
  /** The formats of the values in `typed`. */
  formats?: string[];
}

/** A value that a workbook is to show in a format of its own. */
export class FormattedValue {
  constructor(
    readonly value: number | string,
    readonly format: string,
  ) {}
}

/** A date is the time on the wall, as if that were UTC. */
export type Cell = Json | Date | FormattedValue;
export type Batches = Iterable<Cell[][]> | AsyncIterable<Cell[][]>;

/** One way to take a file as rows: by a delimiter, by a report's layout, or as one of its sheets. */
export interface TableReading {
  sheet?: string;
  /** For a CSV that is written from it. */
  delimiter: string;
  /** Its first rows. */
  sample: Row[];
  /** All rows that are not blank, in batches. A text need not be repeated in `typed`. */
  rows(header: Row): Iterable<Row[]> | AsyncIterable<Row[]>;
}

/** Where rows are, as their owner would look for them. */
export function placeOfRows({ name, isArray }: Header, ...lines: number[]): string {
  return isArray ? lines.map((line) => `${name}[${line}]`).join(", ") : `line ${lines.join(", ")}`;
}

export function cellText(cell: Cell): string {
  if (cell instanceof FormattedValue) return cellText(cell.value);
  if (cell instanceof Date)
    return cell
      .toISOString()
      .replace(/T00:00:00\.000Z|(\.000)?Z/, "")
      .replace("T", " ");
  if (typeof cell === "object" && cell !== null) return JSON.stringify(cell);
  // A spreadsheet shows 15 digits, which hides the error in 0.1 + 0.2.
  return String(typeof cell === "number" && !Number.isInteger(cell) ? Number(cell.toPrecision(15)) : (cell ?? ""));
}

export const LONGEST_SHEET_CELL = 32_767;
const CUT_MARK = "… [cut: too long for Excel]";

/** So that one long text does not cost the whole workbook. */
export function cutForSheet(cell: Cell): Cell {
  if (typeof cell !== "string" && typeof cell !== "object") return cell;
  const text = cellText(cell);
  if (text.length <= LONGEST_SHEET_CELL) return cell;
  return text.slice(0, LONGEST_SHEET_CELL - CUT_MARK.length).replace(/\p{Surrogate}$/u, "") + CUT_MARK;
}

export const isFilled = (cell: string): boolean => cell.trim() !== "";
export const usedWidth = ({ cells }: Row): number => cells.findLastIndex(isFilled) + 1;
/** A cell that starts as prose does after a comma. */
export const hasSpacedCell = ({ cells }: Row): boolean => cells.slice(1).some((cell) => /^ \p{L}/u.test(cell));
/** A line drawn with dashes, as in "|-----+-----|". */
export const isRule = (text: string): boolean => /^[-=+|:\s]*$/.test(text) && /---|===/.test(text);
