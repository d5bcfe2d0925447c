import type { Facet } from "../facets.js";
import type { PageData } from "../page-data.js";
import { isWithin } from "../periods.js";
import { wordMatcher } from "../search.js";
import { chosenIn, type Selection } from "./view.js";

/** The places of the rows that pass every filter, but for those on the facets that are given. */
export type RowFinder = (...ignored: (Facet | undefined)[]) => number[];

export type Filters = Pick<Selection, "filters" | "needsAll" | "from" | "to">;

const folded = (text: string): string => text.normalize("NFKC").toLowerCase().trim();

/**
 * A search looks in the id, the text and the columns, and not in amounts, dates or what the extractor says. A whole id
 * finds its record alone, as does a whole cell of a column that differs from row to row, such as an order number.
 */
export function searcher({ rows, columns, choice }: PageData): (query: string) => number[] {
  const all = [...rows.keys()];
  let index: { texts: string[]; ids: string[][] } | undefined;

  function build(): NonNullable<typeof index> {
    const cellsAt = (place: number): string[] => rows.map(({ cells }) => String(cells?.[place] ?? ""));
    const searched = columns.flatMap((name, place) =>
      [choice.sum, choice.over].includes(name) ? [] : [cellsAt(place)],
    );
    const numbering = searched.filter((cells) => new Set(cells).size > rows.length / 2);
    return {
      texts: rows.map(({ id, inputs }, row) => {
        const texts = inputs.map(({ stretches }) => stretches.map(([text]) => text).join(""));
        return [id, ...searched.map((cells) => cells[row]), ...texts].join("\n");
      }),
      ids: rows.map(({ id }, row) => {
        const numbers = numbering.map((cells) => cells[row] ?? "").filter((cell) => /\d/.test(cell));
        return [id, id.slice(id.indexOf(":") + 1), ...numbers].map(folded);
      }),
    };
  }

  return (query) => {
    const [matches, id] = [wordMatcher(query), folded(query)];
    if (!matches) return all;
    index ??= build();
    const { texts, ids } = index;
    const named = all.filter((row) => ids[row]?.includes(id));
    return named.length > 0 ? named : all.filter((row) => matches(texts[row] ?? ""));
  };
}

export function matching(found: number[], facets: Facet[], filters: Filters): RowFinder {
  const tests = facets.flatMap((facet) => {
    const passes = testOf(facet, filters);
    return passes ? { facet, passes } : [];
  });
  const passing = (kept: typeof tests): number[] =>
    found.filter((row) => kept.every(({ facet, passes }) => passes(facet.labels[row] ?? [])));
  const all = passing(tests);
  return (...ignored) => {
    const kept = tests.filter(({ facet }) => !ignored.includes(facet));
    return kept.length === tests.length ? all : passing(kept);
  };
}

function testOf(
  { key, kind }: Facet,
  { filters, needsAll, from, to }: Filters,
): ((own: string[]) => boolean) | undefined {
  if (kind === "day") return from || to ? ([day]) => !!day && isWithin(day, { from, to }) : undefined;
  const chosen = chosenIn(filters, key);
  if (chosen.length === 0) return undefined;
  return (own) => chosen[needsAll.includes(key) ? "every" : "some"]((label) => own.includes(label));
}
