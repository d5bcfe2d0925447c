import * as z from "zod";
import { ApiError, identifier, itemsBody, refuse } from "../../../src/cdf/emulator/errors.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";

const AGENTS = "agents";
/** A project's models depend on its cloud and region. These are only names: `chat` answers for all. */
const DEFAULT_MODEL = "azure/gpt-4.1";
const MODELS = [DEFAULT_MODEL, "azure/gpt-5", "azure/gpt-5-mini"];
const RUNTIME_VERSION = "1.0.0";

const externalId = identifier(128);
const agentDefinition = z.looseObject({
  externalId,
  name: z.string().min(1).max(255),
  model: z.string().min(1).optional(),
  instructions: z.string().max(32_000).nullish(),
  tools: z.array(z.looseObject({})).default([]),
});
const agentIds = itemsBody(z.object({ externalId }), 100).extend({ ignoreUnknownIds: z.boolean().default(false) });

const textPart = z.strictObject({ type: z.literal("text"), text: z.string() });
const notStreamed = z.literal(false, "the local project does not stream").optional();
const agentChat = z.strictObject({
  agentExternalId: externalId,
  messages: z.array(z.strictObject({ role: z.literal("user"), content: textPart })).min(1),
  cursor: z.null("the local project keeps no conversations").optional(),
  actions: z.array(z.unknown()).optional(),
  retentionPolicy: z.unknown().optional(),
  stream: notStreamed,
});
const chatCompletion = z.looseObject({
  model: z.string().min(1),
  messages: z
    .array(
      z.object({
        role: z.enum(["system", "developer", "user", "assistant"]),
        content: z.union([z.string(), z.array(textPart).transform((parts) => parts.map(({ text }) => text).join(""))]),
      }),
    )
    .min(1),
  temperature: z.number().min(0).max(2).nullish(),
  stream: notStreamed,
});

type Agent = z.infer<typeof agentDefinition> & { createdTime: number };

export const aiRoutes = new Routes();

/** The alpha API includes the beta one. */
function requireVersion({ headers, url }: ApiCall, stage: "alpha" | "beta"): void {
  const given = /^(?:\d{8}-)?(alpha|beta)$/.exec(headers["cdf-version"] ?? "")?.[1];
  if (given === stage || given === "alpha") return;
  throw new ApiError(404, `${url.pathname} needs the header cdf-version: ${stage}, or 20230101-${stage}.`);
}

/** `cdf build` checks an agent's model against this list. */
aiRoutes.get("/ai/services/availability", (call) => {
  requireVersion(call, "alpha");
  const agents = {
    name: "Agent CRUD",
    path: "/ai/agents",
    available: true,
    supportedLanguageModels: MODELS,
    defaultLanguageModel: DEFAULT_MODEL,
    agentRuntimeVersions: [{ version: RUNTIME_VERSION, releaseStage: "stable" }],
    defaultRuntimeVersion: RUNTIME_VERSION,
  };
  return { items: [agents], languageModels: MODELS.map((name) => ({ name, native: true })) };
});

function openAgents(call: ApiCall, action: string, agents: string[]): void {
  requireVersion(call, "beta");
  for (const agent of agents) call.rights.require("agentsAcl", action, { agent });
}

function missingAgent(externalId: string): never {
  return refuse(`Agent not found: ${externalId}`, { missing: [{ externalId }] });
}

aiRoutes.post("/ai/agents", (call) => {
  return call.items(agentDefinition, 100).map((agent) => {
    openAgents(call, "WRITE", [agent.externalId]);
    const createdTime = call.resources.get<Agent>(AGENTS, agent.externalId)?.createdTime ?? call.now;
    const defaults = { runtimeVersion: RUNTIME_VERSION, model: DEFAULT_MODEL };
    const stored = { ...defaults, ...agent, ownerId: "local", createdTime, lastUpdatedTime: call.now };
    return call.resources.put(AGENTS, agent.externalId, stored);
  });
});

aiRoutes.post("/ai/agents/byids", (call) => {
  const { items, ignoreUnknownIds } = call.body(agentIds);
  openAgents(
    call,
    "READ",
    items.map(({ externalId }) => externalId),
  );
  const missing = ignoreUnknownIds ? () => [] : missingAgent;
  return items.flatMap(({ externalId }) => call.resources.get<Agent>(AGENTS, externalId) ?? missing(externalId));
});

/** The endpoints that check a conversation, and pass it to `ask` with a way to make the reply's body. */
export function chatRoutes(ask: (messages: object[], bodyFor: (answer: string) => object) => void): Routes {
  const routes = new Routes();
  routes.post("/ai/agents/chat", (call) => {
    const { agentExternalId, messages } = call.body(agentChat);
    openAgents(call, "RUN", [agentExternalId]);
    const { instructions } = call.resources.get<Agent>(AGENTS, agentExternalId) ?? missingAgent(agentExternalId);
    const conversation = [
      ...(instructions ? [{ role: "system", content: instructions }] : []),
      ...messages.map(({ role, content }) => ({ role, content: content.text })),
    ];
    ask(conversation, (text) => ({
      agentExternalId,
      response: {
        type: "result",
        cursor: `conversation-${call.serial}`,
        messages: [{ role: "agent", content: { type: "text", text } }],
      },
    }));
  });
  // Which capability CDF asks for here is not known, so any valid token will do.
  routes.post("/ai/openai/chat/completions", (call) => {
    requireVersion(call, "alpha");
    const { model, messages } = call.body(chatCompletion);
    ask(messages, (content) => ({
      id: `completion-${call.serial}`,
      object: "chat.completion",
      created: Math.floor(call.now / 1000),
      model,
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    }));
  });
  return routes;
}
