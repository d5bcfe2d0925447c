import type { WriteMode } from "../../base/config/schema.js";
import type { Json } from "../../base/json.js";
import type { NodeId, PropertyType, ViewId } from "../../cdf/types.js";
import type { Fault, Field, Input } from "../values/types.js";

/** One configured property, resolved against the views. */
export interface Rule {
  name: string;
  target: string;
  /** The container property behind the target, which outlives a view's version. */
  targetId: string;
  type: PropertyType;
  mode: WriteMode;
  /** `protectManualEdits: true`: a target that someone has edited is left alone for good. */
  protectManualEdits: boolean;
  /** `protectManualEdits: false`: a value that someone has removed may be written again. */
  refillsRemoved: boolean;
  /** A changed text replaces or withdraws our values. */
  refreshOwnValues: boolean;
  /** That comes from the write mode, not the option. It then ignores changed definitions, and `overwrite` still overwrites. */
  isRefreshImplied: boolean;
  /** The target cannot be emptied. */
  isRequired: boolean;
  /** The provenance and timestamp properties, which are written with the values. */
  markers: string[];
  field: Field;
  /** A signature of everything that shapes the model's answer. */
  definition: string;
  lookup?: {
    view: ViewId;
    matchOn: string[];
    offerChoices: boolean;
    describedBy: string[];
    /** Absent for all spaces. */
    spaces?: string[];
    /** They are those of `processing.spaces`. */
    inheritsSpaces?: true;
  };
  learning?: Learning;
}

export interface Learning {
  /** Where people's values are. */
  from: LabelPlace;
  /** Where their corrections of our values are. It has the same `id` as `from` under `learnFrom: true`. */
  target: LabelPlace;
  minAccuracy?: number;
  confidenceProperty?: string;
}

export interface LabelPlace {
  view: ViewId;
  name: string;
  /** As `Rule.targetId`. */
  id: string;
  type: PropertyType;
  /** Values that nobody chose: the property's default, and an enum's stand-in for the unknown. */
  blanks: Json[];
}

/** A node, as far as extraction is concerned. */
export interface Snapshot {
  id: NodeId;
  version: number;
  createdTime: number;
  lastUpdatedTime: number;
  inputs: Input[];
  textHash: string;
  /** Why the node cannot be worked on. */
  fault?: Fault;
  /** A file whose text CDF does not have yet. Until then the node has no inputs. */
  waitsFor?: string;
  /** The node's values in the target view. */
  targets: Record<string, Json>;
  /** By property name: what people have coded for this node, where `learnFrom` is a property that we do not write. */
  coded?: Record<string, Json>;
}

/** What makes a stored answer count. */
export interface Validity {
  generation: string;
  trackTextChanges: boolean;
  reextractOnDefinitionChange: boolean;
  /** Without one, what a property that learns has held stays so. */
  policy?: ThresholdPolicy;
}

/** What held values are judged by. */
export interface ThresholdPolicy {
  /** Names what was learned and measured. A confidence that another calibration gave is worked out again. */
  calibration: string;
  /** Changes whenever a held value could be judged differently. */
  signature: string;
  /** By property name, where an audit has put the written values in doubt: a signature of what it found. */
  audits: Record<string, string>;
  passes(property: string, confidence: number | undefined): boolean;
}

/** The run that is doing the work, and the time. */
export interface RunStamp {
  runId: string;
  time: string;
}
