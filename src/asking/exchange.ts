import { type Answer, readReply } from "../extraction/answer/reply.js";
import type { FailureCause, Field } from "../extraction/types.js";
import { type ChatReply, type ChatRequest, ModelError, type ModelErrorKind } from "../models/model.js";

/** Sends one request. It has already retried, and ruled out an outage, when it rejects with a `ModelError`. */
export type Complete = (request: ChatRequest) => Promise<ChatReply>;

/** `ended` holds what stopped the work, which is no record's fault. */
export type Exchange = (request: ChatRequest, fields: Field[]) => Promise<Answer | { ended: unknown }>;

const CAUSES: Partial<Record<ModelErrorKind, FailureCause>> = {
  timeout: "model_timeout",
  transient: "model_error",
  rejected: "model_error",
  too_long: "too_long",
  content_filter: "content_filter",
};

/** Turns replies and errors alike into plain results. Once the work has ended, it sends nothing more. */
export function createExchange(complete: Complete): Exchange {
  let end: { ended: unknown } | undefined;
  return async (request, fields) => {
    if (end) return end;
    try {
      return readReply(await complete(request), request, fields);
    } catch (error) {
      const cause = error instanceof ModelError ? CAUSES[error.kind] : undefined;
      if (cause && error instanceof ModelError) {
        return { fault: { cause, message: error.detail ? `${error.message} (${error.detail})` : error.message } };
      }
      end ??= { ended: error };
      return end;
    }
  };
}
