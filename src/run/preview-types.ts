// These are public through `Result`, so nothing imported here may reach the SDK's types, which fail under `nodenext`.

import type { Json } from "../base/json.js";
import type { NodeId } from "../cdf/types.js";
import type { Reason } from "../extract/merge/need.js";
import type { ValueSource } from "../extract/values/source.js";
import type { Evidence, Fault, Input } from "../extract/values/types.js";
import type { Usage } from "../models/model.js";

export interface PreviewProperty {
  property: string;
  target: string;
  before: Json;
  after: Json;
  isChanged: boolean;
  /** Why the property was not asked. */
  reason?: Reason;
  /** In a run's result its message is empty, as it may quote the text. */
  fault?: Fault;
  /** Absent from a run's result. */
  evidence?: Evidence[];
  /** Who answered, for a property that learns. */
  source?: ValueSource;
  /** The measured share of such answers that were right. Absent until that has been measured. */
  confidence?: number;
  /** The value, if it would be held and not written. */
  suggestion?: Json;
}

export interface PreviewRecord extends NodeId {
  /** Absent from a run's result. */
  inputs?: Input[];
  properties: PreviewProperty[];
}

export interface Preview {
  records: PreviewRecord[];
  estimate: Estimate;
}

export interface Estimate extends Omit<Usage, "estimated"> {
  /** Records that need work. */
  records: number;
  /** Those that the model would be asked about: each distinct text once. */
  recordsToAsk: number;
  /** What the backlog would cost more if nothing learned. */
  costSaved?: number;
  /** If the provider admits the configured concurrency. Null when no model request was timed. */
  seconds: number | null;
  /** False when time ran out before the whole backlog was read, so that every figure is a floor. */
  isComplete: boolean;
  /** Of `modelCalls`, those that first measure the model on coded records. Both are absent where nothing learns. */
  measuringCalls?: number;
  learning?: LearningForecast[];
  /** The backlog with more records in a prompt. Absent unless that saves much. */
  batching?: Pick<Usage, "modelCalls" | "inputTokens" | "cost"> & { llmBatchSize: number };
}

/** What would become of the backlog's values of one property that learns. */
export interface LearningForecast {
  property: string;
  /** Each is either `learned` or `asked` of the model, and may then be `held`. */
  values: number;
  learned: number;
  asked: number;
  held: number;
  /** Coded records that the next run puts to the model, to measure it. A preview never does. */
  recordsToMeasure: number;
  /** False while most of those are still to come. `asked` is then a supposition, and `held` leaves out the model's. */
  isMeasured: boolean;
}
