import type { ClassifierModel } from "./classifier.js";
import type { StoredVocabulary } from "./features.js";
import type { Usual } from "./likeness.js";
import type { StoredIndex } from "./neighbours.js";
import type { TaggerModel } from "./tagger.js";
import type { ClassName, Method, Obstacle, Shape, Value } from "./types.js";

/** A trained model as it is packed. It has ids, labels, hashes and weights, and no record's text. */
export interface StoredModel {
  /** The hash of each distinct text, once for all properties. A class name has an empty one. */
  texts: string[];
  /** Its rows are places in `texts`. */
  index: StoredIndex;
  vocabulary?: StoredVocabulary;
  properties: StoredProperty[];
}

export interface StoredProperty {
  name: string;
  shape: Shape;
  names: readonly ClassName[];
  /** It has both where class names stand in for labels. */
  approach: { method?: Method; obstacle?: Obstacle };
  /** In an order that has nothing to do with their labels, or with the order in which they were given. */
  groups: StoredGroup[];
  /** How familiar the coded texts are to each other. Absent where labels are too few. */
  usual?: Usual;
  model?: ClassifierModel | TaggerModel;
}

/** The examples that share a text. */
export interface StoredGroup {
  text: number;
  examples: [id: string, value: Value, measures: 0 | 1, isUnfit?: true][];
  template: string;
  /** The answer of the cross-validation fold that left out every text of this template. */
  unseen?: StoredAnswer;
  /** The answer of the fold that left out this text, and had others of its template. */
  matched?: StoredAnswer;
  /** It came by an update, after the cross-validation. */
  isAdded?: true;
}

export type StoredAnswer = [value: Value, score: number];

export function usableLabels({ examples }: Pick<StoredGroup, "examples">): Value[] {
  return examples.filter(([, , , isUnfit]) => !isUnfit).map(([, value]) => value);
}
