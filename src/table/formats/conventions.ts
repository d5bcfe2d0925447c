import type { Conventions } from "../../extract/values/reading.js";
import { plainNumber } from "./cells.js";
import type { Table } from "./table.js";

const DECIMAL_COMMA = /^[-+−]?(\d[\d\s']*,(\d\d?|\d{4,})|0,\d+|\d{4,},\d+|\d+(\.\d{3})+,\d+|\d+(\.\d{3}){2,})$/;
const DECIMAL_POINT = /^[-+−]?(\d[\d\s']*\.(\d\d?|\d{4,})|0\.\d+|\d{4,}\.\d+|\d+(,\d{3})+\.\d+|\d+(,\d{3}){2,})$/;
const LONGEST_CASE = 60;
const DAY_FIRST = /^(1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d{4}/;
const MONTH_FIRST = /^\d\d?[-/.](1[3-9]|[23]\d)[-/.]\d{4}/;

/** Excel's numbers for the days from 1982 to 2064. A sheet shows them where a cell has lost its date format. */
export const SERIAL_DAY = /^[3-5]\d{4}([.,]\d+)?$/;

/** How a column writes numbers and dates, as its plain cases show, such as "2,5" or "31/01/2024". */
export class ConventionDetector {
  private readonly separators = new Set<"." | ",">();
  private readonly orders = new Set<"DMY" | "MDY">();
  private hasComma = false;

  see(cell: string): void {
    const text = cell.trim();
    this.hasComma ||= text.includes(",");
    if (text.length > LONGEST_CASE || !/\d[-/.,]\d/.test(text)) return;
    const number = plainNumber(text);
    if (DECIMAL_COMMA.test(number)) this.separators.add(",");
    if (DECIMAL_POINT.test(number)) this.separators.add(".");
    if (DAY_FIRST.test(text)) this.orders.add("DMY");
    if (MONTH_FIRST.test(text)) this.orders.add("MDY");
  }

  get decimalSeparator(): "." | "," | undefined {
    return onlyOne(this.separators);
  }

  /** What the cells show overrules `stated`. */
  conventions(delimiter: string, stated: Conventions): Conventions {
    const isPlainCsv = delimiter === "," && !this.hasComma;
    return {
      decimalSeparator: this.decimalSeparator ?? stated.decimalSeparator ?? (isPlainCsv ? "." : undefined),
      dateOrder: onlyOne(this.orders) ?? stated.dateOrder,
      timeZone: stated.timeZone,
    };
  }
}

export function conventionsOf(table: Table, column: number, stated: Conventions): Conventions {
  const detector = new ConventionDetector();
  for (const { cells } of table.rows) detector.see(cells[column] ?? "");
  return detector.conventions(table.delimiter, stated);
}

const onlyOne = <T>(seen: Set<T>): T | undefined => (seen.size === 1 ? [...seen][0] : undefined);
