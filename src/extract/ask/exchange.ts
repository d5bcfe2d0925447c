import { type ChatReply, type ChatRequest, ModelError, type ModelErrorKind } from "../../models/model.js";
import { wasPromptTruncated } from "../reply/prompt-truncation.js";
import { type ReadReply, readReply } from "../reply/reply.js";
import type { FailureCause, Fault, Field, Guidance } from "../values/types.js";

/** Sends one request. It has already retried, and ruled out an outage, when it rejects with a `ModelError`. */
export type Complete = (request: ChatRequest) => Promise<ChatReply>;

/** `ended` holds what stopped the work, which is no record's fault. */
export type Exchange = (request: ChatRequest, fields: Field[]) => Promise<ReadReply | { ended: unknown }>;

const CAUSES: Partial<Record<ModelErrorKind, FailureCause>> = {
  timeout: "model_timeout",
  transient: "model_error",
  rejected: "model_error",
  too_long: "too_long",
  content_filter: "content_filter",
};

/** The token count at which the provider last cut a prompt. It is kept by guidance, so for one run. */
const knownWindows = new WeakMap<Guidance, number>();

/** Turns replies and errors alike into plain results. Once the work has ended, it sends nothing more. */
export function createExchange(complete: Complete, guidance: Guidance): Exchange {
  let end: { ended: unknown } | undefined;
  return async (request, fields) => {
    if (end) return end;
    try {
      const reply = await complete(request);
      const fault = truncationFault(reply, request, guidance);
      return fault ? { fault } : readReply(reply, request, fields, guidance);
    } catch (error) {
      const fault = error instanceof ModelError ? faultOf(error) : undefined;
      if (fault) return { fault };
      end ??= { ended: error };
      return end;
    }
  };
}

function truncationFault({ usage }: ChatReply, request: ChatRequest, guidance: Guidance): Fault | undefined {
  if (!usage || !wasPromptTruncated(request, usage.inputTokens, knownWindows.get(guidance))) return undefined;
  knownWindows.set(guidance, usage.inputTokens);
  const remedy = "Enlarge the model's context window, or shorten the descriptions and examples.";
  return { cause: "too_long", message: `The provider read only ${usage.inputTokens} tokens of the prompt. ${remedy}` };
}

function faultOf({ kind, message, detail }: ModelError): Fault | undefined {
  const cause = CAUSES[kind];
  return cause && { cause, message: detail ? `${message} (${detail})` : message };
}
