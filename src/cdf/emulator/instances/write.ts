import * as z from "zod";
import { nodeName } from "../../ids.js";
import type { NodeId } from "../../types.js";
import { ApiError, firstDuplicate, itemsBody, refuse } from "../errors.js";
import { nodeReference, sourceReference } from "../modeling/definitions.js";
import { type ApiCall, Routes } from "../route.js";
import { checkedWrites, mergedData, readsBackAs, relationsIn, type WrittenRelation } from "./merge.js";
import { readableSource } from "./properties.js";
import { edgesAt, findNode, isLive, type StoredNode, saveNode } from "./store.js";

const MOST_ITEMS = 1000;

const nodeToDelete = nodeReference
  .extend({ instanceType: z.enum(["node", "edge"]), existingVersion: z.int().min(0).nullish() })
  .strict();
const nodeToApply = nodeToDelete
  .extend({
    type: nodeReference.nullish(),
    startNode: nodeReference.optional(),
    endNode: nodeReference.optional(),
    sources: z
      .array(z.strictObject({ source: sourceReference, properties: z.record(z.string(), z.unknown()).default({}) }))
      .default([]),
  })
  .refine(
    ({ instanceType, type, startNode, endNode }) =>
      instanceType === "edge" ? type && startNode && endNode : !startNode && !endNode,
    "an edge needs a type, a startNode and an endNode, and a node has no ends",
  );
const deleteRequest = itemsBody(nodeToDelete, MOST_ITEMS);
const applyRequest = z.strictObject({
  items: z.array(nodeToApply).default([]),
  delete: z.array(nodeToDelete).default([]),
  replace: z.boolean().default(false),
  skipOnVersionConflict: z.boolean().default(false),
  autoCreateDirectRelations: z.boolean().default(true),
  autoCreateStartNodes: z.boolean().default(false),
  autoCreateEndNodes: z.boolean().default(false),
});

type Content = Pick<StoredNode, "type" | "data" | "startNode" | "endNode">;
type NodeToDelete = z.infer<typeof nodeToDelete>;

interface Apply extends z.infer<typeof applyRequest> {
  call: ApiCall;
  /** Checked last, since an item may point to a later one. */
  relations: WrittenRelation[];
}

export const writeRoutes = new Routes();

writeRoutes.post("/models/instances", (call) => {
  const apply: Apply = { ...call.body(applyRequest), call, relations: [] };
  const named = [...apply.items, ...apply.delete];
  if (named.length === 0 || named.length > MOST_ITEMS) {
    refuse(`Request had constraint violations. items: size must be between 1 and ${MOST_ITEMS}, deletes included`);
  }
  refuseDuplicates(named);
  const items = apply.items.flatMap((item) => applyNode(apply, item) ?? []);
  const deleted = apply.delete.flatMap((item) => deleteNode(call, item, apply.skipOnVersionConflict) ?? []);
  for (const { startNode, endNode } of apply.items) {
    if (startNode) ensureEnd(call, startNode, apply.autoCreateStartNodes);
    if (endNode) ensureEnd(call, endNode, apply.autoCreateEndNodes);
  }
  for (const relation of apply.relations) ensureTarget(apply, relation);
  return { items, deleted };
});

writeRoutes.post("/models/instances/delete", (call) => {
  const { items } = call.body(deleteRequest);
  refuseDuplicates(items);
  return items.flatMap((item) => deleteNode(call, item, false) ?? []);
});

function refuseDuplicates(items: NodeToDelete[]): void {
  const duplicate = firstDuplicate(items, (item) => item.instanceType + nodeName(item));
  if (duplicate)
    refuse(`Duplicate ${duplicate.instanceType} externalIds for space '${duplicate.space}' present in request`);
}

