import { Argument, InvalidArgumentError, Option } from "commander";
import { schemaAddressFor } from "../../base/config/yaml-lines.js";
import { ExtractorError } from "../../base/errors.js";
import { writeTextFile } from "../../base/files/disk.js";
import { listNames } from "../../base/suggest.js";
import type { ViewId } from "../../cdf/types.js";
import { redactionProblems } from "../../extract/values/redact.js";
import { defaultLlm, describeLlm, type Llm } from "../../models/default-model.js";
import { costLines } from "../../models/limits/cost-text.js";
import { starterConfig } from "../../pipeline/operate/init/starter.js";
import { formatShare } from "../../report/format.js";
import { operate } from "../../run/operation.js";
import type { TableFormat } from "../../table/formats/table.js";
import type { ColumnChoice } from "../../table/init/columns.js";
import { type InitRequest, initTable, type TableInit } from "../../table/init/init.js";
import { askForCodes } from "../../table/init/model-proposal.js";
import type { CommandSpec } from "../command.js";
import { connect, fileInvocation } from "../connect.js";
import { collecting, yesOption } from "../operator-options.js";
import {
  asArgument,
  environmentOptions,
  localArgument,
  localOption,
  type ProjectFlags,
  projectFile,
  tableOptions,
} from "../options.js";
import type { CommandResult, Session } from "../session.js";
import { type Fact, facts } from "../terminal/table.js";

export interface FileFlags extends ProjectFlags, TableFormat, Partial<ColumnChoice> {
  redact?: string[];
  model?: string;
  out: string;
  yes?: boolean;
}

interface Flags extends FileFlags {
  view?: ViewId;
  targetView?: ViewId;
  agent?: string;
}

const forFile = (flags: string, help: string): Option => new Option(flags, `with a file: ${help}`).conflicts("view");

export const command: CommandSpec<Flags> = {
  examples: [
    "init orders.xlsx",
    'init orders.csv --text "Long Text" --cost "Total Cost"',
    "init --view plant:WorkOrder/v1",
    "init --view plant:WorkOrder/v1 --text longText --agent my_agent",
  ],
  arguments: [new Argument("[file]", "a CSV or .xlsx workbook with a column of text")],
  options: [
    new Option("--view <space:id/version>", "the view that holds the text").argParser(viewId),
    new Option("--target-view <space:id/version>", "the view to write to (default: the same)").argParser(viewId),
    new Option("--text <name>", "a column or property to read; repeatable (default: a guess)").argParser(
      collecting(String),
    ),
    forFile("--coded <column>", 'a column that people have coded, or "" for none; repeatable').argParser(
      collecting(String),
    ),
    forFile("--cost <column>", 'the amounts to add up, or "" for none'),
    forFile("--asset <column>", 'the machines, or "" for none'),
    forFile("--date <column>", 'the dates, or "" for none'),
    forFile("--redact <pattern>", "text to mask, as in extraction.redact; repeatable").argParser(collecting(pattern)),
    new Option("--agent <id>", "an Atlas AI agent to ask").conflicts("model"),
    new Option(
      "--model <name>",
      "the model, at the endpoint that OPENAI_* names or else run locally; it proposes a file's codes",
    ),
    new Option("--out <file>", "the file to write").default("config.yaml"),
    yesOption("do not ask before replacing a file, or sending a sample to --model"),
    localOption("use the local project in place of CDF"),
    ...tableOptions(),
    ...environmentOptions(),
  ],
  async run(session, flags, [file]) {
    const { view, targetView, agent, local } = flags;
    if (file === undefined && view) return initFromView(session, { ...flags, view });
    if (file === undefined) throw new ExtractorError("Name a file, as in: init orders.xlsx. For CDF, give --view.");
    if (view ?? targetView ?? agent ?? local)
      throw new ExtractorError(`--view, --target-view, --agent and --local are for CDF. Leave them out, or ${file}.`);
    return initFromFile(session, flags, file);
  },
};

/** With `onlyProposes`, the config does not name the model that proposed its codes. */
export async function writeFileConfig(
  session: Session,
  flags: FileFlags,
  file: string,
  { onlyProposes = false } = {},
): Promise<{ found: Omit<TableInit, "yaml">; llm?: Llm }> {
  const { text, coded, cost, asset, date, redact, out: output } = flags;
  const write = await session.output(output, { yes: flags.yes, inputs: [file] });
  const table = await session.readTable(file, { encoding: flags.encoding, sheet: flags.sheet, expected: text ?? [] });
  const llm = flags.model === undefined ? undefined : defaultLlm(session.environment(flags), flags.model);
  const { yaml, ...found } = await initTable(table, {
    ...{ columns: { text, coded, cost, asset, date }, redact, llm: onlyProposes ? undefined : llm },
    schemaAddress: schemaAddressFor(session.io.cwd, output),
    propose: llm && proposerFor(session, flags, llm),
  });
  await write(({ path, name }) => writeTextFile(path, { name, text: yaml }));
  return { found, llm };
}

