import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { readXlsx, writeXlsx } from "hucre";
import { writeOrders } from "./orders.js";
import { gauged, libraryCall } from "./stage.js";
import { atMost, count, under } from "./targets.js";

/*
 * Each command and library call as a process, in the order that a user would take them. A case is named
 * INTERFACE-RECORDS-PROPERTIES, as in file-50000-4. `--step` chooses steps, and a step's `after` runs before it.
 */

const FILE = "orders.csv --config config.yaml";
const MODEL_FILES = "plant.Space.yaml Order.Container.yaml Order.View.yaml";
const CHART = "--sum cost --split asset";

const command = (line, after, prepare) => ({ after, prepare, argsOf: (cli) => [cli, ...line.split(" "), "--json"] });
const local = (line, ...rest) => command(`${line} --local project.db`, ...rest);
const call = (name) => ({ argsOf: (cli) => libraryCall(cli, name, "orders.jsonl", "config.yaml") });

const STEPS = {
  file: {
    init: command("init orders.csv --out proposed.yaml"),
    preview: command(`preview ${FILE} --out previewed.csv`),
    extract: command(`extract ${FILE}`),
    unchanged: command(`extract ${FILE}`, "extract"),
    "one-more": command(`extract ${FILE}`, "extract", addLabel),
    eval: command(`eval ${FILE}`),
    report: command(`report ${FILE} ${CHART}`, "extract"),
    export: command(`export ${FILE} --out values.xlsx`, "extract"),
    "review-export": command(`review ${FILE} --export queue.xlsx`, "extract"),
    "review-import": command(`review ${FILE} --import queue.xlsx`, "review-export", confirmAll),
  },
  local: {
    load: local(`load ${MODEL_FILES} orders.csv --config pipeline.yaml`),
    check: local("check", "load"),
    preview: local("preview", "load"),
    run: local("run --until-done", "load"),
    unchanged: local("run --until-done", "run"),
    eval: local("eval", "load"),
    status: local("status", "run"),
    runs: local("runs", "run"),
    failures: local("failures", "run"),
    explain: local("explain plant:wo-1", "run"),
    report: local(`report --all ${CHART}`, "run"),
    export: local("export --out values.xlsx", "run"),
    "review-export": local("review --export queue.xlsx", "run"),
    "review-import": local("review --import queue.xlsx", "review-export", confirmAll),
    undo: local("undo --since 1d", "run"),
  },
  library: { extract: call("extract"), eval: call("evaluate") },
};

export const STEP_NAMES = [...new Set(Object.values(STEPS).flatMap(Object.keys))];

/** Adds a coded row: the first one, with another id and its words turned round. */
function addLabel(folder) {
  const path = join(folder, "orders.csv");
  const coded = parse(readFileSync(path), { columns: true }).find(({ failureMode }) => failureMode);
  const description = coded.description.split(" ").reverse().join(" ");
  appendFileSync(path, stringify([{ ...coded, externalId: "wo-new", description }]));
}

/** Says yes to every suggestion in the sheet. */
async function confirmAll(folder) {
  const path = join(folder, "queue.xlsx");
  const [header, ...rows] = (await readXlsx(readFileSync(path))).sheets[0].rows;
  for (const row of rows) row[header.indexOf("correct")] = "yes";
  writeFileSync(path, await writeXlsx({ sheets: [{ name: "Review", rows: [header, ...rows] }] }));
}

function stepsToRun(steps, wanted = Object.keys(steps)) {
  const withEarlier = (name) => (steps[name] ? [name, ...withEarlier(steps[name].after)] : []);
  return Object.keys(steps).filter((name) => wanted.flatMap(withEarlier).includes(name));
}

async function timed(bench, step, { cli, folder }, profile) {
  await step.prepare?.(folder);
  const flags = profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(bench.profile)}`, `--cpu-prof-name=${profile}`] : [];
  return gauged(bench.node, [...flags, ...step.argsOf(resolve(cli))], {}, { cwd: folder });
}

const figuresOf = ({ cpuSeconds, megabytes }) =>
  `${cpuSeconds.toFixed(1).padStart(6)} s of CPU ${count(megabytes).padStart(6)} MB`;

function verdictsOn(runs) {
  const { extract, eval: scoring, "one-more": again } = runs;
  const times = (ratio) => ratio.toFixed(2);
  return [
    extract && scoring && atMost(1.3, scoring.cpuSeconds / extract.cpuSeconds, times, "times extract, for eval"),
    again && atMost(0.2, again.cpuSeconds / extract.cpuSeconds, times, "times extract, for one more label"),
    ...["review-export", "review-import"].map(
      (name) => runs[name] && under(400, runs[name].megabytes, count, `MB for ${name}`),
    ),
  ].filter(Boolean);
}

function caseOf(name, steps, records, properties) {
  return {
    title: `each step on ${count(records)} records, 40% coded, with ${properties === 1 ? "one property" : "four"}`,
    async measure(bench) {
      const builds = [bench.cli, bench.released]
        .filter(Boolean)
        .map((cli) => ({ cli, folder: mkdtempSync(join(bench.folder, `${name}-`)) }));
      for (const { folder } of builds) writeOrders(folder, records * bench.scale, properties);
      const [ours, released] = builds;
      const runs = {};
      for (const step of stepsToRun(steps, bench.step)) {
        runs[step] = await timed(bench, steps[step], ours, bench.profile && `${name}-${step}.cpuprofile`);
        const before = released && (await timed(bench, steps[step], released).then(figuresOf, () => "it fails"));
        console.log(`  ${step.padEnd(14)}${figuresOf(runs[step])}${before ? `    released: ${before}` : ""}`);
      }
      for (const { folder } of builds) rmSync(folder, { recursive: true });
      return { verdicts: verdictsOn(runs) };
    },
  };
}

export const COMMAND_CASES = Object.fromEntries(
  Object.entries(STEPS).flatMap(([kind, steps]) =>
    [5000, 50_000].flatMap((records) =>
      [1, 4].map((properties) => {
        const name = `${kind}-${records}-${properties}`;
        return [name, caseOf(name, steps, records, properties)];
      }),
    ),
  ),
);
