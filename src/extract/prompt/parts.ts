import { chunksBySize } from "../../base/data.js";
import type { Input } from "../values/types.js";

type Piece = { long: Input; text: string };

const LONGEST_OVERLAP = 400;
/** The best places to cut, in order: between paragraphs, lines, sentences and words. */
const BREAKS = ["\n\n", "\n", ". ", "。", " "];

export function textLength(inputs: Input[]): number {
  return inputs.reduce((sum, { text }) => sum + text.length, 0);
}

/** Parts of at most `limit` characters that cover the record. Short inputs, such as a title, are in every part. */
export function splitRecord(inputs: Input[], limit: number): Input[][] {
  if (textLength(inputs) <= limit) return [inputs];
  const shared: Input[] = [];
  for (const input of inputs.toSorted((a, b) => a.text.length - b.text.length)) {
    if (textLength([...shared, input]) <= limit / 4) shared.push(input);
  }
  const room = limit - textLength(shared);
  const piecesOf = (long: Input): Piece[] => splitText(long.text, room).map((text) => ({ long, text }));
  const pieces = inputs.filter((input) => !shared.includes(input)).flatMap(piecesOf);
  // The texts of related nodes can be many and short, so they fill a part together.
  const sizeOf = ({ long, text }: Piece): number => (long.node && text === long.text ? text.length : room + 1);
  return chunksBySize(pieces, pieces.length, room, sizeOf).map((part) =>
    inputs.flatMap((input) => {
      const piece = part.find(({ long }) => long === input);
      return piece ? [{ name: input.name, text: piece.text }] : shared.includes(input) ? [input] : [];
    }),
  );
}

/** Neighbours overlap, so that a statement on the cut is whole in one of them. */
function splitText(text: string, limit: number): string[] {
  const overlap = Math.min(Math.floor(limit / 5), LONGEST_OVERLAP);
  const pieces = [];
  let start = 0;
  while (text.length - start > limit) {
    const end = breakBetween(text, start + Math.ceil(limit * 0.8), start + limit);
    pieces.push(text.slice(start, end));
    start = breakBetween(text, end - overlap, end - Math.floor(overlap / 2));
  }
  return [...pieces, text.slice(start)].filter((piece) => piece.trim() !== "");
}

function breakBetween(text: string, earliest: number, latest: number): number {
  const window = text.slice(earliest, latest);
  const mark = BREAKS.find((candidate) => window.includes(candidate));
  if (mark) return earliest + window.lastIndexOf(mark) + mark.length;
  const splitsCharacter = (text.codePointAt(latest - 1) ?? 0) > 0xffff;
  return splitsCharacter ? latest - 1 : latest;
}
