import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { decode } from "./decode.js";
import { Draft } from "./draft.js";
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
  let draft: Draft | undefined;
  try {
    draft = new Draft(path, modeFor(options));
    draft.write(text);
    draft.commit();
  } catch (error) {
    throw accessError("write", name, error);
  } finally {
    draft?.discard();
  }
}

/** The same for content that comes in pieces. */
export async function writeStream(
  path: string,
  name: string,
  pieces: AsyncIterable<string | Uint8Array>,
  options: WriteOptions,
): Promise<void> {
  let draft: Draft | undefined;
  try {
    draft = new Draft(path, modeFor(options));
    for await (const piece of pieces) draft.write(piece);
    draft.commit();
  } catch (error) {
    throw error instanceof Error && "syscall" in error ? accessError("write", name, error) : error;
  } finally {
    draft?.discard();
  }
}

function modeFor({ mode = 0o666 }: WriteOptions): number {
  return (mode & 0o066) | 0o600;
}
