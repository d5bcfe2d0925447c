import { ALONE, FIRST, INNER, LAST } from "./chain.js";
import { type Token, tokensOf } from "./text.js";
import type { Value } from "./types.js";
import { itemsOf } from "./values.js";

/** The first and the last token of a span. */
export type TokenRange = [first: number, last: number];

/** Where a label's texts stand, whatever their case and spacing. Undefined if one of them stands nowhere. */
export function spansOfLabel(tokens: readonly Token[], label: Value): TokenRange[] | undefined {
  const places = itemsOf(label).map((item) => placesOf(tokens, typeof item === "string" ? tokensOf(item) : []));
  return places.every((spans) => spans.length > 0) ? places.flat() : undefined;
}

function placesOf(tokens: readonly Token[], sought: readonly Token[]): TokenRange[] {
  const spans: TokenRange[] = [];
  for (let first = 0; sought.length > 0 && first + sought.length <= tokens.length; first++) {
    if (sought.every(({ word }, at) => tokens[first + at]?.word === word))
      spans.push([first, first + sought.length - 1]);
  }
  return spans;
}

/** Of spans that overlap, the longest is tagged. */
export function pathOf(spans: readonly TokenRange[], tokenCount: number): Uint8Array {
  const path = new Uint8Array(tokenCount);
  for (const [first, last] of spans.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
    if (path.subarray(first, last + 1).some(Boolean)) continue;
    path.fill(INNER, first, last);
    path[first] = FIRST;
    path[last] = first === last ? ALONE : LAST;
  }
  return path;
}

export function spansOfPath(path: Uint8Array): TokenRange[] {
  const spans: TokenRange[] = [];
  path.forEach((tag, token) => {
    if (tag === ALONE) spans.push([token, token]);
    if (tag === FIRST) spans.push([token, path.indexOf(LAST, token)]);
  });
  return spans;
}
