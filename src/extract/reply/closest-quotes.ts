import { placesOf, type Span } from "../values/spans.js";
import type { Evidence, Input } from "../values/types.js";

/** In characters: what it counts for that two quotes are in different sentences, or different inputs. */
const ANOTHER_SENTENCE = 200;
const ANOTHER_INPUT = 1e9;

/** Moves the quotes of one finding to where they stand closest together, as "low" may stand once for each finding. */
export function closestQuotes(evidence: Evidence[], inputs: Input[]): Evidence[] {
  const places = evidence.map((found) => placesOf(found, inputs));
  const [rarest = []] = places.toSorted((a, b) => a.length - b.length);
  const around = (anchor: Span): { spans: Span[]; spread: number } => {
    const away = (span: Span): number => distance(anchor, span, inputs);
    const spans = places.map((own) => own.reduce((best, span) => (away(span) < away(best) ? span : best)));
    return { spans, spread: spans.reduce((sum, span) => sum + away(span), 0) };
  };
  const [closest] = rarest.map(around).sort((a, b) => a.spread - b.spread);
  return evidence.map((found, index) => ({ ...found, ...closest?.spans[index] }));
}

function distance(a: Span, b: Span, inputs: Input[]): number {
  if (a.input !== b.input) return ANOTHER_INPUT;
  const [from, to] = [Math.min(a.end, b.end), Math.max(a.start, b.start)];
  const { text = "" } = inputs.find(({ name }) => name === a.input) ?? {};
  const isApart = to - from > ANOTHER_SENTENCE || /[.;]\s|\n/.test(text.slice(from, to));
  return Math.max(to - from, 0) + (isApart ? ANOTHER_SENTENCE : 0);
}
