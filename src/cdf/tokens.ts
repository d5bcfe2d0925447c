import type { Clock } from "../base/clock.js";
import { ExtractorError } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { withTimeout } from "../base/waiting.js";
import type { AccessToken, TokenSource } from "./credentials.js";

const TOKEN_TIMEOUT_MS = 20_000;

/** Shares one token, and one renewal, among all requests of a run. */
export class AccessTokens {
  private token?: AccessToken;
  private fetching?: Promise<AccessToken>;
  private wasRefused = false;

  constructor(
    private readonly source: TokenSource,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async current(signal: AbortSignal): Promise<string> {
    if (this.token && this.token.expiresAtMs > this.clock.now()) return this.token.value;
    this.fetching ??= this.fetch(signal).finally(() => {
      this.fetching = undefined;
    });
    return (await this.fetching).value;
  }

  refused(value: string): void {
    if (this.token?.value !== value) return;
    this.token = undefined;
    this.wasRefused = true;
  }

  private async fetch(signal: AbortSignal): Promise<AccessToken> {
    const token = await withTimeout(this.clock, TOKEN_TIMEOUT_MS, signal, (limit) =>
      this.source(this.wasRefused, limit),
    );
    this.log.keepSecret(token.value);
    if (!/^[\x21-\x7e]+$/.test(token.value)) {
      throw new ExtractorError(
        'The CDF token is empty or holds a space or line break. Give the bare token, without "Bearer".',
        { code: "access_denied" },
      );
    }
    this.wasRefused = false;
    this.token = token;
    return token;
  }
}
