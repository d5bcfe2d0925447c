import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, vi } from "vitest";
import { systemClock } from "../../src/base/clock.js";
import { transportFor } from "../../src/base/http.js";
import { Log } from "../../src/base/log.js";
import { Cdf } from "../../src/cdf/client.js";
import { createModel } from "../../src/models/create.js";
import { configWith, requestAbout } from "./rig.js";

export const KEY = "sk-synthetic-0123456789";
export const OPENAI = { OPENAI_BASE_URL: "https://llm.test/v1", OPENAI_API_KEY: KEY };
export const AZURE = { AZURE_OPENAI_ENDPOINT: "https://azure.test/", AZURE_OPENAI_API_KEY: KEY };
export const SCHEMA = {
  type: "object",
  properties: { a: { type: "string" } },
  required: ["a"],
  additionalProperties: false,
};
export const openai = { llm: { provider: "openai", model: "small" } };
export const azure = { llm: { provider: "azure", model: "prod" } };
export const agent = { agent: { externalId: "extractor" } };
export const signal = () => new AbortController().signal;

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: "error" }));
afterEach(() => {
  server.resetHandlers();
  vi.unstubAllEnvs();
});
afterAll(() => server.close());

export const completion = (choice = {}, more = {}) =>
  HttpResponse.json({ choices: [{ message: { content: "{}" }, finish_reason: "stop", ...choice }], ...more });
export const refusal = (status, error, headers = {}) => HttpResponse.json({ error }, { status, headers });

/** A model whose every request `respond(body)` answers. */
export function provider(sections, env = {}, respond = () => completion(), more = {}) {
  const seen = [];
  server.use(
    http.all(/^https:\/\/\w+\.test\//, async ({ request }) => {
      const body = await request.json();
      seen.push({ url: request.url, headers: Object.fromEntries(request.headers), body });
      return respond(body);
    }),
  );
  const log = new Log(() => {});
  const tokenSource = async () => ({ value: "synthetic-cdf-token", expiresAtMs: Number.POSITIVE_INFINITY });
  const cdf = Cdf.connect(
    { baseUrl: "https://cdf.test", project: "plant", tokenSource },
    { transport: transportFor(env), clock: systemClock, log },
    { atMs: Number.POSITIVE_INFINITY, signal: signal() },
  );
  const model = createModel(configWith(sections), { env, log, clock: systemClock, cdf, ...more });
  const ask = (text = "pump leaks", options = { schema: SCHEMA }) =>
    model.complete(requestAbout(text, options), signal()).catch((error) => error);
  return { model, seen, ask, log };
}
