import type { Json } from "../base/json.js";
import type { Log } from "../base/log.js";
import type { PropertyType } from "../cdf/types.js";
import type { Author } from "../extract/merge/authorship.js";
import type { Input } from "../extract/values/types.js";
import type { Learnable } from "./training/data.js";

export const IGNORED_FILTERS =
  "Filters on a label or a target are ignored, as they would pick records by their answer.";

/** Reads any stored column or property of a Dataset by its name, with each value's author. It writes nothing. */
export interface Columns {
  /** The view's or the file's, for messages. */
  datasetName: string;
  /** Reading costs requests, so read only as many records as are needed. */
  isRemote: boolean;
  properties: NamedProperty[];
  has(name: string): boolean;
  /** Throws where there is no such column. */
  require(name: string, remedy: string): void;
  isInput(name: string): boolean;
  /** The records that pass the config's filters. Some may lack a text or a label. */
  list(query: ColumnQuery, log: Log): Promise<RecordKey[]>;
  /** Gives a function that reads records by their ids. A record that is gone is absent. */
  reader(names: string[]): (ids: string[]) => Promise<Map<string, ColumnRecord>>;
}

/** An extracted property, under the names that the user knows. */
export interface NamedProperty extends Learnable {
  name: string;
  target: string;
  /** Where its labels are, if it learns. */
  learnFrom?: string;
}

export interface ColumnQuery {
  labels: string[];
  /** Includes the records that have none of the labels. */
  withBlanks: boolean;
  /** Filters on these columns do not apply. */
  ignoredFilters: string[];
}

/** `key` stays the same when the records are sorted or exported again. */
export type RecordKey = { id: string; key: string };

export interface ColumnRecord {
  /** Redacted. */
  inputs: Input[];
  /** Undefined where there is no such column. */
  get(name: string): StoredValue | undefined;
}

export interface StoredValue {
  /** A table gives the cell's text, except for a decision. Null for a blank, and for an enum's unknown value. */
  value: Json;
  author: Author;
  /** For a decision: its record was drawn at random. */
  isAudit?: boolean;
  /** It equals the property's default value. */
  isDefault?: boolean;
  /** A table parses its cell as the type, or throws with the row and the remedy. A view gives its own type. */
  read(
    type: PropertyType,
    remedy: string,
    field?: { choices?: (string | number)[] },
  ): { value: Json; type: PropertyType };
}