async function initFromFile(session: Session, flags: Flags, file: string): Promise<CommandResult> {
  const { found, llm } = await writeFileConfig(session, flags, file);
  const { out: output } = flags;
  const format = (["sheet", "encoding"] as const).map((key) =>
    flags[key] ? ` --${key} ${asArgument(flags[key])}` : "",
  );
  const next = `ai-extractor ${llm ? "preview" : "extract"} ${asArgument(file)} --config ${asArgument(output)}${format.join("")}`;
  const shares = found.coverage && { share: found.coverage.share, costShare: found.coverage.costShare };
  return {
    json: { file: output, ...found, coverage: shares },
    text: `Wrote ${output}.\n\n${facts(factsOf(found, llm), session.width)}\n\nEdit it, then run: ${next}`,
  };
}

function proposerFor(session: Session, flags: Flags, llm: Llm): InitRequest["propose"] {
  const { terminal } = session;
  const confirm = async (question: string): Promise<void> =>
    flags.yes ? terminal.note(`${question} Yes.`) : terminal.confirm(question, false);
  return async (records) => {
    const { payload, options } = fileInvocation(session, flags);
    const { codes, usage } = await operate(payload, options, (call) => askForCodes(call, llm, records, confirm));
    for (const line of costLines({ usage, asked: 0, learned: 0 })) terminal.note(line);
    return codes;
  };
}

function factsOf({ columns, codes, coverage }: Omit<TableInit, "yaml">, llm: Llm | undefined): Fact[] {
  const ofCost = coverage && columns.cost ? `, with ${formatShare(coverage.costShare)} of the cost` : "";
  return [
    ["Text", columns.text.join(", ")],
    ["Coded", columns.coded.join(", ") || "-"],
    ["Cost", columns.cost ?? "-"],
    ["Asset", columns.asset ?? "-"],
    ["Date", columns.date ?? "-"],
    ...codes.map(({ property, codes }): Fact => [property, listNames(codes.map(({ name }) => name))]),
    coverage !== undefined && ["Covered", `${formatShare(coverage.share)} of the texts name a code${ofCost}`],
    ["Model", llm ? describeLlm(llm) : "none"],
  ];
}

async function initFromView(session: Session, flags: Flags & { view: ViewId }): Promise<CommandResult> {
  const { view, targetView, text: inputs = [], out: output } = flags;
  const write = await session.output(output, { yes: flags.yes, inputs: [projectFile(flags)] });
  const { payload, options } = await connect(session, flags);
  const llm = flags.agent === undefined ? defaultLlm(session.environment(flags), flags.model) : undefined;
  const schemaAddress = schemaAddressFor(session.io.cwd, output);
  const model = { llm, agent: { externalId: flags.agent }, isModelNamed: flags.model !== undefined };
  const request = { view, targetView, inputs, ...model, isLocal: flags.local !== undefined, schemaAddress };
  const { yaml, ...starter } = await operate(payload, options, (call) => starterConfig(call, request));
  await write(({ path, name }) => writeTextFile(path, { name, text: yaml }));
  const learning = Object.entries(starter.learnFrom).map(([name, from]) =>
    from === name ? `${name} from its coded records` : `${name} from ${from}`,
  );
  const summary: Fact[] = [
    ["Text", starter.textProperty.join(", ") + (inputs.length > 0 ? "" : " (a guess)")],
    ["To fill", starter.properties.join(", ")],
    learning.length > 0 && ["To learn", learning.join(", ")],
    ["Commented out", starter.commentedOut.join(", ") || "-"],
    ["Spaces", starter.spaces.join(", ")],
    ["Model", starter.model],
  ];
  const next = `Read it, then run: ai-extractor check --config ${asArgument(output)}${localArgument(flags)}`;
  const text = `Wrote ${output}.\n\n${facts(summary, session.width)}\n\n${next}`;
  return { json: { file: output, ...starter }, text };
}

function pattern(text: string): string {
  const [problem] = redactionProblems([text]);
  if (problem) throw new InvalidArgumentError(problem.message);
  return text;
}

function viewId(text: string): ViewId {
  const [, space, externalId, version] = /^([^:/\s]+):([^:/\s]+)\/(\S+)$/.exec(text.trim()) ?? [];
  if (space && externalId && version) return { space, externalId, version };
  throw new InvalidArgumentError("Give SPACE:ID/VERSION, such as plant:WorkOrder/v1.");
}
