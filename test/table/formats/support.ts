import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readTable } from "../../../src/table/formats/table.js";
import { writeTable } from "../../../src/table/formats/write-table.js";
import { scratch } from "../../support/cli.js";

export function read(content, options = {}, name = "f.csv") {
  return readTable(join(scratch({ [name]: content }).cwd, name), name, { expected: ["id", "longText"], ...options });
}

export async function written(rows, delimiter = ",", name = "f.csv") {
  const path = join(scratch().cwd, name);
  await writeTable(path, name, [rows], { delimiter });
  return readFileSync(path);
}
