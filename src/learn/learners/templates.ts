import type { LearnerAnswer, Shape, Value } from "./types.js";
import { valueKey } from "./values.js";

/** Above any learner's own score. */
const AGREED = 10;

/** For each template, how many of its coded texts have each label. */
export class Templates {
  private readonly labels = new Map<string, { total: number; counts: Map<string, number> }>();

  constructor(private readonly shape: Shape) {}

  get isEmpty(): boolean {
    return this.labels.size === 0;
  }

  add(template: string, label: Value): void {
    const own = this.labels.get(template) ?? { total: 0, counts: new Map() };
    const key = valueKey(this.shape, label);
    this.labels.set(template, { total: own.total + 1, counts: own.counts.set(key, (own.counts.get(key) ?? 0) + 1) });
  }

  /**
   * The answer as a match to a template, whose held-out text had the label `without`. The learner gives the value, as
   * the digits may decide it. Where most of the template's texts agree, their vote is the score, which a new number
   * cannot lower.
   */
  match(template: string, answer: LearnerAnswer, without?: Value): LearnerAnswer | undefined {
    const own = this.labels.get(template);
    const key = valueKey(this.shape, answer.value);
    const total = (own?.total ?? 0) - Number(without !== undefined);
    if (total <= 0) return undefined;
    const count = (own?.counts.get(key) ?? 0) - Number(without !== undefined && valueKey(this.shape, without) === key);
    const lead = (2 * count - total) / (total + 1);
    return { ...answer, isTemplateMatch: true, score: lead > 0 && answer.score > 0 ? AGREED + lead : answer.score };
  }
}
