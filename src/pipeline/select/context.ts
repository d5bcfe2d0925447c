import type { Clock } from "../../base/clock.js";
import type { Config } from "../../base/config/schema.js";
import type { Log } from "../../base/log.js";
import type { Stop } from "../../base/stop.js";
import type { Cdf, Deadline } from "../../cdf/client.js";
import type { Node } from "../../cdf/types.js";
import type { RunStamp, Validity } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import type { RecordAttempt } from "../state/failures.js";
import type { Store } from "../state/store.js";

/** All that selecting and committing know of the run that they work for. */
export interface RunContext {
  config: Config;
  plan: Plan;
  store: Store;
  validity: Validity;
  clock: Clock;
  log: Log;
  stop: Stop;
  /** The end of reading and asking. */
  deadline: Deadline & { throwIfOver(): void };
  /** CDF, until the end of a phase of the budget. */
  cdf(phase?: "cleaning" | "asking" | "committing" | "closing"): Cdf;
  /** The store has failed, and it may be all that knows of an undo on this node. */
  mayBeUndone(node: Node): Promise<boolean>;
  stamp(): RunStamp;
  attempt(): RecordAttempt;
}
