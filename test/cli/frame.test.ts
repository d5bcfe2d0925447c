import { existsSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { describe, expect, it } from "vitest";
import { commands } from "../../src/cli/commands/index.js";
import { table } from "../../src/cli/terminal/table.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { World } from "../support/world.js";

const loaded = await Promise.all(commands.map(async ({ name, load }) => ({ name, ...(await load()).command })));
const paths = loaded.flatMap(({ name, subcommands }) => subcommands?.map((sub) => `${name} ${sub.name}`) ?? name);

describe("the command line", () => {
  it.each(paths)("gives %s help with an example and --json", async (path) => {
    const { code, stdout } = await cli([...path.split(" "), "--help"]);
    expect(code).toBe(0);
    expect(stdout).toContain("--json");
    expect(stdout).toContain(`Examples:\n  ai-extractor ${path}`);
  });

  it("suggests the nearest command and option", async () => {
    expect(await cli(["rnu"])).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("run?") });
    expect((await cli(["run", "--until-don"])).stderr).toContain("--until-done?");
  });

  it("says how to use either CDF or the local project when there are no credentials", async () => {
    const { code, stdout, stderr } = await cli(["run"]);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/CDF_PROJECT[\s\S]*--local/);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  it.each([
    [["run", "--nonsense"], "unknown option"],
    [["run", "--payload", "{resetState"], "--payload is not JSON"],
    [["run", "--payload", "[]"], "--payload is not an object"],
    [["run", "--config", "none.yaml"], "Could not read none.yaml"],
    [["run", "--dotenv", "none.env"], "Could not read none.env"],
    [["run", "--log-level", "loud"], "DEBUG, INFO"],
  ])("reports %j as JSON under --json", async (argv, words) => {
    const { code, json } = await cli([...argv, "--json"]);
    expect(code).toBe(1);
    expect(json).toMatchObject({ status: "failure", message: expect.stringContaining(words) });
  });

  it("creates no project for a mistyped --local", async () => {
    const { cwd } = scratch();
    expect((await cli(["run", "--local", "typo.db"], { cwd })).stderr).toContain("no local project at typo.db");
    expect(existsSync(join(cwd, "typo.db"))).toBe(false);
  });

  it("reads .env, and lets the real environment win", async () => {
    const world = new World();
    const { CDF_URL, CDF_PROJECT, CDF_TOKEN } = world.project.env;
    const dotEnv = `\uFEFFexport CDF_URL="${CDF_URL}"\r\nset CDF_PROJECT=${CDF_PROJECT}\r\nCDF_TOKEN=stale\r\n`;
    const { cwd } = scratch({ ".env": Buffer.from(dotEnv, "utf16le") });
    expect((await cli(["run"], ioOf(world, { cwd, env: { CDF_TOKEN } }))).code).toBe(0);
    expect((await cli(["run"], ioOf(world, { cwd, env: {} }))).stdout).toContain("401");
  });
});

describe("a table", () => {
  it("lines up wide characters and wraps to the width", () => {
    const rows = [
      ["ポンプの軸受を交換しました。振動が大きい", "x"],
      ["a".repeat(70), "x"],
    ];
    const lines = table(["Text", "V"], rows, 30).split("\n");
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBe(30);
    expect(lines.filter((line) => line.endsWith("x")).map((line) => stringWidth(line))).toEqual([30, 30]);
  });

  it("shows escape sequences without running them", () => {
    const printed = table(["Text"], [["\x1b[2Jred\x07\x9b1m\rover\u202e"]], 80);
    expect(printed).toContain("\\u001b[2Jred");
    expect(printed.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });
});
