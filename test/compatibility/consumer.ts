// What the release's user docs show of `handle` and of a program's own model. It is never run: `npm run typecheck`
// proves that it still compiles. test/library/typed.ts does the same for `extract` and `evaluate`.
import { type ErrorCode, type HandleOptions, handle, type Model, ModelError, type Result } from "../../src/index.js";

const model: Model = {
  name: "mine",
  async complete(request, signal: AbortSignal) {
    if (signal.aborted) throw new ModelError("fatal", "No quota.");
    return { text: JSON.stringify(request.messages), finish: "stop" };
  },
};

const options: HandleOptions = {
  env: process.env,
  token: async (_renew: boolean) => "token",
  config: "view: {}",
  signal: new AbortController().signal,
  log: (level, message) => console.log(level satisfies string, message satisfies string),
  onProgress: ({ teaching }) =>
    teaching satisfies { stage: "reading" | "fitting" | "measuring"; done: number } | undefined,
  model,
};

await handle({});
const result: Result = await handle({ dryRun: true }, options);
result satisfies { status: "success" | "failure"; message: string; code?: ErrorCode; retryable: boolean };
result.stopReason satisfies "caught_up" | "time_budget" | "spend_budget" | "busy" | "error";
result satisfies { runId: string; durationMs: number; warnings: string[]; cursor: string | null; isTeaching?: boolean };
result satisfies Record<"processed" | "updated" | "failed" | "empty" | "refilled" | "skipped", number>;
result satisfies Record<"asked" | "learned" | "held" | "propertiesWritten", number>;
result.usage satisfies Record<"modelCalls" | "inputTokens" | "cachedInputTokens" | "outputTokens", number>;
result.usage satisfies { cost: number | null; estimated: boolean };
result.checks satisfies object[] | undefined;
result.preview satisfies object | undefined;

for (const learning of result.learning ?? []) {
  learning satisfies Record<"property" | "taughtAt", string> & { method: string | null };
  learning satisfies Record<"coded" | "corrected" | "labels" | "unfit", number>;
  learning satisfies Record<"minAccuracy" | "threshold" | "shareWritten" | "checksNeeded", number | null>;
  learning.accuracy satisfies Record<"share" | "lowerBound" | "checks", number> | null;
}
