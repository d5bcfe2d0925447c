import type { Argument, Option } from "commander";
import type { CommandResult, Session } from "./session.js";

/** One command. `runCli` adds `--json`, prints the result and reports errors. */
export interface CommandSpec<Flags = never> {
  /** Whole command lines for the help, less the program's name. */
  examples: [string, ...string[]];
  arguments?: Argument[];
  options?: Option[];
  /** Returns nothing if it has called `session.report` itself. */
  run(session: Session, flags: Flags, operands: string[]): Promise<CommandResult | undefined>;
}

interface Listed {
  name: string;
  summary: string;
}

export type Subcommand<Flags = never> = Listed & CommandSpec<Flags>;

export interface CommandGroup {
  subcommands: Subcommand[];
}

/** What the help lists of a command, without loading it. */
export interface CommandEntry extends Listed {
  load(): Promise<{ command: CommandSpec | CommandGroup }>;
}
