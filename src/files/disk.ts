import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { decode } from "./decode.js";
import { accessError } from "./errors.js";

export interface TextFile {
  /** As the user gave it, for messages. */
  name: string;
  text: string;
}

export function readTextFile(path: string, name: string = path): TextFile {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw accessError("read", name, error);
  }
  const text = decode(bytes, name);
  return { name, text: /\.ya?ml$/i.test(path) ? withPlainSpaces(text) : text };
}

/** YAML copied from a web page has no-break spaces in its indentation and after its keys, where nobody sees them. */
function withPlainSpaces(yaml: string): string {
  return yaml.replace(/^[- \u00A0]*([\w.]+:\u00A0+)?/gm, (start) => start.replaceAll("\u00A0", " "));
}

/** Writes the whole file or none of it, and makes its folder. */
export function writeTextFile(path: string, { name, text }: TextFile): void {
  const draft = `${path}.${process.pid}.part`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, text);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw accessError("write", name, error);
  }
}
