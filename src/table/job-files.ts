import { accessSync, chmodSync, constants, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { ExtractorError } from "../base/errors.js";
import { accessError } from "../base/files/errors.js";
import { checkOutput, isSameFile, type NamedFile, statOf } from "../base/files/replace.js";
import { isWorkbookName } from "./formats/write-table.js";

export type { NamedFile };

export interface JobFiles {
  output: NamedFile & { isInput: boolean };
  answers: NamedFile;
  /** The config's review decisions. */
  decisions: NamedFile;
  /** More coded rows, which train and are not in the output. */
  learnFrom: NamedFile[];
  /** What the files that are read, and the one that is replaced, all allow. */
  mode: number;
}

/** Where the output and the answers go. The names are as the user gave them, from `cwd`. */
export function jobFilesFor(
  cwd: string,
  names: { input: string; config: string; out?: string; learnFrom?: string[] },
): JobFiles {
  const { input, config, out = defaultOutput(input) } = names;
  if (/\.(xlsm|xlsb|ods|jsonl)$/i.test(out)) {
    throw new ExtractorError(
      `The output is a CSV or a workbook, which ${out} would not be taken for. End --out in .csv or .xlsx.`,
    );
  }
  const named = (name: string): NamedFile => ({ name, path: resolve(cwd, name) });
  const [output, source] = [named(out), named(input)];
  const learnFrom = (names.learnFrom ?? []).map(named);
  const decisions = decisionsFileOf(cwd, config, out);
  checkOutput(output, [named(config), decisions, ...learnFrom]);
  const isInput = isSameFile(output, source);
  if (isWorkbookName(out) && isInput) {
    throw new ExtractorError(
      `${out} is the input, which would lose its formulas and other sheets. Give --out another name.`,
    );
  }
  return {
    output: { ...output, isInput },
    answers: named(answersName(cwd, out)),
    decisions,
    learnFrom,
    mode: [source, ...learnFrom].reduce(
      (mode, file) => mode & Number(statOf(file)?.mode ?? 0o600n),
      Number(statOf(output)?.mode ?? 0o666n) & 0o666,
    ),
  };
}

/** Beside the config. For a config in a read-only folder, or from a pipe, it is beside the output. */
export function decisionsFileOf(cwd: string, config: string, out: string): NamedFile {
  const path = resolve(cwd, config);
  const isFile = statOf({ path, name: config })?.isFile() !== false && !/^\/dev\/(stdin$|fd\/)/.test(path);
  const folder = dirname(isFile && isWritable(dirname(path)) ? config : out);
  const name = join(folder, `${isFile ? basename(config, extname(config)) : basename(out)}.decisions.db`);
  return { name, path: resolve(cwd, name) };
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Takes a file that is there away from those whom `mode` does not let read. */
export function restrict({ path, name }: NamedFile, mode: number): void {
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
  return `${statOf({ path, name: out }) && lstatSync(path).isSymbolicLink() ? relative(cwd, realpathSync(path)) : out}.db`;
}

/** The records and answers that a command may read when it is given an input or an output of `extract`. */
export function filesOfExtract(cwd: string, file: string | undefined): string[] {
  return file ? [file, defaultOutput(file)].flatMap((name) => [name, answersName(cwd, name)]) : [];
}

export function defaultOutput(input: string): string {
  const extension = extname(input);
  return `${input.slice(0, input.length - extension.length)}.extracted${extension.replace(/^\.xlsm$/i, ".xlsx") || ".csv"}`;
}
