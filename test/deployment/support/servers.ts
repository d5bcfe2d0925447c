import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll } from "vitest";
import { serve } from "../../../src/cdf/emulator/server.js";
import { TestProject } from "../../support/cdf/project.js";
import { dataSetRoutes } from "../routes/data-sets.js";
import { fileRoutes } from "../routes/files.js";
import { functionRoutes } from "../routes/functions.js";
import { identityRoutes } from "../routes/identity.js";
import { workflowRoutes } from "../routes/workflows.js";

/** What `cdf build` and `cdf deploy` call, and the extractor does not. */
const TOOLKIT_ROUTES = [dataSetRoutes, identityRoutes, fileRoutes, functionRoutes, workflowRoutes].flatMap(
  ({ all }) => all,
);

const closers = [];
afterAll(() => Promise.all(closers.map((close) => close())));

/** Answers by keyword, and keeps what it was asked. `beforeAnswer` may hold an answer back. */
export function keywordModel() {
  const model = {
    prompts: [],
    texts: [],
    beforeAnswer: async () => {},
    async answer(messages) {
      const records = recordsIn(messages.at(-1).content);
      model.prompts.push(messages.map(({ content }) => content).join("\n"));
      model.texts.push(...records.map(({ text }) => text));
      await model.beforeAnswer();
      return JSON.stringify({ records: records.map(({ id, text }) => ({ id, values: valuesFor(text) })) });
    },
  };
  return model;
}

function recordsIn(prompt) {
  const start = [...prompt.matchAll(/\[\s*\{\s*"id"/g)].at(-1);
  return start ? JSON.parse(prompt.slice(start.index)) : [];
}

function valuesFor(text) {
  const parts = text.match(/seal|bearing|contactor/g);
  const discipline = /Pump/.test(text) ? "mechanical" : /Motor/.test(text) ? "electrical" : "instrumentation";
  return { discipline, parts, tags: parts, downtimeHours: Number(/(\d+) hours/.exec(text)?.[1]) || null };
}

/** The local project on loopback, with `model` behind its agents. `refuse` may give a status in place of an answer. */
export async function startCdf(model = keywordModel()) {
  const project = new TestProject(":memory:", { routes: TOOLKIT_ROUTES });
  project.chat = model.answer;
  const cdf = { project, model, requests: [], refuse: () => undefined };
  const server = await serve(project, {
    async intercept(request, next) {
      const status = cdf.refuse(request);
      const response = status ? { status, headers: {}, body: "{}" } : await next();
      const path = new URL(request.url).pathname.replace("/api/v1/projects/local", "");
      cdf.requests.push({ call: `${request.method} ${path}`, status: response.status, body: response.body });
      return response;
    },
  });
  closers.push(() => server.close().then(() => project.close()));
  return Object.assign(cdf, {
    env: { ...project.env, CDF_URL: server.url },
    api: (...args) => project.api(...args),
    /** The properties of each node of a view, by external id. */
    values(view) {
      const { items } = project.api("POST", "/models/instances/list", {
        instanceType: "node",
        sources: [{ source: view }],
      });
      return Object.fromEntries(
        items.map((node) => [node.externalId, node.properties[view.space][`${view.externalId}/${view.version}`]]),
      );
    },
    addNodes(view, space, texts) {
      project.api("POST", "/models/spaces", { items: [{ space }] });
      const items = Object.entries(texts).map(([externalId, description]) => {
        return { instanceType: "node", space, externalId, sources: [{ source: view, properties: { description } }] };
      });
      project.api("POST", "/models/instances", { items });
    },
    runs: (externalId = "ep_ai_property_extractor") =>
      project.api("POST", "/extpipes/runs/list", { filter: { externalId } }).items,
  });
}

/** An OpenAI-compatible server that takes one key. */
export async function startOpenAi(model, key) {
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    if (request.headers.authorization !== `Bearer ${key}`) return response.writeHead(401).end("{}");
    const message = { role: "assistant", content: await model.answer(messages) };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
