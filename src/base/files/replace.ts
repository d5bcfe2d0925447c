// When a command may replace a file that is already there.

import { createHash } from "node:crypto";
import {
  appendFileSync,
  type BigIntStats,
  closeSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { ExtractorError } from "../errors.js";
import { ifAllowed } from "./draft.js";
import { accessError } from "./errors.js";

export interface NamedFile {
  path: string;
  /** As the user would give it, for messages. */
  name: string;
}

/** Returns only on a yes. */
export type Confirm = (question: string) => Promise<void>;

/** In each folder that we write to: a checksum and a name for each output, as `sha256sum` prints them. */
const CHECKSUMS = ".ai-extractor-outputs";

/** Refuses an output that is no file, or that is one of the command's `inputs` under any name or link. */
export function checkOutput(output: NamedFile, inputs: NamedFile[]): void {
  const existing = statOf(output);
  if (existing ? !existing.isFile() : /[/\\]$|^-?$/.test(output.name))
    throw new ExtractorError(`"${output.name}" is not a file. Give the name of one.`);
  const input = inputs.find((one) => isSameFile(output, one));
  if (input) {
    throw new ExtractorError(
      `${output.name} would replace ${input.name}, which this command reads. Give another name.`,
    );
  }
}

/** Asks, unless nothing would be lost: there is no file, it is empty, or it is exactly as we wrote it. */
export async function confirmReplacing(output: NamedFile, confirm: Confirm): Promise<void> {
  if (!statOf(output)?.size) return;
  const { list, line } = checksumOf(output);
  if (!linesOf(list).includes(line))
    await confirm(`${output.name} exists, and has been edited or is not an output of ai-extractor. Replace it?`);
}

/** Where the checksum cannot be stored, the next command asks. */
export function recordOutput(output: NamedFile): void {
  const { list, line } = checksumOf(output);
  // Appended, so that commands which run at once lose none of each other's lines.
  if (!linesOf(list).includes(line)) ifAllowed(() => appendFileSync(list, `${line}\n`));
}

export function isSameFile(a: NamedFile, b: NamedFile): boolean {
  const [one, other] = [statOf(a), statOf(b)];
  return one !== undefined && one.ino === other?.ino && one.dev === other.dev;
}

export function statOf({ path, name }: NamedFile): BigIntStats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false, bigint: true });
  } catch (error) {
    throw accessError("read", name, error);
  }
}

function checksumOf({ path, name }: NamedFile): { list: string; line: string } {
  try {
    const real = realpathSync(path);
    return { list: join(dirname(real), CHECKSUMS), line: `${sha256OfFile(real)}  ${basename(real)}` };
  } catch (error) {
    throw accessError("read", name, error);
  }
}

export function sha256OfFile(path: string): string {
  const digest = createHash("sha256");
  for (const piece of piecesOf(path)) digest.update(piece);
  return digest.digest("hex");
}

function* piecesOf(path: string): Generator<Buffer> {
  const [descriptor, buffer] = [openSync(path, "r"), Buffer.alloc(1 << 20)];
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      yield buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

function linesOf(list: string): string[] {
  return ifAllowed(() => readFileSync(list, "utf8").split("\n")) ?? [];
}
