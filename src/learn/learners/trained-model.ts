import { extended } from "../../base/data.js";
import { Classifier } from "./classifier.js";
import { Vocabulary } from "./features.js";
import { Likeness } from "./likeness.js";
import { TextIndex } from "./neighbours.js";
import { pack, unpack } from "./pack.js";
import { sameTextAnswer } from "./same-text.js";
import { type StoredAnswer, type StoredGroup, type StoredModel, type StoredProperty, usableLabels } from "./stored.js";
import { Tagger } from "./tagger.js";
import { Templates } from "./templates.js";
import { templateHash, textHash } from "./text.js";
import type { Answer, HeldOut, Learner, LearnerAnswer, Method, Obstacle, Reasons, Shape, Value } from "./types.js";
import { agree, hashed, type Vote, valueKey, votesOf } from "./values.js";

const MOST_ALTERNATIVES = 3;

/** The learners of one Dataset's properties. */
export class TrainedModel {
  readonly properties: ReadonlyMap<string, PropertyModel>;

  constructor(
    readonly stored: StoredModel,
    readonly vocabulary = stored.vocabulary && new Vocabulary(stored.vocabulary),
  ) {
    const index = new TextIndex(stored.index);
    const learnerOf = ({ model }: StoredProperty): Learner | undefined =>
      model && ("moves" in model ? new Tagger(model) : new Classifier(model, vocabulary as Vocabulary));
    this.properties = new Map(
      stored.properties.map((own) => [own.name, new PropertyModel(own, stored.texts, index, learnerOf(own))]),
    );
  }

  /** Undefined for bytes that are damaged or of another format. */
  static load(bytes: Uint8Array): TrainedModel | undefined {
    const stored = unpack<StoredModel>(bytes);
    return stored && new TrainedModel(stored);
  }

  /** A tagger's held-out answers are parts of the texts, so only their hashes are saved. */
  save(): Uint8Array {
    const properties = this.stored.properties.map((property): StoredProperty => {
      if (!property.approach.method?.startsWith("span")) return property;
      const hide = (answer?: StoredAnswer): StoredAnswer | undefined =>
        answer && [hashed(property.shape, answer[0]), answer[1]];
      const groups = property.groups.map((one) => ({ ...one, unseen: hide(one.unseen), matched: hide(one.matched) }));
      return { ...property, groups };
    });
    return pack({ ...this.stored, properties });
  }
}

/** A training example that is like some text. */
export interface Neighbour {
  id: string;
  textHash: string;
  value: Value;
  /** From 0 to 1. */
  similarity: number;
}

/** Leaves out a record, every repeat of a text, or every text with the template of one. */
export type Exclusion = { id?: string; text?: string; templateOf?: string };

/** `votes` is empty where every label is unfit. */
type Group = StoredGroup & { hash: string; votes: Vote[] };

export class PropertyModel {
  readonly shape: Shape;
  readonly method: Method | undefined;
  readonly obstacle: Obstacle | undefined;
  readonly counts: { examples: number; texts: number };
  /** By the hash of their text. */
  private readonly groups = new Map<string, Group>();
  /** Empty where matches to a template were not measured. */
  private readonly templates: Templates;
  private readonly likeness: Likeness;

  constructor(
    { shape, approach, groups, usual, names }: StoredProperty,
    private readonly hashes: string[],
    private readonly index: TextIndex,
    readonly learner: Learner | undefined,
  ) {
    this.shape = shape;
    this.method = approach.method;
    this.obstacle = approach.obstacle;
    this.likeness = new Likeness(index, { usual, names });
    this.templates = new Templates(shape);
    const measuresMatches = groups.some(({ matched }) => matched);
    this.counts = { examples: 0, texts: 0 };
    for (const group of groups) {
      const [hash, labels] = [hashes[group.text] as string, usableLabels(group)];
      const votes = votesOf(shape, labels);
      this.groups.set(hash, extended(group, { hash, votes }));
      if (measuresMatches && votes[0]) this.templates.add(group.template, votes[0].value);
      this.counts.examples += labels.length;
      this.counts.texts += Number(labels.length > 0);
    }
  }

