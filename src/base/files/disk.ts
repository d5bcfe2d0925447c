import {
  chmodSync,
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { decode } from "./decode.js";
import { accessError, fileError } from "./errors.js";

export interface TextFile {
  /** As the user gave it, for messages. */
  name: string;
  text: string;
}

export interface WriteOptions {
  /** A new file gets no more permissions than these, which are those of what it is made from. */
  mode?: number;
}

/** For a file of record text, which not every user of this machine may have the right to read. */
export const PRIVATE: WriteOptions = { mode: 0o600 };

const MAX_TEXT_MB = 10;
const PIPE_BYTES = 1 << 16;

/** A file past the limit is refused unread, and a pipe or a device once it has given that much. */
export function readBytes(path: string, name: string, maxMegabytes: number): { bytes: Buffer; mode: number } {
  const chunks: Buffer[] = [];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const { size, mode } = fstatSync(descriptor);
    for (let total = 0; Math.max(size, total) <= maxMegabytes * 1e6; ) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, PIPE_BYTES));
      const length = readSync(descriptor, chunk);
      if (length === 0) return { bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks), mode };
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
  } catch (error) {
    throw accessError("read", name, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw fileError(name, undefined, `It is over the limit of ${maxMegabytes} MB. Check the name, or split the file.`);
}

export function readTextFile(path: string, name: string = path, maxMegabytes = MAX_TEXT_MB): TextFile {
  const text = [...decode(readBytes(path, name, maxMegabytes).bytes, name)].join("");
  return { name, text: /\.ya?ml$/i.test(path) ? withPlainSpaces(text) : text };
}

/** YAML copied from a web page has no-break spaces in its indentation and after its keys, where nobody sees them. */
function withPlainSpaces(yaml: string): string {
  return yaml.replace(/^[- \u00A0]*([\w.]+:\u00A0+)?/gm, (start) => start.replaceAll("\u00A0", " "));
}

/** Writes the whole file or none of it, and makes its folder. A file that is replaced keeps its permissions. */
export function writeTextFile(path: string, { name, text }: TextFile, options: WriteOptions = {}): void {
  try {
    writeFileAtomic.sync(
      path,
      "",
      drafting(path, options, (draft) => writeFileSync(draft, text)),
    );
  } catch (error) {
    throw accessError("write", name, error);
  }
}

/** The same for content that comes in pieces. */
export async function writeStream(
  path: string,
  name: string,
  pieces: AsyncIterable<string | Uint8Array>,
  options: WriteOptions,
): Promise<void> {
  try {
    await writeFileAtomic(
      path,
      "",
      drafting(path, options, (draft) => writeFile(draft, pieces)),
    );
  } catch (error) {
    throw error instanceof Error && "syscall" in error ? accessError("write", name, error) : error;
  }
}

/** We fill the draft: the library's own write ignores a short count, which is how a disk first shows that it is full. */
function drafting(path: string, { mode }: WriteOptions, fill: (draft: string) => unknown): writeFileAtomic.Options {
  mkdirSync(dirname(path), { recursive: true });
  return {
    mode: mode === undefined || existsSync(path) ? undefined : (mode & 0o066 & ~process.umask()) | 0o600,
    tmpfileCreated(draft) {
      // The draft of a read-only file is read-only. The library sets the mode again afterwards.
      if (!(statSync(draft).mode & 0o200)) chmodSync(draft, 0o600);
      return fill(draft);
    },
  };
}
