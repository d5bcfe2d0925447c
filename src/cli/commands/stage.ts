import { relative, sep } from "node:path";
import { Argument, InvalidArgumentError, Option } from "commander";
import { parseYamlDocument } from "../../base/config/yaml.js";
import { ExtractorError } from "../../base/errors.js";
import { namingFile } from "../../base/files/errors.js";
import { applyChanges } from "../../cdf/toolkit/changes.js";
import type { ModuleOptions } from "../../cdf/toolkit/options.js";
import { type Partition, parsePartitions } from "../../cdf/toolkit/partitions.js";
import { findProject, type ToolkitProject } from "../../cdf/toolkit/project.js";
import { planStaging, type Staging } from "../../cdf/toolkit/staging.js";
import type { CommandSpec } from "../command.js";
import type { Session } from "../session.js";
import { counted } from "../terminal/format.js";
import { table } from "../terminal/table.js";

const CRON_FIELD = /^([\d*/,-]|[a-z]{3}\b)+$/i;

interface Flags extends Partial<Omit<ModuleOptions, "partitions" | "pipelineConfig" | "schedule">> {
  pipeline?: string;
  removePipeline?: string;
  schedule?: string | false;
  env?: string;
  spaces?: string[];
  partitions?: string | false;
  pipelineConfig?: string | false;
  addVariables?: boolean;
  replace?: boolean;
  check?: boolean;
}

export const command: CommandSpec<Flags> = {
  examples: [
    "stage my-project --pipeline-config config.yaml",
    "stage my-project --on-change",
    "stage my-project --example",
    "stage my-project --replace",
    "stage my-project --spaces plant_a,plant_b",
    "stage my-project --pipeline orders --pipeline-config orders.yaml",
    "stage my-project --remove-pipeline orders",
  ],
  arguments: [new Argument("<folder>", "the Toolkit project's folder")],
  options: [
    new Option("--env <name>", "make config.<name>.yaml if it is missing (default: dev, in a new project)").argParser(
      envName,
    ),
    new Option("--add-variables", "add the module's missing variables to your config files"),
    new Option("--replace", "move the Python module's files aside, and take its place"),
    new Option("--check", "write nothing, and fail if the staged module is out of date"),
    new Option(
      "--pipeline <id>",
      "add or change this pipeline, and leave the others (default: the variables' one)",
    ).argParser(once),
    new Option("--remove-pipeline <id>", "take this pipeline out, so that the next deploy stops it")
      .argParser(once)
      .conflicts(["pipeline", "pipelineConfig", "spaces", "partitions", "schedule", "onChange"]),
    new Option("--spaces <ids>", "a pipeline for each of these spaces, run side by side")
      .argParser((text, earlier: string[] = []) => [...earlier, ...text.split(/[\s,;]+/).filter(Boolean)])
      .conflicts("partitions"),
    ...switchable("partitions <file>", "a pipeline for each space or filter in this YAML list", "one pipeline"),
    new Option("--pipeline-config <file>", "deploy this config in place of the one made from variables").argParser(
      once,
    ),
    new Option("--no-pipeline-config", "use variables"),
    new Option("--schedule <cron>", 'when the pipeline runs, such as "0 * * * *"').argParser(cron),
    new Option("--no-schedule", "use the variable scheduleExpression (default)"),
    ...switchable("on-change", "also run when a record changes, with an hourly schedule", "only on schedule (default)"),
    new Option("--scheduler <kind>", "what starts the function (default: workflow)").choices(["workflow", "function"]),
    ...switchable("example", "add an example data model with three work orders", "leave it out (default)"),
    ...switchable(
      "data-modeling-only",
      "keep the function's code in functionSpace",
      "keep it in the data set (default)",
    ),
    ...switchable("agent", "include the Atlas AI agent (default)", "leave it out"),
    ...switchable("group", "include the access group (default)", "leave it out"),
  ],
  async run(session, flags, [folder = "."]) {
    const project = findProject(session.path(folder));
    const pipelineOptions = {
      partitions: partitionsFrom(session, flags),
      pipelineConfig: configFrom(session, flags, project),
      schedule: flags.schedule === false ? null : flags.schedule,
      onChange: flags.onChange,
    };
    const { packageRoot } = session.io;
    const request = { ...flags, options: flags, pipelineOptions, environment: session.environment({}), packageRoot };
    const { problems, ...staging } = planStaging(project, request);
    if (!flags.check) applyChanges(project.root, staging.changes);
    if (problems.length > 0) throw refusal(project, { ...staging, problems }, flags);
    const ok = staging.conflicts.length === 0 && !(flags.check && staging.changes.length > 0);
    const changes = staging.changes.map(({ action, path }) => ({ action, path }));
    const status = ok ? "success" : "failure";
    const json = { status, folder: project.root, module: project.module, ...staging, changes };
    return { json, ok, text: describe(project, staging, flags, session.width).join("\n") };
  },
};

