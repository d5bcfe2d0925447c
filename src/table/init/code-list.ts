// A code list, and how much of a file its terms cover.
import { entryIn, spread } from "./counts.js";
import { type Shares, sharesIn, type Vocabulary } from "./vocabulary.js";
import { GAP, lettersOf } from "./words.js";

const EXAMPLES = 5;
/** In words. */
const LONGEST_MATCH = 5;

export interface Code {
  name: string;
  /** Other words for it. They are its description in the config. */
  variants: string[];
  /** Its name in the config, if it has been renamed. */
  formerName?: string;
}

export type CodeList = { property: string; codes: Code[]; formerName?: string }[];

/** Of the records that have a code's name or one of its variants. */
export interface Covered extends Shares {
  examples: string[];
}

export interface Coverage extends Shares {
  /** In the order of the list. */
  properties: (Shares & { codes: Covered[] })[];
}

export const descriptionOf = ({ variants }: Code): string => variants.join(", ");

export function variantsIn(description: string): string[] {
  return description.split(",").flatMap((variant) => variant.trim() || []);
}

export function coverageOf(vocabulary: Vocabulary, list: CodeList): Coverage {
  const matches = matchesOf(vocabulary, codesIn(list));
  const sharesOf = sharesIn(vocabulary.records);
  const recordsOf = (codes: Code[]): number[] => [...new Set(codes.flatMap((code) => [...(matches.get(code) ?? [])]))];
  return {
    ...sharesOf(recordsOf(codesIn(list))),
    properties: list.map(({ codes }) => ({
      ...sharesOf(recordsOf(codes)),
      codes: codes
        .map((code) => recordsOf([code]))
        .map((records) => ({ ...sharesOf(records), examples: examplesOf(vocabulary, records) })),
    })),
  };
}

/** The best terms that the list does not have in any spelling. One that joins two properties, as "pump leaks", is no code. */
export function remainingTerms(vocabulary: Vocabulary, list: CodeList, count: number): (Code & Covered)[] {
  const keys = list.map(({ codes }) => new Set(codes.flatMap(keysOf)));
  const propertiesIn = ({ name }: Code): number =>
    keys.filter((own) => name.split(" ").some((word) => own.has(lettersOf(word)))).length;
  const sharesOf = sharesIn(vocabulary.records);
  return vocabulary.terms
    .filter((term) => !keysOf(term).some((key) => keys.some((own) => own.has(key))) && propertiesIn(term) < 2)
    .slice(0, count)
    .map(({ name, variants, records }) => ({
      ...{ name, variants },
      ...sharesOf(records),
      examples: examplesOf(vocabulary, records),
    }));
}

const codesIn = (list: CodeList): Code[] => list.flatMap(({ codes }) => codes);
const keysOf = ({ name, variants }: Code): string[] => [name, ...variants].map(lettersOf);

/** Whole words match, in any case and however they are spaced. */
function matchesOf({ records }: Vocabulary, codes: Code[]): Map<Code, Set<number>> {
  const byKey = new Map<string, Code[]>();
  for (const code of codes) for (const key of keysOf(code)) entryIn(byKey, key, () => []).push(code);
  const letters = new Map<string, string>();
  const matches = new Map(codes.map((code) => [code, new Set<number>()]));
  for (const [index, { clauses }] of records.entries()) {
    for (const clause of clauses) {
      for (const from of clause.keys()) {
        let key = "";
        for (const word of clause.slice(from, from + LONGEST_MATCH)) {
          if (word === GAP) break;
          key += entryIn(letters, word, () => lettersOf(word));
          for (const code of byKey.get(key) ?? []) matches.get(code)?.add(index);
        }
      }
    }
  }
  return matches;
}

function examplesOf({ records }: Vocabulary, indexes: number[]): string[] {
  return spread([...new Set(indexes.map((index) => records[index]?.text ?? ""))], EXAMPLES);
}
