// A learner abstains on a text that is unlike the coded ones. The weights here were fitted by logistic regression, to
// tell held-out coded texts from everyday sentences and from the texts of other data sets.
import { stemsOf, type TextIndex } from "./neighbours.js";
import { ABSTENTION, type ClassName, type LearnerAnswer } from "./types.js";

/** A text may be this strange, and more so if its words support the answer. */
const MOST_STRANGE = 1.05;
/** A tagger's answer has no support of its own. It is meant to find new words, so it gets some. */
const SUPPORT = { weight: 0.65, most: 1.25, tagger: 0.8 };
/** While labels are too few to tell what is usual, this much support stands in for a word of a name, as in a typo. */
const SUPPORT_WITHOUT_NAME = 0.35;
/** Of having more new words than usual, and fewer words in all. */
const WEIGHTS = { newWords: 1.7, brevity: 0.5 };
/** Added to two counts of words before they are compared, since a few words more or less are chance. */
const SPARE_WORDS = 4;
/** Few coded records lack many ordinary words, so the strangest of them set a limit too. From this many on, none does. */
const ENOUGH_RECORDS = 400;
/** So many coded texts show what is usual. */
const SAMPLE_SIZE = 300;

/** A coded text, how many texts of its template the index has, and how many records have those. */
export type Indexed = { text: string; copies: number; records: number };

/** A text's distinct words, bare numbers aside, those that no coded text has, and the weight of the others. */
type Words = { all: number; unknown: number; knownWeight: number };

/** The means of the coded texts, each held out. A text that is no stranger than `strangest` needs no support. */
export type Usual = Words & { strangest?: number };

export function usualWords(index: TextIndex, texts: Indexed[]): Usual {
  const sample = texts.slice(0, SAMPLE_SIZE).map(({ text, copies }) => wordsOf(index, text, copies));
  const mean = (key: keyof Words): number => sample.reduce((sum, words) => sum + words[key], 0) / sample.length || 0;
  const usual = { all: mean("all"), unknown: mean("unknown"), knownWeight: mean("knownWeight") };
  const total = texts.reduce((sum, { records }) => sum + records, 0);
  // A record whose template recurs is not strange.
  const single = sample.filter((_, row) => texts[row]?.records === 1).map((words) => strangenessOf(words, usual));
  const outliers = Math.floor(total * (total / ENOUGH_RECORDS) ** 2);
  return { ...usual, strangest: single.sort((a, b) => b - a)[outliers] };
}

export class Likeness {
  private readonly usual?: Usual;
  private readonly nameStems: Set<number>;

  constructor(
    private readonly index: TextIndex,
    { usual, names = [] }: { usual?: Usual; names?: readonly ClassName[] },
  ) {
    this.usual = usual;
    this.nameStems = new Set(names.flatMap(({ text }) => stemsOf(text)));
  }

  /** The answer, or an abstention. `copies` counts the texts in the index that its learner must not have seen. */
  judge(text: string, { support, ...answer }: LearnerAnswer, copies = 0): LearnerAnswer {
    return this.isAlike(text, copies, support) ? answer : { ...answer, ...ABSTENTION };
  }

  private isAlike(text: string, copies: number, support = SUPPORT.tagger): boolean {
    const { usual } = this;
    // A name may be all that a long text shares. The index cannot tell, as it has the other properties' names too.
    if (!usual) return support >= SUPPORT_WITHOUT_NAME || stemsOf(text).some((stem) => this.nameStems.has(stem));
    const words = wordsOf(this.index, text, copies);
    if (words.all === 0 && usual.all >= 1) return false;
    const strangeness = strangenessOf(words, usual);
    if (strangeness <= (usual.strangest ?? -1)) return true;
    const allowance = SUPPORT.weight * Math.max(0, Math.min(support, SUPPORT.most)) ** 2;
    return words.knownWeight > 0 && strangeness <= MOST_STRANGE + allowance;
  }
}

/** 0 for a usual text, and 1 or more for one with no known word. */
function strangenessOf(words: Words, usual: Words): number {
  const excess = (more: number, less: number): number =>
    Math.max(0, Math.log((more + SPARE_WORDS) / (less + SPARE_WORDS)));
  return (
    Math.max(0, 1 - (words.knownWeight / usual.knownWeight || 0)) +
    WEIGHTS.newWords * excess(words.unknown, usual.unknown) +
    WEIGHTS.brevity * excess(usual.all, words.all)
  );
}

/** Short words are common in any text, so a known word weighs by its length, and by how many coded texts have its stem. */
function wordsOf(index: TextIndex, text: string, copies: number): Words {
  const words = { all: 0, unknown: 0, knownWeight: 0 };
  for (const { word, texts, textsWithStem } of index.wordsIn(text)) {
    const isKnown = texts > copies;
    // Every order has a new number.
    if (!isKnown && /\p{Nd}/u.test(word)) continue;
    words.all += Number(/\p{L}/u.test(word));
    words.unknown += Number(!isKnown);
    words.knownWeight += word.length ** 2 * Math.log1p(Math.max(0, textsWithStem - copies));
  }
  return words;
}
