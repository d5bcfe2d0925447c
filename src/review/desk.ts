import { ExtractorError } from "../base/errors.js";
import { listNames } from "../base/suggest.js";
import type { Item } from "./items.js";
import type { Ledger, Settlement, Wish } from "./ledger.js";
import { stale, type Unsaved } from "./source.js";
import type { Decision, DecisionOutcome } from "./types.js";
import { checkValue } from "./values.js";

const GONE = stale("Its text or value has changed since it was shown.");

/** Takes the page's decisions, from any number of tabs, one lot after another. */
export class Desk {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly ledger: Ledger,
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
    const failedItems = new Map<string, Unsaved>();
    for (const lot of independentLots(decisions)) {
      // One that overtook a failed decision about its item would be undone by the retry.
      const due = lot.filter(({ item }) => !failedItems.has(item));
      const refusals = await this.decideTogether(due).catch((error) => {
        if (!(error instanceof ExtractorError)) throw error;
        return due.map((): Unsaved => ({ status: "failed", message: error.message }));
      });
      const byDecision = new Map(due.map((decision, index) => [decision, refusals[index]]));
      for (const decision of lot) {
        const refusal = failedItems.get(decision.item) ?? byDecision.get(decision);
        if (refusal?.status === "failed") failedItems.set(decision.item, refusal);
        outcomes.push({ id: decision.id, ...(refusal ?? { status: "saved" }) });
      }
    }
    return outcomes;
  }

  private async decideTogether(decisions: Decision[]): Promise<(Unsaved | undefined)[]> {
    const [first] = decisions;
    if (first?.verdict.kind === "takeBack") {
      const isDone = this.ledger.decisions.some(({ taken_back }) => taken_back?.id === first.id);
      const isLeft = this.ledger.decisions.some(({ id, taken_back }) => !taken_back && id === takenBy(first));
      return [isDone && !isLeft ? undefined : await this.ledger.takeBack(first.verdict.decision, first.id)];
    }
    const known = new Map(this.ledger.decisions.map((one) => [one.id, one]));
    const plans = decisions.map((decision) => {
      const earlier = known.get(decision.id);
      return earlier && (earlier.taken_back || !this.items.has(decision.item)) ? undefined : this.wishOf(decision);
    });
    const wishes = plans.filter((plan) => plan !== undefined && "item" in plan);
    const settlements = (await this.ledger.settle(wishes)).values();
    return plans.map((plan) => (plan && "item" in plan ? refusalIn(settlements.next().value as Settlement) : plan));
  }

  private wishOf({ id, item: itemId, verdict }: Decision): Wish | Unsaved {
    const item = this.items.get(itemId);
    const [first] = item?.candidates ?? [];
    const subject = first && this.ledger.subjectOf(first.rule.name);
    if (!item || !subject) return GONE;
    const given = verdict.kind === "correct" ? verdict.value : verdict.kind === "confirm" ? first.answer.value : null;
    const checked = checkValue(subject, given, { ...this.ledger.source.guidance, decimalSeparator: "." });
    return "problem" in checked ? stale(checked.problem) : { id, item, value: checked.value, audit: this.audit };
  }
}

const takenBy = ({ verdict }: Decision): string | undefined =>
  verdict.kind === "takeBack" ? verdict.decision : undefined;

/** Runs of decisions about different items. A take-back is a run by itself. */
function independentLots(decisions: Decision[]): Decision[][] {
  const lots: Map<string, Decision>[] = [];
  let open: Map<string, Decision> | undefined;
  for (const decision of decisions) {
    const isAlone = takenBy(decision) !== undefined;
    if (!open || isAlone || open.has(decision.item)) lots.push(new Map());
    const lot = lots.at(-1)?.set(decision.item, decision);
    open = isAlone ? undefined : lot;
  }
  return lots.map((lot) => [...lot.values()]);
}

function refusalIn({ applied, refused }: Settlement): Unsaved | undefined {
  const worst = refused.find(({ status }) => status === "failed") ?? refused[0];
  if (!worst) return undefined;
  const names = listNames(refused.flatMap(({ candidate }) => candidate.rows ?? candidate.record));
  const rest = applied.length > 0 ? " The other records with this text are saved." : "";
  return { status: worst.status, message: `${names}: ${worst.message}${rest}` };
}
