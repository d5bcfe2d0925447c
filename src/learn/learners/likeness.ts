// A learner abstains on a text that is unlike the coded ones. The fewer of its words they have, the more those must say.
import type { TextIndex } from "./neighbours.js";
import { isWord, tokensOf } from "./text.js";
import { ABSTENTION, type LearnerAnswer } from "./types.js";

/** The support that an answer needs, in a text with the usual share of known words and in the strangest text. */
const SUPPORT = { usual: 0.25, most: 1 };
/** Unknown words may be chance in a short text. Their share counts in full at `usual` words, and more up to `most`. */
const WORDS = { usual: 4, most: 30 };
/** A tagger's answer has no support, and it is meant to find new words, so this share of known ones is enough. */
const LEAST_SHARE = 0.15;
/** With this share of known words, and no less than is usual, a text may be vague but is not unlike the others. */
const AMPLE_SHARE = 0.85;
/** So many coded texts show what is usual. */
const SAMPLE_SIZE = 300;

/** A coded text, and how many texts of its template the index has. */
export type Indexed = { text: string; copies: number };

/** Nine in ten coded texts have this share of known words when they are held out, of those that have any. */
export function usualShareOf(index: TextIndex, texts: Indexed[]): number {
  const shares = texts.slice(0, SAMPLE_SIZE).map(({ text, copies }) => knownIn(index, text, copies).share);
  const known = shares.filter((share) => share > 0).sort((a, b) => a - b);
  return known[Math.floor(known.length / 10)] ?? 0;
}

export class Likeness {
  /** Without `usualShare`, labels are too few to tell, and a class's name may be all that a long text shares. */
  constructor(
    private readonly index: TextIndex,
    private readonly usualShare: number | undefined,
  ) {}

  /** The answer, or an abstention. `copies` counts the texts in the index that its learner must not have seen. */
  judge(text: string, { support, ...answer }: LearnerAnswer, copies = 0): LearnerAnswer {
    return this.isAlike(knownIn(this.index, text, copies), support) ? answer : { ...answer, ...ABSTENTION };
  }

  private isAlike({ share, words }: Known, support: number | undefined): boolean {
    if (share === 0 || !this.usualShare) return share > 0;
    if (support === undefined) return share >= LEAST_SHARE;
    if (words > 0 && share >= Math.max(this.usualShare, AMPLE_SHARE)) return true;
    const shortfall = (1 - share / this.usualShare) * Math.sqrt(Math.min(words, WORDS.most) / WORDS.usual);
    return support >= SUPPORT.most || (words > 0 && support >= SUPPORT.usual + shortfall);
  }
}

/** The share of a text's letters that are in known words, and how many words count, bare numbers aside. */
type Known = { share: number; words: number };

/** A word that few texts have is only partly known. An unknown one with digits is left out: every order has a new number. */
function knownIn(index: TextIndex, text: string, copies: number): Known {
  let [known, all, words] = [0, 0, 0];
  for (const { word } of tokensOf(text).filter(isWord)) {
    const [whole, stem] = index.textsWith(word).map((count) => Math.max(0, count - copies)) as [number, number];
    if (whole + stem === 0 && /\p{Nd}/u.test(word)) continue;
    known += (word.length * (whole + stem)) / (whole + stem + 1);
    all += word.length;
    words += Number(/\p{L}/u.test(word));
  }
  return { share: known / all || 0, words };
}