function applyNode(apply: Apply, item: z.infer<typeof nodeToApply>): object | undefined {
  const { call } = apply;
  const { space, instanceType, startNode, endNode } = item;
  const mayWrite = call.rights.allows("dataModelInstancesAcl", "WRITE", { space });
  if (!mayWrite) call.rights.require("dataModelInstancesAcl", "WRITE_PROPERTIES", { space });
  call.catalog().requireSpace(space);
  const sources = item.sources.map(({ source }) => readableSource(call, source));
  const writes = sources.flatMap((source, index) =>
    checkedWrites(source, item.sources[index]?.properties ?? {}, instanceType),
  );

  const stored = findNode(call.database, item, instanceType);
  if (stored && isStale(call, item, stored)) {
    if (!apply.skipOnVersionConflict) throw versionConflict(call);
    return call.quirks.skippedItems === "unmodified" ? outcome(stored, false) : undefined;
  }
  const live = isLive(stored) ? stored : undefined;
  const type = item.type === undefined && !apply.replace ? live?.type : (item.type ?? undefined);
  const data = mergedData(call, live?.data ?? {}, { sources, writes, replace: apply.replace });
  apply.relations.push(...relationsIn(writes), ...(item.type ? [{ target: item.type }] : []));
  const hasMoved = live?.startNode && !readsBackAs([live.startNode, live.endNode], [startNode, endNode]);
  if (hasMoved && !call.quirks.edgesCanMove) refuse(`The ends of the edge '${nodeName(item)}' cannot be changed.`);
  if (live && !hasMoved && readsBackAs([live.type ?? null, live.data], [type, data])) return outcome(live, false);
  return outcome(save(call, item, stored, { type, data, startNode, endNode }), true);
}

function isStale({ quirks }: ApiCall, { existingVersion }: NodeToDelete, stored: StoredNode): boolean {
  if (existingVersion === undefined || existingVersion === null) return false;
  const counts = stored.deletedTime === undefined || (existingVersion > 0 && quirks.existingVersionPreventsRevival);
  return counts && stored.version > existingVersion;
}

function versionConflict({ quirks }: ApiCall): ApiError {
  return new ApiError(quirks.conflictStatus, "A version conflict caused the ingest to fail.");
}

function save(
  call: ApiCall,
  { space, externalId }: NodeId,
  stored: StoredNode | undefined,
  content: Content,
): StoredNode {
  const { database, rights, now } = call;
  if (!isLive(stored)) rights.require("dataModelInstancesAcl", "WRITE", { space });
  const createdTime = isLive(stored) ? stored.createdTime : now;
  const version = (stored?.version ?? 0) + 1;
  const node = { space, externalId, version, createdTime, lastUpdatedTime: now, ...content };
  saveNode(database, node);
  return node;
}

function outcome(node: StoredNode, wasModified: boolean): object {
  const { space, externalId, version, createdTime, lastUpdatedTime } = node;
  return {
    instanceType: node.startNode ? "edge" : "node",
    space,
    externalId,
    version,
    wasModified,
    createdTime,
    lastUpdatedTime,
  };
}

function ensureTarget({ call, autoCreateDirectRelations }: Apply, { target, container }: WrittenRelation): void {
  const stored = findNode(call.database, target);
  if (container && !(isLive(stored) && stored.data[nodeName(container)])) {
    refuse(`The direct relation's target '${nodeName(target)}' has no data in container '${nodeName(container)}'.`);
  }
  if (isLive(stored)) return;
  if (!autoCreateDirectRelations) refuse(`The direct relation's target '${nodeName(target)}' does not exist.`);
  call.catalog().requireSpace(target.space);
  save(call, target, stored, { data: {} });
}

function ensureEnd(call: ApiCall, id: NodeId, mayCreate: boolean): void {
  const stored = findNode(call.database, id);
  if (isLive(stored)) return;
  if (!mayCreate) refuse(`The edge's node '${nodeName(id)}' does not exist.`);
  call.catalog().requireSpace(id.space);
  save(call, id, stored, { data: {} });
}

/** The tombstone keeps its data, for sync to deliver. A node's edges go with it. */
function deleteNode(call: ApiCall, item: NodeToDelete, skipIfStale: boolean): object | undefined {
  const { instanceType, space, externalId } = item;
  call.rights.require("dataModelInstancesAcl", "WRITE", { space });
  const stored = findNode(call.database, item, instanceType);
  if (!isLive(stored)) return undefined;
  if (isStale(call, item, stored)) {
    if (skipIfStale) return undefined;
    throw versionConflict(call);
  }
  for (const gone of [stored, ...(instanceType === "node" ? edgesAt(call.database, item) : [])]) {
    saveNode(call.database, { ...gone, version: gone.version + 1, lastUpdatedTime: call.now, deletedTime: call.now });
  }
  return { instanceType, space, externalId };
}
