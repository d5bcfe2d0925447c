const JSON_TOKEN = /"(?:[^"\\]|\\.)*(?:"|\\?$)|[[\]{},]/gs;

/** If the open list of an unfinished answer has just repeated an item: the answer with that list ended before it. */
export function withRepeatingListClosed(answer: string): string | undefined {
  const open: { isList: boolean; items: Set<string>; itemStart: number }[] = [];
  for (const { 0: token, index } of answer.matchAll(JSON_TOKEN)) {
    const inner = open.at(-1);
    if (token === "[" || token === "{") open.push({ isList: token === "[", items: new Set(), itemStart: index + 1 });
    else if (token === "]" || token === "}") open.pop();
    else if (token === "," && inner?.isList) {
      const item = answer.slice(inner.itemStart, index).trim();
      // Equal numbers are often real, as in a series of readings.
      if (inner.items.has(item) && /^["{]/.test(item)) return `${answer.slice(0, inner.itemStart - 1)}]`;
      inner.items.add(item);
      inner.itemStart = index + 1;
    }
  }
  return undefined;
}

/** The length of the last string of an answer, closed or not. */
export function lastStringLength(answer: string): number {
  return answer.match(JSON_TOKEN)?.findLast((token) => token.startsWith('"'))?.length ?? 0;
}
