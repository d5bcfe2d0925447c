import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MODES, orders } from "../support/coded.js";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

const CSV = "text,site\npart=a,north\npart=b,south\n";
const inodeOf = (user) => statSync(join(user.cwd, OUT)).ino;

describe("extract, run again", () => {
  it("leaves the output alone if nothing has changed, and says what a full run would", async () => {
    const user = csvFolder(CSV);
    await user.run(EXTRACT);
    const inode = inodeOf(user);
    const quick = await user.run(EXTRACT);
    expect(inodeOf(user)).toBe(inode);

    rmSync(join(user.cwd, OUT));
    const full = await user.run(EXTRACT);
    const timeless = ({ json }) => ({ ...json, runId: "", runIds: [], cursor: "", durationMs: 0 });
    expect(timeless(quick)).toEqual(timeless(full));
    expect(user.column("part")).toEqual(["a", "b"]);
  });

  it.each([
    ["a cell of the input", (user) => user.write("in.csv", CSV.replace("north", "east"))],
    ["the config", (user) => user.write("c.yaml", configOf(["part"], { extraction: { redact: ["x{9}"] } }))],
    ["the output", (user) => user.edit((rows) => Object.assign(rows[0], { part: "z" }))],
  ])("writes the output anew after a change of %s", async (_, change) => {
    const user = csvFolder(CSV);
    await user.run(EXTRACT);
    change(user);
    const inode = inodeOf(user);
    await user.run(EXTRACT);
    expect(inodeOf(user)).not.toBe(inode);
  });

  it("repeats the training's warnings and figures", async () => {
    const rows = orders(60).map(({ text, mode }, at) => `${text},${at === 0 ? "odd" : at < 50 ? mode : ""}`);
    const property = { property: "mode", allowedValues: MODES, learnFrom: true };
    const user = csvFolder(["text,mode", ...rows].join("\n"), [property], { llm: { provider: "none" } });
    const first = await user.run(EXTRACT);
    const inode = inodeOf(user);
    const { json } = await user.run(EXTRACT);
    expect(json.warnings).toContainEqual(expect.stringContaining("outside the allowed values"));
    expect([json.warnings, json.learning, inodeOf(user)]).toEqual([first.json.warnings, first.json.learning, inode]);
  });

  it("repeats any other warning that still holds", async () => {
    const user = csvFolder("text,site\n,north\n");
    const [first, second] = [await user.run(EXTRACT), await user.run(EXTRACT)];
    expect(first.json.warnings).toEqual([expect.stringContaining("No row has a text")]);
    expect(second.json.warnings).toEqual(first.json.warnings);
  });
});
