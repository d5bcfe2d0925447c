import { OpenAI } from "openai";
import { extended } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { type HttpRequest, ResponseTooLarge, type Transport } from "../../base/http.js";
import { reasonOf } from "../../base/network.js";
import { unlessAborted } from "../../base/waiting.js";
import { ModelError } from "../model.js";
import { type Endpoint, MAX_REPLY_BYTES, type ProviderReply, replyTooLarge } from "./endpoint.js";
import type { Server } from "./servers.js";

/** Builds requests, with nothing taken from `process.env`. Sending, retries and time limits are ours. */
class Client extends OpenAI {
  private head?: HttpRequest;

  constructor({ flavour, baseUrl, query, key }: Server) {
    super({
      baseURL: baseUrl,
      defaultQuery: query,
      // The client insists on a key. The headers below decide what is sent.
      apiKey: "unused",
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      logLevel: "off",
      // Servers are told of it, so it must not be shorter than any modelTimeoutSeconds.
      timeout: 2 ** 31 - 1,
    });
    // Set afterwards, since the constructor mixes in OPENAI_CUSTOM_HEADERS.
    this._options.defaultHeaders =
      flavour === "azure" ? { authorization: null, "api-key": key } : { authorization: key ? `Bearer ${key}` : null };
  }

  /** Only the body differs from one request to the next. */
  async requestFor(body: object): Promise<HttpRequest> {
    if (!this.head) {
      const { url, req } = await this.buildRequest({ method: "post", path: "/chat/completions", body });
      this.head = { method: "POST", url, headers: Object.fromEntries(req.headers), maxResponseBytes: MAX_REPLY_BYTES };
    }
    return extended(this.head, { body: JSON.stringify(body) });
  }
}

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
      client ??= new Client(server);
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
