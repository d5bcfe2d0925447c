export type { ChatMessage, ChatReply, ChatRequest, Model, ModelErrorKind, Usage } from "./models/model.js";
export { ModelError } from "./models/model.js";
export { handle } from "./run/handle.js";
export type { Check, Counts, HandleOptions, Progress, Result } from "./run/types.js";
export type { Clock } from "./runtime/clock.js";
export type { StopReason } from "./runtime/errors.js";
export type { HttpRequest, HttpResponse, Transport } from "./runtime/http.js";
export type { LogLevel, LogSink } from "./runtime/log.js";
