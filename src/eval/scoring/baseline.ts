import type { Json } from "../../base/json.js";
import { judge, matchKey } from "./match.js";
import type { Matching, Subject } from "./types.js";

/**
 * The answer to give without reading: the commonest label, or for a list as many of the commonest items as raise F1.
 * It is never "no value", whose F1 of 0 any model would beat.
 */
export function majorityAnswer(labels: Json[][], subject: Subject, matching: Matching): Json[] {
  const tallies = new Map<string, { item: Json; count: number }>();
  const items = labels.flatMap((label) => judge(label, [], subject, matching).missed);
  for (const item of items) {
    const key = matchKey(item, subject, matching);
    tallies.set(key, { item, count: (tallies.get(key)?.count ?? 0) + 1 });
  }
  const commonest = [...tallies].sort(([keyA, a], [keyB, b]) => b.count - a.count || (keyA < keyB ? -1 : 1));
  const answer: Json[] = [];
  let [found, best] = [0, 0];
  for (const [, { item, count }] of commonest.slice(0, subject.type.list ? undefined : 1)) {
    found += count;
    const f1 = (2 * found) / (items.length + labels.length * (answer.length + 1));
    if (f1 <= best) break;
    best = f1;
    answer.push(item);
  }
  return answer;
}
