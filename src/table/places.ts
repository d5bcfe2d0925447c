import { type BigIntStats, chmodSync, lstatSync, realpathSync, statSync } from "node:fs";
import { extname, relative, resolve } from "node:path";
import { ExtractorError } from "../base/errors.js";
import { accessError } from "../base/files/errors.js";
import { isWorkbookName } from "./formats/write-table.js";

export interface FilePlace {
  path: string;
  /** As the user would give it, for messages. */
  name: string;
}

export interface Places {
  output: FilePlace & { isInput: boolean };
  answers: FilePlace;
  /** What the input, and the file that is replaced, both allow. */
  mode: number;
}

/** Where the output and the answers go. The names are as the user gave them, from `cwd`. */
export function placesFor(cwd: string, names: { input: string; config: string; out?: string }): Places {
  const { input, config, out = defaultOutput(input) } = names;
  if (/\.(xlsm|xlsb|ods|jsonl)$/i.test(out)) {
    throw new ExtractorError(
      `The output is a CSV or a workbook, which ${out} would not be taken for. End --out in .csv or .xlsx.`,
    );
  }
  const path = resolve(cwd, out);
  const [existing, source] = [find(cwd, out), find(cwd, input)];
  if (existing ? !existing.isFile() : /[/\\]$|^-?$/.test(out)) {
    throw new ExtractorError(`"${out}" is not a file. Give --out the name of one.`);
  }
  if (isSameFile(existing, find(cwd, config)))
    throw new ExtractorError(`${out} is the config. Give --out another name.`);
  if (isWorkbookName(out) && isSameFile(existing, source)) {
    throw new ExtractorError(
      `${out} is the input, which would lose its formulas and other sheets. Give --out another name.`,
    );
  }
  const answers = answersName(cwd, out);
  return {
    output: { path, name: out, isInput: isSameFile(existing, source) },
    answers: { path: resolve(cwd, answers), name: answers },
    mode: Number((source?.mode ?? 0o600n) & (existing?.mode ?? 0o666n) & 0o666n),
  };
}

/** Takes a file that is there away from those whom `mode` does not let read. */
export function restrict({ path, name }: FilePlace, mode: number): void {
  const denied = (mode & 0o040 ? 0 : 0o070) | (mode & 0o004 ? 0 : 0o007);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() && existing.mode & denied) chmodSync(path, existing.mode & ~denied);
  } catch (error) {
    throw accessError("write", name, error);
  }
}

/** Two names of one output must lead to one file of answers, as that is what keeps two runs apart. */
export function answersName(cwd: string, out: string): string {
  const path = resolve(cwd, out);
  return `${find(cwd, out) && lstatSync(path).isSymbolicLink() ? relative(cwd, realpathSync(path)) : out}.db`;
}

export function defaultOutput(input: string): string {
  const extension = extname(input);
  return `${input.slice(0, input.length - extension.length)}.extracted${extension.replace(/^\.xlsm$/i, ".xlsx") || ".csv"}`;
}

function find(cwd: string, name: string): BigIntStats | undefined {
  try {
    return statSync(resolve(cwd, name), { throwIfNoEntry: false, bigint: true });
  } catch (error) {
    throw accessError("read", name, error);
  }
}

function isSameFile(a: BigIntStats | undefined, b: BigIntStats | undefined): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}
