import { lookUp } from "../../base/data.js";
import type { Log } from "../../base/log.js";
import { answerIn } from "../../extract/merge/property-state.js";
import { noCounts } from "../../run/result.js";
import type { NodeWrite } from "../commit/write-values.js";

/** More values than people are likely to clear by hand between two runs. */
const MANY_CLEARED = 50;

/** Counts what a run did. */
export class RunCounter {
  readonly counts = noCounts();
  /** Records that got a new answer, an empty one included. */
  answered = 0;
  readonly failuresByCause = new Map<string, number>();
  /** By target: how many nodes needed the same answer written yet again. */
  private readonly repeatedRefills = new Map<string, number>();
  /** By target: how many nodes were newly found cleared, and left so. */
  private readonly cleared = new Map<string, number>();

  constructor(private readonly log: Log) {}

  skip(): void {
    this.counts.skipped++;
  }

  add({ work, changes, faults: writeFaults, states }: NodeWrite): void {
    const { counts } = this;
    const faults = Object.values({ ...work.faults, ...writeFaults });
    for (const { rule, need } of work.needs) {
      const hadValue = lookUp(work.row?.properties, rule.name)?.target.seen.length;
      const isLeftEmpty = need.kind === "nothing" && need.reason === "protected" && !need.state?.target.seen.length;
      if (hadValue && isLeftEmpty && !rule.protectManualEdits) increment(this.cleared, rule.target);
    }
    if (work.pending.length === 0 && !work.hasNewAnswer && !work.needsBookkeeping && faults.length === 0) {
      counts.skipped++;
      return;
    }
    const refills = changes.filter(({ property }) =>
      work.needs.some(({ rule, need }) => rule.name === property && need.kind === "refill"),
    );
    counts.processed++;
    counts.updated += Number(changes.length > 0);
    counts.failed += Number(faults.length > 0);
    counts.empty += Number(work.isEmptyAnswer);
    counts.refilled += Number(refills.length > 0);
    counts.learned += Number(work.isLearned);
    counts.held += work.heldCount;
    counts.propertiesWritten += changes.length;
    this.answered += Number(work.hasNewAnswer);
    for (const cause of new Set(faults.map((fault) => fault.cause))) increment(this.failuresByCause, cause);
    for (const { property, target } of refills) {
      if ((answerIn(lookUp(states, property))?.refills ?? 0) > 1) increment(this.repeatedRefills, target);
    }
    if (this.log.level === "DEBUG") this.log.debug(`${work.key}: ${JSON.stringify({ changes, faults })}`);
  }

  warnOfRefills(): void {
    for (const [target, count] of this.cleared) {
      if (count < MANY_CLEARED) continue;
      this.log.warn(
        `${target} was cleared on ${count} records, which counts as people's edits, so it is not refilled. If a source ` +
          "sync did it, set protectManualEdits: false, or give the extracted properties a container of their own.",
      );
    }
    if (this.repeatedRefills.size === 0) return;
    const targets = [...this.repeatedRefills].map(([target, count]) => `${target} (${count} records)`).join(", ");
    this.log.warn(
      `Something empties ${targets} run after run, probably a source sync that writes the whole container. ` +
        "They were refilled at no model cost. Give the extracted properties a container of their own, and name its view as targetView.",
    );
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
