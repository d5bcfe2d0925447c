import { splitCondition } from "../../base/condition.js";
import { among, isEmpty, itemsOf } from "../../extract/merge/compare.js";
import { asAllowed } from "../../extract/values/choices.js";
import type { Field } from "../../extract/values/types.js";
import { named } from "../../report/names.js";
import { readCell } from "../formats/cells.js";
import type { Row } from "../formats/table.js";
import type { FileColumn } from "./columns.js";

/** One `--where COLUMN=VALUE` as a test of a row. An empty VALUE asks for a blank cell. */
export function conditionOn(
  text: string,
  columns: FileColumn[],
  fieldOf: (column: FileColumn) => Field,
): (row: Row) => boolean {
  const [name, given] = splitCondition(text);
  const column = named("--where", name, columns);
  const field = fieldOf(column);
  const { type } = field;
  const reading = readCell(given, { ...type, list: false }, { decimalSeparator: "." });
  const isWanted = among([asAllowed("value" in reading ? reading.value : given.trim(), field)], type);
  const read = column.reader(type);
  return (row) => {
    const value = asAllowed(read(row), field);
    return given.trim() === "" ? isEmpty(value) : itemsOf(value).some(isWanted);
  };
}
