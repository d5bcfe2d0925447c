import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { start } from "../../scripts/start.js";
import { cli, scratch } from "../support/cli.js";

it("npm start fills a view, then handles only an edit, and does the same when repeated", async () => {
  const { cwd } = scratch();
  cpSync(join(import.meta.dirname, "../../examples"), join(cwd, "examples"), { recursive: true });
  const command = async (argv) => (await cli(argv, { cwd })).json;
  const output = async () => {
    const lines = [];
    await start({ cwd, command, print: (line) => lines.push(line) });
    return lines.join("\n").replace(/cursor: \d{4}-\S+Z/, "cursor: TIME");
  };
  const first = await output();
  expect(first).toMatch(/Loaded 1200 .*on the 403 orders.*Filled [5-7]\d\d of the other 797.*cursor: TIME/s);
  expect(first).toMatch(/processed 1 order.*oil leak at the shaft seal" -> Leakage.*open your-file.xlsx/s);
  expect(await output()).toBe(first);
}, 60_000);
