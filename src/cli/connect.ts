import { existsSync } from "node:fs";
import { parseConfig } from "../base/config/load.js";
import { DEFAULT_PIPELINE } from "../base/config/payload.js";
import { ExtractorError } from "../base/errors.js";
import { namingFile } from "../base/files/errors.js";
import type { Environment } from "../base/http.js";
import { aimedAt, type OpenProject, openLocalProject } from "../cdf/emulator/load/open.js";
import type { Model } from "../models/model.js";
import type { Call } from "../run/call.js";
import type { Invocation } from "../run/operation.js";
import { operate } from "../run/operation.js";
import type { HandleOptions } from "../run/types.js";
import { type ProjectFlags, projectFile } from "./options.js";
import type { Session } from "./session.js";

/** Turns the shared options into a run's arguments: for the local project with `--local`, and otherwise for CDF. */
export async function connect(session: Session, flags: ProjectFlags): Promise<Invocation> {
  const env = session.environment(flags);
  const config = flags.config === undefined ? undefined : readConfigFile(session, flags.config);
  if (flags.local === undefined) {
    requireCredentials(env);
    return invocationOf(session, flags, { env, config, transport: session.io.transport });
  }
  const file = projectFile(flags);
  if (!existsSync(session.path(file))) {
    const remedy = 'Make one with "ai-extractor demo" or "ai-extractor load".';
    throw new ExtractorError(`There is no local project at ${file}. ${remedy}`);
  }
  return invocationOf(session, flags, { ...aimedAt(await openProject(session, file), env), config });
}

/** Runs one of the functions of src/pipeline/operate where the shared options point. */
export async function operateOn<T>(
  session: Session,
  flags: ProjectFlags,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const { payload, options } = await connect(session, flags);
  return operate(payload, options, work);
}

/** For a command that can do without a project: the one that `--local` names, or CDF, or the default local one. */
export async function connectIfPossible(session: Session, given: ProjectFlags): Promise<Invocation | undefined> {
  const flags = { ...given, config: undefined };
  if (flags.local !== undefined || hasCredentials(session.environment(flags))) return connect(session, flags);
  return existsSync(session.path(projectFile(flags))) ? connect(session, { ...flags, local: true }) : undefined;
}

/** Opens or creates a local project, for as long as the session lasts. */
export async function openProject(session: Session, file: string): Promise<OpenProject> {
  const opened = await openLocalProject(session.path(file), session.clock, session.log);
  session.onClose(() => opened.project.close());
  return opened;
}

/** For a command that works on a file, and on no project. */
export function fileInvocation(session: Session, flags: ProjectFlags & { yes?: boolean }): Invocation {
  const env = session.environment(flags);
  // A local model that the user chose has a name: see `llmWithoutCdf`.
  const localModel = (name: string | undefined): Model =>
    session.localModels.get(name, env, name !== undefined || flags.yes === true);
  return invocationOf(session, { logLevel: "WARNING", ...flags }, { env, localModel });
}

/** Checked here, where an error can name the file. */
export function readConfigFile(session: Session, name: string): string {
  const { text } = session.readFile(name);
  namingFile(name, () => parseConfig(text));
  return text;
}

export function invocationOf(
  session: Session,
  flags: ProjectFlags,
  place: HandleOptions & { env: Environment },
): Invocation {
  const { model, signal } = session.io;
  return {
    payload: {
      ExtractionPipelineExtId: flags.pipeline ?? DEFAULT_PIPELINE,
      ...(flags.logLevel && { logLevel: flags.logLevel }),
    },
    options: {
      localModel: (name) => session.localModels.get(name, place.env, true),
      ...place,
      model,
      signal,
      clock: session.clock,
      log: (level, message) => session.terminal.note(`[${level}] ${message}`),
    },
    finishDownload: () => session.localModels.finishDownload(),
  };
}

function hasCredentials(env: Environment): boolean {
  return ["CDF_URL", "CDF_CLUSTER", "CDF_PROJECT", "CDF_TOKEN", "IDP_CLIENT_ID"].some((name) => env[name]?.trim());
}

/** Credentials that are only incomplete are reported, variable by variable, by the run itself. */
function requireCredentials(env: Environment): void {
  if (hasCredentials(env)) return;
  throw new ExtractorError(
    [
      "There is no project to work on.",
      "- For CDF, set CDF_URL (or CDF_CLUSTER), CDF_PROJECT, and either CDF_TOKEN or IDP_CLIENT_ID, " +
        "IDP_CLIENT_SECRET and IDP_TENANT_ID, in the environment or in .env.",
      '- For the local project, add --local. "ai-extractor demo" or "ai-extractor load" fills it.',
    ].join("\n"),
  );
}
