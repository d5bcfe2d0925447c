import { readdirSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { userFolder } from "../support/user-folder.js";

export const EXTRACT = "extract in.csv --config c.yaml --json";
export const OUT = "in.extracted.csv";

export const configOf = (properties, rest = {}) =>
  JSON.stringify({ ...rest, extraction: { textProperty: "text", properties, ...rest.extraction } });

export function csvFolder(csv, properties = ["part"], rest = {}) {
  const user = userFolder({ "in.csv": csv, "c.yaml": configOf(properties, rest) });
  const rows = (name = OUT) => parse(user.read(name), { bom: true });
  const column = (header, name = OUT) => {
    const [headers, ...body] = rows(name);
    return body.map((row) => row[headers.indexOf(header)]);
  };
  /** Saves the output again, as `change` leaves its rows. They are objects, by header. */
  const edit = (change, { name = OUT, ...options } = {}) => {
    const records = parse(user.read(name), { bom: true, columns: true });
    change(records);
    const columns = [...new Set(records.flatMap(Object.keys))];
    user.write(name, stringify(records, { header: true, columns, ...options }));
  };
  const copies = () => readdirSync(user.cwd).filter((name) => name.includes(".edited"));
  return { ...user, rows, column, edit, copies };
}
