import { type Command, InvalidArgumentError, Option } from "commander";
import iconv from "iconv-lite";
import { DEFAULT_PIPELINE } from "../base/config/payload.js";
import { ExtractorError } from "../base/errors.js";
import { LOG_LEVELS, type LogLevel } from "../base/log.js";

const DEFAULT_PROJECT_FILE = ".ai-extractor/project.db";

export interface EnvironmentFlags {
  dotenv?: string;
  logLevel?: LogLevel;
}

export interface ProjectFlags extends EnvironmentFlags {
  local?: string | true;
  config?: string;
  pipeline?: string;
}

export function environmentOptions(): Option[] {
  return [
    // Not --env-file: Node reads that even after the script's name, and exits by itself if the file is missing.
    new Option("--dotenv <file>", "variables to use where the environment has none (default: .env, if present)"),
    logLevelOption(),
  ];
}

/** The options of every command that reads a table. They make a `TableFormat`. */
export function tableOptions(): Option[] {
  return [
    new Option("--encoding <name>", "the table's, such as windows-1250 (default: detected)").argParser(encoding),
    new Option("--sheet <name>", "the sheet of an .xlsx workbook (default: the first that has the columns)"),
  ];
}

export interface LearnFromFlags {
  learnFrom?: string[];
}

export function learnFromOption(): Option {
  return new Option("--learn-from <file>", "with a file: more coded rows, which only train; repeatable").argParser(
    (name, earlier: string[] = []) => [...earlier, name],
  );
}

/** For a command that also works on a view. */
export function checkLearnFrom({ learnFrom }: LearnFromFlags, file: string | undefined): void {
  if (learnFrom && file === undefined)
    throw new ExtractorError(
      "--learn-from is for a file. A view learns from its own nodes. Name a file, or leave it out.",
    );
}

export function logLevelOption(): Option {
  return new Option("--log-level <level>", `${LOG_LEVELS.join(", ")}; DEBUG shows record text`).argParser(logLevel);
}

export function localOption(purpose: string): Option {
  return new Option("--local [file]", `${purpose} (default file: ${DEFAULT_PROJECT_FILE})`);
}

export function pipelineOption(): Option {
  return new Option("--pipeline <id>", `the extraction pipeline's external id (default: ${DEFAULT_PIPELINE})`);
}

/** The options of every command that works on a pipeline. `connect` reads them. */
export function projectOptions(): Option[] {
  return [
    localOption("use the local project in place of CDF"),
    new Option("--config <file>", "a YAML config to use in place of the pipeline's"),
    pipelineOption(),
    ...environmentOptions(),
  ];
}

export function projectFile({ local }: ProjectFlags): string {
  return typeof local === "string" ? local : DEFAULT_PROJECT_FILE;
}

/** `--local` as it was given, after a space, for a command that we suggest. */
export function localArgument({ local }: ProjectFlags): string {
  return local === undefined ? "" : ` --local${local === true ? "" : ` ${asArgument(local)}`}`;
}

/** Double quotes are the only ones that POSIX shells, PowerShell and cmd.exe share. */
export function asArgument(text: string): string {
  return /^[\p{L}\d_./:-]+$/u.test(text) ? text : `"${text}"`;
}

/** An option's parser, for `argParser`. */
export function wholeNumberBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

function encoding(name: string): string {
  if (iconv.encodingExists(name)) return name;
  throw new InvalidArgumentError("Name an encoding, such as utf-8, windows-1250 or gbk.");
}

function logLevel(text: string): LogLevel {
  const word = text.toUpperCase();
  const level = LOG_LEVELS.find((known) => known === word || known === `${word}ING`);
  if (!level) throw new InvalidArgumentError(`Use one of ${LOG_LEVELS.join(", ")}.`);
  return level;
}

/** In `explain --local SPACE:ID`, the word after `--local` is the command's own argument, not the project's file. */
export function disambiguateLocalFlag(argv: string[], program: Command): string[] {
  let command = program;
  let depth = 0;
  for (const word of argv) {
    const subcommand = command.commands.find((candidate) => candidate.name() === word);
    if (!subcommand) break;
    command = subcommand;
    depth++;
  }
  const flagAt = argv.indexOf("--local");
  const awaitsArgument = command.registeredArguments.length > 0 && argv[depth]?.startsWith("-");
  if (flagAt < 0 || !awaitsArgument || /\.(db|sqlite3?)$/i.test(argv[flagAt + 1] ?? "")) return argv;
  return argv.with(flagAt, `--local=${DEFAULT_PROJECT_FILE}`);
}
