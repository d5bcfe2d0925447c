import { ExtractorError } from "../base/errors.js";

/** CDF refused a request, or never answered it (`status` 0). */
export class CdfError extends ExtractorError {
  readonly status: number;
  /** CDF's own words. After a write they may quote a value, so they are then left out of `message`. */
  readonly detail: string;
  readonly headers: Record<string, string>;
  /** The reply has CDF's error body, and so is not a proxy's. */
  readonly isFromCdf: boolean;

  constructor(
    message: string,
    reply: { status: number; detail: string; headers: Record<string, string>; retryable: boolean; isFromCdf?: boolean },
  ) {
    super(message, {
      code: [401, 403].includes(reply.status) ? "access_denied" : "cdf_error",
      retryable: reply.retryable,
    });
    this.status = reply.status;
    this.detail = reply.detail;
    this.headers = reply.headers;
    this.isFromCdf = reply.isFromCdf ?? false;
  }

  get isAccessDenied(): boolean {
    return this.code === "access_denied";
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CdfError {
  return error instanceof CdfError && statuses.includes(error.status);
}
