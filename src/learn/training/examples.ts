import type { Json } from "../../base/json.js";
import type { CodedRecord, Field } from "../../extract/values/types.js";
import type { TrainedModel } from "../index.js";

const NEAREST = 5;

/** The coded records that are most like a text, nearest first, with their labels for these fields. */
export function similarRecords(
  learned: TrainedModel,
  fields: Field[],
  text: string,
  without?: { text: string },
): CodedRecord[] {
  const neighbours = fields.flatMap(
    ({ name }) =>
      learned.properties
        .get(name)
        ?.nearest(text, NEAREST, without)
        .map((own) => ({ ...own, name })) ?? [],
  );
  const records = new Map<string, Record<string, Json>>();
  for (const { text, name, value } of neighbours.sort((a, b) => b.similarity - a.similarity)) {
    records.set(text, { ...records.get(text), [name]: value as Json });
  }
  return [...records].map(([text, values]) => ({ text, values }));
}
