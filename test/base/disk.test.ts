import { chmodSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readTextFile, writeTextFile } from "../../src/base/files/disk.js";
import { readTable } from "../../src/table/formats/table.js";
import { writeTable } from "../../src/table/formats/write-table.js";
import { scratch } from "../support/cli.js";

const modeOf = (path) => statSync(path).mode & 0o777;

describe.skipIf(process.platform === "win32").each([
  ["f.txt", (path, mode) => writeTextFile(path, { name: "f.txt", text: "new" }, { mode })],
  ["f.csv", (path, mode) => writeTable(path, "f.csv", [[["new"]]], { delimiter: ",", mode })],
  ["f.xlsx", (path, mode) => writeTable(path, "f.xlsx", [[["new"]]], { delimiter: ",", mode })],
])("writing %s", (name, write) => {
  it.each([0o600, 0o664, 0o444])("keeps the mode %i of the file that it replaces", async (mode) => {
    const folder = scratch({ [name]: "old" });
    const path = join(folder.cwd, name);
    chmodSync(path, mode);
    await write(path, 0o644);
    expect(modeOf(path)).toBe(mode);
    expect(folder.read(name)).not.toBe("old");
  });

  it("makes a new file no more readable than its input", async () => {
    const path = join(scratch().cwd, "new", name);
    await write(path, 0o400);
    expect(modeOf(path)).toBe(0o600);
  });
});

it("names a disk that fills up, and keeps the old file", async () => {
  const folder = scratch({ "f.csv": "old" });
  function* batches() {
    yield [["new"]];
    throw Object.assign(new Error("no space"), { code: "ENOSPC", syscall: "write" });
  }
  const writing = writeTable(join(folder.cwd, "f.csv"), "f.csv", batches(), { delimiter: "," });
  await expect(writing).rejects.toThrow("Could not write f.csv: the disk is full");
  expect([readdirSync(folder.cwd), folder.read("f.csv")]).toEqual([["f.csv"], "old"]);
});

it.each([
  [10, async (path) => readTextFile(path, "f")],
  [500, (path) => readTable(path, "f", { expected: [] })],
])("refuses a file of over %i MB by name", async (megabytes, read) => {
  const path = join(scratch({ f: "" }).cwd, "f");
  truncateSync(path, megabytes * 1e6 + 1);
  await expect(read(path)).rejects.toThrow(`f: It is over the limit of ${megabytes} MB`);
});
