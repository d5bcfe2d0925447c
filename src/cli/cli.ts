import { Command, CommanderError } from "commander";
import { ConfigError, ExtractorError, messageOf, Stopped } from "../base/errors.js";
import { packageVersion } from "../base/files/package.js";
import type { CommandGroup, CommandSpec } from "./command.js";
import { commands } from "./commands/index.js";
import type { Io } from "./io.js";
import { disambiguateLocalFlag } from "./options.js";
import { Session } from "./session.js";

const PROGRAM = "ai-extractor";
const FIRST_STEPS = ["demo", "extract orders.csv --config config.yaml", "run --until-done"];

/** Runs one command line and gives its exit code. It never rejects. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  const session = new Session(io, argv.includes("--json"));
  const program = createProgram(session);
  try {
    await program.parseAsync(disambiguateLocalFlag(argv, program), { from: "user" });
    return session.hasFailed ? 1 : 0;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    reportError(session, error);
    return 1;
  } finally {
    await session.close();
  }
}

function createProgram(session: Session): Command {
  const { stdout, stderr } = session.io;
  const program = new Command(PROGRAM)
    .description("Turns free text in Cognite Data Fusion into typed properties with a language model.")
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      getOutHelpWidth: () => session.width,
      getErrHelpWidth: () => session.width,
    })
    .addHelpText("after", examplesHelp(FIRST_STEPS));
  for (const spec of commands) register(program, spec, session);
  return program;
}

function register(parent: Command, spec: CommandSpec | CommandGroup, session: Session): void {
  const command = parent.command(spec.name).description(spec.summary);
  const path = parent.parent ? `${parent.name()} ${spec.name}` : spec.name;
  command.showHelpAfterError(`See "${PROGRAM} ${path} --help" for the options and an example.`);
  if ("subcommands" in spec) {
    command.addHelpText("after", examplesHelp(spec.subcommands.map(({ examples }) => examples[0])));
    for (const subcommand of spec.subcommands) register(command, subcommand, session);
    return;
  }
  for (const argument of spec.arguments ?? []) command.addArgument(argument);
  for (const option of spec.options ?? []) command.addOption(option);
  command.option("--json", "print the result, or the error, as JSON");
  command.addHelpText("after", examplesHelp(spec.examples));
  command.action(async () => {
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
