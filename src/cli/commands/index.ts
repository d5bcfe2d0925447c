import type { CommandGroup, CommandSpec } from "../command.js";
import { demo } from "./demo.js";
import { evaluateCommand } from "./eval.js";
import { extract } from "./extract.js";
import { load } from "./load.js";
import { run } from "./run.js";
import { serve } from "./serve.js";
import { stage } from "./stage.js";

/** In the order of the help. */
export const commands: (CommandSpec | CommandGroup)[] = [demo, extract, evaluateCommand, run, stage, load, serve];
