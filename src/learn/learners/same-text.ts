import type { SameTextAnswer, Scored, Shape } from "./types.js";
import { agree, type Vote } from "./values.js";

/** The value that most of a text's labels have, if there is one. `unseen` is a learner's held-out answer to the text. */
export function sameTextAnswer(shape: Shape, votes: readonly Vote[], unseen?: Scored): SameTextAnswer | undefined {
  const total = votes.reduce((sum, { count }) => sum + count, 0);
  const winner = votes.find(({ count }) => count > total / 2);
  if (!winner) return undefined;
  const { value, count } = winner;
  const answer = {
    source: "sameText",
    value,
    score: (2 * count - total) / (total + 1),
    agreement: count / total,
  } as const;
  return unseen && agree(shape, unseen.value, value) ? { ...answer, learnerScore: unseen.score } : answer;
}
