import { existsSync } from "node:fs";
import { ExtractorError } from "../../base/errors.js";
import type { EvalConfig } from "../../eval/candidate.js";
import type { Labelling } from "../../eval/scoring/types.js";
import { EVALUATION_SECONDS, learningFrom } from "../../eval/settings.js";
import { operate } from "../../run/operation.js";
import { type CsvConfig, columnNames, listColumns, parseCsvConfig } from "../../table/config.js";
import { findColumn } from "../../table/formats/columns.js";
import { openTable } from "../../table/formats/table.js";
import { inputTableOf } from "../../table/input.js";
import { answersName, decisionsFileOf, defaultOutput } from "../../table/job-files.js";
import { readDataset } from "../../table/read-dataset.js";
import { connectIfPossible, fileInvocation } from "../connect.js";
import type { Session } from "../session.js";
import { type EvalFlags, processingWith } from "./flags.js";
import { viewsNamedBy, withViewDefinitions } from "./view-definitions.js";

/** The configs in `--config` and `--compare`, each on the file. An output of `extract` is read with its answers file. */
export async function fileConfigs(
  session: Session,
  flags: EvalFlags,
  labelling: Labelling,
  file: string,
): Promise<EvalConfig[]> {
  if (flags.config === undefined) throw new ExtractorError(`Add --config FILE, to say what to extract from ${file}.`);
  const names = [flags.config, flags.compare].filter((name) => name !== undefined);
  const configs = await csvConfigs(session, flags, names, file);
  const expected = [...configs.flatMap(columnNames), ...labelling.sources.values()];
  const place = session.place(file);
  const table = await openTable(place.path, file, {
    ...flags,
    expected,
    lists: configs.flatMap(listColumns),
    warn: (message) => session.log.warn(message),
  });
  const note = (message: string): void => session.terminal.note(message);
  const output = defaultOutput(file);
  const isExtracted = [output, answersName(session.io.cwd, output)].every((name) => existsSync(session.path(name)));
  const isUncoded = configs
    .flatMap(({ properties }) => properties)
    .every(({ property, learnFrom }) => learnFrom === true && findColumn(table, property) === undefined);
  if (isUncoded && !isExtracted && labelling.sources.size === 0 && !flags.learnFrom) {
    throw new ExtractorError(
      `${file} has no coded column, and nothing has been extracted yet. Run "extract", make labels with ` +
        `"review --audit 200", and then run "eval" on ${output}. If a column has labels, name it with --label.`,
    );
  }
  if (isExtracted) note(`Review decisions and typed corrections are in ${output}. Name that file to use them too.`);

  // Configs are compared on the same decisions: the first one's.
  const decisions = decisionsFileOf(session.io.cwd, flags.config, output);
  const learnFrom = (flags.learnFrom ?? []).map((name) => session.place(name));
  const { payload, options } = fileInvocation(session, flags);
  return configs.map((given, index): EvalConfig => {
    const name = names[index] as string;
    const config = { ...given.config, processing: processingWith(flags, given.config, name) };
    const csv = { ...given, config, properties: learningFrom(given.properties, labelling) };
    const open: EvalConfig["open"] = (use) =>
      operate({ ...payload, maxRuntimeSeconds: EVALUATION_SECONDS }, options, async (call) => {
        const input = await inputTableOf(call, table, csv, {
          model: flags.model,
          note,
          hasOtherLabels: learnFrom.length > 0,
        });
        const data = await readDataset(call, input, { input: place, decisions, learnFrom });
        return use({ call, pipeline: input.pipeline, data });
      });
    return { name, open };
  });
}

/** A project is read only for the views that the configs name. */
async function csvConfigs(session: Session, flags: EvalFlags, names: string[], file: string): Promise<CsvConfig[]> {
  const read = names.map((name) => session.readFile(name));
  const given = read.map((config) => ({ csv: parseCsvConfig(config), views: viewsNamedBy(config.text) }));
  const namesViews = given.some(({ views }) => views);
  if (flags.pipeline !== undefined || (flags.local !== undefined && !namesViews)) {
    throw new ExtractorError(`${file} is scored without a project. Leave out the file, or --local and --pipeline.`);
  }
  const project = namesViews ? await connectIfPossible(session, flags) : undefined;
  return Promise.all(given.map(({ csv, views }) => (views ? withViewDefinitions(csv, views, project) : csv)));
}
