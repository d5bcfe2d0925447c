// The terms and phrases of a file's texts, ranked.
import { joinCompounds } from "./compounds.js";
import { addTo, commonestFirst, entryIn, spread, sumOf } from "./counts.js";
import { type Neighboured, qualifiersAmong } from "./qualifiers.js";
import { groupVariants } from "./variants.js";
import { clausesOf, GAP, isUnspaced, lettersOf, phraseOf, withoutAbbreviationStops } from "./words.js";

/** A larger file is sampled. */
const MOST_RECORDS = 20_000;
const MOST_CHARACTERS = 1_000_000;
const MOST_SPELLINGS = 10;
/** Articles, prepositions and conjunctions hardly ever end a clause or start a title. A term does so this often. */
const LEAST_EDGE_SHARE = 0.1;
/** In words. */
const LONGEST_TITLE = 8;
const FEWEST_NARRATIVE_WORDS = 20;
/** A word that stands in one phrase this often, with two more uses assumed outside it, is known by that phrase. */
const BOUND_SHARE = 0.6;

export interface TextRecord {
  text: string;
  /** 0 where there is none. */
  cost: number;
}

export interface Term {
  /** The commonest spelling, unless that is an abbreviation. */
  name: string;
  /** The others, the commonest first. */
  variants: string[];
  /** The indexes of the records that have it. */
  records: number[];
  /** A phrase of two words that are terms by themselves. */
  isCombination: boolean;
  /** A word such as "left" or "off", which means something only beside another. */
  isDependent: boolean;
  /** How often it is the first word of a short text. */
  openingShare: number;
}

export interface Vocabulary {
  /** Those with a text, or a sample of them. */
  records: (TextRecord & { clauses: string[][] })[];
  /** Ranked by the sum of their two shares. */
  terms: Term[];
}

/** From 0 to 1. */
export interface Shares {
  share: number;
  costShare: number;
}

interface Usage extends Neighboured {
  /** A phrase's two words. */
  parts?: [Usage, Usage];
  spellings: Map<string, number>;
  records: number[];
  opensTitle: number;
}

export function vocabularyOf(all: TextRecord[]): Vocabulary {
  const filled = all.filter(({ text }) => text.trim());
  const meanLength = sumOf(filled.map(({ text }) => text.length)) / filled.length || 1;
  const sample = spread(filled, Math.min(MOST_RECORDS, Math.ceil(MOST_CHARACTERS / meanLength)));
  const texts = withoutAbbreviationStops(sample.map(({ text }) => text));
  const records = sample.map((record, at) => ({ ...record, clauses: clausesOf(texts[at] ?? "") }));
  joinCompounds(records.flatMap(({ clauses }) => clauses));
  const common = usagesIn(records).filter((usage) => usage.records.length >= (records.length < 200 ? 2 : 3));
  const sharesOf = sharesIn(records);
  const ranked = termsAmong(common).map((term) => ({ term, rank: sumOf(Object.values(sharesOf(term.records))) }));
  return { records, terms: ranked.sort((a, b) => b.rank - a.rank).map(({ term }) => term) };
}

/** In a narrative, the commonest terms are seldom what it is about. */
export function hasLongTexts({ records }: Vocabulary): boolean {
  return sumOf(records.map(({ clauses }) => clauses.flat().length)) > records.length * FEWEST_NARRATIVE_WORDS;
}

/** A credit counts by its size, so that shares stay between 0 and 1. */
export function sharesIn(records: TextRecord[]): (indexes: number[]) => Shares {
  const costOf = (indexes: number[]): number => sumOf(indexes.map((index) => Math.abs(records[index]?.cost ?? 0)));
  const total = costOf([...records.keys()]) || 1;
  return (indexes) => ({
    share: indexes.length / (records.length || 1),
    costShare: Math.min(1, costOf(indexes) / total),
  });
}

/** Of each word and each pair of words, whatever the spelling. */
function usagesIn(records: Vocabulary["records"]): Usage[] {
  const heads = groupVariants(records.flatMap(({ clauses }) => clauses));
  const usages = new Map<string, Usage>();
  for (const [index, { clauses }] of records.entries()) {
    const isTitle = sumOf(clauses.map(({ length }) => length)) <= LONGEST_TITLE;
    for (const [clause, words] of clauses.map((each) => rejoined(withoutOuterGaps(each), heads)).entries()) {
      const see = (key: string, from: number, to: number): Usage => {
        const usage = entryIn(usages, key, unused);
        addTo(usage.spellings, phraseOf(words.slice(from, to + 1).map(({ spelling }) => spelling)));
        if (usage.records.at(-1) !== index) usage.records.push(index);
        usage.count++;
        if (from === to) {
          addTo(usage.neighbours, `${words[from - 1]?.head} _`);
          addTo(usage.neighbours, `_ ${words[to + 1]?.head}`);
        }
        usage.endsClause += Number(to === words.length - 1);
        usage.opensTitle += Number(isTitle && clause === 0 && from === 0);
        return usage;
      };
      let last: Usage | undefined;
      for (const [at, { head }] of words.entries()) {
        const usage = head === GAP ? undefined : see(head, at, at);
        if (last && usage) see(`${words[at - 1]?.head} ${head}`, at - 1, at).parts ??= [last, usage];
        last = usage;
      }
    }
  }
  return [...usages.values()];
}

