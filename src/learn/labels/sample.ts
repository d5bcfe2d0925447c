import { hashOf } from "../learners/random.js";
import type { Example } from "../learners/types.js";
import { groupBy, itemsOf, valueKey } from "../learners/values.js";

export interface Cap {
  labels: number;
  /** Of all their texts together. */
  characters: number;
}

export const LABEL_CAP: Cap = { labels: 20_000, characters: 5_000_000 };

/** How far into the cap each kind of label may reach, in this order. Recent labels fill the rest. */
const REACH = { corrections: 0.15, rare: 0.25 };
const RANDOM_SHARE = 0.5;
const KEPT_OF_A_RARE_CLASS = 25;
/** Labels pile up this far over the cap between two prunings. */
const SLACK = 1.5;

export interface DatedExample extends Example {
  /** Higher is more recent: a time, or a row's number. */
  recency: number;
  /** The length of a text that was left out, to be read again if the example is chosen. */
  length?: number;
}

/** Plain JSON. */
export interface SampleState {
  examples: DatedExample[];
  /** The examples whose id hashes under this are all still there: they are the random sample. */
  randomBelow: number;
}

/**
 * Chooses labels from a stream, in bounded memory. Over the cap, half are drawn at random, and only those measure.
 * The rest are corrections, rare classes and the most recent, which only train.
 */
export class LabelSample {
  private examples = new Map<string, DatedExample>();
  private characters = 0;
  private randomBelow: number;

  constructor(
    private readonly cap: Cap = LABEL_CAP,
    saved?: SampleState,
  ) {
    this.randomBelow = saved?.randomBelow ?? 2 ** 32;
    for (const example of saved?.examples ?? []) this.add(example);
  }

  /** It replaces an earlier example with the same id. */
  add(example: DatedExample): void {
    this.characters += sizeOf(example) - sizeOf(this.examples.get(example.id));
    this.examples.set(example.id, example);
    if (this.fullness() > SLACK) this.prune();
  }

  /** Without the texts, so that it can be stored. */
  state(): SampleState {
    const examples = this.withinCap().map((example) => ({ ...example, text: "", length: sizeOf(example) }));
    return { examples, randomBelow: this.randomBelow };
  }

  /** Those that came from a saved state have an empty text. */
  chosen(): Example[] {
    return this.withinCap().map(({ recency, length, ...example }) => ({
      ...example,
      measures: example.measures && lotOf(example.id) < this.randomBelow,
    }));
  }

  private withinCap(): DatedExample[] {
    if (this.fullness() > 1) this.prune();
    return [...this.examples.values()];
  }

  private fullness(labels = this.examples.size, characters = this.characters): number {
    return Math.max(labels / this.cap.labels, characters / this.cap.characters);
  }

  private prune(): void {
    const lots = [...this.examples.values()]
      .map((example) => ({ example, lot: lotOf(example.id) }))
      .sort((a, b) => a.lot - b.lot);
    const all = lots.map(({ example }) => example);
    const recent = all.toSorted((a, b) => b.recency - a.recency);
    const random = lots.flatMap(({ example, lot }) => (example.measures && lot < this.randomBelow ? example : []));
    this.examples = new Map();
    this.characters = 0;
    const firstLeft = this.keep(random, RANDOM_SHARE);
    if (firstLeft) this.randomBelow = lotOf(firstLeft.id);
    this.keep(
      recent.filter(({ measures }) => !measures),
      RANDOM_SHARE + REACH.corrections,
    );
    this.keep(rarestFirst(all), RANDOM_SHARE + REACH.rare);
    this.keep(recent, 1);
  }

  /** Keeps examples until the sample is this full, and returns the first that did not fit. */
  private keep(examples: readonly DatedExample[], fullness: number): DatedExample | undefined {
    for (const example of examples) {
      // A text that would take a tenth of the room by itself is passed over.
      if (this.examples.has(example.id) || sizeOf(example) > this.cap.characters / 10) continue;
      if (this.fullness(this.examples.size + 1, this.characters + sizeOf(example)) > fullness) return example;
      this.examples.set(example.id, example);
      this.characters += sizeOf(example);
    }
    return undefined;
  }
}

const sizeOf = (example?: DatedExample): number => example?.length ?? example?.text.length ?? 0;
const lotOf = (id: string): number => hashOf(id, 2);

/** The first example of each class, then the second of each, and so on. */
function rarestFirst(examples: readonly DatedExample[]): DatedExample[] {
  const members = examples.flatMap((example) => itemsOf(example.value).map((item) => ({ example, item })));
  const classes = [...groupBy(members, ({ item }) => valueKey("text", item)).values()].sort(
    (a, b) => a.length - b.length,
  );
  return Array.from({ length: KEPT_OF_A_RARE_CLASS }, (_, turn) =>
    classes.flatMap((alike) => alike[turn]?.example ?? []),
  ).flat();
}
