import type { Json } from "../../base/json.js";
import type { LabelledRecord, TrainingData } from "../../dataset/training/data.js";
import { trainingStoreOver } from "../../dataset/training/store.js";
import type { Review } from "../../extract/merge/review.js";
import type { Plan } from "../../extract/plan/plan.js";
import type { TrainingSet } from "../../learn/index.js";

export interface Course {
  lessons: TrainingSet[];
  reviews: Review[];
  store: { get<T>(key: string): T | undefined; put(key: string, value: unknown): void };
  onProgress(label: string, done: number, total: number): void;
}

export function trainingDataOf({ lessons, reviews, store }: Omit<Course, "onProgress">, { rules }: Plan): TrainingData {
  const records = lessons.flatMap(({ name: property, examples }) =>
    examples.map(({ id, text, value, measures, isUnfit }, recency): LabelledRecord => {
      const found = { property, value: value as Json, isInLearnFrom: true, isParsed: true };
      const author = measures ? "label" : "correction";
      const values = [{ ...found, author, problem: isUnfit && "It does not fit." } as const];
      return { id, recency, inputs: [{ name: "", text }], values };
    }),
  );
  return {
    training: trainingStoreOver({ get: (key) => store.get(key), put: (...entry) => store.put(...entry), clear() {} }),
    learnables: async () => rules.filter(({ learning }) => learning).map((rule) => ({ rule, field: rule.field })),
    async *labelled() {
      yield { records };
    },
    texts: async () => new Map(records.map(({ id, inputs }) => [id, inputs])),
    decisions: async () => reviews,
    labelWarnings: () => [],
  };
}
