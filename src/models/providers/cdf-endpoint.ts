import { ExtractorError } from "../../base/errors.js";
import { ResponseTooLarge } from "../../base/http.js";
import type { Cdf, CdfRequest } from "../../cdf/client.js";
import { CdfError } from "../../cdf/errors.js";
import { ModelError } from "../model.js";
import { type Endpoint, MAX_REPLY_BYTES, type ProviderReply, replyTooLarge } from "./endpoint.js";

export const CDF_QUOTA_REMEDY = "Ask Cognite to raise the project's monthly AI quota, or wait for the next month.";

/** The platform's own chat-completions endpoint. */
export function cdfEndpoint(cdf: Cdf): Endpoint {
  const request = {
    method: "POST",
    path: "/ai/openai/chat/completions",
    headers: { "cdf-version": "20230101-alpha" },
    purpose: "ask the model",
    needs: "access to Atlas AI",
  } as const;
  return {
    flavour: "compatible",
    remedies: {
      access: "Check the CDF credentials, and that the identity has access to Atlas AI.",
      address: "Check that the project has the chat-completions endpoint, which is in alpha.",
      model: "Set llm.model to a model that the project offers now.",
      quota: CDF_QUOTA_REMEDY,
    },
    post: (body, signal) => askCdf(cdf, { ...request, body }, signal),
  };
}

/** Sends a prompt to CDF, once. */
export async function askCdf(cdf: Cdf, request: CdfRequest, signal: AbortSignal): Promise<ProviderReply> {
  try {
    return await cdf.attempt<object>({ ...request, holdsRecordData: true, maxResponseBytes: MAX_REPLY_BYTES }, signal);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ResponseTooLarge) throw replyTooLarge();
    if (error instanceof CdfError && error.status !== 0) {
      return { status: error.status, headers: error.headers, body: { message: error.detail } };
    }
    if (!(error instanceof ExtractorError)) throw error;
    throw new ModelError(error.retryable ? "transient" : "fatal", error.message);
  }
}
