export type StopReason = "caught_up" | "time_budget" | "spend_budget" | "busy" | "error";

/** For programs to act on. docs/reference/errors.md lists them, and a released one keeps its meaning. */
export type ErrorCode =
  | "invalid_config"
  | "invalid_payload"
  | "invalid_options"
  | "invalid_input"
  | "input_too_large"
  | "too_few_labels"
  | "model_unavailable"
  | "validate_error"
  | "spend_budget"
  | "time_budget"
  | "aborted"
  | "alert"
  | "access_denied"
  | "cdf_error"
  | "network_error"
  | "state_unavailable"
  | "self_test_failed"
  | "unexpected";

/** An error that a person can act on. Its message names the cause and the remedy, and holds no record text. */
export class ExtractorError extends Error {
  override readonly name: string = "ExtractorError";
  readonly code: ErrorCode;
  /** Whether the same run could succeed a little later with nothing changed. */
  readonly retryable: boolean;

  constructor(message: string, options: { code?: ErrorCode; retryable?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.code = options.code ?? "invalid_input";
    this.retryable = options.retryable ?? false;
  }
}

export interface Problem {
  /** Where to look: a config key, a payload key or an environment variable. */
  key: string;
  /** The cause, then the remedy. */
  message: string;
}

export class ConfigError extends ExtractorError {
  constructor(
    readonly problems: Problem[],
    code: ErrorCode = "invalid_config",
  ) {
    const lines = problems.map(({ key, message }) => `${key}: ${message}`);
    super(lines.length === 1 ? lines.join("") : [`${lines.length} problems:`, ...lines].join("\n- "), { code });
  }
}

/** A graceful stop. Records that it cuts short do not count as failed, and the next run resumes them. */
export class Stopped extends Error {
  constructor(
    readonly reason: "time_budget" | "spend_budget" | "busy",
    message: string,
  ) {
    super(message);
  }
}

/** The code of whatever ended some work. `signal` is the caller's, whose abort ends work as a spent budget does. */
export function codeOf(cause: unknown, signal?: AbortSignal): ErrorCode {
  if (!(cause instanceof Stopped)) return cause instanceof ExtractorError ? cause.code : "unexpected";
  if (cause.reason === "spend_budget") return cause.reason;
  return signal?.aborted ? "aborted" : "time_budget";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
