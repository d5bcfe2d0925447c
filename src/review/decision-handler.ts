import { ExtractorError } from "../base/errors.js";
import { listNames } from "../base/suggest.js";
import { CHANGED, type Refusal, stale } from "../dataset/review.js";
import type { DecisionLog, DecisionRequest, DecisionResult } from "./decision-log.js";
import { checkStored } from "./entries.js";
import type { Item } from "./items.js";
import type { Decision, DecisionOutcome } from "./types.js";

/** Takes the page's decisions, from any number of tabs, one batch after another. */
export class DecisionHandler {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly decisionLog: DecisionLog,
    private readonly items: Map<string, Item>,
    private readonly audit: string | undefined,
  ) {}

  decide(decisions: Decision[]): Promise<DecisionOutcome[]> {
    const outcomes = this.last.then(() => this.decideInOrder(decisions));
    this.last = outcomes.catch(() => {});
    return outcomes;
  }

  private async decideInOrder(decisions: Decision[]): Promise<DecisionOutcome[]> {
    const outcomes: DecisionOutcome[] = [];
    const failedItems = new Map<string, Refusal>();
    for (const batch of independentBatches(decisions)) {
      // One that overtook a failed decision about its item would be undone by the retry.
      const due = batch.filter(({ item }) => !failedItems.has(item));
      const refusals = await this.decideTogether(due).catch((error) => {
        if (!(error instanceof ExtractorError)) throw error;
        return due.map((): Refusal => ({ status: "failed", message: error.message }));
      });
      const byDecision = new Map(due.map((decision, index) => [decision, refusals[index]]));
      for (const decision of batch) {
        const refusal = failedItems.get(decision.item) ?? byDecision.get(decision);
        if (refusal?.status === "failed") failedItems.set(decision.item, refusal);
        outcomes.push({ id: decision.id, ...(refusal ?? { status: "saved" }) });
      }
    }
    return outcomes;
  }

  private async decideTogether(decisions: Decision[]): Promise<(Refusal | undefined)[]> {
    const [first] = decisions;
    if (first?.verdict.kind === "takeBack") {
      const isDone = this.decisionLog.decisions.some(({ taken_back }) => taken_back?.id === first.id);
      const isLeft = this.decisionLog.decisions.some(({ id, taken_back }) => !taken_back && id === takenBy(first));
      return [isDone && !isLeft ? undefined : await this.decisionLog.takeBack(first.verdict.decision, first.id)];
    }
    const known = new Map(this.decisionLog.decisions.map((one) => [one.id, one]));
    const plans = decisions.map((decision) => {
      const earlier = known.get(decision.id);
      return earlier && (earlier.taken_back || !this.items.has(decision.item)) ? undefined : this.requestOf(decision);
    });
    const requests = plans.filter((plan) => plan !== undefined && "item" in plan);
    const results = (await this.decisionLog.record(requests)).values();
    return plans.map((plan) => (plan && "item" in plan ? refusalIn(results.next().value as DecisionResult) : plan));
  }

  private requestOf({ id, item: itemId, verdict }: Decision): DecisionRequest | Refusal {
    const item = this.items.get(itemId);
    const [first] = item?.candidates ?? [];
    const reviewed = first && this.decisionLog.propertyNamed(first.rule.name);
    if (!item || !reviewed) return CHANGED;
    const { value: given = first.answer.value } =
      verdict.kind === "correct" || verdict.kind === "confirm" ? verdict : { value: null };
    const checked = checkStored(reviewed, given);
    return "problem" in checked ? stale(checked.problem) : { id, item, value: checked.value, audit: this.audit };
  }
}

const takenBy = ({ verdict }: Decision): string | undefined =>
  verdict.kind === "takeBack" ? verdict.decision : undefined;

/** Splits into consecutive batches in which no item occurs twice. A take-back is a batch by itself. */
function independentBatches(decisions: Decision[]): Decision[][] {
  const batches: Map<string, Decision>[] = [];
  let open: Map<string, Decision> | undefined;
  for (const decision of decisions) {
    const isAlone = takenBy(decision) !== undefined;
    if (!open || isAlone || open.has(decision.item)) batches.push(new Map());
    const batch = batches.at(-1)?.set(decision.item, decision);
    open = isAlone ? undefined : batch;
  }
  return batches.map((batch) => [...batch.values()]);
}

function refusalIn({ applied, refused }: DecisionResult): Refusal | undefined {
  const worst = refused.find(({ status }) => status === "failed") ?? refused[0];
  if (!worst) return undefined;
  const names = listNames(refused.flatMap(({ candidate }) => candidate.rows ?? candidate.record));
  const rest = applied.length > 0 ? " The other records with this text are saved." : "";
  return { status: worst.status, message: `${names}: ${worst.message}${rest}` };
}
