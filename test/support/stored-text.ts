import { readFileSync } from "node:fs";
import { unzipSync } from "node:zlib";
import Database from "libsql";

const TABLES = ["", "_failures", "_runs", "_reviews", "_links", "_waiting", "_files"];

function unpacked(bytes) {
  try {
    return unzipSync(bytes);
  } catch {
    return bytes;
  }
}

/** All that a reader of the pipeline's RAW tables can see, with base64 decoded and inflated. */
export function readableInRaw(world) {
  const rows = TABLES.flatMap((suffix) => Object.entries(world.table(suffix)));
  const blobs = new Map();
  for (const [key, { base64, sealed }] of rows.toSorted(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))) {
    const name = base64 ? key.replace(/\.\d+$/, "") : key;
    if (base64 ?? sealed) blobs.set(name, [...(blobs.get(name) ?? []), Buffer.from(base64 ?? sealed, "base64")]);
  }
  const decoded = [...blobs].map(([name, parts]) => `${name} ${unpacked(Buffer.concat(parts))}`);
  const plain = rows.map(([key, { base64, sealed, ...columns }]) => `${key} ${JSON.stringify(columns)}`);
  return [...plain, ...decoded].join("\n");
}

/** The same for an answers file: its bytes, free pages included, and the packed values in its rows. */
export function readableInFile(path) {
  const database = new Database(path);
  const tables = database.prepare("select name from sqlite_master where type = 'table'").all();
  const values = tables.flatMap(({ name }) => database.prepare(`select * from "${name}"`).all().flatMap(Object.values));
  database.close();
  const packed = values.flatMap((value) =>
    typeof value === "string"
      ? (value.match(/[\w+/=]{24,}/g) ?? []).map((part) => Buffer.from(part, "base64"))
      : value?.byteLength
        ? [Buffer.from(value)]
        : [],
  );
  return [readFileSync(path), ...packed.map(unpacked)].join("\n");
}

/** Has a scripted model quote the whole line that states a value. */
export function quotingLines(model) {
  model.answer = (text) =>
    Object.fromEntries(
      [...text.matchAll(/^(?:[\w.$[\]]+: )?(.*?(\w+)=(\S+).*)$/gm)].map(([, quote, name, value]) => [
        name,
        { value, quote },
      ]),
    );
}
