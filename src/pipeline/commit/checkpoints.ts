import type { RunContext } from "../select/context.js";
import type { Metadata } from "../state/metadata.js";

/** Batches that finish within this time share a checkpoint. */
const SHORTEST_GAP_MS = 2000;

/** Writes the run's progress to `_metadata` beside the work, and notices when the run must give way. */
export class Checkpoints {
  private isWanted = false;
  private isFinishing = false;
  private lastStartMs = Number.NEGATIVE_INFINITY;
  private cancelTimer?: () => void;
  private saving?: Promise<void>;

  constructor(
    private readonly context: RunContext,
    private readonly progress: { recordedIn(metadata: Metadata): Metadata },
  ) {}

  request(): void {
    this.isWanted = true;
    if (this.saving || this.cancelTimer || this.isFinishing || !this.context.store.tables.isOn) return;
    const { clock } = this.context;
    this.cancelTimer = clock.after(this.lastStartMs + SHORTEST_GAP_MS - clock.now(), async () => {
      this.cancelTimer = undefined;
      this.isWanted = false;
      this.lastStartMs = clock.now();
      this.saving = this.save("update");
      await this.saving;
      this.saving = undefined;
      if (this.isWanted) this.request();
    });
  }

  /** One that must be stored before the work goes on. */
  async now(): Promise<void> {
    const { store, stop } = this.context;
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    this.isWanted = false;
    await this.saving;
    const change = (metadata: Metadata): Metadata => this.progress.recordedIn(metadata);
    const reasonToGiveWay = await store.tables.needed(() =>
      store.metadataStore.update(this.context.cdf("committing"), change),
    );
    if (reasonToGiveWay) stop.request(reasonToGiveWay);
  }

  /** The last checkpoint, which also releases the lease. */
  async finish(withEnding: (metadata: Metadata) => Metadata): Promise<void> {
    this.isFinishing = true;
    this.cancelTimer?.();
    await this.saving;
    await this.save("release", withEnding);
  }

  private async save(how: "update" | "release", change = (metadata: Metadata): Metadata => metadata): Promise<void> {
    const {
      store: { tables, metadataStore },
      stop,
    } = this.context;
    try {
      await tables.wanted(
        "store the cursor",
        this.context.cdf(how === "update" ? "committing" : "closing"),
        async (cdf) => {
          const reasonToGiveWay = await metadataStore[how](cdf, (metadata) =>
            // Once the store has failed, records are passed over that must come again.
            change(tables.isOn ? this.progress.recordedIn(metadata) : metadata),
          );
          if (reasonToGiveWay) stop.request(reasonToGiveWay);
        },
      );
    } catch (error) {
      stop.request(error);
    }
  }
}
