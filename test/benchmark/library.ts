import { createReadStream, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

/* A program that makes one call of the built library on a file of JSON lines, and prints the result without its records. */

const [entry, name, recordsPath, configPath] = process.argv.slice(2);
const library = await import(pathToFileURL(entry).href);
const given = [];
for await (const line of createInterface({ input: createReadStream(recordsPath) })) given.push(JSON.parse(line));
const { records, ...result } = await library[name](given, { config: readFileSync(configPath, "utf8") });
const filled = records?.filter(({ values = {} }) => Object.values(values).some((value) => value !== null)).length;
console.log(JSON.stringify({ ...result, filled }));
