import type { Clock } from "../../../base/clock.js";
import type { Environment, Transport } from "../../../base/http.js";
import type { Log } from "../../../base/log.js";
import { sleep } from "../../../base/waiting.js";
import type { HandleOptions } from "../../../run/types.js";
import { Cdf } from "../../client.js";
import { accessFrom } from "../../credentials.js";
import type { LocalProject } from "../project.js";

const LONGEST_TURN_MS = 100;

export interface OpenProject {
  project: LocalProject;
  transport: Transport;
  /** For the command's own reading and loading, which end even after a Ctrl-C. */
  cdf: Cdf;
  log: Log;
}

/** Opens a project's file, or `:memory:`, or creates it. The caller closes `project`. */
export async function openLocalProject(path: string, clock: Clock, log: Log): Promise<OpenProject> {
  const { LocalProject } = await import("../project.js");
  const project = LocalProject.open(path, { clock });
  const host = { env: project.env, transport: yielding(project.transport, clock), clock, log };
  const unhurried = { atMs: Number.POSITIVE_INFINITY, signal: new AbortController().signal };
  return { project, transport: host.transport, cdf: Cdf.connect(accessFrom(host), host, unhurried), log };
}

/** The options that aim a run at the project. Real credentials must not reach it, or decide anything about it. */
export function aimedAt({ project, transport }: OpenProject, env: Environment): HandleOptions & { env: Environment } {
  const kept = Object.entries(env).filter(([name]) => !/^(CDF_|IDP_|LOGIN_FLOW$)/.test(name));
  return { env: { ...Object.fromEntries(kept), ...project.env }, transport };
}

/** SQLite answers at once, so a long series of requests would block signals and timers. */
function yielding(transport: Transport, clock: Clock): Transport {
  let lastTurnMs = clock.now();
  return async (request, signal) => {
    if (clock.now() - lastTurnMs > LONGEST_TURN_MS) {
      await sleep(clock, 0, signal);
      lastTurnMs = clock.now();
    }
    return transport(request, signal);
  };
}
