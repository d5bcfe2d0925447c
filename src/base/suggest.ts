import { distance } from "fastest-levenshtein";

const MOST_LISTED = 20;

/** ` Did you mean "x"?` when one of `known` is close to `given`, else nothing. */
export function didYouMean(given: string, known: readonly string[]): string {
  const scored = known.map((name) => ({ name, edits: distance(given.toLowerCase(), name.toLowerCase()) }));
  const nearest = scored.sort((a, b) => a.edits - b.edits)[0];
  return nearest && nearest.edits <= Math.max(2, given.length / 3) ? ` Did you mean "${nearest.name}"?` : "";
}

export function listNames(names: readonly string[]): string {
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
  return names.slice(0, MOST_LISTED).join(", ") + more;
}
