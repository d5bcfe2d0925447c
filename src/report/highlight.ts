import type { Evidence, Input } from "../extract/values/types.js";
import { distinct } from "./labels.js";
import type { Stretch } from "./page-data.js";

/** A mark ends in its property's name, which must not split "leak" from "ing". Scripts with no spaces have no case. */
const REST_OF_WORD = /^\p{LC}(\p{LC}+)/u;

/** Cuts a text wherever a quote starts or ends, so that overlapping quotes need no nested markup. */
export function highlighted({ name, text }: Input, properties: { target: string; evidence?: Evidence[] }[]): Stretch[] {
  const spans = properties.flatMap(({ target, evidence = [] }) =>
    evidence
      .filter(({ input, start, end, quote }) => input === name && text.slice(start, end) === quote)
      .map(({ start, end }) => ({
        target,
        start,
        end: end + (REST_OF_WORD.exec(text.slice(end - 1, end + 30))?.[1]?.length ?? 0),
      })),
  );
  const cuts = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index] ?? 0;
    const covering = spans.filter((span) => span.start <= start && end <= span.end).map(({ target }) => target);
    // Spreading would leave spare room in each of a large page's million stretches.
    return [text.slice(start, end)].concat(distinct(covering)) as Stretch;
  });
}