  /** Undefined where there is no learner, and people have not coded this text alike. */
  answer(text: string, hash = textHash(text)): Answer | undefined {
    const group = this.groups.get(hash);
    if (!group) return this.answerToNew(text);
    const same = sameTextAnswer(this.shape, group.votes, this.answerOf(group.unseen));
    // People disagree on this text, and the learner was trained on one side: its score would flatter.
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

  /** One example of each of the most similar texts. */
  nearest(text: string, count: number, without: Exclusion = {}): Neighbour[] {
    const template = without.templateOf === undefined ? undefined : templateHash(without.templateOf);
    const unwanted = without.text === undefined ? undefined : textHash(without.text);
    const groupAt = (row: number): Group | undefined => this.groups.get(this.hashes[row] as string);
    const isWanted = (row: number): boolean => {
      const group = groupAt(row);
      if (!group?.votes.length || group.hash === unwanted || group.template === template) return false;
      return group.examples.every(([id]) => id !== without.id);
    };
    return this.index.nearest(text, count, isWanted).flatMap(({ row, similarity }) => {
      const group = groupAt(row) as Group;
      const usual = this.usualIn(group);
      return usual ? { id: usual[0], textHash: group.hash, value: usual[1], similarity } : [];
    });
  }

  /** The ids that `nearest` can give. */
  exampleIds(): string[] {
    return [...this.groups.values()].flatMap((group) => this.usualIn(group)?.[0] ?? []);
  }

  /** The hashes of the texts that have a measuring example. */
  measuringTexts(): string[] {
    return [...this.groups.values()].flatMap(({ hash, examples }) =>
      examples.some(([, , measures]) => measures) ? hash : [],
    );
  }

  /** One for each measuring example, or for `all`, in an order that looks random and changes little as labels come. */
  heldOut({ all } = { all: false }): HeldOut[] {
    return [...this.groups.values()].flatMap((group) => {
      const { examples, votes, hash, template } = group;
      const [unseen, sibling] = [this.answerOf(group.unseen), this.answerOf(group.matched)];
      const matched = sibling && this.templates.match(template, sibling, votes[0]?.value);
      const measuring = examples.filter(([, , measures]) => measures || all);
      return measuring.map(([id, label, , isUnfit], place) => {
        const own = isUnfit ? undefined : valueKey(this.shape, label);
        const others = votes.map((vote) => extended(vote, { count: vote.count - Number(vote.key === own) }));
        const same = sameTextAnswer(this.shape, others, unseen);
        return {
          id,
          textHash: hash,
          template,
          label,
          isUnfit,
          independent: place === 0,
          repeated: examples.length > 1,
          learner: this.judged(unseen, label),
          sameTemplate: this.judged(matched, label),
          sameText: this.judged(same, label),
        };
      });
    });
  }

  private judged<T extends Answer>(answer: T | undefined, label: Value): (T & { right: boolean }) | undefined {
    return answer && extended(answer, { right: agree(this.shape, answer.value, label) });
  }

  private answerToNew(text: string): LearnerAnswer | undefined {
    if (!this.learner) return undefined;
    const answer = this.likeness.judge(text, this.learner.answer(text));
    if (answer.value === null && answer.score === 0) return answer;
    return this.templates.isEmpty ? answer : (this.templates.match(templateHash(text), answer) ?? answer);
  }

  private usualIn({ examples, votes }: Group): Group["examples"][number] | undefined {
    return examples.find(([, value, , isUnfit]) => !isUnfit && valueKey(this.shape, value) === votes[0]?.key);
  }

  private answerOf(stored: StoredAnswer | undefined): LearnerAnswer | undefined {
    const source = this.learner instanceof Tagger ? "tagger" : "classifier";
    return stored && { source, value: stored[0], score: stored[1] };
  }
}
