import type { Json } from "../base/json.js";
import {
  decidedBy,
  type Refusal,
  type ReviewCandidate,
  type ReviewSource,
  type StoredDecision,
  stale,
} from "../dataset/review.js";
import type { Review } from "../extract/merge/review.js";
import { recordText } from "../extract/prompt/build.js";
import { textHash as learnerHash } from "../learn/learners/text.js";
import { groupBy } from "../learn/learners/values.js";
import type { Item } from "./items.js";
import { editedProperties } from "./properties.js";
import { type EditedProperty, verdictOn } from "./values.js";

export const ITEMS_PER_READ = 5000;

/** A person's value for an item. `id` names the decision, and `audit` the audit that it is part of. */
export interface DecisionRequest {
  id: string;
  item: Item;
  value: Json;
  audit?: string;
  /** The source's `population` when that audit was drawn. By default, the present one. */
  population?: string;
  /** Who made it, if not the present reviewer. */
  reviewer?: string;
}

/** What became of the records of an item. */
export interface DecisionResult {
  applied: ReviewCandidate[];
  refused: (Refusal & { candidate: ReviewCandidate })[];
}

/** What has been decided, and the one way to add to it, for the page and for a sheet. */
export class DecisionLog {
  decisions: StoredDecision[] = [];
  properties: EditedProperty[] = [];
  /** By record. */
  private standing = new Map<string, StoredDecision[]>();

  private constructor(
    readonly source: ReviewSource,
    private readonly reviewer: string,
  ) {}

  static async open(source: ReviewSource, reviewer: string): Promise<DecisionLog> {
    const decisionLog = new DecisionLog(source, reviewer);
    await decisionLog.refresh();
    decisionLog.properties = await editedProperties(source, decisionLog.decisions);
    return decisionLog;
  }

  async refresh(): Promise<void> {
    this.decisions = await this.source.decisions();
    const standing = this.decisions.filter(({ taken_back }) => !taken_back);
    this.standing = groupBy(standing, ({ record }) => record);
  }

  decisionOn({ record, rule, textHash }: ReviewCandidate): StoredDecision | undefined {
    return this.standing.get(record)?.find((one) => one.property === rule.name && one.text_hash === textHash);
  }

  undecided({ candidates }: Item): ReviewCandidate[] {
    const isTouched = this.standing.size > 0 && candidates.some(({ record }) => this.standing.has(record));
    return isTouched ? candidates.filter((candidate) => !this.decisionOn(candidate)) : candidates;
  }

  propertyNamed(property: string): EditedProperty | undefined {
    return this.properties.find(({ rule }) => rule.name === property);
  }

  /** The requests must be about different items. */
  async record(requests: DecisionRequest[]): Promise<DecisionResult[]> {
    const time = this.source.now();
    const open = requests.map(({ item }) => this.undecided(item));
    const decisions = requests.flatMap((request, at) =>
      (open[at] ?? []).map((candidate) => ({ candidate, review: this.reviewOf(request, candidate, time) })),
    );
    const refusals = (decisions.length > 0 ? await this.source.apply(decisions) : []).values();
    const results = requests.map(({ id, item }, at): DecisionResult => {
      const [first] = item.candidates;
      const own = open[at] ?? [];
      const earlier = first && own.length === 0 ? this.decisionOn(first) : undefined;
      if (first && earlier && earlier.id !== id)
        return { applied: [], refused: [{ ...decidedBy(earlier), candidate: first }] };
      const outcomes = own.map(() => refusals.next().value);
      if (!outcomes.some(Boolean)) return { applied: own, refused: [] };
      return {
        applied: own.filter((_, index) => !outcomes[index]),
        refused: own.flatMap((candidate, index) => (outcomes[index] ? { ...outcomes[index], candidate } : [])),
      };
    });
    await this.refresh();
    return results;
  }

  /** Undoes the decision `decision`, on each of its records. */
  async takeBack(decision: string, id: string): Promise<Refusal | undefined> {
    const made = this.decisions.filter((one) => one.id === decision);
    if (made.length === 0) return stale("That decision was never stored, or another has replaced it.");
    const open = made.filter(({ taken_back }) => !taken_back);
    const refusals = await this.source.takeBack(open, { id, reviewer: this.reviewer, time: this.source.now() });
    await this.refresh();
    return refusals.find(Boolean);
  }

  private reviewOf(
    { id, item, value, audit, population, reviewer = this.reviewer }: DecisionRequest,
    { rule, textHash, answer, isHeld, hasEvidence }: ReviewCandidate,
    time: string,
  ): Review {
    const { model, definition, confidence } = answer;
    const forAudit = audit && { was_written: !isHeld, has_evidence: hasEvidence ?? Boolean(answer.evidence?.length) };
    return {
      id,
      reviewer,
      time,
      property: rule.name,
      text_hash: textHash,
      audit,
      ...(audit && { draw: item.draw, learner_hash: learnerHash(recordText(item.inputs ?? [], this.source.guidance)) }),
      ...(population && this.source.population && { population }),
      ...verdictOn(this.propertyNamed(rule.name) as EditedProperty, answer.value, value),
      answer: { value: answer.value, model, definition, confidence, ...forAudit },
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
    // A filtered array has room for 17.
    item.candidates = own.every(Boolean) ? candidates : candidates.filter((_, index) => own[index]);
    item.inputs = own.find(Boolean) ?? [];
  }
}

/** The first wanted items whose text and value have not changed since they were answered. */
export async function firstCurrent(
  decisionLog: DecisionLog,
  items: Item[],
  limit: number,
  isWanted: (item: Item) => boolean,
): Promise<Item[]> {
  const found: Item[] = [];
  for (let next = 0, step = limit; found.length < limit && next < items.length; step *= 2) {
    const part: Item[] = [];
    while (part.length < Math.min(step, ITEMS_PER_READ) && next < items.length) {
      const item = items[next++] as Item;
      if (isWanted(item)) part.push(item);
    }
    await readTexts(decisionLog.source, part);
    found.push(...part.filter(isWanted));
  }
  return found.slice(0, limit);
}
