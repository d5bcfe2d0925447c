import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { LocalProject } from "../../../src/cdf/emulator/project.js";
import { bundled } from "../../support/bundled.js";
import { node, plant, view } from "./plant.js";

const WRITER = bundled("test/cdf/emulator/writer.ts");

function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), "local-project-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "project.db");
}

function startWriter(...options) {
  const child = spawn(process.execPath, [WRITER, ...options], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

function runSql(path, sql) {
  const database = new Libsql(path);
  database.exec(sql);
  database.close();
}

test("a closed project is whole in its one file", () => {
  const [path, copy] = [scratchFile(), scratchFile()];
  const { apply, project } = plant({}, path);
  apply([node("a", { text: "kept" })]);
  project.close();
  copyFileSync(path, copy);
  expect(plant({}, copy).values("a")).toEqual({ text: "kept" });
});

test("an in-memory project starts empty, whatever was closed before it", () => {
  const first = plant();
  first.apply([node("a", {})]);
  first.project.close();
  expect(plant().list().items).toEqual([]);
  expect(() => first.list()).toThrow(/closed/);
});

test("a change to the data model reaches another reader of the file", () => {
  const path = scratchFile();
  const [reader, writer] = [plant({}, path), plant({}, path)];
  reader.list();
  writer.define("Late", { note: { type: { type: "text" } } });
  writer.apply([node("a", { note: "n" }, view("Late"))]);
  expect(reader.values("a", "Late")).toEqual({ note: "n" });
});

test.each([
  [/not a database/, (path) => writeFileSync(path, "id,text\n1,This is a CSV file.\n")],
  [/another program's SQLite database/, (path) => runSql(path, "CREATE TABLE mine (x)")],
  [/format version 2.*Upgrade/, (path) => runSql(path, "PRAGMA application_id = 0x4344464c; PRAGMA user_version = 2")],
])("a file that is not ours is refused and left alone: %s", (words, create) => {
  const path = scratchFile();
  create(path);
  const before = readFileSync(path);
  expect(() => LocalProject.open(path)).toThrow(words);
  expect(readFileSync(path)).toEqual(before);
});

test("two processes can create and fill one file", async () => {
  const path = scratchFile();
  const exits = await Promise.all(["a", "b"].map((name) => once(startWriter(path, name, "150"), "exit")));
  expect(exits.map(([code]) => code)).toEqual([0, 0]);
  expect(plant({}, path).listAll({})).toHaveLength(3000);
});

test("after SIGKILL, every confirmed write is there and none is partial", async () => {
  const path = scratchFile();
  const writer = startWriter(path, "a", "Infinity");
  let confirmed = 0;
  writer.stdout.on("data", (dots) => {
    confirmed += dots.length;
    if (confirmed >= 20) writer.kill("SIGKILL");
  });
  expect(await once(writer, "close")).toEqual([null, "SIGKILL"]);
  expect([confirmed * 10, confirmed * 10 + 10]).toContain(plant({}, path).listAll({}).length);
});
