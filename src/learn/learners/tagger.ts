import { beliefsOf, bestPath, pathScore, TAGS } from "./chain.js";
import { CLUES, cluesOf } from "./clues.js";
import { pathOf, spansOfLabel, spansOfPath, type TokenRange } from "./spans.js";
import { type Token, textKey, tokensOf } from "./text.js";
import type { Learner, LearnerAnswer, Scored, Value } from "./types.js";
import { groupBy } from "./values.js";
import { addWeights, type Weights } from "./weights.js";

export interface TaggerModel extends Weights {
  method: "span" | "spans";
  moves: number[];
  /** How people write the texts that they have marked: "pump" for "PUMP", say. */
  spellings: string[];
}

/** Finds spans. An answer's score is the probability of its tags. */
export class Tagger implements Learner {
  private readonly spellings: Map<string, string>;

  constructor(private readonly model: TaggerModel) {
    this.spellings = new Map(model.spellings.map((spelling) => [textKey(spelling), spelling]));
  }

  answer(text: string): LearnerAnswer {
    const { found, scored } = this.read(text);
    const choices = this.model.method === "span" && found.length > 1 ? found.map((one) => [one]) : [found];
    const { value, score } = choices.map(scored).reduce((best, next) => (next.score > best.score ? next : best));
    return { source: "tagger", value, score };
  }

  evidence(text: string, value: Value): string[] {
    const tokens = tokensOf(text);
    return [...new Set(spansOfLabel(tokens, value)?.map((span) => quote(text, tokens, span)))];
  }

  /** The other spans that were found or, for a list, the list without one of them. */
  alternatives(text: string, value: Value): Scored[] {
    const { found, scored } = this.read(text);
    const hasRivals = this.model.method === "span" && found.length > 1;
    return found
      .map((one) => scored(hasRivals ? [one] : found.filter((other) => other !== one)))
      .filter((other) => other.value !== value)
      .sort((a, b) => b.score - a.score);
  }

  /** `found` has the places of each distinct text that is tagged. */
  private read(text: string) {
    const { method, moves, starts } = this.model;
    const tokens = tokensOf(text);
    const clues = cluesOf(text, tokens, starts.length - 1);
    const scores = new Float64Array(tokens.length * TAGS);
    for (let at = 0; at < clues.length; at++) {
      const token = Math.floor(at / CLUES);
      addWeights(this.model, clues[at] as number, 1, scores, token * TAGS);
    }
    const { logTotal } = beliefsOf(scores, moves);
    const spans = spansOfPath(bestPath(scores, moves));
    const found = [...groupBy(spans, (span) => textKey(quote(text, tokens, span)))];
    const scored = (kept: typeof found): Scored => {
      const items = kept.map(([key, [span]]) => this.spellings.get(key) ?? quote(text, tokens, span as TokenRange));
      const places = kept.flatMap(([, places]) => places);
      return {
        value: method === "span" || items.length === 0 ? (items[0] ?? null) : items,
        score: Math.exp(pathScore(pathOf(places, tokens.length), scores, moves) - logTotal) || 0,
      };
    };
    return { found, scored };
  }
}

function quote(text: string, tokens: readonly Token[], [first, last]: TokenRange): string {
  return text.slice(tokens[first]?.start, tokens[last]?.end);
}
