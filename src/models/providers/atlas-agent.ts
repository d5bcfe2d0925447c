import type { Clock } from "../../base/clock.js";
import type { Problem } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { unlessAborted } from "../../base/waiting.js";
import type { Cdf } from "../../cdf/client.js";
import { CdfError } from "../../cdf/errors.js";
import { type ChatMessage, type ChatReply, type ChatRequest, type Model, ModelError } from "../model.js";
import { askCdf, CDF_QUOTA_REMEDY } from "./cdf-endpoint.js";
import { errorFor } from "./classify-error.js";
import type { Remedies } from "./endpoint.js";
import { fieldsOf, refusalIn } from "./refusals.js";

const AGENTS_API = { method: "POST", headers: { "cdf-version": "beta" }, needs: "agentsAcl READ and RUN" } as const;
const REMEDIES: Remedies = {
  access: `Check the CDF credentials, and grant ${AGENTS_API.needs}.`,
  address: "Check agent.externalId, and that the project has Atlas AI.",
  model:
    "If the agent's model is retired, remove `model` from the agent so that the project's default applies, " +
    "or name one that the project offers, and deploy it again.",
  quota: CDF_QUOTA_REMEDY,
};

/** An Atlas AI agent. Its API has no roles, schema, output limit or token count. */
export class AtlasAgent implements Model {
  constructor(
    readonly name: string,
    private readonly externalId: string,
    private readonly host: { cdf: Cdf; clock: Clock; log: Log },
  ) {}

  async check(signal: AbortSignal): Promise<Problem[]> {
    const key = "agent.externalId";
    const body = { items: [{ externalId: this.externalId }], ignoreUnknownIds: true };
    const request = { ...AGENTS_API, path: "/ai/agents/byids", body, purpose: "look up the agent" };
    try {
      const { items } = await unlessAborted(this.host.cdf.call<{ items?: unknown[] }>(request), signal);
      if (items?.length) return [];
      return [{ key, message: `The project has no agent "${this.externalId}". Deploy it, or correct the id.` }];
    } catch (error) {
      if (!(error instanceof CdfError) || error.retryable) throw error;
      return [{ key, message: error.isAccessDenied ? error.message : `${error.message} ${REMEDIES.address}` }];
    }
  }

  /** No cursor is sent, so each request is a conversation of its own. */
  async complete(request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
    const content = { type: "text", text: asOneMessage(request.messages) };
    const body = { agentExternalId: this.externalId, messages: [{ role: "user", content }] };
    const chat = { ...AGENTS_API, path: "/ai/agents/chat", body, purpose: "ask the agent" };
    const exchange = await askCdf(this.host.cdf, chat, signal);
    const refusal = refusalIn(exchange, this.host.log);
    if (refusal) throw errorFor(refusal, REMEDIES, this.host);
    return { text: finalText(exchange.body), finish: "stop", headers: exchange.headers };
  }
}

function asOneMessage(messages: ChatMessage[]): string {
  return messages.map(({ role, content }) => (role === "assistant" ? `Answer:\n${content}` : content)).join("\n\n");
}

/** An agent may talk before it answers. */
function finalText(body: unknown): string | null {
  const { messages } = fieldsOf(fieldsOf(body).response);
  if (!Array.isArray(messages)) throw new ModelError("transient", "The agent's reply held no messages.");
  const texts = messages.map((message) => fieldsOf(fieldsOf(message).content).text);
  return texts.findLast((text): text is string => typeof text === "string" && text.trim() !== "") ?? null;
}
