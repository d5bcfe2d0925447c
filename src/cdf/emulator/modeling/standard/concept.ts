/* The shorthand in which Cognite's standard models are written here. Concepts name each other without a space. */

export interface StoredProperty {
  type: object;
  description?: string;
  /** The view of a relation's targets. */
  target?: string;
  /** The container's name for it, where that is not the view's. */
  identifier?: string;
  nullable?: boolean;
  immutable?: boolean;
  defaultValue?: unknown;
}

/** A view, and the container that holds its own properties, if it has any. */
export interface Concept {
  /** Default: v1. */
  version?: string;
  parents?: string[];
  stored?: Record<string, StoredProperty>;
  /** Where its container is not named, or not placed, as the view is. */
  container?: { space: string; externalId?: string };
  /** The concepts in whose containers a node must have data too. */
  requires?: string[];
  usedFor?: "edge" | "all";
  /** Each reverse relation's name, then the view and property that point here. */
  reverse?: Record<string, [view: string, property: string, count?: "single"]>;
  /** Each edge connection's name, then the edges' type, their view, and the view at the far end. */
  edges?: Record<string, [type: string, edgeView: string, view: string, direction?: "inwards"]>;
  /** It shows only the nodes that have this value in a property of its container. */
  only?: [property: string, value: string];
}

export type Concepts = Record<string, Concept>;

const of =
  (type: string, list = false) =>
  (description?: string): StoredProperty => ({ type: { type, list }, description });

export const text = of("text");
export const texts = of("text", true);
export const time = of("timestamp");
export const flag = of("boolean");
export const integer = of("int64");
export const integers = of("int64", true);
export const number = of("float64");
export const numbers = of("float64", true);
export const json = of("json");
export const jsons = of("json", true);

export function oneOf(values: string, description?: string): StoredProperty {
  return { type: { type: "enum", values: each(values, {}) }, description };
}

export function link(target: string, description?: string): StoredProperty {
  return { type: { type: "direct" }, target, description };
}

export function links(target: string, maxListSize: number, description?: string): StoredProperty {
  return { type: { type: "direct", list: true, maxListSize }, target, description };
}

/** The same for each of the names, which spaces part. */
export function each<T>(names: string, value: T): Record<string, T> {
  return Object.fromEntries(names.split(" ").map((name) => [name, value]));
}

export const DESCRIBED = ["CogniteDescribable"];
export const SOURCED = [...DESCRIBED, "CogniteSourceable"];
export const SCHEDULED = [...SOURCED, "CogniteSchedulable"];
