import { stringify } from "csv-stringify/sync";

const FORMULA_START = /^'*(\s*[=+\-@＝＋－＠]|\t)/;
/** A negative number, or a dash by itself. */
const HARMLESS = /^\s*-([.,]?\d[\d.,\s]*(e[-+]?\d+)?%?)?$/i;

const needsGuard = (cell: string): boolean => FORMULA_START.test(cell) && !HARMLESS.test(cell);

/** Takes off the apostrophe that `formatTable` puts on, so that an output can be read again. */
export function unguard(cell: string): string {
  return cell.startsWith("'") && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
}

/** CSV for a spreadsheet: Excel needs the byte-order mark to see UTF-8, and no cell may run as a formula. */
export function formatTable(rows: string[][], delimiter: string): string {
  const guarded = rows.map((cells) => cells.map((cell) => (needsGuard(cell) ? `'${cell}` : cell)));
  return stringify(guarded, { delimiter, bom: true, record_delimiter: "windows", quoted_match: /[;\t\n]|,\s*[=+\-@]/ });
}
