import { unzipSync } from "node:zlib";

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
