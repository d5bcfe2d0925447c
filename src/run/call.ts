import { type Clock, isoTime, randomToken, systemClock } from "../base/clock.js";
import { parsePayload } from "../base/config/load.js";
import type { Payload } from "../base/config/payload.js";
import type { ConfigError } from "../base/errors.js";
import { type Environment, transportFor } from "../base/http.js";
import { Log, stderrSink } from "../base/log.js";
import { Stop } from "../base/stop.js";
import { Cdf } from "../cdf/client.js";
import { accessFrom } from "../cdf/credentials.js";
import { Budget } from "./budget.js";
import type { HandleOptions } from "./types.js";

/** What one run has before it has read anything. */
export class Call {
  readonly payload: Payload;
  readonly payloadError?: ConfigError;
  readonly env: Environment;
  readonly clock: Clock;
  readonly log: Log;
  readonly budget: Budget;
  readonly runId: string;
  readonly stop = new Stop();
  private connection?: Cdf;

  constructor(
    given: unknown,
    readonly options: HandleOptions,
  ) {
    const { payload, error } = parsePayload(given);
    this.payload = payload;
    this.payloadError = error;
    this.env = options.env ?? process.env;
    this.clock = options.clock ?? systemClock;
    this.log = new Log(options.log ?? stderrSink);
    this.log.level = payload.logLevel;
    const startMs = Math.min(options.startedAt ?? Number.POSITIVE_INFINITY, this.clock.now());
    this.budget = new Budget(this.clock, startMs, payload.maxRuntimeSeconds * 1000, options.signal);
    this.runId = `${isoTime(startMs)
      .replace(/[-:]|\.\d+Z/g, "")
      .replace("T", "-")}-${randomToken(this.clock).slice(0, 6)}`;
  }

  get pipelineId(): string {
    return this.payload.ExtractionPipelineExtId;
  }

  get isConnected(): boolean {
    return this.connection !== undefined;
  }

  /** CDF, until the end of a phase of the budget. The first use reads the credentials, and may throw. */
  cdf(phase: "cleaning" | "asking" | "committing" | "closing" = "asking"): Cdf {
    if (!this.connection) {
      const { env, clock, log, options } = this;
      const host = { env, clock, log, token: options.token, transport: options.transport ?? transportFor(env) };
      this.connection = Cdf.connect(accessFrom(host), host, this.budget.asking);
    }
    return this.connection.until(this.budget[phase]);
  }
}