function refusal({ configFiles }: ToolkitProject, staging: Staging, { check }: Flags): ExtractorError {
  const { problems, changes, pipelines, configs, options } = staging;
  const isOnDisk = configs.some((name) => configFiles.some((file) => file.name === name));
  const lacksVariables = !isOnDisk && changes.length === 0;
  const flag = configFiles.length > 0 ? "--add-variables" : "--env dev";
  const needsView = lacksVariables && !options.example && pipelines.some(({ config }) => config === null);
  const written = check ? "" : changes.map(({ path }) => path).join(", ");
  const lines = needsView
    ? [
        "A new module needs a view and the spaces of its records. Add one of these:",
        '- --pipeline-config FILE, for a config such as "ai-extractor init --view" writes',
        `- ${flag}, to get the variables viewSpace, viewExternalId and processingSpaces to fill in`,
        "- --example, for a view with three synthetic work orders",
      ]
    : [
        "The module is not staged, as it would not run, or not safely.",
        ...problems.map(({ key, message }) => `- ${key}: ${message}`),
        written && `Wrote ${written}. Fill in the variables, and run this command again.`,
        lacksVariables && `To get variables that you can edit, add ${flag}.`,
      ];
  return new ExtractorError(lines.filter(Boolean).join("\n"), { code: "invalid_config" });
}

/** An option and the one that undoes it. */
function switchable(flag: string, on: string, off: string): Option[] {
  return [new Option(`--${flag}`, on), new Option(`--no-${flag.split(" ")[0]}`, off)];
}

/** Commander would keep the last value, and drop the first without a word. */
function once(text: string, earlier?: string | false): string {
  if (typeof earlier !== "string") return text;
  throw new InvalidArgumentError("It is given twice. Stage one pipeline at a time, each with its --pipeline ID.");
}

function cron(text: string): string {
  const fields = text.trim().split(/\s+/);
  if (fields.length === 5 && fields.every((field) => CRON_FIELD.test(field))) return fields.join(" ");
  throw new InvalidArgumentError('Give the five fields of a cron expression in quotes, such as "*/10 * * * *".');
}

function envName(text: string): string {
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Use letters, digits, dashes or underscores, such as dev or prod.");
}

function partitionsFrom(session: Session, { spaces, partitions }: Flags): Partition[] | undefined {
  if (spaces) return namingFile("--spaces", () => parsePartitions(spaces));
  if (typeof partitions !== "string") return partitions === false ? [] : undefined;
  const { name, text } = session.readFile(partitions);
  return namingFile(name, () => parsePartitions(parseYamlDocument(text)));
}

function configFrom(session: Session, { pipelineConfig }: Flags, { root }: ToolkitProject): string | null | undefined {
  if (typeof pipelineConfig !== "string") return pipelineConfig === false ? null : undefined;
  return relative(root, session.path(pipelineConfig)).replaceAll(sep, "/");
}

function rowsOf({ config, schedule, onChange, extractionPipelines }: Staging["pipelines"][number]): string[][] {
  return extractionPipelines.map(({ externalId, stateTable }) => [
    externalId,
    config ?? "variables",
    onChange ? `on change, and ${schedule}` : schedule,
    stateTable,
  ]);
}

function describe(
  { root, module }: ToolkitProject,
  staging: Omit<Staging, "problems">,
  { check, env }: Flags,
  width: number,
): string[] {
  const { changes, kept, conflicts, configs, notes, options, pipelines } = staging;
  const count = options.partitions.length;
  const partitions = count > 0 && pipelines.length === 1 ? `, with ${counted(count, "partition")}` : "";
  const state = changes.length === 0 ? "is up to date" : check ? "is out of date" : "is staged";
  const config = configs.find((name) => name === `config.${env}.yaml`) ?? configs[0];
  const isReady = config && !check && conflicts.length === 0;
  const nextSteps = `\nCheck the variables in ${config}. Then, in that folder:\n  cdf build -c ${config}\n  cdf deploy`;
  return [
    `${module} in ${root} ${state}${partitions}.`,
    ...changes.map(({ action, path }) => `  ${action.padEnd(6)} ${path}`),
    ...kept.map((path) => `  keep   ${path} (you edited it)`),
    ...conflicts.map((path) => `\nConflict: merge ${path}.new into the file that you edited, then delete it.`),
    `\n${table(["Pipeline", "Config", "Schedule", "State table"], pipelines.flatMap(rowsOf), width)}`,
    ...notes.map((note) => `\nNote: ${note}`),
    ...(isReady ? [nextSteps] : []),
  ];
}
