import { existsSync } from "node:fs";
import { Cdf } from "../../cdf/client.js";
import { accessFrom } from "../../cdf/credentials.js";
import type { LocalProject } from "../../local/project.js";
import { ExtractorError } from "../../runtime/errors.js";
import type { Transport } from "../../runtime/http.js";
import type { Session } from "../session.js";

export interface LocalAccess {
  project: LocalProject;
  transport: Transport;
  /** For the command's own reading and loading, which end even after a Ctrl-C. */
  cdf: Cdf;
}

/** Opens a project's file, or creates it. The session closes it. */
export async function openProject(session: Session, file: string): Promise<LocalAccess> {
  const { LocalProject } = await import("../../local/project.js");
  const { clock, log } = session;
  const project = LocalProject.open(file === ":memory:" ? file : session.path(file), { clock });
  session.onClose(() => project.close());
  const host = { env: project.env, transport: yielding(project.transport), clock, log };
  const unhurried = { atMs: Number.POSITIVE_INFINITY, signal: new AbortController().signal };
  return { project, transport: host.transport, cdf: Cdf.connect(accessFrom(host), host, unhurried) };
}

export async function openExistingProject(session: Session, file: string): Promise<LocalAccess> {
  if (existsSync(session.path(file))) return openProject(session, file);
  throw new ExtractorError(
    `There is no local project at ${file}. Make one with "ai-extractor demo" or "ai-extractor load".`,
  );
}

/** SQLite answers at once, so a long run of requests would keep signals and timers from ever being heard. */
function yielding(transport: Transport): Transport {
  let lastTurnMs = performance.now();
  return async (request, signal) => {
    if (performance.now() - lastTurnMs > 50) {
      await new Promise(setImmediate);
      lastTurnMs = performance.now();
    }
    return transport(request, signal);
  };
}
