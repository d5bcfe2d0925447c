import * as z from "zod";
import { lookUp } from "../../../base/data.js";
import { refuse } from "../errors.js";
import type { DataSource, StoredField } from "../modeling/catalog.js";
import { type SourceReference, viewReference } from "../modeling/definitions.js";
import { hiddenFractionMs } from "../quirks.js";
import type { ApiCall } from "../route.js";
import type { InstanceType, StoredNode } from "./store.js";
import type { ValueType } from "./values.js";

/** A property that a filter or a sort names. */
export interface Operand {
  label: string;
  sql: string;
  type: ValueType;
  /** Set for one of the node's own properties. */
  base?: string;
  /** Set for a container's property. */
  field?: StoredField;
}

const TEXT: ValueType = { type: "text", list: false, collation: "ucs_basic" };
const EPOCH_MS: ValueType = { type: "int64", list: false };

const BASE_PROPERTIES: Record<string, [column: string, type: ValueType]> = {
  space: ["space", TEXT],
  externalId: ["external_id", TEXT],
  createdTime: ["created", EPOCH_MS],
  lastUpdatedTime: ["updated", EPOCH_MS],
  deletedTime: ["deleted", EPOCH_MS],
  type: ["type", { type: "direct", list: false }],
};

const EDGE_PROPERTIES: typeof BASE_PROPERTIES = {
  ...BASE_PROPERTIES,
  startNode: ["start_node", { type: "direct", list: false }],
  endNode: ["end_node", { type: "direct", list: false }],
};

export function readableSource({ catalog, rights }: ApiCall, reference: SourceReference): DataSource {
  const source = catalog().source(reference);
  for (const space of source.spaces) rights.require("dataModelsAcl", "READ", { space });
  return source;
}

export function requireField(source: DataSource, name: string): StoredField {
  return source.fields.get(name) ?? refuse(`Property '${name}' does not exist in '${source.key}', or holds no value.`);
}

/** Resolves `["node", name]`, `[space, "View/version", name]` or `[space, container, name]` on the node `alias`. */
export function operandFor(call: ApiCall, path: string[], alias: string, kind: InstanceType = "node"): Operand {
  const label = `[${path.join(", ")}]`;
  const [space = "", holder = "", name] = path;
  const base =
    path.length === 2 && space === kind && lookUp(kind === "edge" ? EDGE_PROPERTIES : BASE_PROPERTIES, holder);
  if (base) {
    const [column, type] = base;
    const fraction = type === EPOCH_MS ? hiddenFractionMs(call.quirks) : 0;
    return { label, sql: fraction ? `(${alias}.${column} + ${fraction})` : `${alias}.${column}`, type, base: holder };
  }
  if (name === undefined || path.length > 3) refuse(`Invalid property '${label}'.`);
  const [, externalId, version] = /^(.*?)\/(.*)$/.exec(holder) ?? [];
  const reference: SourceReference =
    externalId && version
      ? { type: "view", space, externalId, version }
      : { type: "container", space, externalId: holder };
  const field = requireField(readableSource(call, reference), name);
  // Both names come from the catalog, whose patterns allow no quotes.
  const sql = `(${alias}.data ->> '$."${field.containerKey}"."${field.identifier}"')`;
  return { label, sql, type: field.property.type, field };
}

export const wholeViews = z
  .array(z.strictObject({ source: viewReference }))
  .max(10)
  .default([]);

export const selectedViews = z
  .array(z.strictObject({ source: viewReference, properties: z.array(z.string()) }))
  .max(10)
  .default([]);

type SelectedView = { source: z.infer<typeof viewReference>; properties?: string[] };

/** Makes the function that turns a stored node into the API's, with the selected properties. */
export function projection(call: ApiCall, selections: SelectedView[]): (node: StoredNode) => object {
  const views = selections.map(({ source: view, properties = ["*"] }) => {
    const source = readableSource(call, view);
    const fields = properties.flatMap((name): [string, StoredField][] =>
      name === "*" ? [...source.fields] : [[name, requireField(source, name)]],
    );
    return { space: view.space, label: `${view.externalId}/${view.version}`, fields };
  });
  return ({ data, ...node }) => {
    const properties: Record<string, Record<string, object>> = {};
    for (const { space, label, fields } of views) {
      const values = valuesOf(data, fields) ?? (call.quirks.emptyView === "emptyObject" && {});
      if (!values) continue;
      const bySpace = lookUp(properties, space) ?? {};
      bySpace[label] = { ...bySpace[label], ...values };
      properties[space] = bySpace;
    }
    return { instanceType: node.startNode ? "edge" : "node", ...node, properties };
  };
}

function valuesOf(data: StoredNode["data"], fields: [string, StoredField][]): Record<string, unknown> | undefined {
  let values: Record<string, unknown> | undefined;
  for (const [name, { containerKey, identifier }] of fields) {
    const value = lookUp(data[containerKey], identifier);
    if (value === undefined) continue;
    values ??= {};
    values[name] = value;
  }
  return values;
}
