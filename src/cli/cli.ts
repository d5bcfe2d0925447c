import { Command, CommanderError } from "commander";
import { ConfigError, ExtractorError, messageOf, Stopped } from "../base/errors.js";
import { packageVersion } from "../base/files/package.js";
import type { CommandGroup, CommandSpec } from "./command.js";
import { commands } from "./commands/index.js";
import { type Io, widthOf } from "./io.js";
import type { Session } from "./session.js";

const PROGRAM = "ai-extractor";
const FIRST_STEPS = ["open orders.xlsx", "demo", "extract orders.csv --config config.yaml", "run --until-done"];

/** Runs one command line and gives its exit code. It never rejects. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  // The help and the version need no session, which takes longer to load than Node takes to start.
  let session: Session | undefined;
  const openSession = async (): Promise<Session> =>
    (session ??= new (await import("./session.js")).Session(io, argv.includes("--json")));
  try {
    const program = await createProgram(io, argv[0] === "help" ? argv[1] : argv[0], openSession);
    const words = argv.includes("--local") ? (await import("./options.js")).disambiguateLocalFlag(argv, program) : argv;
    await program.parseAsync(words, { from: "user" });
    return session?.hasFailed ? 1 : 0;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    reportError(await openSession(), error);
    return 1;
  } finally {
    await session?.close();
  }
}

async function createProgram(
  io: Io,
  chosen: string | undefined,
  openSession: () => Promise<Session>,
): Promise<Command> {
  const program = new Command(PROGRAM)
    .description("Turns free text in Cognite Data Fusion, or in a CSV or Excel file, into typed properties.")
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      getOutHelpWidth: () => widthOf(io),
      getErrHelpWidth: () => widthOf(io),
    })
    .addHelpText("after", examplesHelp(FIRST_STEPS));
  for (const { name, summary, load } of commands) {
    const command = program.command(name).description(summary);
    if (name === chosen) define(command, (await load()).command, openSession);
  }
  return program;
}

function define(command: Command, spec: CommandSpec | CommandGroup, openSession: () => Promise<Session>): void {
  const path = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  command.showHelpAfterError(`See "${PROGRAM} ${path} --help" for the options and an example.`);
  if ("subcommands" in spec) {
    command.addHelpText("after", examplesHelp(spec.subcommands.map(({ examples }) => examples[0])));
    for (const one of spec.subcommands) define(command.command(one.name).description(one.summary), one, openSession);
    return;
  }
  for (const argument of spec.arguments ?? []) command.addArgument(argument);
  for (const option of spec.options ?? []) command.addOption(option);
  command.option("--json", "print the result, or the error, as JSON");
  command.addHelpText("after", examplesHelp(spec.examples));
  command.action(async () => {
    const session = await openSession();
    session.log.level = command.opts().logLevel ?? session.log.level;
    const printout = await spec.run(session, command.opts() as never, command.args);
    if (printout) session.report(printout);
  });
}

function examplesHelp(examples: readonly string[]): string {
  return ["\nExamples:", ...examples.map((example) => `  ${PROGRAM} ${example}`)].join("\n");
}

function reportError(session: Session, error: unknown): void {
  const message = session.log.scrub(describeError(session, error));
  if (error instanceof Error && error.stack) session.log.debug(error.stack);
  if (session.wantsJson) {
    const problems = error instanceof ConfigError ? error.problems : undefined;
    session.report({ json: { status: "failure", stopReason: "error", message, problems }, text: "" });
  } else if (!(error instanceof CommanderError)) session.terminal.note(`Error: ${message}`);
}

function describeError(session: Session, error: unknown): string {
  if (error instanceof CommanderError) {
    const cause = error.code === "commander.help" ? "No command was given." : error.message.replace(/^error: /, "");
    return `${cause} (Add --help for the options and an example.)`;
  }
  if (error instanceof ExtractorError) return error.message;
  if (session.io.signal.aborted) return "Interrupted. Run the same command again to go on.";
  if (error instanceof Stopped) return `${error.message}. Run the same command again to go on.`;
  return `${messageOf(error)}. This was not expected: run it again with --log-level DEBUG, and report what it prints.`;
}
