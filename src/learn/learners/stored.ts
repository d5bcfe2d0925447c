import type { ClassifierModel } from "./classifier.js";
import type { Approach } from "./method.js";
import type { StoredIndex } from "./neighbours.js";
import type { TaggerModel } from "./tagger.js";
import type { Shape, Value } from "./types.js";

/** A trained model as it is packed. It has ids, labels, hashes and weights, and no record's text. */
export interface StoredModel {
  /** The hash of each distinct text, once for all properties. */
  texts: string[];
  /** Its rows are places in `texts`. */
  index: StoredIndex;
  vocabulary?: { rarities: Uint8Array; texts: number };
  properties: StoredProperty[];
}

export interface StoredProperty {
  name: string;
  shape: Shape;
  approach: Approach;
  /** In an order that has nothing to do with their labels, or with the order in which they were given. */
  groups: StoredGroup[];
  model?: ClassifierModel | TaggerModel;
}

/** The examples that share a text. */
export interface StoredGroup {
  text: number;
  examples: [id: string, value: Value, measures: 0 | 1, isUnfit?: true][];
  /** The answer of the cross-validation fold that left this text out. */
  unseen?: [value: Value, score: number];
}

export function usableLabels({ examples }: Pick<StoredGroup, "examples">): Value[] {
  return examples.filter(([, , , isUnfit]) => !isUnfit).map(([, value]) => value);
}
