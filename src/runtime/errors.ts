export type StopReason = "caught_up" | "time_budget" | "spend_budget" | "busy" | "error";

/** An error that a person can act on. Its message names the cause and the remedy, and holds no record text. */
export class ExtractorError extends Error {
  /** Whether the same call could succeed a little later with nothing changed. */
  readonly retryable: boolean;

  constructor(message: string, options: { retryable?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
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
  constructor(readonly problems: Problem[]) {
    const lines = problems.map(({ key, message }) => `${key}: ${message}`);
    super(lines.length === 1 ? lines.join("") : [`${lines.length} problems:`, ...lines].join("\n- "));
  }
}

/** The call is ending in good order. Work that this cuts short is nobody's failure, and the next call resumes it. */
export class Stopped extends Error {
  constructor(
    readonly reason: "time_budget" | "spend_budget" | "busy",
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
