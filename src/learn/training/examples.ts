import type { Json } from "../../base/json.js";
import type { TrainingData } from "../../dataset/training/data.js";
import { recordText } from "../../extract/prompt/build.js";
import type { CodedRecord, Field, Guidance } from "../../extract/values/types.js";
import { textHash } from "../learners/text.js";
import type { Exclusion, TrainedModel } from "../learners/trained-model.js";
import type { TrainingSet } from "../learners/types.js";

const NEAREST = 5;
const MOST_READ_AHEAD = 1000;

/** Redacted texts by id. A record that is gone is absent. */
export type TextReader = (ids: string[]) => Promise<Map<string, string>>;

export function textReader(data: TrainingData, guidance: Guidance): TextReader {
  return async (ids) => new Map([...(await data.texts(ids))].map(([id, own]) => [id, recordText(own, guidance)]));
}

/** The texts of a trained model's examples, for the length of one run. The model itself has only their ids and hashes. */
export class Examples {
  private readonly texts = new Map<string, string | undefined>();
  private readonly wanted = new Set<string>();
  private reading = Promise.resolve();
  private readCount = 0;

  /** The texts in `sets` are at hand. Any other comes from `read`. */
  constructor(
    private readonly trained: TrainedModel,
    sets: readonly TrainingSet[],
    private readonly read?: TextReader,
  ) {
    for (const { examples } of sets) for (const { id, text } of examples) this.texts.set(id, text);
  }

  /** The coded records that are most like a text, nearest first, with their labels for these fields. */
  async similar(fields: Field[], text: string, without?: Exclusion): Promise<CodedRecord[]> {
    const neighbours = fields.flatMap(({ name }) =>
      (this.trained.properties.get(name)?.nearest(text, NEAREST, without) ?? []).map((own) => ({ ...own, name })),
    );
    const records = new Map<string, Record<string, Json>>();
    for (const { text, name, value } of await this.withTexts(neighbours.sort((a, b) => b.similarity - a.similarity))) {
      records.set(text, { ...records.get(text), [name]: value as Json });
    }
    return [...records].map(([text, values]) => ({ text, values }));
  }

  /** Leaves out an example whose record is gone, or has another text than the one that was trained on. */
  async withTexts<T extends { id: string; textHash: string }>(examples: T[]): Promise<(T & { text: string })[]> {
    const missing = examples.filter(({ id }) => !this.texts.has(id));
    if (missing.length > 0) {
      for (const { id } of missing) this.wanted.add(id);
      this.reading = this.reading.then(() => this.readWanted());
      await this.reading;
    }
    return examples.flatMap((example) => {
      const text = this.texts.get(example.id);
      return text !== undefined && textHash(text) === example.textHash ? [{ ...example, text }] : [];
    });
  }

  /** Reads as many again as it has read so far, so a short run reads few texts and a long one makes few requests. */
  private async readWanted(): Promise<void> {
    const ids = new Set([...this.wanted].filter((id) => !this.texts.has(id)));
    this.wanted.clear();
    if (!this.read || ids.size === 0) return;
    const size = ids.size + Math.min(this.readCount, MOST_READ_AHEAD);
    for (const property of this.trained.properties.values()) {
      for (const id of property.exampleIds()) if (ids.size < size && !this.texts.has(id)) ids.add(id);
    }
    const texts = await this.read([...ids]);
    for (const id of ids) this.texts.set(id, texts.get(id));
    this.readCount += ids.size;
  }
}
