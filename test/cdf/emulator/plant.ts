import { onTestFinished } from "vitest";
import { TestProject } from "../../support/cdf/project.js";

export const START = Date.UTC(2026, 0, 1);
export const UPDATED = ["node", "lastUpdatedTime"];

export const container = (externalId) => ({ type: "container", space: "model", externalId });
export const view = (externalId) => ({ type: "view", space: "model", externalId, version: "1" });
export const property = (name) => ["model", "Order/1", name];
export const id = (externalId, space = "site") => ({ instanceType: "node", space, externalId });
export const link = (externalId) => ({ space: "site", externalId });
export const node = (externalId, properties, source = view("Order")) => ({
  ...id(externalId),
  sources: [{ source, properties }],
});

const ORDER_TYPES = {
  text: { type: "text" },
  code: { type: "text", maxTextSize: 4 },
  tags: { type: "text", list: true, maxListSize: 3 },
  kind: { type: "enum", values: { leak: {}, wear: {}, other: {} }, unknownValue: "other" },
  count: { type: "int32" },
  big: { type: "int64" },
  hours: { type: "float32" },
  done: { type: "boolean" },
  day: { type: "date" },
  start: { type: "timestamp" },
  end: { type: "timestamp" },
  extra: { type: "json" },
  parent: { type: "direct" },
};

/** A project with the container and view `Order`, and short ways to call it. */
export function plant(quirks = {}, path = ":memory:") {
  const time = { now: START };
  const project = new TestProject(path, { quirks, clock: { now: () => time.now } });
  onTestFinished(() => project.close());
  const post = (path, body) => project.api("POST", path, body);
  const request = (method, path, body, headers = {}) => ({
    method,
    url: project.env.CDF_URL + (path.startsWith("/api/") ? path : `/api/v1/projects/local${path}`),
    headers: { authorization: `Bearer ${project.env.CDF_TOKEN}`, ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  const define = (name, properties, more = {}) => {
    post("/models/containers", { items: [{ ...container(name), properties, ...more }] });
    const mapped = Object.keys(properties).map((key) => [
      key,
      { container: container(name), containerPropertyIdentifier: key },
    ]);
    post("/models/views", { items: [{ ...view(name), properties: Object.fromEntries(mapped) }] });
  };
  const list = (body = {}) => post("/models/instances/list", body);
  const read = (externalId, name = "Order") =>
    post("/models/instances/byids", { items: [id(externalId)], sources: [{ source: view(name) }] }).items[0];

  post("/models/spaces", { items: [{ space: "model" }, { space: "site" }, { space: "other" }] });
  define("Order", Object.fromEntries(Object.entries(ORDER_TYPES).map(([name, type]) => [name, { type }])));
  return {
    project,
    time,
    post,
    request,
    define,
    list,
    read,
    get: (path) => project.api("GET", path),
    send: (...parts) => project.handle(request(...parts)),
    apply: (items, options = {}) => post("/models/instances", { items, ...options }).items,
    remove: (...names) => post("/models/instances/delete", { items: names.map((name) => id(name)) }).items,
    values: (externalId, name = "Order") => read(externalId, name)?.properties.model?.[`${name}/1`],
    listAll(body) {
      const names = [];
      let cursor = null;
      do {
        const page = list({ ...body, cursor });
        names.push(...namesOf(page.items));
        cursor = page.nextCursor;
      } while (cursor);
      return names;
    },
  };
}

export const namesOf = (items) => items.map(({ externalId }) => externalId);

/** The status and message with which `work` is refused. */
export function refusal(work) {
  try {
    work();
  } catch (error) {
    return `${error.status} ${error.message}`;
  }
  return "accepted";
}
