import { ExtractorError } from "../../base/errors.js";
import { ResponseTooLarge, type Transport } from "../../base/http.js";
import { reasonOf } from "../../base/network.js";
import { unlessAborted } from "../../base/waiting.js";
import { ModelError } from "../model.js";
import { type Endpoint, type ProviderReply, replyTooLarge } from "./endpoint.js";
import type { Client } from "./openai-client.js";
import type { Server } from "./servers.js";

export function openAiEndpoint(server: Server, transport: Transport): Endpoint {
  const { address, key } = server.variables;
  let client: Client | undefined;
  return {
    flavour: server.flavour,
    remedies: {
      access: `Check ${key}, and that it may use the model in llm.model.`,
      address: `Check ${address}.`,
      model:
        server.flavour === "azure"
          ? `Give the deployment "${server.model}" a current model, or set llm.model to another deployment.`
          : `Replace "${server.model}" with a model that the provider serves now, in llm.model, --model or OPENAI_MODEL.`,
      quota: "Add credit or raise the limit with the provider.",
    },
    async post(body, signal): Promise<ProviderReply> {
      client ??= new (await import("./openai-client.js")).Client(server);
      try {
        const response = await unlessAborted(transport(await client.requestFor(body), signal), signal);
        return { ...response, body: parsed(response.body) };
      } catch (error) {
        signal.throwIfAborted();
        throw unanswered(error, address);
      }
    },
  };
}

/** Gateways answer with pages and plain text too. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return {
      message: text
        .replace(/<[^<>]*>/g, " ")
        .replace(/\s+/g, " ")
        .trim(),
    };
  }
}

function unanswered(error: unknown, addressVariable: string): ModelError {
  if (error instanceof ResponseTooLarge) return replyTooLarge();
  if (error instanceof ExtractorError) return new ModelError("fatal", error.message);
  const remedy = `If it lasts, check ${addressVariable} and the network.`;
  return new ModelError("transient", `The connection to the model failed (${reasonOf(error)}). ${remedy}`);
}
