import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type Clock, systemClock } from "../base/clock.js";
import { readTextFile, type TextFile } from "../base/files/disk.js";
import { isSavedSince } from "../base/files/draft.js";
import { MAX_ENV_MB, parseEnv } from "../base/files/env.js";
import { type Confirm, checkOutput, confirmReplacing, type NamedFile, recordOutput } from "../base/files/replace.js";
import type { Environment } from "../base/http.js";
import { Log } from "../base/log.js";
import { type OpenTable, openTable, readTable, type Table, type TableOptions } from "../table/formats/table.js";
import { type Io, widthOf } from "./io.js";
import { LocalModels } from "./local-models.js";
import type { EnvironmentFlags } from "./options.js";
import { plain } from "./terminal/plain.js";
import { Terminal } from "./terminal/terminal.js";

interface OutputOptions {
  /** The command's `--yes`. */
  yes?: boolean;
  /** The files that the command reads. None of them is ever replaced. */
  inputs?: (string | undefined)[];
}

export type WriteOutput = <T>(write: (place: NamedFile) => T | Promise<T>) => Promise<T>;

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD)$/;

/** A command's result. `runCli` prints `json` under `--json`, and `text` otherwise. */
export interface CommandResult {
  json: unknown;
  text: string;
  /** False makes the exit code 1. */
  ok?: boolean;
}

/** One run of one command: its files, its output, and what it must close. */
export class Session {
  readonly clock: Clock;
  readonly terminal: Terminal;
  readonly log: Log;
  readonly localModels: LocalModels;
  hasFailed = false;
  private readonly cleanups: (() => unknown)[] = [];

  constructor(
    readonly io: Io,
    readonly wantsJson: boolean,
  ) {
    this.clock = io.clock ?? systemClock;
    this.terminal = new Terminal(io, this.clock);
    this.log = new Log((level, message) => this.terminal.note(`[${level}] ${message}`));
    this.localModels = new LocalModels(this.terminal, io.signal, io.createLocalModel);
    this.onClose(() => this.localModels.close());
    const announce = (): void => this.terminal.note("Stopping in good order. Press Ctrl-C again to exit at once.");
    io.signal.addEventListener("abort", announce);
    this.onClose(() => io.signal.removeEventListener("abort", announce));
  }

  get width(): number {
    return widthOf(this.io);
  }

  path(name: string): string {
    return resolve(this.io.cwd, name);
  }

  readFile(name: string): TextFile {
    return readTextFile(this.path(name), name);
  }

  openTable(name: string, options: TableOptions): Promise<OpenTable> {
    return openTable(this.path(name), name, { ...options, warn: (message) => this.log.warn(message) });
  }

  readTable(name: string, options: TableOptions): Promise<Table> {
    return readTable(this.path(name), name, { ...options, warn: (message) => this.log.warn(message) });
  }

  place(name: string): NamedFile {
    return { name, path: this.path(name) };
  }

  /** Call it before any work, so that a refusal costs nothing. The function that it returns writes the file. */
  async output(name: string, { yes, inputs = [] }: OutputOptions): Promise<WriteOutput> {
    const place = this.place(name);
    checkOutput(
      place,
      inputs.flatMap((input) => (input ? this.place(input) : [])),
    );
    const confirm: Confirm = (question) => this.terminal.confirm(question, yes);
    const before = statSync(place.path, { throwIfNoEntry: false });
    await confirmReplacing(place, confirm);
    return async (write) => {
      if (isSavedSince(place.path, before)) await confirmReplacing(place, confirm);
      const result = await write(place);
      recordOutput(place);
      return result;
    };
  }

  /** The real environment over that of the .env file. */
  environment(flags: EnvironmentFlags): Environment {
    // A Python virtual environment is often a folder of this name.
    const hasDefault = existsSync(this.path(".env")) && !statSync(this.path(".env")).isDirectory();
    const file = flags.dotenv ?? (hasDefault ? ".env" : undefined);
    const real = Object.entries(this.io.env).filter(([, value]) => value !== undefined);
    const env = {
      ...(file !== undefined && parseEnv(readTextFile(this.path(file), file, MAX_ENV_MB))),
      ...Object.fromEntries(real),
    };
    for (const [name, value] of Object.entries(env)) if (SECRET_NAME.test(name)) this.log.keepSecret(value);
    return env;
  }

  report({ json, text, ok = true }: CommandResult): void {
    this.terminal.endProgress();
    this.hasFailed ||= !ok;
    this.io.stdout.write(`${this.wantsJson ? JSON.stringify(json, null, 2) : plain(text).trimEnd()}\n`);
  }

  onClose(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  async close(): Promise<void> {
    this.terminal.endProgress();
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
  }
}
