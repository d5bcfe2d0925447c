import type { Json } from "../base/json.js";

export type NodeId = { space: string; externalId: string };
export type ViewId = { space: string; externalId: string; version: string };

type NumberType = "int32" | "int64" | "float32" | "float64";
type ReferenceType = "direct" | "timeseries" | "file" | "sequence";

/** A stored property's type, as a view describes it. */
export interface PropertyType {
  type: "text" | "enum" | "boolean" | "date" | "timestamp" | "json" | NumberType | ReferenceType;
  list?: boolean;
  maxListSize?: number;
  /** In UTF-8 bytes. */
  maxTextSize?: number;
  values?: Record<string, { name?: string; description?: string }>;
  unknownValue?: string;
  unit?: { externalId: string; sourceUnit?: string };
  /** The view of a direct relation's targets. */
  source?: ViewId;
}

/** A unit of CDF's catalogue. In its quantity's base unit, a value is (value + offset) × multiplier. */
export interface Unit {
  /** The quantity, a colon and the unit: `pressure:bar`. */
  externalId: string;
  name: string;
  longName: string;
  symbol: string;
  aliasNames: string[];
  quantity: string;
  conversion: { multiplier: number; offset: number };
}

export interface ViewProperty {
  name?: string;
  description?: string;
  /** Absent on a connection, which holds no value. */
  container?: NodeId;
  containerPropertyIdentifier?: string;
  connectionType?: string;
  /** The view at a connection's far end. */
  source?: ViewId;
  /** The direct relation that a reverse one mirrors, in a view or a container, and whether that is a list. */
  through?: { source: NodeId & { version?: string }; identifier: string };
  targetsList?: boolean;
  /** Of an edge connection. */
  direction?: "outwards" | "inwards";
  type: PropertyType;
  nullable?: boolean;
  immutable?: boolean;
  autoIncrement?: boolean;
  defaultValue?: Json;
}

export interface View extends ViewId {
  name?: string;
  description?: string;
  filter?: Filter;
  writable: boolean;
  usedFor: "node" | "edge" | "record" | "all";
  properties: Record<string, ViewProperty>;
}

export interface Node extends NodeId {
  version: number;
  createdTime: number;
  lastUpdatedTime: number;
  deletedTime?: number;
  /** By the view's space, then `View/version`, then property. */
  properties?: Record<string, Record<string, Record<string, Json>>>;
}

export type Filter = { [operator: string]: Json };
