import { once } from "node:events";
import { existsSync } from "node:fs";
import { Argument, Option } from "commander";
import { ExtractorError } from "../../base/errors.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { ReviewableDataset } from "../../dataset/dataset.js";
import type { ReviewSource } from "../../dataset/review.js";
import type { Review } from "../../extract/merge/review.js";
import { hasAnswers, withView } from "../../pipeline/operate/dataset.js";
import { chosenProperties } from "../../report/names.js";
import { DecisionLog } from "../../review/decision-log.js";
import { importDecisions } from "../../review/import-decisions.js";
import { accuracyByProperty } from "../../review/progress.js";
import { Queue } from "../../review/queue.js";
import { checkSheetName, exportSheet } from "../../review/sheet/export.js";
import { importSheet } from "../../review/sheet/import.js";
import { SHEET_COLUMNS } from "../../review/sheet/layout.js";
import { parseCsvConfig } from "../../table/config.js";
import type { TableJob } from "../../table/extract.js";
import type { OpenTable, TableFormat } from "../../table/formats/table.js";
import { answersName, defaultOutput, filesOfExtract, jobFilesFor } from "../../table/job-files.js";
import { decisionsOfFile } from "../../table/read-output.js";
import { extractedFile } from "../../table/review-source.js";
import type { CommandSpec } from "../command.js";
import { connect, fileInvocation, operateOn } from "../connect.js";
import { collecting, yesOption } from "../operator-options.js";
import {
  asArgument,
  checkLearnFrom,
  type LearnFromFlags,
  learnFromOption,
  localArgument,
  type ProjectFlags,
  projectFile,
  projectOptions,
  tableOptions,
  wholeNumberBetween,
} from "../options.js";
import { describeAccuracies, describeImport } from "../review-text.js";
import type { CommandResult, Session, WriteOutput } from "../session.js";
import { counted } from "../terminal/format.js";

interface Flags extends ProjectFlags, LearnFromFlags, TableFormat {
  audit?: number;
  by?: string;
  export?: string;
  import?: string;
  property?: string[];
  reviewer?: string;
  port?: number;
  out?: string;
  yes?: boolean;
}

export const command: CommandSpec<Flags> = {
  examples: [
    "review --local",
    "review --audit 150 --export audit.xlsx",
    "review --audit 200 --by cost",
    "review --import audit.xlsx",
    "review --import orders.csv",
    "review orders.csv --config config.yaml",
  ],
  arguments: [new Argument("[file]", 'a file that "extract" has read (default: the pipeline\'s view)')],
  options: [
    new Option(
      "--audit <number>",
      "take this many answers at random, held, written or blank; only these measure accuracy",
    ).argParser(wholeNumberBetween(1, 100_000)),
    new Option("--by <column>", "with --audit: draw in proportion to this amount, for totals of cost").conflicts(
      "import",
    ),
    new Option("--export <file>", "write the queue as an .xlsx or .csv sheet, in place of serving the page"),
    new Option(
      "--import <file>",
      "apply the decisions in such a sheet, or those made on a file, by their texts",
    ).conflicts(["export", "port"]),
    new Option("--property <name>", "only this property; repeatable").argParser(collecting(String)).conflicts("import"),
    new Option("--reviewer <name>", "who decides (default: your user name)"),
    new Option("--port <number>", "the page's port (default: the same free one each time)").argParser(
      wholeNumberBetween(0, 65_535),
    ),
    new Option("--out <file>", 'with a file: the --out that "extract" had'),
    yesOption("let --export replace a file that was edited, or that we did not write"),
    learnFromOption(),
    ...tableOptions(),
    ...projectOptions(),
  ],
  async run(session, flags, [file]) {
    if (flags.by !== undefined && flags.audit === undefined)
      throw new ExtractorError("--by says how an audit is drawn. Add --audit with its size, such as --audit 200.");
    checkLearnFrom(flags, file);
    if (file === undefined && flags.import === undefined && !(await operateOn(session, flags, hasAnswers)))
      throw new ExtractorError(`Nothing has been extracted yet. First run: ai-extractor run${localArgument(flags)}`);
    const write = await checkExport(session, flags, file);
    const format = file === undefined ? { encoding: flags.encoding, sheet: flags.sheet } : {};
    const decided = flags.import ? await decisionsOfFile(session.io.cwd, flags.import) : undefined;
    const sheet =
      flags.import && !decided && (await session.openTable(flags.import, { ...format, expected: [...SHEET_COLUMNS] }));
    return withSource(session, flags, file, async (source) => {
      const { USER, USERNAME } = session.io.env;
      const decisionLog = await DecisionLog.open(source, flags.reviewer?.trim() || USER || USERNAME || "unknown");
      if (decided) return applyDecisions(decisionLog, flags.import ?? "", decided);
      if (sheet) return applySheet(decisionLog, sheet);
      const rules = source.properties.map(({ rule }) => rule);
      const properties = chosenProperties(rules, flags.property).map(({ name }) => name);
      const location = file === undefined ? projectLocation(session, flags) : undefined;
      const queue = await Queue.open(decisionLog, { audit: flags.audit, by: flags.by, properties, location });
      return write ? write((place) => writeSheet(queue, place)) : servePage(session, queue, flags.port);
    });
  },
};

