import { createInterface } from "node:readline/promises";
import type { Clock } from "../../base/clock.js";
import { ExtractorError } from "../../base/errors.js";
import type { Io } from "../io.js";
import { plain } from "./plain.js";
import { ProgressBar } from "./progress.js";

/** Output on stderr: notes, progress and questions. */
export class Terminal {
  private bar?: ProgressBar;

  constructor(
    private readonly io: Io,
    private readonly clock: Clock,
  ) {}

  note(message: string): void {
    const print = (): void => void this.io.stderr.write(`${plain(message)}\n`);
    if (this.bar) this.bar.interrupt(print);
    else print();
  }

  /** Shows one task at a time: a new label ends the bar before it. */
  progress(label: string, done: number, total: number, unit = "records"): void {
    if (this.bar?.label !== label) this.endProgress();
    this.bar ??= new ProgressBar(label, unit, this.io.stderr, this.clock);
    this.bar.update(done, total);
  }

  endProgress(): void {
    this.bar?.end();
    this.bar = undefined;
  }

  /** Returns only on a yes. `isConfirmed` is the command's `--yes`. */
  async confirm(question: string, isConfirmed: boolean | undefined): Promise<void> {
    if (isConfirmed) return;
    const { stdin, stderr, signal } = this.io;
    if (!stdin.isTTY) throw new ExtractorError(`${question} There is no terminal to ask in: add --yes to go ahead.`);
    this.endProgress();
    const lines = createInterface({ input: stdin, output: stderr, terminal: false });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    const answer = await Promise.race([lines.question(`${plain(question)} [y/N] `, { signal }), closed]).finally(() =>
      lines.close(),
    );
    if (!/^y(es)?$/i.test(answer.trim())) throw new ExtractorError("Not confirmed, so nothing was changed.");
  }
}
