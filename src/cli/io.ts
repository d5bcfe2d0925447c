import type { ChildProcess } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { Environment } from "../base/http.js";
import type { createLocalModel } from "../models/local/index.js";
import type { HandleOptions } from "../run/types.js";

export type OutputStream = Writable & { isTTY?: boolean; columns?: number };

/** All that the command line knows of its process. */
export interface Io extends Pick<HandleOptions, "model" | "clock" | "transport"> {
  env: Environment;
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: OutputStream;
  stderr: OutputStream;
  /** Aborts on the first Ctrl-C or SIGTERM. */
  signal: AbortSignal;
  /** Lets those signals end the process at once, even in the middle of synchronous work. */
  dieOnSignals?(): void;
  /** Starts a process for the slow work of `open`. Without it, that work runs in this one. */
  forkWorker?(): ChildProcess;
  /** The folder that `stage` copies from, in place of this package's. */
  packageRoot?: string;
  /** Makes the local model, in place of llama.cpp's. */
  createLocalModel?: typeof createLocalModel;
}

const WIDTH_WITHOUT_TERMINAL = 120;

/** The columns that stdout has for a table or the help. */
export function widthOf({ stdout, env }: Io): number {
  return stdout.columns || Number(env.COLUMNS) || WIDTH_WITHOUT_TERMINAL;
}
