import type { Json } from "../base/json.js";
import type { Review } from "../extract/merge/review.js";
import type { Learnable } from "../learn/labels.js";
import { groupBy } from "../learn/learners/labels.js";
import type { Item } from "./items.js";
import { type Decided, decidedBy, type Reviewable, type ReviewSource, stale, type Unsaved } from "./source.js";
import { verdictOn } from "./values.js";

/** A person's value for an item. `id` names the decision, and `audit` the draw that the item came up in. */
export interface Wish {
  id: string;
  item: Item;
  value: Json;
  audit?: string;
}

/** What became of the records of an item. */
export interface Settlement {
  applied: Reviewable[];
  refused: (Unsaved & { candidate: Reviewable })[];
}

/** What has been decided, and the one way to add to it, for the page and for a sheet. */
export class Ledger {
  decisions: Decided[] = [];
  /** By record. */
  private standing = new Map<string, Decided[]>();

  private constructor(
    readonly source: ReviewSource,
    private readonly reviewer: string,
  ) {}

  static async open(source: ReviewSource, reviewer: string): Promise<Ledger> {
    const ledger = new Ledger(source, reviewer);
    await ledger.refresh();
    return ledger;
  }

  async refresh(): Promise<void> {
    this.decisions = await this.source.decisions();
    const standing = this.decisions.filter(({ taken_back }) => !taken_back);
    this.standing = groupBy(standing, ({ record }) => record);
  }

  decisionOn({ record, rule, textHash }: Reviewable): Decided | undefined {
    return this.standing.get(record)?.find((one) => one.property === rule.name && one.text_hash === textHash);
  }

  undecided({ candidates }: Item): Reviewable[] {
    const isTouched = this.standing.size > 0 && candidates.some(({ record }) => this.standing.has(record));
    return isTouched ? candidates.filter((candidate) => !this.decisionOn(candidate)) : candidates;
  }

  subjectOf(property: string): Learnable | undefined {
    return this.source.subjects.find(({ rule }) => rule.name === property);
  }

  /** The wishes must be about different items. */
  async settle(wishes: Wish[]): Promise<Settlement[]> {
    const time = this.source.now();
    const settlements = wishes.map((): Settlement => ({ applied: [], refused: [] }));
    const rulings = wishes.flatMap((wish, index) => {
      const settlement = settlements[index] as Settlement;
      const open = this.undecided(wish.item);
      const [first] = wish.item.candidates;
      const earlier = first && open.length === 0 ? this.decisionOn(first) : undefined;
      if (first && earlier && earlier.id !== wish.id)
        settlement.refused.push({ ...decidedBy(earlier), candidate: first });
      return open.map((candidate) => ({ candidate, review: this.reviewOf(wish, candidate, time), settlement }));
    });
    const refusals = rulings.length > 0 ? await this.source.apply(rulings) : [];
    for (const [index, { candidate, settlement }] of rulings.entries()) {
      const refusal = refusals[index];
      if (refusal) settlement.refused.push({ ...refusal, candidate });
      else settlement.applied.push(candidate);
    }
    await this.refresh();
    return settlements;
  }

  /** Undoes the decision `decision`, on each of its records. */
  async takeBack(decision: string, id: string): Promise<Unsaved | undefined> {
    const made = this.decisions.filter((one) => one.id === decision);
    if (made.length === 0) return stale("That decision was never stored, or another has replaced it.");
    const open = made.filter(({ taken_back }) => !taken_back);
    const refusals = await this.source.takeBack(open, { id, reviewer: this.reviewer, time: this.source.now() });
    await this.refresh();
    return refusals.find(Boolean);
  }

  private reviewOf({ id, value, audit }: Wish, { rule, textHash, answer }: Reviewable, time: string): Review {
    const { model, definition, confidence } = answer;
    return {
      ...{ id, reviewer: this.reviewer, time, property: rule.name, text_hash: textHash, audit },
      ...verdictOn(this.subjectOf(rule.name) as Learnable, answer.value, value),
      answer: { value: answer.value, model, definition, confidence },
    };
  }
}

/** Reads the texts of the items that lack them, and drops the records that have changed since they were answered. */
export async function readTexts(source: ReviewSource, items: Item[]): Promise<void> {
  const unread = items.filter(({ inputs }) => !inputs);
  const asked = unread.map((item) => ({ item, candidates: item.candidates }));
  const texts = (await source.texts(asked.flatMap(({ candidates }) => candidates))).values();
  for (const { item, candidates } of asked) {
    const own = candidates.map(() => texts.next().value);
    item.candidates = candidates.filter((_, index) => own[index]);
    item.inputs = own.find(Boolean) ?? [];
  }
}
