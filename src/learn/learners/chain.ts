/*
 * A linear-chain conditional random field over the tags of a text's tokens. `scores` holds TAGS numbers for each
 * token, and `moves` one for each pair of tags that may follow each other.
 */

const OUTSIDE = 0;
export const [FIRST, INNER, LAST, ALONE] = [1, 2, 3, 4];
export const TAGS = 5;

const isOpen = (tag: number): boolean => tag === FIRST || tag === INNER;
const continues = (tag: number): boolean => tag === INNER || tag === LAST;
/** A span that is open must go on, and only such a span can. */
const ALLOWED = Float64Array.from({ length: TAGS * TAGS }, (_, move) =>
  Number(isOpen(Math.floor(move / TAGS)) === continues(move % TAGS)),
);

export interface Beliefs {
  /** The probability of each tag of each token. */
  tags: Float64Array;
  /** How often each move is expected. */
  moves: Float64Array;
  /** The logarithm of the sum over all paths. */
  logTotal: number;
}

/** The forward-backward algorithm. The text is taken to have a token outside any span at each end. */
export function beliefsOf(scores: Float64Array, moves: ArrayLike<number>): Beliefs {
  const odds = new Float64Array(TAGS * TAGS);
  for (let move = 0; move < odds.length; move++) if (ALLOWED[move]) odds[move] = Math.exp(moves[move] as number);
  const { forward, factors, logTotal } = forwardPass(scores, odds);
  const expected = new Float64Array(TAGS * TAGS);
  let after = new Float64Array(TAGS).fill(1);
  let before = new Float64Array(TAGS);
  for (let at = scores.length; at >= 0; at -= TAGS) {
    before.fill(0);
    for (let to = 0; to < TAGS; to++) {
      const onward = (factors[at + to] as number) * (after[to] as number);
      for (let from = 0; from < TAGS; from++) {
        const flow = (odds[from * TAGS + to] as number) * onward;
        (before[from] as number) += flow;
        (expected[from * TAGS + to] as number) += flow * (forward[at + from] as number);
      }
      (forward[at + TAGS + to] as number) *= after[to] as number;
    }
    [after, before] = [before, after];
  }
  return { tags: forward.subarray(TAGS, TAGS + scores.length), moves: expected, logTotal };
}

/** Each position is scaled to sum to 1, and its factors with it. */
function forwardPass(scores: Float64Array, odds: Float64Array) {
  const forward = new Float64Array(scores.length + 2 * TAGS);
  const factors = new Float64Array(scores.length + TAGS);
  for (let at = 0; at < scores.length; at++) factors[at] = Math.exp(scores[at] as number);
  forward[OUTSIDE] = 1;
  factors[scores.length + OUTSIDE] = 1;
  let logTotal = 0;
  for (let at = 0; at <= scores.length; at += TAGS) {
    let total = 0;
    for (let to = 0; to < TAGS; to++) {
      let sum = 0;
      for (let from = 0; from < TAGS; from++)
        sum += (forward[at + from] as number) * (odds[from * TAGS + to] as number);
      forward[at + TAGS + to] = sum * (factors[at + to] as number);
      total += forward[at + TAGS + to] as number;
    }
    for (let to = 0; to < TAGS; to++) {
      (forward[at + TAGS + to] as number) /= total;
      (factors[at + to] as number) /= total;
    }
    logTotal += Math.log(total);
  }
  return { forward, factors, logTotal };
}

/** The likeliest tags, by Viterbi's algorithm. */
export function bestPath(scores: Float64Array, moves: ArrayLike<number>): Uint8Array {
  const cameFrom = new Uint8Array(scores.length + TAGS);
  const best = new Float64Array(scores.length + 2 * TAGS).fill(-Infinity);
  best[OUTSIDE] = 0;
  for (let at = 0; at <= scores.length; at += TAGS) {
    for (let move = 0; move < TAGS * TAGS; move++) {
      if (!ALLOWED[move]) continue;
      const from = Math.floor(move / TAGS);
      const to = at + (move % TAGS);
      const score = (best[at + from] as number) + (moves[move] as number) + (scores[to] ?? 0);
      if (score <= (best[to + TAGS] as number)) continue;
      best[to + TAGS] = score;
      cameFrom[to] = from;
    }
  }
  const path = new Uint8Array(scores.length / TAGS);
  for (let token = path.length; token > 0; token--) {
    path[token - 1] = cameFrom[token * TAGS + (path[token] ?? OUTSIDE)] as number;
  }
  return path;
}

/** The move into each token, and the one out of the last. */
export function moveAt(path: Uint8Array, token: number): number {
  return (path[token - 1] ?? OUTSIDE) * TAGS + (path[token] ?? OUTSIDE);
}

export function pathScore(path: Uint8Array, scores: Float64Array, moves: ArrayLike<number>): number {
  const last = moves[moveAt(path, path.length)] as number;
  return path.reduce(
    (sum, tag, token) => sum + (scores[token * TAGS + tag] as number) + (moves[moveAt(path, token)] as number),
    last,
  );
}
