import { hash } from "node:crypto";
import { plainSpelling } from "../formats/spelling.js";

/** Snapshots of format 2 hold the cells themselves, and no cell starts with this. */
const HASHED = "\u0001";
const PART_LENGTH = 8;

const shortHash = (text: string): string => hash("sha256", text, "base64url").slice(0, PART_LENGTH);

/** Ignores case, spaces and punctuation. */
const looseHash = (spelling: string): string => shortHash(spelling.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ""));

/** Stands for a cell in a snapshot, so that the answers file holds no text. It is equal for a spreadsheet's respellings. */
export function hashOfCell(cell = ""): string {
  if (cell.startsWith(HASHED)) return cell;
  const spelling = plainSpelling(cell);
  return spelling && HASHED + looseHash(spelling) + shortHash(spelling);
}

/** Groups rows by their text cells, hashed or not. Two texts that share a key are only compared with each other. */
export function textKeyOf(cells: (string | undefined)[]): string {
  return cells
    .map((cell = "") => (cell.startsWith(HASHED) ? cell.slice(1, 1 + PART_LENGTH) : looseHash(plainSpelling(cell))))
    .join("");
}
