import type { PropertyConfig } from "../base/config/schema.js";
import type { Labelling, Matching, Sampling } from "./scoring/types.js";

/** What a user may say about an evaluation, as flags or as the library's options. */
export interface EvalSettings {
  sample?: number;
  seed: number;
  label?: [property: string, source: string][];
  blankIsNone?: string[];
  none?: string[];
  listedIn?: Labelling["listings"];
  textMatch: Matching["text"];
  tolerance?: number;
  misses: number;
}

/** A model on a CPU takes hours over a large sample. */
export const EVALUATION_SECONDS = 86_400;
export const MOST_SAMPLED = 1_000_000;
export const MOST_MISSES = 10_000;
export const EVAL_DEFAULTS = { seed: 1, textMatch: "words", misses: 10 } as const;

export function samplingOf(settings: EvalSettings): Sampling {
  const { label = [], blankIsNone = [], listedIn = [], none = [], tolerance = 0 } = settings;
  return {
    size: settings.sample,
    seed: settings.seed,
    labelling: {
      sources: new Map(label),
      blankIsNone: blankIsNone.includes("all") ? "all" : blankIsNone,
      listings: listedIn,
    },
    matching: { text: settings.textMatch, tolerance, noValue: none },
    misses: settings.misses,
  };
}

/** `--label` stands in for the `learnFrom` of a property that learns. */
export function learningFrom(properties: PropertyConfig[], { sources }: Labelling): PropertyConfig[] {
  return properties.map((each) => {
    const learns = each.learnFrom ?? each.minAccuracy !== undefined;
    return learns && sources.has(each.property) ? { ...each, learnFrom: sources.get(each.property) } : each;
  });
}
