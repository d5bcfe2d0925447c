import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { recordText } from "../../extract/prompt/build.js";
import type { Guidance, Input } from "../../extract/values/types.js";
import { type Example, LabelSample } from "../../learn/index.js";
import { readLabel, unfitLabel } from "../../learn/labels/read.js";
import type { AskedRule } from "../asking.js";

/** People's labels, by the name of their rule. */
export type Coded = Map<string, readonly Example[]>;

export interface TeachingRecord {
  id: string;
  inputs: Input[];
  labels: Record<string, Json[]>;
}

/** Later records count as more recent. */
export function codedOf(records: Iterable<TeachingRecord>, learnables: AskedRule[], guidance: Guidance): Coded {
  const samples = new Map(learnables.map((learnable) => [learnable, new LabelSample()]));
  let recency = 0;
  for (const { id, inputs, labels } of records) {
    const text = recordText(inputs, guidance);
    for (const [learnable, sample] of samples) {
      const items = lookUp(labels, learnable.name);
      if (!text || !items) continue;
      const reading = readLabel(items, learnable, guidance);
      const label = "value" in reading ? reading : unfitLabel(items);
      if (label) sample.add({ id, text, ...label, measures: true, recency: recency++ });
    }
  }
  return new Map([...samples].map(([{ rule }, sample]) => [rule.name, sample.chosen()]));
}
