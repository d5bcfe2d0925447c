export type { Clock } from "./base/clock.js";
export type { Config } from "./base/config/written.js";
export type { ErrorCode, StopReason } from "./base/errors.js";
export { ConfigError, ExtractorError } from "./base/errors.js";
export type { HttpRequest, HttpResponse, Transport } from "./base/http.js";
export type { Json } from "./base/json.js";
export type { LogLevel, LogSink } from "./base/log.js";
export type { HookReply, Proposal, Validate } from "./extract/values/hook.js";
export type { Evidence, FailureCause } from "./extract/values/types.js";
export { evaluate } from "./library/evaluate.js";
export { extract } from "./library/extract.js";
export type {
  EvaluateOptions,
  EvaluateResult,
  ExtractedRecord,
  ExtractOptions,
  ExtractResult,
  Payload,
  RecordError,
} from "./library/types.js";
export type { ChatMessage, ChatReply, ChatRequest, Model, ModelErrorKind, Usage } from "./models/model.js";
export { ModelError } from "./models/model.js";
export { handle } from "./pipeline/run/handle.js";
export type { Check, Counts, HandleOptions, Progress, Result } from "./run/types.js";
