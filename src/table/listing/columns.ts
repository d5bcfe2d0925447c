import { extended, memoized } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { numberReadings } from "../../extract/values/numbers.js";
import type { Conventions } from "../../extract/values/reading.js";
import type { Field } from "../../extract/values/types.js";
import { plainNumber, readCell, readCellAt, undisguised } from "../formats/cells.js";
import { ConventionDetector } from "../formats/conventions.js";
import { isFilled } from "../formats/row.js";
import type { OpenTable, Row } from "../formats/table.js";

/** A leading zero or sixteen digits make a code, which a number would spoil. */
const CODE = /^0\d|\d{16}/;
const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const LONGEST_NUMBER = 60;
/** Codes and confidences recur, so each column remembers how it read this many cells. */
const KNOWN_CELLS = 2000;

/** A column of a file, with what its cells show of it. */
export class FileColumn {
  private readonly detector = new ConventionDetector();
  private readonly seen = { filled: 0, numbers: 0, dates: 0, codes: 0 };
  /** About the first cell that reads as two numbers. */
  private twoWay?: string;
  private format: Conventions = {};
  private readonly readingsOf = memoized(
    (cell) => numberReadings(plainNumber(cell).replace(/\s/g, " ").replace("−", "-")),
    KNOWN_CELLS,
  );

  private constructor(
    readonly name: string,
    readonly index: number,
  ) {}

  /** Reads the whole table once. */
  static allOf(table: OpenTable, stated: Conventions): FileColumn[] {
    const columns = table.columns.map((name, index) => new FileColumn(name || `Column ${index + 1}`, index));
    for (const rows of table.batches()) {
      for (const { cells } of rows) for (const [index, cell] of cells.entries()) columns[index]?.see(cell.trim());
    }
    for (const column of columns) column.format = column.detector.conventions(table.delimiter, stated);
    return columns;
  }

  /** What its cells are, for a column that the config gives no type. */
  get type(): PropertyType {
    const { filled, dates } = this.seen;
    if (this.hasNumbers && !this.doubt) return { type: "float64" };
    return { type: filled > 0 && dates === filled ? "date" : "text" };
  }

  /** Why its numbers stay text. To leave out the unclear ones would be to leave out the largest. */
  get doubt(): string | undefined {
    if (!this.hasNumbers || !this.twoWay || this.format.decimalSeparator) return undefined;
    return `${this.name} is taken as text, since ${this.twoWay}. Set extraction.decimalSeparator in the config.`;
  }

  private get hasNumbers(): boolean {
    return this.seen.codes === 0 && this.seen.numbers > this.seen.filled / 2;
  }

  get filledCells(): number {
    return this.seen.filled;
  }

  get decimalSeparator(): "." | "," | undefined {
    return this.detector.decimalSeparator;
  }

  cellIn({ cells }: Row): string {
    return cells[this.index] ?? "";
  }

  /** A cell that does not fit the type is kept as its text. */
  reader(type = this.type, field?: Field): (row: Row) => Json {
    if (type.type === "text" && !type.list && !field) return (row) => undisguised(this.cellIn(row)) || null;
    const format = extended(this.format, { field });
    const readText = memoized((cell) => readCell(cell, type, format), KNOWN_CELLS);
    return (row) => {
      const isText = typeof row.typed?.[this.index] !== "number";
      const reading = isText ? readText(this.cellIn(row)) : readCellAt(row, this.index, type, format);
      return "value" in reading ? reading.value : this.cellIn(row).trim();
    };
  }

  private see(cell: string): void {
    if (!isFilled(cell)) return;
    this.detector.see(cell);
    this.seen.filled++;
    if (cell.length > LONGEST_NUMBER || !/\d/.test(cell)) return;
    const readings = this.readingsOf(cell);
    if (readings.length > 0) this.seen[CODE.test(cell) ? "codes" : "numbers"]++;
    if (readings.length > 1) this.twoWay ??= `${cell} can mean ${readings.join(" or ")}`;
    if (ISO_DATE.test(cell)) this.seen.dates++;
  }
}
