import { configText } from "../base/config/load.js";
import { MONTHLY_CAPS } from "../base/config/schema.js";
import { ConfigError, ExtractorError, messageOf } from "../base/errors.js";
import type { LocalModel } from "../models/local/index.js";
import type { Model } from "../models/model.js";
import type { HandleOptions } from "../run/types.js";
import { type CsvConfig, parseCsvConfig } from "../table/config.js";
import { withOptionNames } from "./options.js";
import type { LibraryOptions } from "./types.js";

const NO_MODEL =
  "No model is set. Set OPENAI_API_KEY or OPENAI_BASE_URL, give options.model, or set llm.provider to azure, local or none.";

/** What a call of the library has in place of a terminal and a command line. */
export interface LibraryHost {
  options: HandleOptions;
  /** Each warning so far. */
  warnings: Set<string>;
  note(message: string): void;
  progress(label: string, done: number, total: number): void;
}

export function readConfig(name: "config" | "compare", given: unknown): CsvConfig {
  const parsed = parseCsvConfig({ name, text: configText(given, name) });
  const cap = MONTHLY_CAPS.find((key) => parsed.config.spending[key] !== undefined);
  if (!cap) return parsed;
  const message = `The library remembers no earlier call, so it cannot keep a monthly cap. Add up usage yourself, and give what is left as ${cap.replace("Month", "Run")}.`;
  throw new ConfigError([{ key: `spending.${cap}`, message }]);
}

/** Whatever `work` throws leaves the library with a code. */
export async function withCodes<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ExtractorError)) {
      throw new ExtractorError(`An unexpected error ended the call: ${messageOf(error)}`, {
        code: "unexpected",
        cause: error,
      });
    }
    error.message = withOptionNames(error.message);
    throw error;
  }
}

export async function withHost<T>(
  given: LibraryOptions,
  configs: CsvConfig[],
  earlyWarnings: string[],
  work: (host: LibraryHost) => Promise<T>,
): Promise<T> {
  const { env = process.env, model, validate, signal, clock, log = () => {}, onProgress = () => {} } = given;
  const warnings = new Set<string>();
  const sink: typeof log = (level, message) => {
    const text = withOptionNames(message);
    if (level === "WARNING") warnings.add(text);
    log(level, text);
  };
  // Unlike the commands, a program starts no large download unless its config asks for the local model.
  const isLocal = !model && !given.localModel && configs.some(({ config }) => config.llm?.provider === "local");
  const local = isLocal ? await import("../models/local/index.js") : undefined;
  const opened: LocalModel[] = [];
  const localModel = (name: string | undefined): Model => {
    if (!local || name === undefined) throw new ExtractorError(NO_MODEL);
    opened.push(
      local.createLocalModel(name, { env, onDownload: ({ label, done, total }) => onProgress(label, done, total) }),
    );
    return opened.at(-1) as Model;
  };
  for (const warning of earlyWarnings) sink("WARNING", warning);
  try {
    return await work({
      options: { env, model, validate, signal, clock, log: sink, localModel: given.localModel ?? localModel },
      warnings,
      note: (message) => void (model || sink("INFO", message)),
      progress: onProgress,
    });
  } finally {
    await Promise.all(opened.map((each) => each.close()));
  }
}
