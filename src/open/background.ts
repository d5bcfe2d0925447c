// Keeps the suggestions and the report up to date, in rounds: extract, draw, report.
import { ExtractorError, messageOf } from "../base/errors.js";
import type { DrawnAudit, Setup, Tasks } from "./tasks.js";
import type { Worker } from "./worker.js";

/** Edits and decisions come in bursts. */
const PAUSE_MS = 200;

export interface BackgroundHost {
  setup(): Promise<Setup>;
  /** An edit that is being saved may yet make the draw useless. */
  onDraw(drawn: DrawnAudit, isWanted: () => boolean): Promise<void>;
  onReport(report: Awaited<ReturnType<Tasks["report"]>>): void;
  onChange(): void;
}

export class Background {
  /** What is being done. */
  work?: string;
  problem?: string;
  private isDue = false;
  private isOutputCurrent = true;
  private isClosed = false;
  /** Grows when what a round is making has become useless. */
  private generation = 0;
  private running?: Promise<void>;

  constructor(
    private readonly worker: Worker,
    private readonly host: BackgroundHost,
  ) {}

  /** Asks for a round, after the one that is running. */
  request(pauseMs = PAUSE_MS): void {
    this.isDue = true;
    this.isOutputCurrent = false;
    this.running ??= this.run(pauseMs);
    this.announce(this.work ?? "Learning");
  }

  /** Gives up the round that is running, and asks for another. */
  restart(): void {
    this.cancel();
    this.request();
  }

  /** Ends with an output that has every decision. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.cancel();
    await this.running;
    if (this.isOutputCurrent) return;
    await this.worker.extract(await this.host.setup()).catch((cause) => {
      throw new ExtractorError(`${messageOf(cause)} Your decisions and codes are saved.`, { cause });
    });
  }

  private cancel(): void {
    this.generation++;
    this.worker.cancel().catch(() => {});
  }

  private async run(firstPauseMs: number): Promise<void> {
    for (let pauseMs = firstPauseMs; this.isDue && !this.isClosed; pauseMs = PAUSE_MS) {
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      const { generation } = this;
      const isWanted = (): boolean => generation === this.generation && !this.isClosed;
      this.isDue = false;
      await this.round(isWanted).catch((error) => {
        if (isWanted()) this.problem = messageOf(error);
      });
    }
    this.running = undefined;
    this.announce(undefined);
  }

  private async round(isWanted: () => boolean): Promise<void> {
    const { worker, host } = this;
    const setup = await host.setup();
    if (!isWanted()) return;
    this.announce("Learning");
    await worker.extract(setup);
    if (!isWanted()) return;
    this.isOutputCurrent = !this.isDue;
    this.announce("Drawing texts to review");
    const drawn = await worker.draw(setup);
    await host.onDraw(drawn, isWanted);
    if (!isWanted()) return;
    this.announce("Adding up");
    const report = await worker.report(setup);
    if (!isWanted()) return;
    this.problem = undefined;
    host.onReport(report);
  }

  private announce(work: string | undefined): void {
    this.work = work;
    this.host.onChange();
  }
}
