import type { Payload as FullPayload } from "../base/config/payload.js";
import type { Config } from "../base/config/written.js";
import type { ErrorCode } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Scorecard } from "../eval/scoring/scorecard.js";
import type { Matching } from "../eval/scoring/types.js";
import type { Evidence, FailureCause } from "../extract/values/types.js";
import type { Usage } from "../models/model.js";
import type { HandleOptions, Result } from "../run/types.js";

export type Payload = Partial<FullPayload>;

export interface LibraryOptions
  extends Pick<HandleOptions, "env" | "model" | "validate" | "signal" | "log" | "localModel" | "clock"> {
  /** YAML text, or the same as an object. It needs no view. */
  config: string | Config;
  onProgress?: (label: string, done: number, total: number) => void;
}

export type ExtractOptions = LibraryOptions;

/** As the flags of the command `eval`. */
export interface EvaluateOptions extends LibraryOptions {
  /** A second config, scored on the same records. */
  compare?: string | Config;
  /** How many records to score. Default: all that have a label. */
  sample?: number;
  seed?: number;
  /** From a property to the field that holds its labels. */
  label?: Record<string, string>;
  /** The properties whose missing label means "no value". */
  blankIsNone?: readonly string[] | "all";
  /** Labels and answers that mean "no value". */
  none?: readonly string[];
  /** A property is scored only on the records whose field `source` lists it. */
  listedIn?: readonly { source: string; properties?: readonly string[] }[];
  textMatch?: Matching["text"];
  /** How far a number may be from its label, in percent. */
  tolerance?: number;
  /** How many of the worst misses to list. */
  misses?: number;
}

/** Why a property has no value: the record's own failure, or what ended the call before its turn. */
export interface RecordError {
  code: FailureCause | ErrorCode;
  /** It may quote the record. */
  message: string;
}

/** Each part goes by the field that a property is written to. `Values` is the caller's word for what the config extracts. */
export interface ExtractedRecord<Values = Record<string, Json>> {
  /** Null where the text has none, and where it is held or failed. */
  values: { [Name in keyof Values]-?: Values[Name] | null };
  /** The measured share of such answers that were right, for a property that learns. */
  confidence: { [Name in keyof Values]?: number };
  evidence: { [Name in keyof Values]?: Evidence[] };
  /** Values that miss the threshold of `minAccuracy`. */
  held: Partial<Values>;
  errors: { [Name in keyof Values]?: RecordError };
}

export interface ExtractResult<Values = Record<string, Json>>
  extends Pick<Result, "status" | "code" | "message" | "retryable" | "warnings" | "learning"> {
  /** One for each record given, in its place. */
  records: ExtractedRecord<Values>[];
  usage: Usage;
}

export interface EvaluateResult extends Scorecard, Pick<Result, "status" | "warnings"> {
  seed: number;
  /** Of all configs together. */
  usage: Usage;
}
