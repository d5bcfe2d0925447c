// A learner abstains on a text that is unlike the coded ones. The fewer of its words they have, the more those must say.
import type { TextIndex } from "./neighbours.js";
import { ABSTENTION, type LearnerAnswer } from "./types.js";

/** The support that an answer needs, in a text with the usual share of known words and at most. A brief text needs more. */
const SUPPORT = { usual: 0.25, most: 1, brief: 0.5 };
/**
 * Unknown words may be chance in a short text. Their share counts in full at `usual` words, and more up to `most`.
 * Long coded texts know most everyday words, so it is also strange to have over `spare` fewer known words than they do.
 */
const WORDS = { usual: 4, most: 30, spare: 3 };
/** A tagger's answer has no support, and it is meant to find new words, so this share of known ones is enough. */
const LEAST_SHARE = 0.15;
/** Few coded records lack many ordinary words. The share of them that are outliers grows with their number, up to this. */
const FEW = { records: 1000, outliers: 1 / 3 };
/** So many coded texts show what is usual. */
const SAMPLE_SIZE = 300;

/** A coded text, how many texts of its template the index has, and how many records have those. */
export type Indexed = { text: string; copies: number; records: number };

/** The share of a text's letters that are in known words, and how many words are known and not, bare numbers aside. */
export type Familiarity = { share: number; known: number; unknown: number };

/** A text that is no stranger than `strangest` needs no support. */
export type Usual = Familiarity & { strangest?: Familiarity };

/** Held out, nine in ten coded texts reach this share, three in four this many known words, and half have no more unknown. */
export function usualFamiliarity(index: TextIndex, texts: Indexed[]): Usual {
  const all = texts.slice(0, SAMPLE_SIZE).map(({ text, copies }) => familiarityOf(index, text, copies));
  const some = all.filter(({ share }) => share > 0);
  const quantile = (key: keyof Familiarity, at: number): number => sorted(some, key)[Math.floor(some.length * at)] ?? 0;
  const usual = { share: quantile("share", 0.1), known: quantile("known", 0.25), unknown: quantile("unknown", 0.5) };
  return { ...usual, strangest: strangestOf(index, texts) };
}

/** The limits of the held-out coded records, outliers aside. A record whose template recurs is not strange. */
function strangestOf(index: TextIndex, texts: Indexed[]): Familiarity | undefined {
  const total = texts.reduce((sum, { records }) => sum + records, 0);
  const outliers = Math.floor(total * FEW.outliers * (total / FEW.records));
  const single = texts.filter(({ records }) => records === 1);
  if (total >= FEW.records || outliers >= single.length) return undefined;
  const all = single.map(({ text }) => familiarityOf(index, text, 1));
  const at = (key: keyof Familiarity, rank: number): number => sorted(all, key).at(rank) as number;
  return { share: at("share", outliers), known: at("known", outliers), unknown: at("unknown", -1 - outliers) };
}

const sorted = (all: Familiarity[], key: keyof Familiarity): number[] =>
  all.map((one) => one[key]).sort((a, b) => a - b);

export class Likeness {
  /** Without `usual`, labels are too few to tell, and a class's name may be all that a long text shares. */
  constructor(
    private readonly index: TextIndex,
    private readonly usual: Usual | undefined,
  ) {}

  /** The answer, or an abstention. `copies` counts the texts in the index that its learner must not have seen. */
  judge(text: string, { support, ...answer }: LearnerAnswer, copies = 0): LearnerAnswer {
    return this.isAlike(familiarityOf(this.index, text, copies), support) ? answer : { ...answer, ...ABSTENTION };
  }

  private isAlike({ share, known, unknown }: Familiarity, support: number | undefined): boolean {
    const { usual } = this;
    const strangest = support !== undefined && known + unknown > 0 && usual?.strangest;
    if (strangest && share >= strangest.share && known >= strangest.known && unknown <= strangest.unknown) return true;
    if (share === 0 || !usual?.share) return share > 0;
    if (support === undefined) return share >= LEAST_SHARE;
    // A usual text with at most one new word may be vague, but it is like the others.
    if (known >= Math.max(usual.known - 1, unknown, 2) && unknown <= usual.unknown + 1) return true;
    const shortfall = (1 - share / usual.share) * Math.sqrt(Math.min(known + unknown, WORDS.most) / WORDS.usual);
    const brevity = Math.max(0, 1 - (known + WORDS.spare) / usual.known);
    const needed = SUPPORT.usual + shortfall + brevity * SUPPORT.brief;
    return support >= SUPPORT.most || (known + unknown > 0 && support >= needed);
  }
}

/** A word that few texts have is only partly known. An unknown one with digits is left out: every order has a new number. */
function familiarityOf(index: TextIndex, text: string, copies: number): Familiarity {
  const words = { known: 0, unknown: 0 };
  let [shared, letters] = [0, 0];
  for (const { word, texts, textsWithStem } of index.wordsIn(text)) {
    const [whole, stem] = [Math.max(0, texts - copies), Math.max(0, textsWithStem - copies)];
    if (whole + stem === 0 && /\p{Nd}/u.test(word)) continue;
    shared += (word.length * (whole + stem)) / (whole + stem + 1);
    letters += word.length;
    if (/\p{L}/u.test(word)) words[whole > 0 ? "known" : "unknown"]++;
  }
  return { share: shared / letters || 0, ...words };
}
