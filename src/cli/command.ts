import type { Argument, Option } from "commander";
import type { CommandResult, Session } from "./session.js";

/** One command. `runCli` adds `--json`, prints the result and reports errors. */
export interface CommandSpec<Flags = never> {
  name: string;
  summary: string;
  /** Whole command lines for the help, less the program's name. */
  examples: [string, ...string[]];
  arguments?: Argument[];
  options?: Option[];
  /** Returns nothing if it has called `session.report` itself. */
  run(session: Session, flags: Flags, operands: string[]): Promise<CommandResult | undefined>;
}

export interface CommandGroup {
  name: string;
  summary: string;
  subcommands: CommandSpec[];
}
