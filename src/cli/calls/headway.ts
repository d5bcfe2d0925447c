import { parsePayload } from "../../config/payload.js";
import type { Progress, Result } from "../../run/types.js";
import { messageOf } from "../../runtime/errors.js";
import type { Target } from "../connect.js";
import type { Session } from "../session.js";
import { withoutRequests } from "./call.js";

/** How far a series of calls has come, and whether it is getting anywhere. */
export class Headway {
  private done = 0;
  private total: number;
  private cursor: string | null = null;
  private idleCalls = 0;

  private constructor(
    private readonly session: Session,
    private readonly target: Target,
    /** The backlog when it was last counted. */
    private backlog: number | undefined,
  ) {
    this.total = backlog ?? 0;
  }

  static async from(session: Session, first: Target): Promise<Headway> {
    const headway = new Headway(session, withoutRequests(first), await countRecords(session, first));
    if (headway.total > 0) session.terminal.progress("Extracting", 0, headway.total);
    return headway;
  }

  readonly show = ({ processed, found, skipped }: Progress): void => {
    const total = Math.max(this.total, this.done + (this.backlog === undefined ? found - skipped : processed));
    if (total > 0) this.session.terminal.progress("Extracting", this.done + processed, total);
  };

  /** How many calls in a row, up to this one, have brought the end no nearer. */
  async idleCallsAfter({ processed, cursor }: Result): Promise<number> {
    const hasMoved = processed > 0 || cursor !== this.cursor;
    this.cursor = cursor;
    this.done += processed;
    const isIdle = !hasMoved || (this.done > this.total && !(await this.hasBacklogShrunk()));
    this.idleCalls = isIdle ? this.idleCalls + 1 : 0;
    return this.idleCalls;
  }

  /** More was processed than there was. Either records keep coming, or the same ones are paid for in every call. */
  private async hasBacklogShrunk(): Promise<boolean> {
    const [before, now] = [this.backlog, await countRecords(this.session, this.target)];
    if (before === undefined || now === undefined) return true;
    this.backlog = now;
    if (now < before) this.total = this.done + now;
    return now < before;
  }
}

/** Whatever keeps the count from working, the call itself reports. */
async function countRecords(session: Session, { payload, options }: Target): Promise<number | undefined> {
  const { dryRun, selfTest } = parsePayload(payload).payload;
  if (dryRun || selfTest) return undefined;
  try {
    const { countBacklog } = await import("../../operate/backlog.js");
    const unhurried = { ...payload, maxRuntimeSeconds: undefined };
    return (await countBacklog(unhurried, { ...options, log: () => {} })).records;
  } catch (error) {
    session.log.debug(`Could not count the backlog: ${messageOf(error)}`);
    return undefined;
  }
}
