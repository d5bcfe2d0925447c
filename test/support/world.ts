import { handle } from "../../src/index.js";
import { TestProject } from "./cdf/project.js";
import { defineView, SPACE, viewId, WORK_ORDER } from "./data-model.js";
import { ScriptedModel } from "./scripted-model.js";
import { VirtualClock } from "./virtual-clock.js";

export const PIPELINE = "ep_ai_property_extractor";
export const STATE = "/raw/dbs/ai_extractor_state/tables/extraction_state";

const BASE_CONFIG = {
  agent: { externalId: "extractor_agent" },
  view: viewId("WorkOrder"),
  extraction: { textProperty: "description", properties: [{ property: "component" }] },
};

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function merged(base, changes) {
  if (!isMap(base) || !isMap(changes)) return changes;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, merged(base[key], value)])),
  };
}

export const errorReply = (status, message = "Injected fault", headers = {}) => ({
  status,
  headers,
  body: JSON.stringify({ error: { code: status, message } }),
});

/** What a stalled connection returns. */
export const never = () => new Promise(() => {});

/** The real handler against the local project, with a scripted model and a virtual clock. */
export class World {
  /** Sees each CDF request as `({method, path, query, body}, send)`, and returns the response. */
  intercept = (_request, send) => send();
  cdfLatencyMs = 40;
  /** The requests that calls have sent to CDF. */
  requests = [];
  logs = [];

  /** `config` is laid over a minimal one; `properties` are added to the view WorkOrder. */
  constructor({ config = {}, properties = {}, quirks, seed = 1 } = {}) {
    this.clock = new VirtualClock({ seed });
    this.project = new TestProject(":memory:", { clock: this.clock, quirks });
    this.model = new ScriptedModel(this.clock);
    this.config = BASE_CONFIG;
    this.defineView("WorkOrder", { ...WORK_ORDER, ...properties });
    this.project.api("POST", "/extpipes", { items: [{ externalId: PIPELINE, name: "Extractor" }] });
    this.configure(config);
  }

  defineView(externalId, properties) {
    defineView(this.project, externalId, properties);
  }

  /** Deploys the config with these changes. Maps are merged; lists are replaced; `undefined` removes a key. */
  configure(changes) {
    this.config = merged(this.config, changes);
    this.deploy(JSON.stringify(this.config));
  }

  deploy(config, externalId = PIPELINE) {
    this.project.api("POST", "/extpipes/config", { externalId, config });
  }

  /** Writes `{externalId: values}` as someone else would. A string is the description. Each 1,000 share a millisecond. */
  put(records, view = "WorkOrder") {
    const source = { type: "view", ...viewId(view) };
    const items = Object.entries(records).map(([externalId, values]) => ({
      instanceType: "node",
      space: SPACE,
      externalId,
      sources: [{ source, properties: typeof values === "string" ? { description: values } : values }],
    }));
    for (let start = 0; start < items.length; start += 1000) {
      this.clock.advance(1);
      this.project.api("POST", "/models/instances", { items: items.slice(start, start + 1000) });
    }
  }

  /** Writes `count` records wo-0, wo-1 and so on, each with a text of its own. */
  putMany(count, describe = (index) => `order ${index} component=part${index}`) {
    this.put(Object.fromEntries(Array.from({ length: count }, (_, index) => [`wo-${index}`, describe(index)])));
  }

  remove(externalId) {
    this.project.api("POST", "/models/instances/delete", {
      items: [{ instanceType: "node", space: SPACE, externalId }],
    });
  }

  node(externalId, view = "WorkOrder") {
    const body = {
      items: [{ instanceType: "node", space: SPACE, externalId }],
      sources: [{ source: { type: "view", ...viewId(view) } }],
    };
    return this.project.api("POST", "/models/instances/byids", body).items[0];
  }

