import { type Bill, type ChatReply, ModelError } from "../model.js";
import { estimateTokens } from "./usage.js";

/** What one request counts as. */
export type Charge = NonNullable<Bill["usage"]> & { estimated: boolean; model?: string };

/**
 * The provider's counts, with estimates for those that it left out. A request that was abandoned has most likely been
 * read and billed; one that was refused has not, unless its error says so.
 */
export function chargeFor(outcome: ChatReply | ModelError, inputTokens: number, limit: number): Charge | undefined {
  if (outcome instanceof ModelError) {
    if (outcome.kind === "throttled") return undefined;
    const { usage, model } = outcome.bill ?? {};
    if (usage) return { ...usage, model, estimated: false };
    const wasAbandoned = outcome.kind === "timeout";
    return { inputTokens: wasAbandoned ? inputTokens : 0, outputTokens: 0, estimated: wasAbandoned };
  }
  const { usage, partialUsage, model, text, cutWhileReasoning } = outcome;
  if (usage && (usage.outputTokens > 0 || !text)) return { ...usage, model, estimated: false };
  const outputTokens = partialUsage?.outputTokens || (cutWhileReasoning ? limit : estimateTokens(text ?? ""));
  if (usage) return { ...usage, outputTokens, model, estimated: true };
  const { totalTokens } = partialUsage ?? {};
  if (!totalTokens) return { inputTokens, outputTokens, model, estimated: true };
  // Of a bare total, what the prompt does not explain is output, which costs more.
  const output = partialUsage?.outputTokens || Math.min(totalTokens, Math.max(outputTokens, totalTokens - inputTokens));
  return { inputTokens: Math.max(0, totalTokens - output), outputTokens: output, model, estimated: true };
}
