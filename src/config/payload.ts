import type { z } from "zod";
import { isPlainObject } from "../runtime/data.js";
import { ConfigError } from "../runtime/errors.js";
import { LOG_LEVELS } from "../runtime/log.js";
import { amount, flag, name, oneOf, section, wholeNumber, withDefault } from "./fields.js";
import { problemsOf } from "./load.js";
import { unknownKeys } from "./unknown-keys.js";

export const DEFAULT_PIPELINE = "ep_ai_property_extractor";
export const MAX_PREVIEW_RECORDS = 10_000;

const payloadSchema = section({
  ExtractionPipelineExtId: withDefault(name("the extraction pipeline's external id"), DEFAULT_PIPELINE),
  logLevel: withDefault(oneOf(LOG_LEVELS), "INFO"),
  resetState: withDefault(flag, false),
  clearHistory: withDefault(flag, false),
  maxRuntimeSeconds: withDefault(amount(0.1, 86_400), 540),
  dryRun: withDefault(flag, false),
  previewLimit: withDefault(wholeNumber(0, MAX_PREVIEW_RECORDS), 10),
  retryFailed: withDefault(flag, false),
  selfTest: withDefault(flag, false),
});

export type Payload = z.output<typeof payloadSchema>;

/**
 * A refused payload still yields its valid keys, with defaults for the rest, so that the refusal reaches the
 * right pipeline.
 */
export function parsePayload(given: unknown): { payload: Payload; warnings: string[]; error?: ConfigError } {
  const data = given ?? {};
  if (!isPlainObject(data)) {
    const error = new ConfigError([
      { key: "payload", message: 'Not a JSON object. Give one such as {"resetState": true}.' },
    ]);
    return { payload: payloadSchema.parse({}), warnings: [], error };
  }
  const parsed = payloadSchema.safeParse(data);
  const problems = parsed.success ? [] : problemsOf(parsed.error);
  const valid = Object.entries(data).filter(([key]) => !problems.some((problem) => problem.key === key));
  const payload = parsed.data ?? payloadSchema.parse(Object.fromEntries(valid));
  if (payload.clearHistory && !payload.resetState) {
    problems.push({ key: "clearHistory", message: "It works only as part of a reset. Add resetState: true." });
  }
  const warnings = unknownKeys(payloadSchema, data, ["payload"]);
  return { payload, warnings, error: problems.length > 0 ? new ConfigError(problems) : undefined };
}
