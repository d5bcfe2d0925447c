import { isoTime } from "../../base/clock.js";
import { ExtractorError, Stopped } from "../../base/errors.js";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import {
  isResetPending,
  METADATA_KEY,
  type Metadata,
  parseMetadata,
  RESET_KEY,
  type ResetRequest,
  resetSchema,
} from "./metadata.js";
import type { StateTables } from "./tables.js";

type Update = (metadata: Metadata) => Metadata;

export interface MetadataRows {
  metadata?: Metadata;
  reset?: ResetRequest;
}

/**
 * The `_metadata` and `_reset` rows of one pipeline. The lease in `_metadata` is advisory: RAW has no conditional
 * write, so it saves money, while `existingVersion` keeps the data safe.
 */
export class MetadataStore {
  private readonly table: RawTable<object>;

  constructor(
    private readonly tables: StateTables,
    private readonly pipeline: string,
    private readonly runId: string,
  ) {
    this.table = tables.table();
  }

  async read(cdf: Cdf): Promise<MetadataRows> {
    return (await this.tables.needed(() => this.fetch(cdf))) ?? {};
  }

  /** Stores the request before anything else, so that it survives a busy lease or a crash. */
  async requestReset(cdf: Cdf, stored: MetadataRows, clearsHistory: boolean): Promise<MetadataRows> {
    const reset = resetRequest(stored, clearsHistory, this.runId, cdf.serverNow());
    await this.tables.needed(() => this.table.put(cdf, [{ key: RESET_KEY, columns: reset }]));
    return { ...stored, reset };
  }

  /** Throws `Stopped` if another run holds the lease. */
  checkLease(cdf: Cdf, metadata: Metadata | undefined): void {
    const lease = metadata?.lease;
    if (lease && lease.run_id !== this.runId && Date.parse(lease.until) > cdf.serverNow()) {
      throw new Stopped("busy", `run ${lease.run_id} holds the lease, until ${lease.until} at the latest`);
    }
  }

  /** Stores `metadata` under our lease, and reads it back to see whether another run wrote at the same time. */
  async acquire(cdf: Cdf, metadata: Metadata, forMs: number): Promise<void> {
    const lease = this.leaseFor(cdf, forMs);
    const winner = await this.tables.needed(async () => {
      await this.write(cdf, { ...metadata, lease });
      return this.fetchMetadata(cdf);
    });
    this.checkLease(cdf, winner);
  }

  /** Changes `_metadata` if it is still ours. Returns the reason to give way, if there is one. */
  async update(cdf: Cdf, change: Update): Promise<Stopped | undefined> {
    const { metadata, reset } = await this.fetch(cdf);
    if (!this.isOurs(metadata)) return leaseLost(metadata);
    await this.write(cdf, change(metadata));
    return isResetPending(metadata, reset)
      ? new Stopped("busy", "a reset arrived, and the next run starts over")
      : undefined;
  }

  /** Extends the lease, or throws `Stopped` if it was lost. A reset that arrives is left to the next run. */
  async renew(cdf: Cdf, forMs: number, change: Update = (metadata) => metadata): Promise<void> {
    const { metadata } = await this.fetch(cdf);
    if (!this.isOurs(metadata)) throw leaseLost(metadata);
    await this.write(cdf, { ...change(metadata), lease: this.leaseFor(cdf, forMs) });
  }

  /** The last `update`, which gives the lease back. */
  release(cdf: Cdf, change: Update = (metadata) => metadata): Promise<Stopped | undefined> {
    return this.update(cdf, (metadata) => ({ ...change(metadata), lease: null }));
  }

  /** Ends the lease whoever holds it. Only for one who knows that its holder is dead. */
  async revoke(cdf: Cdf): Promise<void> {
    const { metadata } = await this.read(cdf);
    if (metadata?.lease) await this.write(cdf, { ...metadata, lease: null });
  }

  private isOurs(metadata: Metadata | undefined): metadata is Metadata {
    return metadata?.lease?.run_id === this.runId;
  }

  private leaseFor(cdf: Cdf, forMs: number): Metadata["lease"] {
    return { run_id: this.runId, until: isoTime(cdf.serverNow() + forMs) };
  }

  private async fetch(cdf: Cdf): Promise<MetadataRows> {
    const [metadata, reset] = await Promise.all([this.fetchMetadata(cdf), this.table.get(cdf, RESET_KEY)]);
    return { metadata, reset: resetSchema.safeParse(reset).data };
  }

  private async fetchMetadata(cdf: Cdf): Promise<Metadata | undefined> {
    const columns = await this.table.get(cdf, METADATA_KEY);
    const metadata = columns && parseMetadata(columns, this.table.name);
    if (metadata?.pipeline && metadata.pipeline !== this.pipeline) {
      throw new ExtractorError(
        `stateStore.rawTable: ${this.table.name} belongs to the pipeline ${metadata.pipeline}. Give ${this.pipeline} a table of ` +
          `its own, or, if the pipeline was renamed, change the column "pipeline" of the row ${METADATA_KEY}.`,
        { code: "invalid_config" },
      );
    }
    return metadata;
  }

  private write(cdf: Cdf, metadata: Metadata): Promise<void> {
    return this.table.put(cdf, [{ key: METADATA_KEY, columns: metadata }]);
  }
}

function leaseLost(metadata: Metadata | undefined): Stopped {
  return new Stopped(
    "busy",
    metadata ? "another run has taken the lease" : "the state was deleted, and the next run starts over",
  );
}

export function resetRequest(stored: MetadataRows, clearsHistory: boolean, id: string, nowMs: number): ResetRequest {
  const request = { id, time: isoTime(nowMs) };
  return { ...request, clear: clearsHistory ? request : stored.reset?.clear };
}