async function withSource<T>(
  session: Session,
  flags: Flags,
  file: string | undefined,
  use: (source: ReviewSource) => Promise<T>,
): Promise<T> {
  const open = async (data: Pick<ReviewableDataset, "review">): Promise<T> => {
    const source = await data.review();
    return use(source).finally(() => source.close?.());
  };
  return file === undefined
    ? withView(await connect(session, flags), open)
    : open(extractedFile({ ...jobFor(session, flags, file), isForSheet: Boolean(flags.export ?? flags.import) }));
}

function projectLocation(session: Session, flags: Flags): string {
  if (flags.local !== undefined) return session.path(projectFile(flags));
  const { CDF_URL, CDF_CLUSTER } = session.environment(flags);
  return `${CDF_URL} ${CDF_CLUSTER}`;
}

/** The run of `extract` that `file` was the input of, or the output under its usual name. */
function jobFor(session: Session, flags: Flags, file: string): TableJob {
  const { cwd } = session.io;
  if (flags.local !== undefined) throw new ExtractorError(`Give either the file ${file} or --local, not both.`);
  if (flags.config === undefined)
    throw new ExtractorError(`Add --config, with the config that "extract" had for ${file}.`);
  const exists = (name: string): boolean => existsSync(session.path(name));
  const isOutput = flags.out === undefined && exists(answersName(cwd, file)) && !exists(defaultOutput(file));
  const input = isOutput ? file.replace(/\.extracted(?=\.\w+$)/, "") : file;
  if (isOutput && (input === file || !exists(input))) {
    throw new ExtractorError(`${file} is an output of "extract". Name its input, and add --out ${asArgument(file)}.`);
  }
  const files = jobFilesFor(cwd, { input, config: flags.config, out: flags.out, learnFrom: flags.learnFrom });
  // A preview leaves an answers file, and no output.
  if (!exists(files.answers.name) || !exists(files.output.name)) {
    throw new ExtractorError(
      `Nothing has been extracted to ${files.output.name} yet. Run "extract" first, or add the --out that it had: ` +
        `ai-extractor extract ${asArgument(input)} --config ${asArgument(flags.config)}`,
    );
  }
  const { payload, options } = fileInvocation(session, flags);
  return {
    ...{ input: { ...flags, path: session.path(input), name: input }, files, watcher: session.terminal },
    config: parseCsvConfig(session.readFile(flags.config)),
    // Ctrl-C ends the page, and the output is written after that.
    invocation: { payload, options: { ...options, signal: undefined } },
  };
}

async function checkExport(session: Session, flags: Flags, file: string | undefined): Promise<WriteOutput | undefined> {
  if (flags.export === undefined) return undefined;
  checkSheetName(flags.export);
  const inputs = [
    flags.config,
    ...(flags.learnFrom ?? []),
    ...[file, flags.out].flatMap((name) => filesOfExtract(session.io.cwd, name)),
  ];
  return session.output(flags.export, { yes: flags.yes, inputs });
}

async function writeSheet(queue: Queue, { path, name }: NamedFile): Promise<CommandResult> {
  const rows = await exportSheet(queue, { path, name });
  const advice = rows > 0 ? 'Fill in "correct" or "rightValue", and apply it with --import.' : nothingIn(queue);
  return {
    json: { file: name, rows, isAudit: queue.about.isAudit },
    text: `Wrote ${counted(rows, "row")} to ${name}. ${advice}`,
  };
}

async function applySheet(decisionLog: DecisionLog, table: OpenTable): Promise<CommandResult> {
  const imported = await importSheet(decisionLog, table);
  const properties = accuracyByProperty(decisionLog);
  return {
    json: { file: table.name, ...imported, properties },
    text: [...describeImport(imported), ...describeAccuracies(properties)].join("\n"),
    ok: imported.notApplied.every(({ status }) => status !== "failed"),
  };
}

async function applyDecisions(decisionLog: DecisionLog, file: string, reviews: Review[]): Promise<CommandResult> {
  const imported = await importDecisions(decisionLog, file, reviews);
  return {
    json: { file, ...imported },
    text: describeImport(imported).join("\n"),
    ok: imported.notApplied.every(({ status }) => status !== "failed"),
  };
}

async function servePage(session: Session, queue: Queue, port: number | undefined): Promise<undefined> {
  const { serveReview } = await import("../../review/server.js");

  const { left } = await queue.progress();
  const server = await serveReview(queue, { port });
  try {
    session.terminal.note(
      `${left > 0 ? `${counted(left, "value")} to decide.` : nothingIn(queue)} Open this page, and end with Ctrl-C:`,
    );
    session.report({ json: { url: server.url, left }, text: server.url });
    if (!session.io.signal.aborted) await once(session.io.signal, "abort");
  } finally {
    await server.close();
    // Waits for the decisions that are being saved.
    await queue.decide([]);
  }
  const { decided, properties } = await queue.progress();
  for (const line of [`${counted(decided, "value is", "values are")} decided.`, ...describeAccuracies(properties)])
    session.terminal.note(line);
  return undefined;
}

function nothingIn({ about }: Queue): string {
  return about.isAudit
    ? "There is no answer left to audit."
    : "No value is held. To check those that were written, add --audit 100.";
}
