import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import type { UnitCatalogue } from "../units/catalogue.js";

/** One property as the model is asked about it. */
export interface Field {
  name: string;
  /** The view's display name, where it says more than `name`. */
  title?: string;
  description?: string;
  /** A link is asked for as text: the tag or code as the record has it. */
  type: PropertyType;
  /** From `allowedValues` or a small lookup catalogue. They narrow an enum's own values. */
  choices?: Choice[];
  /** The value is a tag or code to be copied from the text, and looked up afterwards. */
  isTag?: boolean;
  /** The choices are a lookup view's, so any other text is passed on, to be looked up or recorded as unknown. */
  isCatalogue?: boolean;
  /** From `fields`: each JSON object is a finding with these parts. */
  parts?: Field[];
}

export interface Choice {
  value: string | number;
  meaning?: string;
}

/** One input of a record, already redacted and never blank. */
export interface Input {
  name: string;
  text: string;
  /** The related node or file that it is from, as `space:externalId`. The model is not told. */
  node?: string;
  /** A file that was not fetched. `text` only stands in for it. */
  isUnread?: true;
}

export interface PromptExample {
  /** A map gives the text of each input by name. */
  text: string | Record<string, string>;
  values: Record<string, Json>;
}

/** The config's say in how records are asked about and answers are read. */
export interface Guidance {
  customInstructions?: string;
  template?: string;
  examples: PromptExample[];
  /** Those that were retrieved for the record whose answer is being judged. */
  similar?: CodedRecord[];
  evidence: "off" | "record" | "require";
  /** Whether the config has several inputs, which the prompt then labels. */
  labelInputs: boolean;
  decimalSeparator?: "." | ",";
  dateOrder?: "DMY" | "MDY" | "YMD";
  /** IANA name of the zone of timestamps that state none. */
  timeZone?: string;
  /** CDF's, once it has been read. Default: the standard one. */
  units?: UnitCatalogue;
  /** The most record text in one prompt. */
  maxPromptCharacters: number;
  /** The program's own rules, where it has any. */
  validate?: Validator;
}

/** Gives the answer, a mended one or a fault. It rejects only when time is up. */
export type Validator = (
  answer: StatedResult,
  about: { field: Field; inputs: Input[]; source: "learned" | "model" },
) => Promise<FieldResult>;

/** The words behind a value, or behind one item of a list. */
export type Evidence = {
  value: Json;
  /** Where `value` is a finding: the part that these words support. */
  part?: string;
  /** Empty as it comes from RAW: `evidenceIn` reads it from the text. */
  quote: string;
  input: string;
  /** Where that input is a related node's or a file's: its `space:externalId`. */
  node?: string;
  /** UTF-16 offsets into that input's redacted text. */
  start: number;
  end: number;
};

export type FailureCause =
  | "model_error"
  | "model_timeout"
  | "refusal"
  | "content_filter"
  | "truncated"
  | "too_long"
  | "no_file_text"
  | "bad_answer"
  | "invalid_value"
  | "no_evidence"
  | "validate_rejected"
  | "validate_error"
  | "unresolved_link"
  | "write_refused"
  | "write_conflict"
  | "damaged_state";

/** `message` may quote the record or the answer, so it goes to the failures table and never to a log or result. */
export type Fault = { cause: FailureCause; message: string };

/**
 * A value that is valid for the field's type, null when the text states none, or the reason that there is neither.
 * `rejection` says what was wrong with a first value, where the second question gave none.
 * `isImplied` marks a null that the model did not clearly state, which may withdraw nothing.
 */
export type FieldResult = StatedResult | { fault: Fault };
export type StatedResult = { value: Json; evidence?: Evidence[]; rejection?: string; isImplied?: boolean };

/** By field name. A field is absent only if the call stopped before it was settled. */
export type RecordResult = Record<string, FieldResult>;

/** A redacted text with the values that people gave it. */
export type CodedRecord = { text: string; values: Record<string, Json> };

export interface Question {
  inputs: Input[];
  fields: Field[];
  /** How often the record was blamed for a failure. Absent if it has never failed. */
  earlierAttempts?: number;
  /** Shown to the model, nearest first. */
  similar?: CodedRecord[];
  /** By field name: stored answers that a trained Predictor judges again, with no model request. */
  earlier?: Record<string, EarlierAnswer>;
}

export type EarlierAnswer = { value: Json; by: string; evidence?: Evidence[] };

/**
 * `by` names who answered. `isExcused` marks an outage's fault, which does not count against the record.
 * `confidence` is the measured share of such answers that were right, and one under `minAccuracy`'s threshold `isHeld`.
 */
export type Prediction =
  | {
      value: Json;
      by: string;
      confidence?: number;
      isHeld?: true;
      evidence?: Evidence[];
      rejection?: string;
      isImplied?: boolean;
    }
  | { fault: Fault; isExcused?: boolean };

/** By field name. A field is absent only if the work stopped before it was answered. */
export type Predictions = Record<string, Prediction>;
