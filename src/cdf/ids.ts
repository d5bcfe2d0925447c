import type { Json } from "../base/json.js";
import type { Node, NodeId, ViewId } from "./types.js";

export function nodeName({ space, externalId }: NodeId): string {
  return `${space}:${externalId}`;
}

/** The reverse of `nodeName`. A space holds no colon; an external id may. */
export function parseNodeName(name: string): NodeId | undefined {
  const colon = name.indexOf(":");
  return colon > 0 && colon < name.length - 1
    ? { space: name.slice(0, colon), externalId: name.slice(colon + 1) }
    : undefined;
}

export function viewName({ space, externalId, version }: ViewId): string {
  return `${space}:${externalId}/${version}`;
}

export function viewReference({ space, externalId, version }: ViewId): ViewId & { type: "view" } {
  return { type: "view", space, externalId, version };
}

export function propertyPath(view: ViewId, property: string): string[] {
  return [view.space, `${view.externalId}/${view.version}`, property];
}

export function valuesIn(node: Node | undefined, view: ViewId): Record<string, Json> {
  return node?.properties?.[view.space]?.[`${view.externalId}/${view.version}`] ?? {};
}
