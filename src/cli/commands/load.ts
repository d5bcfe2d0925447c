import { Argument, InvalidArgumentError, Option } from "commander";
import { DEFAULT_PIPELINE } from "../../base/config/payload.js";
import { ExtractorError } from "../../base/errors.js";
import { type LoadedTable, type LoadOptions, loadFiles, readLoadFiles } from "../../cdf/emulator/load/load.js";
import { aimedAt } from "../../cdf/emulator/load/open.js";
import type { ViewId } from "../../cdf/types.js";
import type { CommandSpec } from "../command.js";
import { invocationOf, openProject } from "../connect.js";
import type { ProjectFlags } from "../options.js";
import { localOption, logLevelOption, pipelineOption, projectFile, tableOptions } from "../options.js";
import { counted, formatNumber } from "../terminal/format.js";

export const command: CommandSpec<ProjectFlags & Omit<LoadOptions, "pipeline">> = {
  examples: ["load data_modeling/ orders.csv --config config.yaml", "load orders.csv --view my_space:WorkOrder/v1"],
  arguments: [
    new Argument(
      "[files...]",
      "Toolkit data-model YAML files or folders, CSV files, and folders of PDF and text files",
    ),
  ],
  options: [
    new Option("--config <file>", "a YAML config to store as the pipeline's"),
    new Option("--view <space:id/version>", "the view that rows go into (default: the config's)").argParser(parseView),
    new Option(
      "--space <space>",
      "the space of the nodes, where there is no space column (default: the config's first, or the view's)",
    ),
    new Option("--edges <connection>", "the rows are edges of this connection of the view: startNode and endNode"),
    new Option("--id-column <name>", "the column that identifies a record (default: externalId, or id)"),
    new Option("--decimal-separator <mark>", 'settles numbers such as "1,500"').choices([".", ","]),
    new Option("--date-order <order>", 'settles dates such as "03/04/2024"').choices(["DMY", "MDY", "YMD"]),
    new Option("--time-zone <zone>", "the zone of times that state none, such as UTC").argParser(checkedZone),
    ...tableOptions(),
    localOption("the local project's file"),
    pipelineOption(),
    logLevelOption(),
  ],
  async run(session, flags, names) {
    if (names.length === 0 && flags.config === undefined) {
      throw new ExtractorError("There is nothing to load. Name data-model YAML files or a CSV, or give --config.");
    }
    // Each write is a transaction, and loading again makes up the rest, so there is nothing to finish first.
    session.io.dieOnSignals?.();
    const files = readLoadFiles(session.io.cwd, names, flags.config);
    const { modelFiles, configFile } = files;
    const [project, pipeline] = [projectFile(flags), flags.pipeline ?? DEFAULT_PIPELINE];
    const opened = await openProject(session, project);
    const invocation = invocationOf(session, flags, aimedAt(opened, {}));
    const { dataModel, records, decisions } = await loadFiles(opened, files, { ...flags, pipeline }, invocation);
    const kinds = Object.entries(dataModel).map(([kind, count]) => counted(count, kind));
    const lines = [
      ...(modelFiles.length > 0 ? [`Data model: ${kinds.join(", ")}.`] : []),
      ...records.map(describeLoaded),
      ...(decisions > 0 ? [`People's decisions and corrections: ${formatNumber(decisions)} new.`] : []),
      ...(configFile ? [`Pipeline ${pipeline}: its config is ${configFile.name}.`] : []),
      `The local project is ${project}.`,
    ];
    const json = { status: "success", project, dataModel, records, decisions, pipeline: configFile ? pipeline : null };
    return { json, text: lines.join("\n") };
  },
};

function describeLoaded({ file, view, created, changed, unchanged }: LoadedTable): string {
  return `${file} into ${view}: ${formatNumber(created)} new, ${formatNumber(changed)} changed, ${formatNumber(unchanged)} unchanged.`;
}

function parseView(text: string): ViewId {
  const [, space, externalId, version = "v1"] = /^([^:/]+):([^/]+)(?:\/(.+))?$/.exec(text) ?? [];
  if (space && externalId) return { space, externalId, version };
  throw new InvalidArgumentError("Write it as SPACE:ID/VERSION, such as my_space:WorkOrder/v1.");
}

function checkedZone(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    throw new InvalidArgumentError("Give an IANA time zone, such as Europe/Oslo.");
  }
}
