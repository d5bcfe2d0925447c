import { defineView, SPACE, text, viewId, WORK_ORDER } from "../support/data-model.js";

export const PIPELINE = "ep_ai_property_extractor";
export const MODEL = "benchmark";
export const SITES = ["north", "east", "south", "west"];
export const BULK = { processing: { batchSize: 100, llmBatchSize: 10 } };

const PARTS = ["seal", "bearing", "motor", "cable", "impeller", "gearbox", "breaker"];
export const PAGE = 1000;

const tagOf = (index) => `${10 + (index % 80)}-KA-${100_000 + index}`;

/** A synthetic work order of about 200 characters. No two are the same. */
export function workOrder(index, remark = "") {
  const description =
    `Order ${4_000_000 + index}: the ${PARTS[index % PARTS.length]} on ${tagOf(index * 47).replaceAll("-", "")} runs hot ` +
    "and vibrates under load. Found on the night round. Isolate the unit, inspect it, replace worn parts and " +
    `test it before it goes back into service.${remark}`;
  return { externalId: `wo-${index}`, values: { description, site: SITES[index % SITES.length] } };
}

export const asset = (index) => ({ externalId: `asset-${tagOf(index)}`, values: { tag: tagOf(index) } });

/** What the simulated model answers. It depends on the whole text, so that a value on the wrong node shows. */
export function answerFor(description) {
  let sum = 0;
  for (let at = 0; at < description.length; at++) sum = (Math.imul(sum, 31) + description.charCodeAt(at)) >>> 0;
  return {
    component: `${PARTS[sum % PARTS.length]} ${sum.toString(36)}`,
    discipline: sum % 2 ? "mechanical" : "electrical",
    equipment: /\d+KA\d+/.exec(description)?.[0] ?? null,
  };
}

/** The completion for a prompt, with the properties that its schema asks for. */
export function completionFor(messages, schema) {
  const names = Object.keys(schema?.properties.records.items.properties.values.properties ?? {});
  const records = JSON.parse(messages.at(-1).content.replace(/^[^[]*/, "")).map(({ id, text }) => {
    const answer = answerFor(text);
    return { id, values: Object.fromEntries(names.map((name) => [name, answer[name]])) };
  });
  return { text: JSON.stringify({ records }), recordCount: records.length };
}

export const ORDER_PROPERTIES = { ...WORK_ORDER, status: text, equipment: { type: { type: "direct" } } };

export function definePlant(project) {
  defineView(project, "Asset", { tag: text });
  defineView(project, "WorkOrder", ORDER_PROPERTIES);
}

export function deploy(
  project,
  { processing = {}, hasLinks = false, textProperty = ["description"], partition = undefined } = {},
) {
  const link = { property: "equipment", lookup: { view: viewId("Asset"), matchOn: ["tag"] } };
  const properties = [{ property: "component", writeMode: "overwrite" }, "discipline"];
  const config = {
    llm: { provider: "openai", model: MODEL },
    view: viewId("WorkOrder"),
    extraction: { textProperty, properties: hasLinks ? [...properties, link] : properties },
    processing: { ...processing, ...(partition && { filters: [{ property: "site", value: partition }] }) },
    stateStore: partition && { rawTable: `extraction_state_${partition}` },
  };
  const externalId = partition ? `${PIPELINE}_${partition}` : PIPELINE;
  project.api("POST", "/extpipes", { items: [{ externalId, name: externalId }] });
  project.api("POST", "/extpipes/config", { externalId, config: JSON.stringify(config) });
  return externalId;
}

/** Writes as a source system does: a thousand nodes at once, which share a millisecond. */
export function load(project, count, nodeAt, { view = "WorkOrder", beforeEach = () => {} } = {}) {
  const source = { type: "view", ...viewId(view) };
  for (let start = 0; start < count; start += PAGE) {
    const items = Array.from({ length: Math.min(PAGE, count - start) }, (_, offset) => {
      const { externalId, values } = nodeAt(start + offset);
      return { instanceType: "node", space: SPACE, externalId, sources: [{ source, properties: values }] };
    });
    beforeEach();
    project.api("POST", "/models/instances", { items });
  }
}

/** The values of each work order that has changed since a time. */
export function* changedSince(project, timeMs) {
  const body = {
    sources: [{ source: { type: "view", ...viewId("WorkOrder") } }],
    filter: { range: { property: ["node", "lastUpdatedTime"], gte: timeMs } },
  };
  let cursor;
  do {
    const page = project.api("POST", "/models/instances/list", { ...body, cursor });
    for (const node of page.items) yield node.properties[SPACE]["WorkOrder/v1"];
    cursor = page.nextCursor;
  } while (cursor);
}

export function isRight(values, { hasLinks = false } = {}) {
  const { component, discipline, equipment } = answerFor(values.description);
  const link = hasLinks ? `asset-${equipment.replace("KA", "-KA-")}` : undefined;
  return values.component === component && values.discipline === discipline && values.equipment?.externalId === link;
}
