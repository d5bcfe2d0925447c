import { extended, lookUp } from "../../base/data.js";
import { DigestIndex, fingerprint } from "../../base/digest-index.js";
import type { Json } from "../../base/json.js";
import type {
  FoundValue,
  LabelCounts,
  LabelledRecord,
  Learnable,
  TrainingData,
  UnfitLabel,
} from "../../dataset/training/data.js";
import { isEmpty } from "../../extract/merge/compare.js";
import { recordText } from "../../extract/prompt/build.js";
import type { Guidance } from "../../extract/values/types.js";
import { pack, unpack } from "../learners/pack.js";
import type { TrainingSet } from "../learners/types.js";
import { classNamesOf } from "./names.js";
import { readLabel, saysNothing, shapeOf, unfitLabel } from "./read.js";
import { LABEL_CAP, LabelSample, type SampleState } from "./sample.js";

const UNFIT_LISTED = 5;

type Saved = { known: Uint8Array; counts: Record<string, LabelCounts>; samples: Record<string, SampleState> };

const keyOf = (property: string, id: string): string => `${property}\n${id}`;
/** Marks a record whose value is no label, such as "N/A". */
const blankKeyOf = (property: string, id: string): string => `\n${keyOf(property, id)}`;

/** Turns records into training sets, in bounded memory. It alone decides which values train, and which also measure. */
export class LabelCollector {
  /** By property name. */
  readonly counts: Record<string, LabelCounts>;
  readonly unfit = new Map<string, UnfitLabel[]>();
  /** For each record and property, a fingerprint of its text and label. */
  private readonly known: DigestIndex;
  private readonly samples: Map<string, LabelSample>;

  constructor(
    private readonly learnables: Learnable[],
    private readonly guidance: Guidance,
    saved?: Saved,
  ) {
    const names = learnables.map(({ rule }) => rule.name);
    this.counts =
      saved?.counts ??
      Object.fromEntries(names.map((name) => [name, { coded: 0, corrected: 0, unfit: 0, untraced: 0 }]));
    this.known = saved ? DigestIndex.load(saved.known) : new DigestIndex();
    this.samples = new Map(names.map((name) => [name, new LabelSample(LABEL_CAP, lookUp(saved?.samples, name))]));
  }

  /** Undefined for bytes that are missing or damaged. */
  static load(learnables: Learnable[], guidance: Guidance, bytes: Uint8Array | undefined): LabelCollector | undefined {
    const saved = bytes && unpack<Saved>(bytes);
    return saved && new LabelCollector(learnables, guidance, saved);
  }

  /** Holds no text. Without the samples it can still tell what `isNew`. */
  save({ withSamples }: { withSamples: boolean }): Uint8Array {
    const samples = withSamples ? [...this.samples].map(([name, sample]) => [name, sample.state()]) : [];
    return pack({ known: this.known.save(), counts: this.counts, samples: Object.fromEntries(samples) });
  }

  /** A record may come twice, and counts once. */
  add(record: LabelledRecord): void {
    const { id, recency } = record;
    for (const { learnable, found, text, key, print } of this.chosenIn(record)) {
      const { name } = learnable.rule;
      const isFirst = this.known.get(key) === undefined;
      if (!isFirst && found.author === "decision") continue;
      this.known.set(key, print);
      const { kind, label, problem } = this.read(found, learnable);
      if (!label) this.known.set(blankKeyOf(name, id), 1);
      if (label && text)
        this.samples.get(name)?.add({ id, text, recency, ...label, measures: found.author === "label" });
      if (!isFirst || !kind || (!text && kind !== "untraced")) continue;
      (lookUp(this.counts, name) as LabelCounts)[kind]++;
      const listed = this.unfit.get(name) ?? [];
      if (problem && listed.length < UNFIT_LISTED) this.unfit.set(name, [...listed, { id, problem }]);
    }
  }

  /** Whether the record has a label or a labelled text other than the one that was added. */
  isNew(record: LabelledRecord): boolean {
    return this.chosenIn(record).some(({ key, print }) => this.known.get(key) !== print);
  }

  isCoded(property: string, id: string): boolean {
    return this.known.get(keyOf(property, id)) !== undefined && this.known.get(blankKeyOf(property, id)) === undefined;
  }

  has(id: string): boolean {
    return this.learnables.some(({ rule }) => this.known.get(keyOf(rule.name, id)) !== undefined);
  }

  /** Examples that came from a saved state have an empty text. */
  trainingSets(): TrainingSet[] {
    return this.learnables.map(({ rule: { name }, field }) => ({
      name,
      shape: shapeOf(field),
      names: classNamesOf(field),
      examples: this.samples.get(name)?.chosen() ?? [],
    }));
  }

  private chosenIn({ id, inputs, textHash, values }: LabelledRecord) {
    const text = recordText(inputs, this.guidance);
    return this.learnables.flatMap((learnable) => {
      const { name } = learnable.rule;
      const found = strongest(values.filter(({ property }) => property === name));
      if (!found) return [];
      const print = fingerprint(JSON.stringify([textHash ?? text, found.value, found.author]));
      return { learnable, found, text, key: keyOf(name, id), print };
    });
  }

  private read(
    { value, author, isParsed, problem }: FoundValue,
    learnable: Learnable,
  ): { kind?: keyof LabelCounts; label?: { value: Json; isUnfit?: true }; problem?: string } {
    if (author === "unknown") return { kind: "untraced" };
    const conventions = isParsed ? extended(this.guidance, { decimalSeparator: "." as const }) : this.guidance;
    const label = problem === undefined ? readLabel(value, learnable, conventions) : { problem };
    if (author === "decision") return "value" in label ? { label } : {};
    if ("problem" in label) return { kind: "unfit", label: unfitLabel(value), problem: label.problem };
    // A placeholder such as "N/A" is as good as blank.
    if (isEmpty(label.value) && saysNothing(value)) return {};
    return { kind: author === "label" ? "coded" : "corrected", label };
  }
}

/** A person's value in `learnFrom` outranks a correction in the target, and both outrank a review decision. */
function strongest(values: FoundValue[]): FoundValue | undefined {
  return (
    values.find(({ author, isInLearnFrom }) => isInLearnFrom && (author === "label" || author === "correction")) ??
    values.find(({ author }) => author === "correction") ??
    values.find(({ author }) => author === "decision") ??
    values.find(({ author, isInLearnFrom }) => isInLearnFrom && author === "unknown")
  );
}

/** All of a Dataset's labels, as they would train now. */
export async function collectLabels(
  data: Pick<TrainingData, "learnables" | "labelled">,
  { guidance }: { guidance: Guidance },
): Promise<LabelCollector> {
  const collector = new LabelCollector(await data.learnables(), guidance);
  for await (const { records } of data.labelled()) for (const record of records) collector.add(record);
  return collector;
}
