import { extend, HASH_START, hashOf, pairHash, scatter } from "./random.js";
import { type Token, tokensOf } from "./text.js";
import type { Steps } from "./types.js";

/** A text's TF-IDF weights. It lists the known features only, but unknown ones have taken their share of its length. */
export interface Vector {
  features: Int32Array;
  values: Float32Array;
  /** The share of the text, from 0 to 1, whose features other labelled texts have. */
  familiarity: number;
}

type Counts = Omit<Vector, "familiarity">;

const GRAM = { shortest: 3, longest: 5 };
const SPACE = 32;
/** Also keeps a hash a small integer, which arrays hold fastest. */
const EVEN = 0x3ffffffe;
/** The shares of a text's squared length that go to its words, and to its runs of characters. */
const SHARES = [0.35, 0.65];
/** A text has far fewer words than runs of characters, so each has about this much more of its length. */
const WORD_STRENGTH = 1.5;
/** Rarities are stored in a byte each. */
const RARITY_SCALE = 32;
/** A feature that more labelled texts have is common. */
const MOST_TEXTS_OF_RARE = 10;
const TEXTS_PER_STEP = 200;

/** The hashes of a text's features, in order. Those of token `t` stand before `ends[t]`. */
interface Reading {
  tokens: Token[];
  hashes: number[];
  ends: number[];
}

/** Words and pairs of words get even hashes; the runs of 3 to 5 characters inside a word get odd ones. */
function read(text: string): Reading {
  const tokens = tokensOf(text);
  const hashes: number[] = [];
  const ends: number[] = [];
  let previous = 0;
  for (const [at, { word, start: offset }] of tokens.entries()) {
    const hash = hashOf(word);
    // In a script without spaces each letter is a token, so runs of 2 and 3 characters go across tokens.
    for (let back = 1; back <= 2 && word.length === 1 && tokens[at - back]?.start === offset - back; back++) {
      hashes.push((hashOf(text.slice(offset - back, offset + 1)) & EVEN) | 1);
    }
    hashes.push(hash & EVEN);
    if (ends.length > 0) hashes.push(pairHash(previous, hash) & EVEN);
    previous = hash;
    for (let start = -1; start < word.length; start++) {
      let gram = extend(HASH_START, start < 0 ? SPACE : word.charCodeAt(start));
      for (let end = start + 1; end <= word.length && end < start + GRAM.longest; end++) {
        gram = extend(gram, end === word.length ? SPACE : word.charCodeAt(end));
        if (end - start + 1 >= GRAM.shortest) hashes.push((scatter(gram) & EVEN) | 1);
      }
    }
    ends.push(hashes.length);
  }
  return { tokens, hashes, ends };
}

/** A power of two that leaves most buckets empty, so that an unknown feature is seldom taken for a known one. */
function bucketsFor(texts: readonly string[]): number {
  const characters = texts.reduce((sum, text) => sum + text.length, 1);
  return 2 ** Math.min(22, Math.max(16, Math.ceil(Math.log2(characters * 64))));
}

export interface StoredVocabulary {
  /** A byte for each hash bucket, which is 0 where no text has the feature. */
  rarities: Uint8Array;
  texts: number;
  /** The buckets of texts that came later. They are numbered last, so that the other features keep their numbers. */
  added: Int32Array;
}

/** The features of the labelled texts, numbered from 0, and how rare each is. */
export class Vocabulary {
  readonly size: number;
  /** The features numbered under this are common. */
  readonly common: number;
  /** For each bucket, the feature's number above its rarity's byte, so that one read from memory gives both. */
  private readonly entries: Int32Array;
  /** The rarity of a feature that no text has, or just one. */
  private readonly unknown: number;
  private last?: { text: string; reading: Reading; vector: Vector };

  constructor(readonly stored: StoredVocabulary) {
    const { rarities, texts, added } = stored;
    this.entries = new Int32Array(rarities.length);
    this.unknown = rarity(1, texts);
    // The commonest come first, so that the weights which are read most stay in the processor's cache.
    const next = new Int32Array(257);
    for (let bucket = 0; bucket < rarities.length; bucket++) {
      if (rarities[bucket]) (next[(rarities[bucket] as number) + 1] as number)++;
    }
    for (let byte = 0; byte < 256; byte++) (next[byte + 1] as number) += next[byte] as number;
    this.size = next[256] as number;
    this.common = next[rarity(MOST_TEXTS_OF_RARE, texts)] as number;
    for (let bucket = 0; bucket < rarities.length; bucket++) {
      const byte = rarities[bucket] as number;
      if (byte) this.entries[bucket] = ((next[byte] as number)++ << 8) | byte;
    }
    for (const bucket of added) this.entries[bucket] = (this.size++ << 8) | this.unknown;
  }

