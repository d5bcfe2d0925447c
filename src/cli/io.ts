import type { Readable, Writable } from "node:stream";
import type { Environment } from "../base/http.js";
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
}