  /** A node's values, or undefined when it has no data in the view. */
  get(externalId, view = "WorkOrder") {
    const node = this.node(externalId, view);
    return node && (node.properties?.[SPACE]?.[`${view}/v1`] ?? {});
  }

  /** The rows of a state table (`""`, `"_failures"` or `"_runs"`), by key. */
  table(suffix = "") {
    const rows = {};
    try {
      let cursor = "";
      do {
        const page = this.project.api(
          "GET",
          `${STATE}${suffix}/rows?limit=10000${cursor && `&cursor=${encodeURIComponent(cursor)}`}`,
        );
        for (const { key, columns } of page.items) rows[key] = columns;
        cursor = page.nextCursor;
      } while (cursor);
    } catch (error) {
      if (error.status !== 404) throw error;
    }
    return rows;
  }

  #row(key, suffix = "") {
    // Under some quirks, only a listing reaches a key with a slash.
    if (key.includes("/")) return this.table(suffix)[key];
    try {
      return this.project.api("GET", `${STATE}${suffix}/rows/${encodeURIComponent(key)}`).columns;
    } catch (error) {
      if (error.status !== 404) throw error;
    }
  }

  metadata = () => this.#row("_metadata");
  row = (externalId) => this.#row(`${SPACE}:${externalId}`);
  failure = (externalId) => this.#row(`${SPACE}:${externalId}`, "_failures");

  putRow(key, columns) {
    this.project.api("POST", `${STATE}/rows?ensureParent=true`, { items: [{ key, columns }] });
  }

  deleteRow(key) {
    this.project.api("POST", `${STATE}/rows/delete`, { items: [{ key }] });
  }

  pipelineRuns() {
    return this.project.api("POST", "/extpipes/runs/list", { filter: { externalId: PIPELINE } }).items;
  }

  /** The requests that changed nodes. */
  get applies() {
    return this.requests.filter(({ path }) => path === "/models/instances");
  }

  /** Lets time pass, and forgets the requests so far. */
  later(minutes = 10) {
    this.clock.advance(minutes * 60_000);
    this.model.forget();
    this.requests = [];
    return this;
  }

  transport = async (request, signal) => {
    const url = new URL(request.url);
    const seen = {
      method: request.method,
      path: url.pathname.replace(/^\/api\/v1\/projects\/[^/]+/, ""),
      query: url.searchParams,
      get body() {
        return request.body && JSON.parse(request.body);
      },
    };
    this.requests.push(seen);
    await this.clock.sleep(this.cdfLatencyMs / 2);
    const response = await this.intercept(seen, () => this.project.transport(request, signal));
    await this.clock.sleep(this.cdfLatencyMs / 2);
    return response;
  };

  /** The options that tie a call, or an operator's command, to this world. */
  options(overrides = {}) {
    const { clock, model, transport } = this;
    return {
      env: this.project.env,
      clock,
      model,
      transport,
      log: (level, message) => this.logs.push({ level, message }),
      ...overrides,
    };
  }

  /** Starts a call without driving the clock, so that calls can overlap. */
  start(payload = {}, overrides = {}) {
    return handle(payload, this.options(overrides));
  }

  call(payload = {}, overrides = {}) {
    return this.clock.run(this.start(payload, overrides));
  }

  /** Makes a call that dies at the first request that `isFatal`, before or after it takes effect. Its lease then runs out. */
  async killAt(isFatal, { when = "before", payload = {} } = {}) {
    const { intercept } = this;
    let isDead = false;
    this.intercept = async (request, send) => {
      if (isDead) return never();
      if (!isFatal(request)) return intercept(request, send);
      isDead = true;
      if (when === "after") await send();
      return never();
    };
    const model = {
      name: this.model.name,
      complete: (request, signal) => (isDead ? never() : this.model.complete(request, signal)),
    };
    await this.call(payload, { model });
    this.intercept = intercept;
    if (!isDead) throw new Error("The call never made the request at which it was to die.");
  }
}
