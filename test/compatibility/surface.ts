import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as library from "../../src/index.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { ScriptedModel } from "../support/scripted-model.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { opened, withQuotes } from "./samples.js";

// Each part of the public surface is a list of facts, so that a later release may add to it and may take nothing away.

const ROOT = join(import.meta.dirname, "../..");
const distinct = (facts) => [...new Set(facts)];

/** `path:type` for every value, and the bare path for a null. */
function keysOf(value, path = "") {
  if (value === null) return [path];
  const type = Array.isArray(value) ? "array" : typeof value;
  const inner =
    type === "array"
      ? value.flatMap((item) => keysOf(item, `${path}[]`))
      : type === "object"
        ? Object.entries(value).flatMap(([key, item]) => keysOf(item, path ? `${path}.${key}` : key))
        : [];
  return distinct([...(path ? [`${path}:${type}`] : []), ...inner]);
}

export function exportedValues() {
  return Object.entries(library).map(([name, value]) => `${name}:${typeof value}`);
}

/** From the help: each flag with the kind of its value, its choices and its default, and each subcommand. */
export async function flagsOf(command) {
  const { stdout } = await cli([...command.split(" ").slice(1), "--help"], { env: { COLUMNS: "1000" } });
  const subcommands = stdout.match(/^Commands:\n(.+\n)+/m)?.[0].match(/(?<=^ {2})[a-z]+/gm) ?? [];
  const flags = [...stdout.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)(?: ([<[])\S+)? +(.*)/gm)];
  const facts = flags.flatMap(([, short, flag, bracket, help]) => [
    `${flag}${{ "<": " <>", "[": " []" }[bracket] ?? ""}`,
    short && `${short} is ${flag}`,
    ...(help.match(/choices: ("[^"]+"(, )?)+/)?.[0].match(/"[^"]+"/g) ?? []).map((choice) => `${flag} takes ${choice}`),
    help.match(/default(?: file)?: (\d+|"[^"]+"|\S*[_/]\S*)\)/)?.[1].replace(/^/, `${flag} defaults to `),
  ]);
  return [...subcommands, ...facts.filter(Boolean)];
}

/** From config.schema.json, which another test keeps current: each key's choices and default. */
export function configKeys() {
  const factsOf = (schema, path) => [
    ...(schema.enum ?? []).filter(Boolean).map((choice) => `${path} takes ${choice}`),
    ...(schema.default === undefined || schema.properties ? [] : [`${path} = ${JSON.stringify(schema.default)}`]),
    ...(schema.anyOf ?? []).flatMap((option) => factsOf(option, path)),
    ...(schema.items ? factsOf(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...factsOf(inner, `${path}.${key}`),
    ]),
  ];
  const facts = factsOf(JSON.parse(readFileSync(join(ROOT, "config.schema.json"), "utf8")), "");
  // A key that takes one item in place of a list would say everything twice.
  return distinct(facts.map((fact) => fact.replace(/^\./, "").replace(/\[\]\./g, ".")));
}

/** The sample that has every kind of state, with a new record to work on. */
function busyWorld() {
  const world = opened("format-1-full.db");
  world.put({
    new: "component=seal priority=high assets=P-1,",
    labelled: { description: "component=belt priority=2", component: "chain", priority: 2 },
  });
  withQuotes(world.model);
  return world.later();
}

export async function resultKeys(payload) {
  return keysOf(JSON.parse(JSON.stringify(await busyWorld().call(JSON.parse(payload)))));
}

/** The keys in the JSON of a command line that works on CDF. */
export async function keysOnCdf(line) {
  const world = busyWorld();
  const lines = line.split(" && ").map((each) => [...each.split(" "), "--json"]);
  let last;
  for (const argv of lines) last = await cli(argv, ioOf(world, { cwd: world.cwd }));
  return keysOf(last.json);
}

/** The keys in the JSON of a command line that works on the files of the work-orders example. */
export async function keysOnFiles(line) {
  const { cwd, write } = scratch();
  cpSync(join(ROOT, "examples/work-orders"), cwd, { recursive: true });
  const labelled = ["problem=leak downtimeHours=2,leak,seal,2", "problem=leak downtimeHours=many,blockage,,3"];
  write("labelled.csv", ["description,problem,partsReplaced,downtimeHours", ...labelled].join("\n"));
  write("other.yaml", "extraction: { textProperty: description, properties: [problem, downtimeHours] }");
  write("wrong.yaml", "extraction: {}");
  const clock = new VirtualClock();
  const model = new ScriptedModel(clock);
  const interrupt = new AbortController();
  const io = line === "serve" ? { signal: interrupt.signal, onStdout: () => interrupt.abort() } : { clock, model };
  return keysOf((await cli([...line.split(" "), "--json"], { cwd, ...io })).json);
}
