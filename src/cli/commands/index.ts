import type { CommandGroup, CommandSpec } from "../command.js";
import { run } from "./run.js";

/** In the order of the help. */
export const commands: (CommandSpec | CommandGroup)[] = [run];
