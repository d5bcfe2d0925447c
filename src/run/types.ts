// These are public, so nothing imported here may reach the SDK's types, which fail under `nodenext`.

import type { Clock } from "../base/clock.js";
import type { Config } from "../base/config/written.js";
import type { ErrorCode, StopReason } from "../base/errors.js";
import type { Environment, Transport } from "../base/http.js";
import type { LogSink } from "../base/log.js";
import type { Validate } from "../extract/values/hook.js";
import type { LearningSummary, TrainingProgress } from "../learn/index.js";
import type { Model, Usage } from "../models/model.js";
import type { Preview } from "./preview-types.js";

/** The environment of one run. Every part has a default that suits a Node host. */
export interface HandleOptions {
  /** CDF's and the model's address and credentials. Default: `process.env`. */
  env?: Environment;
  /** Supplies CDF tokens, in place of the credentials in `env`. `renew` is true after CDF refused the last one. */
  token?: (renew: boolean) => Promise<string>;
  /** In place of the pipeline's: YAML text, or the same as an object. */
  config?: string | Config;
  /** Accepts, mends or rejects each new value by the program's own rules. */
  validate?: Validate;
  /** Epoch milliseconds from which the budget counts, where the host spent some of it on start-up. */
  startedAt?: number;
  /** Ends the run early: finished answers are committed and the lease is released. */
  signal?: AbortSignal;
  log?: LogSink;
  onProgress?: (progress: Progress) => void;
  /** Used in place of the config's model. */
  model?: Model;
  /** Serves `llm.provider: local`, which the function's bundle leaves out. The argument is `llm.model`. */
  localModel?: (model: string | undefined) => Model;
  transport?: Transport;
  clock?: Clock;
}

export type Counts = {
  /** Records that needed work, and got it or failed. */
  processed: number;
  /** Of those, the ones in which a value changed. */
  updated: number;
  /** Records that were read and needed nothing. */
  skipped: number;
  /** Processed records with at least one failed property. */
  failed: number;
  /** Records that were put to the model, not counting those that shared another's answer. */
  asked: number;
  /** Records that got an answer with no value at all. */
  empty: number;
  /** Records whose emptied targets were filled from stored answers. */
  refilled: number;
  /** Records whose new answers all came from what was learned, with no model request. */
  learned: number;
  /** New values that were held, as `minAccuracy` is not proven for them. */
  held: number;
  propertiesWritten: number;
};

export interface Progress extends Counts {
  /** Records read so far. It grows as the feed is read. */
  found: number;
  /** Only while the run learns from people's labels, which comes first. */
  teaching?: TrainingProgress;
}

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

export interface Result extends Counts {
  status: "success" | "failure";
  /** On a failure: its kind. */
  code?: ErrorCode;
  message: string;
  runId: string;
  stopReason: StopReason;
  /** On a failure: whether the same run could succeed a little later. */
  retryable: boolean;
  usage: Usage;
  /** Everything older than this time is settled. */
  cursor: string | null;
  durationMs: number;
  warnings: string[];
  /** For each property that learns. */
  learning?: LearningSummary[];
  /** The run ended while it was learning, and has brought that nearer its end. The next one goes on. */
  isTeaching?: true;
  /** With `selfTest`. */
  checks?: Check[];
  /** With `dryRun`. */
  preview?: Preview;
}

export type { LearningSummary, TrainingProgress };
