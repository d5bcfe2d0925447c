import { spawnSync } from "node:child_process";
import { linkSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Draft } from "../../src/base/files/draft.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";

const CONFIG = JSON.stringify({ extraction: { textProperty: "text", properties: ["part"] } });
const ORDERS = "id,text\na,part=hose\nb,part=pump\n";
const THEIRS = "month,budget\nMay,100\n";

async function extracted() {
  const user = userFolder({ "in.csv": ORDERS, "c.yaml": CONFIG });
  await user.run("extract in.csv --config c.yaml");
  return user;
}

describe.each([
  ["extract in.csv --config c.yaml --out", "o.csv"],
  ["export in.csv --config c.yaml --out", "o.csv"],
  ["report in.csv --config c.yaml --out", "o.html"],
  ["review in.csv --config c.yaml --export", "o.csv"],
])("%s", (command, out) => {
  const line = `${command} ${out}`;

  it("replaces someone's file only after a yes, and asks before any request", async () => {
    const user = await extracted();
    user.write(out, THEIRS);
    const before = readdirSync(user.cwd);
    expect(await user.run(line)).toMatchObject({ code: 1, stderr: expect.stringMatching(/exists.*add --yes/s) });
    expect(user.model.requests).toEqual([]);
    expect((await user.run(line, { answer: "n" })).code).toBe(1);
    expect([user.read(out), readdirSync(user.cwd)]).toEqual([THEIRS, before]);
    expect((await user.run(line, { answer: "y" })).code).toBe(0);
    expect(user.read(out)).not.toBe(THEIRS);
  });

  it("replaces its own output without a question, but not a file that has taken its name", async () => {
    const user = await extracted();
    expect([(await user.run(line)).code, (await user.run(line)).code]).toEqual([0, 0]);
    user.write(out, THEIRS);
    expect([(await user.run(line)).code, user.read(out)]).toEqual([1, THEIRS]);
    expect((await user.run(`${line} --yes`)).code).toBe(0);
  });

  it.each([symlinkSync, linkSync])("never replaces the config through a link", async (link) => {
    const user = await extracted();
    link(join(user.cwd, "c.yaml"), join(user.cwd, out));
    expect((await user.run(`${line} --yes`)).stderr).toContain("would replace c.yaml");
    expect(user.read("c.yaml")).toBe(CONFIG);
  });
});

it.each(["export in.csv --config c.yaml --out", "review in.csv --config c.yaml --export"])(
  "%s keeps an edited output, and never replaces the records or the answers",
  async (command) => {
    const user = await extracted();
    await user.run(`${command} o.csv`);
    user.write("o.csv", `${user.read("o.csv")}my note\r\n`);
    expect([(await user.run(`${command} o.csv`)).code, user.read("o.csv")]).toEqual([1, expect.stringMatching(/note/)]);
    symlinkSync("in.extracted.csv.db", join(user.cwd, "answers.csv"));
    for (const out of ["./in.csv", "in.extracted.csv", "answers.csv"])
      expect((await user.run(`${command} ${out} --yes`)).stderr).toContain("would replace");
  },
);

it("keeps an input that was extracted in place from the extract of another file", async () => {
  const user = userFolder({ "in.csv": ORDERS, "next.csv": "id,text\nc,part=belt\n", "c.yaml": CONFIG });
  await user.run("extract in.csv --config c.yaml --out in.csv --yes");
  expect((await user.run("extract next.csv --config c.yaml --out in.csv")).stderr).toContain("add --yes");
  expect(user.read("in.csv")).toContain("part=hose");
});

it("asks before a preview is paid for, and before init replaces an edited config", async () => {
  const world = new World();
  world.put({ 1: "component=seal" });
  const folder = scratch({ "report.html": THEIRS });
  const run = (line) => cli(line.split(" "), ioOf(world, { cwd: folder.cwd }));
  expect([(await run("report --preview")).code, world.model.requests]).toEqual([1, []]);

  const init = "init --view plant:WorkOrder/v1 --agent a";
  expect([(await run(init)).code, (await run(init)).code]).toEqual([0, 0]);
  folder.write("config.yaml", `${folder.read("config.yaml")}# mine\n`);
  expect([(await run(init)).code, folder.read("config.yaml")]).toEqual([1, expect.stringContaining("# mine")]);
});

it("deletes the drafts of killed processes with the next write, and no other file", async () => {
  const user = await extracted();
  const running = new Draft(join(user.cwd, "other.csv"), 0o600);
  const drafts = () => readdirSync(user.cwd).filter((name) => name.endsWith(".tmp"));
  const [own] = drafts();
  const killed = own.replace(`-${process.pid}-`, `-${spawnSync(process.execPath, ["-v"]).pid}-`);
  const [old, recent] = [".ai-extractor-00000000-1-00000000.tmp", ".ai-extractor-00000000-1-11111111.tmp"];
  for (const name of [killed, old, recent, "o.csv.2024"]) user.write(name, "text");
  utimesSync(join(user.cwd, old), 0, 0);

  await user.run("export in.csv --config c.yaml --out o.csv");
  expect([drafts().sort(), user.read("o.csv.2024")]).toEqual([[own, recent].sort(), "text"]);
  running.discard();
});

it.each(["export --out o.csv", "report --all --out o.html"])(
  "%s keeps an edit that is saved while it runs",
  async (line) => {
    const world = new World();
    world.put({ 1: "component=seal" });
    const [folder, argv] = [scratch(), line.split(" ")];
    const run = () => cli(argv, ioOf(world, { cwd: folder.cwd }));
    expect((await run()).code).toBe(0);
    world.intercept = ({ path }, send) => {
      if (path.includes("/instances/")) folder.write(argv.at(-1), THEIRS);
      return send();
    };
    const { code, stderr } = await run();
    expect([code, folder.read(argv.at(-1))]).toEqual([1, THEIRS]);
    expect(stderr).toMatch(/saved by another program|has been edited/);
  },
);
