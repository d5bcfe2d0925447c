import { Classifier, type ClassifierModel } from "./classifier.js";
import { Vocabulary } from "./features.js";
import { TextIndex } from "./neighbours.js";
import { pack, unpack } from "./pack.js";
import { sameTextAnswer } from "./same-text.js";
import { type Group, groupsOf, type StoredLearner, type StoredProperty, teaches, unfitCount } from "./stored.js";
import { Tagger } from "./tagger.js";
import { textKey } from "./text.js";
import type {
  Answer,
  Example,
  HeldOut,
  Learner,
  LearnerAnswer,
  Method,
  Obstacle,
  Reasons,
  Shape,
  Value,
} from "./types.js";
import { agree, valueKey } from "./values.js";

const MOST_ALTERNATIVES = 3;

/** What was learned about the properties of one set of records. */
export class TrainedModel {
  readonly properties: ReadonlyMap<string, PropertyModel>;

  constructor(private readonly stored: StoredLearner) {
    const vocabulary = stored.vocabulary && new Vocabulary(stored.vocabulary.rarities, stored.vocabulary.texts);
    const learnerOf = ({ model }: StoredProperty): Learner | undefined => {
      if (!model) return undefined;
      return "moves" in model ? new Tagger(model) : new Classifier(model as ClassifierModel, vocabulary as Vocabulary);
    };
    this.properties = new Map(
      stored.properties.map((own) => [own.name, new PropertyModel(own, groupsOf(stored, own), learnerOf(own))]),
    );
  }

  /** Undefined for bytes that are damaged, of another format, or from teaching that has not ended: teach again. */
  static load(bytes: Uint8Array): TrainedModel | undefined {
    const stored = unpack<StoredLearner>(bytes);
    return stored?.properties.every(({ model, approach }) => model ?? approach?.obstacle)
      ? new TrainedModel(stored)
      : undefined;
  }

  save(): Uint8Array {
    return pack(this.stored);
  }
}

export interface Neighbour extends Example {
  /** From 0 to 1. */
  similarity: number;
}

export class PropertyModel {
  readonly shape: Shape;
  readonly method: Method | undefined;
  readonly obstacle: Obstacle | undefined;
  readonly counts: { examples: number; texts: number };
  private readonly rows: Map<string, number>;
  private index?: TextIndex;

  constructor(
    private readonly stored: StoredProperty,
    private readonly groups: Group[],
    private readonly learner: Learner | undefined,
  ) {
    this.shape = stored.shape;
    this.method = stored.approach?.method;
    this.obstacle = stored.approach?.obstacle;
    this.counts = { examples: stored.examples.length - unfitCount(stored), texts: groups.filter(teaches).length };
    this.rows = new Map(groups.map(({ key }, row) => [key, row]));
  }

  /** Undefined where there is no learner, and people have not coded this text alike. */
  answer(text: string): Answer | undefined {
    const row = this.rows.get(textKey(text));
    if (row === undefined) return this.learner?.answer(text);
    const same = sameTextAnswer(this.shape, (this.groups[row] as Group).votes, this.unseen(row));
    // People disagree on this text, and the learner was taught one side: its score would flatter.
    return same ?? (this.learner && { ...this.learner.answer(text), score: 0 });
  }

  /** Apart from the answer, since not every caller wants it. Few want the alternatives, which wait until read. */
  reasons(text: string, value: Value): Reasons {
    const { learner } = this;
    return {
      evidence: learner?.evidence(text, value) ?? [],
      get alternatives() {
        return learner?.alternatives(text, value).slice(0, MOST_ALTERNATIVES) ?? [];
      },
    };
  }

  /** One example of each of the most similar texts. `without` leaves out a record, and every repeat of a text. */
  nearest(text: string, count: number, without: { id?: string; text?: string } = {}): Neighbour[] {
    this.index ??= new TextIndex(this.groups.map((group) => group.text));
    const unwanted = without.text === undefined ? undefined : textKey(without.text);
    const isWanted = (row: number): boolean => {
      const group = this.groups[row] as Group;
      return teaches(group) && group.key !== unwanted && group.examples.every(({ id }) => id !== without.id);
    };
    return this.index.nearest(text, count, isWanted).map(({ row, similarity }) => {
      const { examples, value } = this.groups[row] as Group;
      const usual = examples.find((example) => !example.isUnfit && agree(this.shape, example.value, value));
      return { ...(usual as Example), similarity };
    });
  }

  /** One for each measuring example, in an order that looks random and changes little when labels are added. */
  heldOut(): HeldOut[] {
    return this.groups.flatMap(({ examples, votes }, row) => {
      const unseen = this.unseen(row);
      const measuring = examples.filter(({ measures }) => measures);
      return measuring.map(({ id, text, value: label, isUnfit }, place) => {
        const own = isUnfit ? undefined : valueKey(this.shape, label);
        const others = votes.map((vote) => ({ ...vote, count: vote.count - Number(vote.key === own) }));
        const same = sameTextAnswer(this.shape, others, unseen);
        return {
          ...{ id, text, label, isUnfit, independent: place === 0, repeated: examples.length > 1 },
          learner: unseen && { ...unseen, right: agree(this.shape, unseen.value, label) },
          sameText: same && { ...same, right: agree(this.shape, same.value, label) },
        };
      });
    });
  }

  private unseen(row: number): LearnerAnswer | undefined {
    const answer = this.stored.unseen[row];
    const source = this.learner instanceof Tagger ? "tagger" : "classifier";
    return answer ? { source, value: answer[0], score: answer[1] } : undefined;
  }
}
