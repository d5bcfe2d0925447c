import type { Json } from "../../base/json.js";
import { itemsOf } from "../../extract/merge/compare.js";
import { partOf } from "../../extract/values/parts.js";
import { judge } from "./match.js";
import type { Judged } from "./score.js";
import type { Judgement, Matching, Part, Subject } from "./types.js";

type Pair = [label: Json | undefined, answer: Json | undefined];

/** For each part of a subject's findings: itself as a subject, and its judgements. */
export function judgeParts(whole: Judged[], { name, parts = [] }: Subject, matching: Matching): [Subject, Judged[]][] {
  const paired = whole.map((one) => ({ ...one, pairs: pairFindings(one.label, one.answer.items, parts, matching) }));
  return parts.map((part) => {
    const itemsIn = (findings: Json[]): Json[] => findings.flatMap((finding) => itemsOf(partOf(finding, part.name)));
    const judged = paired.map(({ record, label, answer, pairs }): Judged => {
      const each = pairs.map((pair) => judgePart(pair, part, matching));
      return {
        record,
        label: itemsIn(label),
        answer: { ...answer, items: itemsIn(answer.items) },
        found: each.flatMap(({ found }) => found),
        missed: each.flatMap(({ missed }) => missed),
        wrong: each.flatMap(({ wrong }) => wrong),
      };
    });
    return [{ ...part, name: `${name}.${part.name}`, type: { ...part.type, list: true }, countsRepeats: true }, judged];
  });
}

function judgePart([label, answer]: Pair, part: Part, matching: Matching): Judgement {
  return judge(itemsOf(partOf(label, part.name)), itemsOf(partOf(answer, part.name)), part, matching);
}

/** The findings that share most go together first, and on a tie those that share an earlier part. */
function pairFindings(labels: Json[], answers: Json[], parts: Part[], matching: Matching): Pair[] {
  const likeness = (pair: Pair): number =>
    parts.reduce(
      (sum, part, place) => sum + (judgePart(pair, part, matching).found.length > 0 ? 1 + 0.5 ** (place + 1) : 0),
      0,
    );
  const candidates = labels.flatMap((label, a) =>
    answers.map((answer, b) => ({ a, b, shared: likeness([label, answer]) })),
  );
  const [openLabels, openAnswers] = [new Map(labels.entries()), new Map(answers.entries())];
  const pairs: Pair[] = [];
  for (const { a, b } of candidates.sort((one, other) => other.shared - one.shared)) {
    if (!openLabels.has(a) || !openAnswers.has(b)) continue;
    pairs.push([labels[a], answers[b]]);
    openLabels.delete(a);
    openAnswers.delete(b);
  }
  const missed = [...openLabels.values()].map((label): Pair => [label, undefined]);
  return [...pairs, ...missed, ...[...openAnswers.values()].map((answer): Pair => [undefined, answer])];
}
