import type { FilterConfig } from "../base/config/schema.js";
import type { Json } from "../base/json.js";
import type { Log } from "../base/log.js";
import { numberReadings } from "../extract/values/numbers.js";
import { findColumn } from "./formats/columns.js";
import type { Header, Row } from "./formats/table.js";

/** The config's filters as a test of a row. One whose column the export lacks has nothing to say. */
export function rowFilter(table: Header, filters: FilterConfig[], log: Log): (row: Row) => boolean {
  const tests = filters.flatMap((filter) => {
    const name = filter.property.at(-1) ?? "";
    const column = findColumn(table, name);
    if (column !== undefined) return [(row: Row): boolean => matches(filter, row.cells[column]?.trim() ?? "")];
    log.warn(`The filter on ${name} is ignored, as ${table.name} has no such column.`);
    return [];
  });
  return (row) => tests.every((test) => test(row));
}

function matches({ type, value = null }: FilterConfig, cell: string): boolean {
  if (type === "exists" || type === "not_exists") return (cell !== "") === (type === "exists");
  if (type === "prefix") return cell.startsWith(String(value));
  return (Array.isArray(value) && type === "in" ? value : [value]).some((wanted) => isSpelling(cell, wanted));
}

function isSpelling(cell: string, value: Json): boolean {
  if (typeof value === "number") return numberReadings(cell).includes(value);
  if (typeof value === "boolean") return cell.toLowerCase() === String(value);
  return cell === (typeof value === "string" ? value : JSON.stringify(value));
}
