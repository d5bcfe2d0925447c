import pLimit from "p-limit";
import { ConfigError, ExtractorError, messageOf, type Problem } from "../../base/errors.js";
import type { Environment } from "../../base/http.js";
import { unlessAborted } from "../../base/waiting.js";
import { DEFAULT_LOCAL_MODEL } from "../default-model.js";
import { type Model, ModelError } from "../model.js";
import type { Engine } from "./engine.js";
import type { Setup, SetupProgress } from "./store/cache.js";
import { findSource, modelFile, needsDownload } from "./store/model-file.js";

export interface LocalModelOptions {
  env: Environment;
  onDownload?: (progress: SetupProgress) => void;
}

export type LocalModel = Model & { needsDownload(): boolean; close(): Promise<void> };

/** Far less than the context holds: a CPU has to read the prompt inside one request's time-out. */
const MAX_PROMPT_CHARACTERS = 2000;
const ALTERNATIVES =
  "Set llm.model to a .gguf file on this machine, or use an endpoint: llm.provider: openai, with OPENAI_BASE_URL and OPENAI_API_KEY.";

/** A model that runs in this process. Nothing is downloaded or loaded before `prepare`. */
export function createLocalModel(given: string | undefined, { env, onDownload }: LocalModelOptions): LocalModel {
  const name = given ?? DEFAULT_LOCAL_MODEL;
  // An aborted request returns at once, but its last batch must end before the next request starts.
  const inTurn = pLimit(1);
  let engine: Engine | undefined;
  let closing = new AbortController();

  function withEngine<T>(caller: AbortSignal, work: (engine: Engine, signal: AbortSignal) => T): Promise<Awaited<T>> {
    const signal = AbortSignal.any([caller, closing.signal]);
    const turn = inTurn(async (): Promise<Awaited<T>> => {
      signal.throwIfAborted();
      engine ??= await load(name, { env, signal, report: (progress) => onDownload?.(progress) });
      return await work(engine, signal);
    });
    return unlessAborted(turn, signal);
  }

  return {
    name: `local/${name}`,
    maxConcurrency: 1,
    maxPromptCharacters: MAX_PROMPT_CHARACTERS,
    check: async () => [...threadProblems(env), ...nameProblems(name)],
    needsDownload: () => needsDownload(findSource(name), env),
    prepare: (signal) => withEngine(signal, () => {}),
    complete: (request, signal) =>
      withEngine(signal, (loaded, stop) => loaded.complete(request, stop)).catch((error: unknown) => {
        throw signal.aborted ? signal.reason : asModelError(error);
      }),
    close() {
      closing.abort(new ExtractorError("The local model was closed.", { code: "model_unavailable" }));
      closing = new AbortController();
      return inTurn(async () => {
        await engine?.close();
        engine = undefined;
      });
    },
  };
}

async function load(name: string, setup: Setup): Promise<Engine> {
  const problems = threadProblems(setup.env);
  if (problems.length > 0) throw new ConfigError(problems);
  try {
    const path = await modelFile(findSource(name), setup);
    const { loadEngine } = await import("./engine.js");
    return await loadEngine(path, Number(setup.env.AI_EXTRACTOR_THREADS) || undefined, setup);
  } catch (cause) {
    const retryable = cause instanceof ExtractorError && cause.retryable;
    throw new ExtractorError(unusable(name, cause), { code: "model_unavailable", retryable, cause });
  }
}

function threadProblems({ AI_EXTRACTOR_THREADS: threads }: Environment): Problem[] {
  if (!threads || /^[1-9]\d{0,2}$/.test(threads)) return [];
  return [
    { key: "AI_EXTRACTOR_THREADS", message: `"${threads}" is not a number of threads. Use 1 to 999, or unset it.` },
  ];
}

function nameProblems(name: string): Problem[] {
  try {
    findSource(name);
    return [];
  } catch (cause) {
    return [{ key: "llm.model", message: unusable(name, cause) }];
  }
}

function unusable(name: string, cause: unknown): string {
  return `The local model "${name}" cannot be used: ${messageOf(cause).replace(/\.$/, "")}. ${ALTERNATIVES}`;
}

function asModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof ExtractorError) return new ModelError("fatal", error.message);
  return new ModelError("rejected", "The local model could not answer this request.", { detail: messageOf(error) });
}
