import type { Facet } from "../facets.js";
import type { PageRow } from "../page-data.js";
import { type Chip, chosenIn } from "./view.js";

/** The places of the rows that pass every filter, but for those on the facets that are given. */
export type RowFinder = (...ignored: (Facet | undefined)[]) => number[];

const folded = (text: string): string => text.normalize("NFKC").toLowerCase();

/** A search looks in the text and the id, and not in what the extractor or its errors say. */
export function searchableText({ id, inputs }: PageRow): string {
  return folded([id, ...inputs.map(({ stretches }) => stretches.map(([text]) => text).join(""))].join("\n"));
}

/** A row needs every word of the search, and one of the chosen labels of each facet that has some. */
export function matching(texts: string[], facets: Facet[], filters: Chip[], search: string): RowFinder {
  const words = folded(search).split(/\s+/).filter(Boolean);
  const found = [...texts.keys()].filter((row) => words.every((word) => texts[row]?.includes(word)));
  const tests = facets
    .map((facet) => ({ facet, chosen: chosenIn(filters, facet.key) }))
    .filter(({ chosen }) => chosen.length > 0);
  const passing = (kept: typeof tests): number[] =>
    found.filter((row) => kept.every(({ facet, chosen }) => facet.labels[row]?.some((one) => chosen.includes(one))));
  const all = passing(tests);
  return (...ignored) => {
    const kept = tests.filter(({ facet }) => !ignored.includes(facet));
    return kept.length === tests.length ? all : passing(kept);
  };
}
