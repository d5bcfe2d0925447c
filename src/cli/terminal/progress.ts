import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import type { Clock } from "../../base/clock.js";
import type { OutputStream } from "../io.js";
import { formatDuration, formatNumber } from "./format.js";

const require = createRequire(import.meta.url);

const PLAIN_LINE_EVERY_MS = 10_000;

/** One task's progress: a bar on a terminal, and an occasional line anywhere else. */
export class ProgressBar {
  private bar?: SingleBar;
  private readonly startedAtMs: number;
  private lastLine?: { atMs: number; done: number };
  /** What was done before the bar appeared, as in a resumed download, says nothing about the rate. */
  private doneAtStart?: number;
  private done = 0;
  private total = 0;

  constructor(
    readonly label: string,
    private readonly unit: string,
    private readonly stream: OutputStream,
    private readonly clock: Clock,
  ) {
    this.startedAtMs = clock.now();
  }

  update(done: number, total: number): void {
    this.doneAtStart ??= done;
    this.done = done;
    this.total = Math.max(total, done);
    if (this.stream.isTTY) this.draw();
    else if (!this.lastLine || this.clock.now() - this.lastLine.atMs >= PLAIN_LINE_EVERY_MS) this.printLine();
  }

  /** Prints above the bar. */
  interrupt(print: () => void): void {
    this.erase();
    print();
    if (this.stream.isTTY) this.draw();
  }

  end(): void {
    this.erase();
    if (this.lastLine && this.lastLine.done !== this.done) this.printLine();
  }

  private draw(): void {
    const payload = { label: this.label, status: this.status() };
    if (this.bar) {
      this.bar.setTotal(this.total || 1);
      this.bar.update(this.done, payload);
      return;
    }
    const look = { format: "{label} {bar} {status}", barsize: 24, barCompleteChar: "█", barIncompleteChar: "░" };
    const { SingleBar }: typeof import("cli-progress") = require("cli-progress");
    // `linewrap: true` leaves the terminal's own setting alone, which a kill could not restore.
    this.bar = new SingleBar({ ...look, stream: this.stream, clearOnComplete: true, linewrap: true });
    this.bar.start(this.total || 1, this.done, payload);
  }

  private erase(): void {
    this.bar?.stop();
    this.bar = undefined;
  }

  private printLine(): void {
    this.stream.write(`${this.label}: ${this.status()}\n`);
    this.lastLine = { atMs: this.clock.now(), done: this.done };
  }

  private status(): string {
    const { done, total, doneAtStart = 0 } = this;
    const count = `${formatNumber(done)} of ${formatNumber(total)} ${this.unit}`;
    if (done <= doneAtStart || done === total) return count;
    const leftMs = ((this.clock.now() - this.startedAtMs) / (done - doneAtStart)) * (total - done);
    return `${count}, about ${formatDuration(leftMs)} left`;
  }
}
