import type { Need } from "../../extract/merge/need.js";
import type { PropertyStates } from "../../extract/merge/property-state.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Fault } from "../../extract/values/types.js";
import type { FailureRow } from "../state/failures.js";
import type { InstanceRow } from "../state/row-codec.js";

/** One node, its stored state, and what each property needs. */
export interface SelectedRecord {
  key: string;
  snapshot: Snapshot;
  row?: InstanceRow;
  /** The stored states, brought up to date. */
  states: PropertyStates;
  /** Every property, but for those in `waiting`. */
  needs: { rule: Rule; need: Need }[];
  /** The record's failure, if it is for this text and generation. */
  failure?: FailureRow;
  /** The failure's next attempt has come. */
  isRetryDue: boolean;
  /** Failed properties whose next attempt has not come. */
  waiting: Record<string, Fault>;
  /** The provenance does not list our values, or a confidence has outlived its value. */
  needsBookkeeping: boolean;
  /** Where an answer needs the texts of its files: the same record with them. */
  withFiles?(): Promise<SelectedRecord>;
}

/** The same with its answers, ready to commit. */
export interface AnsweredRecord extends SelectedRecord {
  /** The properties whose states are pending and are to be written now. */
  pending: string[];
  /** This attempt's. */
  faults: Record<string, Fault>;
  /** The faults are an outage's. */
  isExcused: boolean;
  hasNewAnswer: boolean;
  /** It got new answers, and none from the model. */
  isLearned: boolean;
  /** How many of its new answers are held. */
  heldCount: number;
  /** The model answered, and found no value at all. */
  isEmptyAnswer: boolean;
  /** False when the run stopped before every property was answered. */
  isComplete: boolean;
}
