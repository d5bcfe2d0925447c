import { isDeepStrictEqual } from "node:util";
import { lookUp } from "../../../base/data.js";
import { nodeName } from "../../ids.js";
import type { NodeId } from "../../types.js";
import { ApiError, refuse } from "../errors.js";
import { parseJson, toJson } from "../json.js";
import type { Catalog, DataSource, StoredField } from "../modeling/catalog.js";
import { isRequired, requiredContainers } from "../modeling/catalog.js";
import type { ContainerDefinition } from "../modeling/definitions.js";
import { READ_ONLY_PROPERTIES } from "../modeling/standard/models.js";
import type { ApiCall } from "../route.js";
import { requireField } from "./properties.js";
import type { InstanceType, NodeData } from "./store.js";
import { storedValue } from "./values.js";

type ContainerData = NodeData[string];

/** One value to store. Null clears it. */
export interface Write {
  field: StoredField;
  value: unknown;
}

/** A node that a write points to, and the container in which it must have data. */
export interface WrittenRelation {
  target: NodeId;
  container?: NodeId;
}

export function checkedWrites(source: DataSource, properties: Record<string, unknown>, kind: InstanceType): Write[] {
  if (!source.writable) refuse(`The view '${source.key}' is not writable: it leaves out a required property.`);
  if (source.usedFor !== kind && source.usedFor !== "all")
    refuse(`'${source.key}' is for ${source.usedFor}s, not ${kind}s.`);
  return Object.entries(properties).map(([name, value]) => {
    const field = requireField(source, name);
    const { containerKey, identifier, property } = field;
    if (READ_ONLY_PROPERTIES[containerKey]?.includes(identifier)) refuse(`Property '${name}' is read-only.`);
    if (value === null && !property.nullable) {
      refuse(`Invalid value for non-nullable property '${name}'. Value cannot be null.`);
    }
    return { field, value: value === null ? null : storedValue(name, property.type, value) };
  });
}

export function relationsIn(writes: Write[]): WrittenRelation[] {
  return writes.flatMap(({ field, value }) => {
    const { type } = field.property;
    if (type.type !== "direct" || value === null) return [];
    return ([value].flat() as NodeId[]).map((target) => ({ target, container: type.container }));
  });
}

type Change = { sources: DataSource[]; writes: Write[]; replace: boolean };

/** A node's data after a write through `sources`. */
export function mergedData(call: ApiCall, before: NodeData, { sources, writes, replace }: Change): NodeData {
  const data = { ...before };
  const written = new Set(writes.map(({ field }) => field.container));
  for (const { containers } of sources) {
    const fillsAll = call.quirks.viewWriteFills === "allContainers" || containers.length === 1;
    for (const container of fillsAll ? containers : []) {
      const canBeEmpty = !Object.values(container.properties).some(isRequired);
      const isNew = !before[nodeName(container)];
      if (isNew && (containers.length === 1 || canBeEmpty)) written.add(container);
    }
  }
  for (const container of written) {
    const old = before[nodeName(container)];
    const values = old && !replace ? { ...old } : defaults(call, container, old);
    for (const { field, value } of writes) {
      if (field.container !== container) continue;
      if (value === null) delete values[field.identifier];
      else values[field.identifier] = value;
    }
    checkValues(call, container, old, values);
    data[nodeName(container)] = values;
  }
  for (const container of written) checkRequiredContainers(call.catalog(), container, data);
  return data;
}

function defaults(call: ApiCall, container: ContainerDefinition, old: ContainerData | undefined): ContainerData {
  const values: ContainerData = {};
  for (const [name, { type, defaultValue = null, autoIncrement }] of Object.entries(container.properties)) {
    if (autoIncrement) values[name] = lookUp(old, name) ?? call.resources.nextId(`${nodeName(container)}.${name}`);
    else if (defaultValue !== null) values[name] = storedValue(name, type, defaultValue);
  }
  return values;
}

function checkValues(
  { quirks }: ApiCall,
  container: ContainerDefinition,
  old: ContainerData | undefined,
  values: ContainerData,
): void {
  const { space, externalId, properties } = container;
  for (const [name, property] of Object.entries(properties)) {
    if (isRequired(property) && lookUp(values, name) === undefined) {
      refuse(`Missing value for non-nullable property '${name}' in container '${space}:${externalId}'.`);
    }
    const kept = property.immutable ? lookUp(old, name) : undefined;
    if (kept !== undefined && !readsBackAs([kept], [lookUp(values, name)])) {
      throw new ApiError(quirks.immutableStatus, `Cannot update immutable property '${space}.${externalId}.${name}'.`);
    }
  }
}

function checkRequiredContainers(catalog: Catalog, container: ContainerDefinition, data: NodeData): void {
  for (const required of requiredContainers(container)) {
    if (data[nodeName(catalog.container(required))]) continue;
    refuse(
      `Container '${nodeName(container)}' requires data in container '${nodeName(required)}', and the node has none.`,
    );
  }
}

/** Whether `next` would read back as `stored`, whatever the order of keys. */
export function readsBackAs(stored: object, next: object): boolean {
  return isDeepStrictEqual(stored, parseJson(toJson(next)));
}
