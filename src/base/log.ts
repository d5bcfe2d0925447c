export const LOG_LEVELS = ["DEBUG", "INFO", "WARNING", "ERROR"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type LogSink = (level: LogLevel, message: string) => void;

export const stderrSink: LogSink = (level, message) => {
  process.stderr.write(`[${level}] ${message}\n`);
};

/** Anything shorter is a placeholder, and masking it would garble ordinary words. */
const SHORTEST_SECRET = 8;

/** One run's log. Record text and values belong in `debug` only. */
export class Log {
  level: LogLevel = "INFO";
  /** Each distinct warning so far, for the result. */
  readonly warnings = new Set<string>();
  private readonly secrets = new Set<string>();

  constructor(private readonly sink: LogSink) {}

  /** Masks a key or token in everything that passes through `scrub` from now on. */
  keepSecret(secret: string | undefined): void {
    if (secret && secret.length >= SHORTEST_SECRET) this.secrets.add(secret);
  }

  scrub(text: string): string {
    let scrubbed = text;
    for (const secret of this.secrets) scrubbed = scrubbed.replaceAll(secret, "[secret]");
    return scrubbed;
  }

  debug(message: string): void {
    this.write("DEBUG", message);
  }

  info(message: string): void {
    this.write("INFO", message);
  }

  /** A repeated warning is logged only once. */
  warn(message: string): void {
    const scrubbed = this.scrub(message);
    if (this.warnings.has(scrubbed)) return;
    this.warnings.add(scrubbed);
    this.write("WARNING", scrubbed);
  }

  error(message: string): void {
    this.write("ERROR", message);
  }

  /** A log that writes to this one, and has only its own `warnings`. */
  part(): Log {
    const part = new Log((level, message) => (level === "WARNING" ? this.warn(message) : this.write(level, message)));
    part.level = "DEBUG";
    for (const secret of this.secrets) part.keepSecret(secret);
    return part;
  }

  private write(level: LogLevel, message: string): void {
    if (LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.level)) this.sink(level, this.scrub(message));
  }
}
