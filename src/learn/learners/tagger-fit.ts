import { beliefsOf, moveAt, TAGS } from "./chain.js";
import { CLUES, cluesOf } from "./clues.js";
import { shuffle } from "./random.js";
import { pathOf, spansOfLabel } from "./spans.js";
import type { TaggerModel } from "./tagger.js";
import { tokensOf } from "./text.js";
import type { Steps, Value } from "./types.js";
import { itemsOf, votesOf } from "./values.js";
import { columnsOf, weightsOf } from "./weights.js";

const RATE = 0.2;
const PASSES = { least: 3, most: 15 };
/** Few labels are gone through more often than many. */
const TOKENS_PER_FIT = 1_000_000;
const TOKENS_PER_STEP = 5000;
const LEAST_WEIGHT = 0.02;

export interface Tagged {
  clues: Int32Array;
  path: Uint8Array;
  label: Value;
}

export function taggerBuckets(texts: readonly string[]): number {
  const characters = texts.reduce((sum, text) => sum + text.length, 1);
  return 2 ** Math.min(20, Math.max(14, Math.ceil(Math.log2(characters * 16))));
}

/** Undefined where the label does not stand in the text. */
export function tagged(text: string, label: Value, buckets: number): Tagged | undefined {
  const tokens = tokensOf(text);
  const spans = spansOfLabel(tokens, label);
  return spans && { clues: cluesOf(text, tokens, buckets), path: pathOf(spans, tokens.length), label };
}

/** Weights that descend a gradient, each at its own pace (AdaGrad). */
class Descent {
  readonly weights: Float32Array;
  private readonly squares: Float32Array;

  constructor(size: number) {
    this.weights = new Float32Array(size);
    this.squares = new Float32Array(size);
  }

  step(index: number, slope: number): void {
    (this.squares[index] as number) += slope * slope;
    (this.weights[index] as number) -= (RATE * slope) / Math.sqrt((this.squares[index] as number) + 0.01);
  }
}

/** Clues that fewer than `minTexts` texts have get no weight. */
export function* fitTagger(
  method: TaggerModel["method"],
  texts: readonly Tagged[],
  buckets: number,
  minTexts: number,
): Steps<TaggerModel> {
  const [tags, moves] = [new Descent(buckets * TAGS), new Descent(TAGS * TAGS)];
  const tokens = texts.reduce((sum, { path }) => sum + path.length, 1);
  const passes = Math.max(PASSES.least, Math.min(PASSES.most, Math.round(TOKENS_PER_FIT / tokens)));
  const rows = Int32Array.from(texts.keys());
  let sinceStep = 0;
  for (let pass = 0; pass < passes; pass++) {
    shuffle(rows, pass);
    for (const row of rows) {
      const text = texts[row] as Tagged;
      learn(text, tags, moves);
      sinceStep = (sinceStep + text.path.length) % TOKENS_PER_STEP;
      if (sinceStep < text.path.length) yield;
    }
  }
  if (minTexts > 1) dropRareClues(tags.weights, texts, minTexts);
  const columns = columnsOf(tags.weights, TAGS, LEAST_WEIGHT);
  const labels = texts.flatMap(({ label }) => itemsOf(label));
  const spellings = votesOf("text", labels).map(({ value }) => value as string);
  return { method, moves: [...moves.weights], spellings, ...weightsOf(columns, buckets) };
}

function dropRareClues(weights: Float32Array, texts: readonly Tagged[], minTexts: number): void {
  const textsWith = new Int32Array(weights.length / TAGS);
  for (const { clues } of texts) for (const bucket of new Set(clues)) (textsWith[bucket] as number)++;
  textsWith.forEach((count, bucket) => {
    if (count < minTexts) weights.fill(0, bucket * TAGS, (bucket + 1) * TAGS);
  });
}

function learn({ clues, path }: Tagged, tags: Descent, moves: Descent): void {
  const scores = new Float64Array(path.length * TAGS);
  for (let at = 0; at < clues.length; at++) {
    const from = (clues[at] as number) * TAGS;
    const to = Math.floor(at / CLUES) * TAGS;
    for (let tag = 0; tag < TAGS; tag++) (scores[to + tag] as number) += tags.weights[from + tag] as number;
  }
  const slopes = beliefsOf(scores, moves.weights);
  for (let token = 0; token <= path.length; token++) (slopes.moves[moveAt(path, token)] as number)--;
  for (let move = 0; move < TAGS * TAGS; move++) moves.step(move, slopes.moves[move] as number);
  for (let place = 0; place < scores.length; place++) {
    const token = Math.floor(place / TAGS);
    const tag = place % TAGS;
    const slope = (slopes.tags[place] as number) - Number(path[token] === tag);
    if (Math.abs(slope) < 0.002) continue;
    for (let at = token * CLUES; at < (token + 1) * CLUES; at++) {
      tags.step((clues[at] as number) * TAGS + tag, slope);
    }
  }
}
