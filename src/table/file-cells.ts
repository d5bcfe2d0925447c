import { ExtractorError } from "../base/errors.js";
import type { PropertyType } from "../cdf/types.js";
import type { Conventions } from "../extract/values/reading.js";
import { readCell, typedCell } from "./formats/cells.js";
import { type Cell, cutForSheet, FormattedValue, LONGEST_SHEET_CELL } from "./formats/row.js";
import type { FilledRow } from "./output.js";
import type { InputScan } from "./scan.js";
import type { OutputShape } from "./store/snapshots.js";

const SHEET_ROWS = 1_048_576;

/** A cell that was read as blank, such as #DIV/0!, is written as it was. */
export function textCells({ source, written: { cells, edited } }: FilledRow): Cell[] {
  const { typed } = source;
  if (!typed) return cells;
  return cells.map((cell, at) =>
    cell === "" && !source.cells[at] && typeof typed[at] === "string" && !edited?.includes(at) ? typed[at] : cell,
  );
}

/** In a workbook, numbers, dates and truth values have their types. */
export function workbookCells({ source, written, values }: FilledRow, shape: OutputShape, stated: Conventions): Cell[] {
  return written.cells.map((cell, at) => {
    const type = shape.targets.find(({ column }) => column === at)?.type;
    if (written.edited?.includes(at)) return editedCell(cell, type);
    if (type && values.has(at)) return cutForSheet(typedCell(values.get(at) ?? null, type, stated.timeZone));
    if (values.has(at)) return values.get(at) ?? null;
    const isRewritten =
      at === shape.errorColumn || shape.noteColumns?.includes(at) || cell !== (source.cells[at] ?? "");
    if (isRewritten) return cell;
    const [typed, format] = [source.typed?.[at] ?? cell, source.formats?.[at]];
    return format && (typeof typed === "number" || typeof typed === "string")
      ? new FormattedValue(typed, format)
      : typed;
  });
}

function editedCell(cell: string, type?: PropertyType): Cell {
  if (!type) return String(Number(cell)) === cell && Number.isFinite(Number(cell)) ? Number(cell) : cell;
  if (type.list || !["int64", "float64", "boolean", "date"].includes(type.type)) return cell;
  const reading = readCell(cell, type, { decimalSeparator: "." });
  return "value" in reading && reading.value !== null ? typedCell(reading.value, type) : cell;
}

/** Said before the model is paid, as another --out would start with no answers. */
export function checkFitsWorkbook(name: string, { rowCount, longestCell }: InputScan): void {
  if (rowCount < SHEET_ROWS && longestCell <= LONGEST_SHEET_CELL) return;
  const excess = rowCount < SHEET_ROWS ? "a cell of over 32,767 characters" : "over 1,048,575 rows";
  throw new ExtractorError(`The input has ${excess}, which ${name} could not hold. End --out in .csv.`);
}