function unused(): Usage {
  return { spellings: new Map(), neighbours: new Map(), records: [], count: 0, endsClause: 0, opensTitle: 0 };
}

/** A tag or a number beside a title must not hide which words start and end it. */
function withoutOuterGaps(clause: string[]): string[] {
  const isWord = (word: string): boolean => word !== GAP;
  return clause.slice(clause.findIndex(isWord), clause.findLastIndex(isWord) + 1);
}

/** "gear box" is one word where others write "gearbox". */
function rejoined(clause: string[], heads: Map<string, string>): { spelling: string; head: string }[] {
  const words = [];
  for (let at = 0; at < clause.length; at++) {
    const [word = GAP, next = GAP] = [clause[at], clause[at + 1]];
    const [own, joined] = [heads.get(word) ?? GAP, word && next ? heads.get(word + next) : undefined];
    const isOne = joined !== undefined && (joined !== own || next.length >= 3) && joined !== heads.get(next);
    words.push(isOne ? { spelling: phraseOf([word, next]), head: joined } : { spelling: word, head: own });
    at += Number(isOne);
  }
  return words;
}

/** Words that carry meaning, and phrases of them. "working" gives way to "not working" if it mostly stands there. */
function termsAmong(usages: Usage[]): Term[] {
  const replaced = new Set<Usage>();
  const terms = new Map<Usage, Term>();
  const words = usages.filter(({ parts }) => !parts);
  const qualifiers = qualifiersAmong(
    words.filter(carriesMeaning),
    words.filter((word) => !carriesMeaning(word)),
  );
  for (const usage of usages.filter(carriesMeaning)) {
    const { parts, count, records, opensTitle } = usage;
    const bound = parts?.filter((part) => count >= (part.count + 2) * BOUND_SHARE) ?? [];
    if (parts) {
      const [first, last] = parts;
      if (!carriesMeaning(last) || !(carriesMeaning(first) || bound.includes(first) || isPrefix(first))) continue;
      if (bound.includes(last) && isPrefix(first)) bound.push(first);
    }
    for (const word of bound) replaced.add(word);
    const [name = "", ...variants] = spelledOut(commonestFirst(usage.spellings).slice(0, MOST_SPELLINGS));
    const isCombination = parts !== undefined && bound.length === 0;
    const isDependent = qualifiers.includes(usage) || isParticle(usage);
    terms.set(usage, { name, variants, records, isCombination, isDependent, openingShare: opensTitle / count });
  }
  return [...terms].flatMap(([usage, term]) => (replaced.has(usage) ? [] : term));
}

/** "hydraulic" goes before "hyd", though it is rarer. An ending never adds so much to so short a word. */
function spelledOut(spellings: string[]): string[] {
  const [short = ""] = spellings;
  const full = short.length === 3 && spellings.find((one) => one.startsWith(short) && /^\p{L}{8,}$/u.test(one));
  return full ? [full, ...spellings.filter((one) => one !== full)] : spellings;
}

const nameOf = ({ spellings }: Usage): string => commonestFirst(spellings)[0] ?? "";

function carriesMeaning(usage: Usage): boolean {
  const [name, { count, endsClause, opensTitle }] = [nameOf(usage), usage];
  return endsClause + opensTitle >= count * LEAST_EDGE_SHARE && (isUnspaced(name) || lettersOf(name).length >= 3);
}

/** A short word such as "off", which has one form and hardly ever starts a title. A noun such as "pin" has a plural. */
function isParticle(usage: Usage): boolean {
  const [name, { count, opensTitle, spellings }] = [nameOf(usage), usage];
  return name.length <= 3 && !isUnspaced(name) && spellings.size === 1 && opensTitle * 20 < count;
}

/** A short word such as "no" or "not", which may start a title and never stands last. */
function isPrefix(usage: Usage): boolean {
  const [name, { count, endsClause, opensTitle }] = [nameOf(usage), usage];
  return name.length <= 3 && !isUnspaced(name) && endsClause * 50 < count && opensTitle * 50 > count;
}
