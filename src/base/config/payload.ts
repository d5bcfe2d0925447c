import type * as z from "zod";
import { ExtractorError, messageOf } from "../errors.js";
import { LOG_LEVELS } from "../log.js";
import { amount, flag, name, oneOf, section, wholeNumber, withDefault } from "./fields.js";
import { checkedShape } from "./limits.js";

/** The agent of the Toolkit module. */
export const DEFAULT_AGENT = "ai_property_extractor_agent";
export const DEFAULT_PIPELINE = "ep_ai_property_extractor";
export const MAX_PREVIEW_RECORDS = 10_000;

export const payloadSchema = section({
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

const MAX_CHARACTERS = 1_000_000;
const MAX_VALUES = 20_000;

export function checkPayloadSize(payload: object): void {
  const text = JSON.stringify(checkedShape(payload, "It", MAX_VALUES), (_, part) =>
    typeof part === "bigint" ? 0 : part,
  );
  if (text.length > MAX_CHARACTERS)
    throw new ExtractorError("It is larger than 1 MB. Leave out the keys that are not ours.");
}

const PAIR = /([\w.-]+)\s*[:=]\s*([^\s,;{}[\]]+)(?:[\s,;]+|$)/gy;

/**
 * A payload from a command line: JSON, or pairs such as `resetState=true`. Windows PowerShell strips the double
 * quotes from JSON, and cmd.exe keeps the single ones around it, which leaves such pairs in braces.
 */
export function payloadFromText(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const bare = text
      .replace(/\\?["']/g, "")
      .trim()
      .replace(/^\{(.*)\}$/s, "$1")
      .trim();
    const pairs = [...bare.matchAll(PAIR)];
    if (pairs.length > 0 && pairs.map(([pair]) => pair).join("") === bare)
      return Object.fromEntries(pairs.map(([, key, value]) => [key, value === "null" ? null : value]));
    throw new ExtractorError(
      `${what} is not JSON (${messageOf(error)}), nor pairs such as resetState=true, which need no quotes in any shell.`,
    );
  }
}
