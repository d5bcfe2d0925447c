import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { CASES } from "./cases.js";
import { STEP_NAMES } from "./commands.js";
import { definePlant } from "./plant.js";
import { CDF_MS, MODEL_MS, Stage } from "./stage.js";
import { States } from "./states.js";
import { count, perSecond } from "./targets.js";

function existing(path) {
  if (!existsSync(path)) throw new InvalidArgumentError("There is no such file.");
  return path;
}

function seconds(given) {
  if (!(Number(given) >= 10)) throw new InvalidArgumentError("Give a number of at least 10.");
  return Number(given);
}

const command = new Command("npm run benchmark --")
  .description(
    "Measures the function and the commands against a simulated model and CDF. See docs/reference/measurements.md.",
  )
  .addArgument(new Argument("[cases...]", "the cases to run; all by default").choices(Object.keys(CASES)))
  .option("--excavator <csv>", "the path of excavator_work_orders.csv", existing)
  .option("--bundle <file>", "the bundle to measure", "dist/function/extractor.mjs")
  .option("--cli <file>", "the command line to measure", "dist/cli.js")
  .option("--released <file>", "dist/cli.js as built for the last release, to compare the commands with", existing)
  .addOption(new Option("--step <names...>", "of the cases file-*, local-* and library-*").choices(STEP_NAMES))
  .option("--profile <folder>", "where to write a CPU profile of each such step")
  .option("--node <file>", "the Node that runs the bundle", existing, process.execPath)
  .option("--scratch <folder>", "where large projects are kept", join(tmpdir(), "ai-extractor-benchmark"))
  .option("--middle-seconds <n>", "the time budget of the case middle", seconds, 540)
  .addOption(new Option("--scale <share>", "shrinks each case").choices(["1", "0.5", "0.1"]).default("1"));

/** The named cases and those that they are compared with, in the table's order. */
function chosen(names) {
  const withNeeds = (name) => [name, ...(CASES[name].needs ?? []).flatMap(withNeeds)];
  const wanted = new Set(names.flatMap(withNeeds));
  return Object.keys(CASES).filter((name) => wanted.size === 0 || wanted.has(name));
}

async function measure(name, bench, runs) {
  const path = join(bench.folder, `${name}.db`);
  let stage;
  const open = async (state) => {
    if (state) await bench.states.copy(state, path);
    stage = new Stage(path, bench);
    if (!state) definePlant(stage.project);
    return stage;
  };
  const others = (CASES[name].needs ?? []).map((need) => runs.get(need));
  if (others.includes(undefined)) throw new Error("The case that it is compared with failed.");
  return CASES[name].measure({ ...bench, open }, ...others).finally(() => stage?.close());
}

function print({ run, note, verdicts = [] }) {
  const figures = run && [
    `${count(run.written)} records written and checked in ${run.seconds.toFixed(1)} s`,
    run.written > 0 && perSecond(run.rate),
    `${count(run.modelCalls)} model calls`,
    `${count(run.requests)} CDF requests`,
    `${count(run.megabytes)} MB`,
    `${run.cpuSeconds.toFixed(1)} s of CPU`,
    note,
  ];
  if (figures) console.log(`  ${figures.filter(Boolean).join(", ")}`);
  for (const { isMet, target, measured } of verdicts) {
    console.log(`  ${isMet ? "met   " : "MISSED"}  target: ${target.padEnd(50)} measured: ${measured}`);
  }
}

/** Returns the cases that failed or missed a target. */
async function runAll(names, bench) {
  const runs = new Map();
  const short = [];
  for (const name of names) {
    console.log(`\n${name}: ${CASES[name].title}`);
    const whyNot = CASES[name].whyNot?.(bench);
    if (whyNot) {
      console.log(`  Not run: ${whyNot}.`);
      continue;
    }
    try {
      const outcome = await measure(name, bench, runs);
      print(outcome);
      runs.set(name, outcome.run);
      if (outcome.verdicts?.some(({ isMet }) => !isMet)) short.push(name);
    } catch (error) {
      console.log(`  FAILED  ${error.message}`);
      short.push(name);
    }
  }
  return short;
}

function printSetting({ node, scale }) {
  const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
  console.log(`Node ${version} on ${cpus().length} cores of ${cpus()[0]?.model}.`);
  console.log(`The model (${MODEL_MS} ms a call) and CDF (${CDF_MS} ms a request) are simulated.`);
  if (scale !== 1) console.log(`The cases are shrunk to ${scale} of their size. The targets are for the full size.`);
}

const options = command.parse().opts();
if (!existsSync(options.bundle)) command.error(`There is no ${options.bundle}. Run npm run build.`);
mkdirSync(options.scratch, { recursive: true });
const folder = mkdtempSync(join(options.scratch, "run-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const scale = Number(options.scale);
const names = chosen(command.args);
const states = await States.open(options.scratch, scale);
const bench = { ...options, scale, folder, states, bundle: join(folder, "extractor.mjs") };
copyFileSync(options.bundle, bench.bundle);
for (const state of names.flatMap((name) => CASES[name].states ?? [])) await states.prepare(state);
printSetting(bench);
const short = await runAll(names, bench);
console.log(short.length > 0 ? `\nMissed or failed: ${short.join(", ")}.` : "\nEvery target that was measured is met.");
process.exitCode = short.length > 0 ? 1 : 0;
