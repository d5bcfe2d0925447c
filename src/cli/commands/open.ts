import { once } from "node:events";
import { existsSync } from "node:fs";
import { Argument, Option } from "commander";
import { ExtractorError } from "../../base/errors.js";
import { serveWorkspace } from "../../open/server.js";
import { namesModel, Tasks } from "../../open/tasks.js";
import { childWorker, type Worker } from "../../open/worker.js";
import { Workspace } from "../../open/workspace.js";
import { parseCsvConfig } from "../../table/config.js";
import { jobFilesFor } from "../../table/job-files.js";
import type { CommandSpec } from "../command.js";
import { collecting, yesOption } from "../operator-options.js";
import {
  environmentOptions,
  type LearnFromFlags,
  learnFromOption,
  tableOptions,
  wholeNumberBetween,
} from "../options.js";
import type { Session } from "../session.js";
import { counted } from "../terminal/format.js";
import { command as extract } from "./extract.js";
import { type FileFlags, writeFileConfig } from "./init.js";

interface Flags extends Omit<FileFlags, "out">, LearnFromFlags {
  config: string;
  out?: string;
  reviewer?: string;
  port?: number;
}

export const command: CommandSpec<Flags> = {
  examples: ["open orders.xlsx", "open orders.csv --config pumps.yaml", "open orders.xlsx --model gpt-6-luna"],
  arguments: [new Argument("<file>", "a CSV or .xlsx workbook with a column of text")],
  options: [
    new Option("--config <file>", "the config; it is written if there is none").default("config.yaml"),
    new Option("--text <column>", "for a new config: the text; repeatable (default: a guess)").argParser(
      collecting(String),
    ),
    new Option("--model <name>", "for a new config: the model that proposes the codes, after the cost is shown"),
    new Option("--out <file>", "the .csv or .xlsx to write (default: beside the input, as NAME.extracted.csv)"),
    new Option("--reviewer <name>", "who decides (default: your user name)"),
    new Option("--port <number>", "the page's port (default: the same free one each time)").argParser(
      wholeNumberBetween(0, 65_535),
    ),
    learnFromOption(),
    yesOption("do not ask before replacing a file, or sending a sample to --model"),
    ...tableOptions(),
    ...environmentOptions(),
  ],
  async run(session, flags, [file = ""]) {
    const { io, terminal } = session;
    const files = jobFilesFor(io.cwd, {
      input: file,
      config: flags.config,
      out: flags.out,
      learnFrom: flags.learnFrom,
    });
    if (files.output.isInput)
      throw new ExtractorError(`"open" writes its output again and again, so --out cannot be the input, ${file}.`);
    // They load while the config is made.
    const workers: [Worker, Worker] = [startWorker(session), startWorker(session)];
    await prepare(session, flags, file);
    const workspace = new Workspace({
      ...{ cwd: io.cwd, files, config: session.place(flags.config), workers, replacesOutput: flags.yes },
      input: { ...session.place(file), encoding: flags.encoding, sheet: flags.sheet },
      reviewer: flags.reviewer?.trim() || io.env.USER || io.env.USERNAME || "unknown",
    });
    try {
      const server = await serveWorkspace(workspace, { ...flags, output: files.output.name });
      terminal.note("Open this page, and end with Ctrl-C:");
      session.report({ json: { url: server.url, config: flags.config, output: files.output.name }, text: server.url });
      if (!io.signal.aborted) await once(io.signal, "abort");
      await server.close();
    } finally {
      await workspace.close();
    }
    terminal.note(
      `${counted(workspace.decisionCount, "decision is", "decisions are")} saved. The codes are in ${flags.config}, and the rows in ${files.output.name}.`,
    );
    return undefined;
  },
};

function startWorker(session: Session): Worker {
  const { forkWorker } = session.io;
  const worker: Worker = forkWorker ? childWorker(forkWorker) : new Tasks();
  session.onClose(() => worker.close?.());
  return worker;
}

/** All that can cost money happens here, in the terminal. */
async function prepare(session: Session, flags: Flags, file: string): Promise<void> {
  const { config } = flags;
  if (!existsSync(session.path(config))) {
    await writeFileConfig(session, { ...flags, out: config }, file, { onlyProposes: true });
    return session.terminal.note(`Wrote ${config}.`);
  }
  const option = (["model", "text"] as const).find((name) => flags[name] !== undefined);
  if (option)
    throw new ExtractorError(`--${option} is for a new config, and ${config} exists. Give --config another name.`);
  if (!existsSync(session.path(file))) throw new ExtractorError(`There is no file ${file}. Check its name and folder.`);
  if (!namesModel(parseCsvConfig(session.readFile(config)))) return;
  const result = await extract.run(session, flags, [file]);
  session.terminal.note(result?.text ?? "");
}
