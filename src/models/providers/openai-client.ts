import { OpenAI } from "openai";
import { extended } from "../../base/data.js";
import type { HttpRequest } from "../../base/http.js";
import { MAX_REPLY_BYTES } from "./endpoint.js";
import type { Server } from "./servers.js";

/** Builds requests, with nothing taken from `process.env`. Sending, retries and time limits are ours. */
export class Client extends OpenAI {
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
