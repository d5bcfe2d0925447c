import type { Config } from "../../base/config/schema.js";
import { sha256 } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { CdfError } from "../../cdf/errors.js";
import { nodeName } from "../../cdf/ids.js";
import { RawTable } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";

export type StoreConfig = Pick<Config["stateStore"], "enabled" | "rawDatabase" | "rawTable" | "onUnavailable">;

/** An id that a URL might not carry whole gets a hashed key, which has no colon and so cannot meet a plain one. */
export function rowKey(id: NodeId): string {
  return /[/\\]|\p{Surrogate}/u.test(id.externalId)
    ? `${id.space}~${sha256(JSON.stringify(id.externalId))}`
    : nodeName(id);
}

/** Whether a node could have this id, and its row this key. CDF would refuse a whole request for one that it cannot. */
export function isKeyOf(key: string, id: NodeId): boolean {
  const isId =
    /^[a-z][\w-]{0,42}$/i.test(id.space) && typeof id.externalId === "string" && /^[^\0]{1,256}$/u.test(id.externalId);
  return isId && rowKey(id) === key;
}

/** One pipeline's RAW tables, and the one switch that turns all access to them off. */
export class StateTables {
  private isSwitchedOn: boolean;

  constructor(
    private readonly config: StoreConfig,
    readonly log: Log,
  ) {
    this.isSwitchedOn = config.enabled;
  }

  get isOn(): boolean {
    return this.isSwitchedOn;
  }

  table<Columns extends object>(
    suffix: "" | "_failures" | "_runs" | "_reviews" | "_links" | "_waiting" | "_files" = "",
  ): RawTable<Columns> {
    return new RawTable(this.config.rawDatabase, this.config.rawTable + suffix);
  }

  /** Work that the run requires. Undefined where the store is off. */
  async needed<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.isOn) return undefined;
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof CdfError) || error.isAccessDenied) throw error;
      if (this.config.onUnavailable === "fail") {
        throw new ExtractorError(`The state store is unavailable, so nothing more is asked. ${error.message}`, {
          code: "state_unavailable",
          retryable: error.retryable,
          cause: error,
        });
      }
      if (this.isOn) this.log.warn(`The state store is unavailable; going on without it. ${error.message}`);
      this.isSwitchedOn = false;
      return undefined;
    }
  }

  /** Work whose loss costs no answer. A failure is a warning, unless access was denied. */
  async wanted(what: string, cdf: Cdf, work: (cdf: Cdf) => Promise<unknown>): Promise<void> {
    if (!this.isOn) return;
    try {
      await work(cdf);
    } catch (error) {
      if (error instanceof CdfError && error.isAccessDenied) throw error;
      this.log.warn(
        `Could not ${what}${error instanceof CdfError ? ` (status ${error.status})` : " in time"}. No answer is lost.`,
      );
    }
  }
}