  /** Features that fewer than `minTexts` texts have are left out. */
  static *of(texts: readonly string[], minTexts = 1): Steps<{ vocabulary: Vocabulary; vectors: Vector[] }> {
    const buckets = bucketsFor(texts);
    const textsWith = new Int32Array(buckets);
    const counted: Counts[] = [];
    for (const text of texts) {
      const vector = count(read(text), buckets);
      for (const bucket of vector.features) (textsWith[bucket] as number)++;
      if (counted.push(vector) % TEXTS_PER_STEP === 0) yield;
    }
    const rarities = new Uint8Array(buckets);
    for (let bucket = 0; bucket < rarities.length; bucket++) {
      const count = textsWith[bucket] as number;
      if (count >= minTexts) rarities[bucket] = rarity(count, texts.length);
    }
    const vocabulary = new Vocabulary({ rarities, texts: texts.length, added: new Int32Array() });
    const vectors: Vector[] = [];
    for (const vector of counted) if (vectors.push(vocabulary.weigh(vector, true)) % TEXTS_PER_STEP === 0) yield;
    return { vocabulary, vectors };
  }

  extendedBy(texts: readonly string[]): Vocabulary {
    const buckets = new Set(texts.flatMap((text) => [...count(read(text), this.entries.length).features]));
    const unknown = [...buckets].filter((bucket) => this.entries[bucket] === 0);
    return new Vocabulary({ ...this.stored, added: Int32Array.from([...this.stored.added, ...unknown]) });
  }

  vectorOf(text: string): Vector {
    return this.look(text).vector;
  }

  /** About how much each token adds to a sum with these weights, in proportion. */
  sharesOf(text: string, weightOf: (feature: number) => number): { tokens: Token[]; shares: Float64Array } {
    const { tokens, hashes, ends } = this.look(text).reading;
    const shares = new Float64Array(tokens.length);
    for (let at = 0, token = 0; at < hashes.length; at++) {
      if (at === ends[token]) token++;
      const bucket = (hashes[at] as number) & (this.entries.length - 1);
      const entry = this.entries[bucket] as number;
      const strength = (entry & 0xff) * (bucket & 1 ? 1 : WORD_STRENGTH);
      if (strength > 0) (shares[token] as number) += strength * weightOf(entry >> 8);
    }
    return { tokens, shares };
  }

  /** A record's properties and their evidence are asked for one after another, and share the counting. */
  private look(text: string): { reading: Reading; vector: Vector } {
    if (this.last?.text === text) return this.last;
    const reading = read(text);
    this.last = { text, reading, vector: this.weigh(count(reading, this.entries.length), false) };
    return this.last;
  }

  /** Turns buckets and counts into numbers and weights, in place. */
  private weigh({ features, values }: Counts, isLabelled: boolean): Vector {
    const { entries, unknown } = this;
    // A loop of its own lets the processor wait for many of these reads at once.
    const found = new Array<number>(features.length);
    for (let at = 0; at < features.length; at++) found[at] = entries[features[at] as number] as number;
    const squares = [0, 0];
    for (let at = 0; at < features.length; at++) {
      const times = values[at] as number;
      const value = (times === 1 ? 1 : 1 + Math.log(times)) * ((found[at] as number) & 0xff || unknown);
      values[at] = value;
      (squares[(features[at] as number) & 1] as number) += value * value;
    }
    const scales = squares.map((sum, kind) => Math.sqrt((SHARES[kind] as number) / sum));
    let known = 0;
    let familiarity = 0;
    for (let at = 0; at < features.length; at++) {
      const entry = found[at] as number;
      if (entry === 0) continue;
      const value = (values[at] as number) * (scales[(features[at] as number) & 1] as number);
      if (!isLabelled || (entry & 0xff) !== unknown) familiarity += value * value;
      values[known] = value;
      features[known++] = entry >> 8;
    }
    return { features: features.subarray(0, known), values: values.subarray(0, known), familiarity };
  }
}

/** The root of the usual inverse document frequency, since the classifier stresses telling features itself. */
function rarity(textsWith: number, texts: number): number {
  return Math.round(RARITY_SCALE * Math.sqrt(1 + Math.log((1 + texts) / (1 + textsWith))));
}

/** The buckets of a text's features, and how often each occurs. The table for it is small enough to stay in cache. */
function count({ hashes }: Reading, buckets: number): Counts {
  const mask = 2 ** Math.ceil(Math.log2(2 * hashes.length + 1)) - 1;
  const places = new Array<number>(mask + 1).fill(-1);
  const [features, times]: [number[], number[]] = [[], []];
  for (const hash of hashes) {
    const bucket = hash & (buckets - 1);
    let slot = (bucket >> 1) & mask;
    while (places[slot] !== -1 && features[places[slot] as number] !== bucket) slot = (slot + 1) & mask;
    if (places[slot] === -1) {
      places[slot] = features.push(bucket) - 1;
      times.push(1);
    } else (times[places[slot] as number] as number)++;
  }
  return { features: new Int32Array(features), values: new Float32Array(times) };
}
