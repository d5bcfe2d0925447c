import { existsSync } from "node:fs";
import { Argument } from "commander";
import { ExtractorError } from "../../base/errors.js";
import { fileEvaluation } from "../../eval/csv-evaluation.js";
import { type Entrant, type Evaluation, evaluate } from "../../eval/evaluate.js";
import type { Sampling } from "../../eval/scoring/types.js";
import { drawOf } from "../../eval/settings.js";
import { sampleView } from "../../eval/view.js";
import { viewsNamedBy, withViewDefinitions } from "../../eval/view-definitions.js";
import { type CsvConfig, columnNames, parseCsvConfig } from "../../table/config.js";
import { answersName, defaultOutput } from "../../table/places.js";
import type { CommandSpec } from "../command.js";
import { connect, connectIfPossible, fileInvocation, readConfigFile } from "../connect.js";
import { type EvalFlags, evalOptions } from "../eval/flags.js";
import { describeReport } from "../eval/print.js";
import type { Session } from "../session.js";

type EvalInput = Pick<Evaluation, "entrants" | "draw">;

export const evaluateCommand: CommandSpec<EvalFlags> = {
  name: "eval",
  summary: "score a config against labels in a CSV or in the view, and write nothing",
  examples: [
    "eval labelled.csv --config config.yaml",
    "eval labelled.csv --config config.yaml --compare new.yaml --sample 100 --seed 7",
    "eval --label aiDiscipline=discipline --sample 200",
  ],
  arguments: [new Argument("[file]", "a CSV with texts and their right values (default: sample the pipeline's view)")],
  options: evalOptions(),
  async run(session, flags, [file]) {
    const draw = drawOf(flags);
    const source =
      file === undefined ? await fromView(session, flags, draw) : await fromFile(session, flags, draw, file);
    const report = await evaluate({
      ...source,
      matching: draw.matching,
      misses: flags.misses,
      onProgress: (label, done, total) => session.terminal.progress(label, done, total),
    });
    const ok = report.stopped === undefined;
    const json = { status: ok ? "success" : "failure", seed: draw.seed, ...report };
    return { json, text: describeReport(report, draw.seed, session.width), ok };
  },
};

async function fromView(session: Session, flags: EvalFlags, draw: Sampling): Promise<EvalInput> {
  const { compare, model, perPrompt: recordsPerPrompt } = flags;
  const { payload, options } = await connect(session, flags);
  const name = flags.config ?? payload.ExtractionPipelineExtId;
  const first = { name, payload, options, model, recordsPerPrompt, labelling: draw.labelling };
  const entrants: Entrant[] = [first];
  if (compare !== undefined) {
    entrants.push({ ...first, name: compare, options: { ...options, config: readConfigFile(session, compare) } });
  }
  return { entrants, draw: (candidates) => sampleView(candidates, draw) };
}

async function fromFile(session: Session, flags: EvalFlags, draw: Sampling, file: string): Promise<EvalInput> {
  if (flags.config === undefined) throw new ExtractorError(`Add --config FILE, to say what to extract from ${file}.`);
  const names = [flags.config, flags.compare].filter((name) => name !== undefined);
  const configs = await csvConfigs(session, flags, names, file);
  const expected = [...configs.flatMap(columnNames), ...draw.labelling.sources.values()];
  const table = await session.readTable(file, { ...flags, expected });
  const output = defaultOutput(file);
  if (existsSync(session.path(answersName(session.io.cwd, output))))
    session.terminal.note(`Review decisions and typed corrections are in ${output}. Name that file to score them too.`);
  const contest = { table, names, configs, model: flags.model, recordsPerPrompt: flags.perPrompt };
  return fileEvaluation(
    fileInvocation(session, flags),
    { ...contest, note: (message) => session.terminal.note(message) },
    draw,
  );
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
