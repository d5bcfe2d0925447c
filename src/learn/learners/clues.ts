import { hashOf, pairHash } from "./random.js";
import type { Token } from "./text.js";

/** The tagger knows this many things about each token. The first is its word. */
export const CLUES = 21;

interface Traits {
  word: number;
  shape: number;
  ending: number;
}

const EDGE: Traits = { word: 1, shape: 1, ending: 1 };

/** "P-101a" is read as "A-0a". */
function shapeOf(written: string): string {
  let shape = "";
  for (const character of written) {
    const isDigit = character >= "0" && character <= "9";
    const isCapital = character !== character.toLowerCase();
    const kind = isDigit ? "0" : isCapital ? "A" : /[\p{L}\p{M}]/u.test(character) ? "a" : character;
    if (!shape.endsWith(kind)) shape += kind;
  }
  return shape;
}

/** For each token, the buckets of its word, affixes and shape, and those of its neighbours. */
export function cluesOf(text: string, tokens: readonly Token[], buckets: number): Int32Array {
  const traits = tokens.map(({ word, start, end }) => ({
    word: hashOf(word),
    shape: hashOf(shapeOf(text.slice(start, end))),
    ending: hashOf(word.slice(-3)),
  }));
  const clues = new Int32Array(tokens.length * CLUES);
  tokens.forEach(({ word, start, end }, at) => {
    const own = traits[at] as Traits;
    const [before, after] = [traits[at - 1] ?? EDGE, traits[at + 1] ?? EDGE];
    const touching = Number(tokens[at - 1]?.end === start) + 2 * Number(tokens[at + 1]?.start === end);
    const hashes = [
      ...[own.word, own.shape, own.ending, touching, Math.min(word.length, 12)],
      ...[word.slice(0, 2), word.slice(0, 3), word.slice(0, 4), word.slice(-2), word.slice(-4)].map((part) =>
        hashOf(part),
      ),
      ...[before.word, before.shape, before.ending, after.word, after.shape, after.ending],
      ...[(traits[at - 2] ?? EDGE).word, (traits[at + 2] ?? EDGE).word],
      ...[pairHash(before.word, own.word), pairHash(own.word, after.word), 0],
    ];
    for (let clue = 0; clue < CLUES; clue++) {
      clues[at * CLUES + clue] = pairHash(clue + 1, hashes[clue] as number) & (buckets - 1);
    }
  });
  return clues;
}
