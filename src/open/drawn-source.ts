import { isoTime, systemClock } from "../base/clock.js";
import { lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import {
  type CandidateReview,
  decidedBy,
  type Refusal,
  type ReviewCandidate,
  type ReviewedProperty,
  type ReviewSource,
  type StoredDecision,
} from "../dataset/review.js";
import type { Review, Signature } from "../extract/merge/review.js";
import type { Guidance, Input } from "../extract/values/types.js";
import type { DecisionsFile, TableFile } from "../table/store/decisions-file.js";
import { standingIn } from "../table/store/reviews.js";

/** The stored decisions, as last read, and the way to change them. */
export interface Decisions {
  /** The file that is being reviewed. */
  input: TableFile;
  all(): Review[];
  change<T>(use: (file: DecisionsFile) => T): Promise<T>;
}

/**
 * The source of a queue whose items are drawn already, and have their texts. A decision is about a text, so it holds
 * whatever the learner has come to suggest since.
 */
export class DrawnSource implements ReviewSource {
  constructor(
    readonly id: string,
    readonly title: string,
    readonly properties: ReviewedProperty[],
    readonly guidance: Guidance,
    private readonly stored: Decisions,
    private readonly drawnFrom: string | undefined,
  ) {}

  async candidates(): Promise<ReviewCandidate[]> {
    return [];
  }

  async amounts(): Promise<Json[][]> {
    return [];
  }

  async texts(): Promise<Input[][]> {
    return [];
  }

  async decisions(): Promise<StoredDecision[]> {
    return this.stored.all().map((review) => ({ ...review, record: review.text_hash }));
  }

  apply(decisions: CandidateReview[]): Promise<(Refusal | undefined)[]> {
    return this.stored.change((file) => {
      const standing = standingIn(file.all());
      const rivals = decisions.map(({ review }) => lookUp(standing.get(review.text_hash), review.property));
      const accepted = decisions.filter((_, at) => !rivals[at]).map(({ review }) => review);
      file.put(accepted.map((review) => ({ ...review, population: this.drawnFrom })));
      file.noteTexts({ file: this.stored.input, keys: accepted.map(({ text_hash }) => text_hash) });
      return rivals.map((rival, at) => (rival && rival.id !== decisions[at]?.review.id ? decidedBy(rival) : undefined));
    });
  }

  async takeBack(decisions: StoredDecision[], by: Signature): Promise<undefined[]> {
    await this.stored.change((file) => file.put(decisions.map(({ record, ...one }) => ({ ...one, taken_back: by }))));
    return decisions.map(() => undefined);
  }

  now(): string {
    return isoTime(systemClock.now());
  }
}
