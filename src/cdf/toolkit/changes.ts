import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { writeTextFile } from "../../base/files/disk.js";
import { accessError } from "../../base/files/errors.js";
import { digestOf, type Manifest } from "./manifest.js";
import { type Files, kindOf, PIPELINE_CONFIG } from "./resources.js";

/** Paths are relative to the project's root. */
export type FileChange =
  | { action: "write"; path: string; text: string }
  | { action: "remove"; path: string }
  | { action: "move"; path: string; to: string };

interface Comparison {
  module: string;
  wanted: Files;
  staged: Manifest["files"];
  /** The text of a file of the module as it is now. */
  read: (path: string) => string | undefined;
}

/** What brings the module up to date without touching a file that the user wrote or edited. */
export function compareModule(comparison: Comparison): { changes: FileChange[]; kept: string[]; conflicts: string[] } {
  const { module, wanted, staged, read } = comparison;
  const changes = removals(comparison);
  const kept: string[] = [];
  const conflicts: string[] = [];
  for (const [name, text] of wanted) {
    const [path, present, last] = [`${module}/${name}`, read(name), lookUp(staged, name)];
    if (present !== undefined && digestOf(present) === digestOf(text)) continue;
    if (present === undefined || digestOf(present) === last) {
      changes.push({ action: "write", path, text });
      continue;
    }
    kept.push(path);
    const hasNews = digestOf(text) !== last;
    if (hasNews) changes.push({ action: "write", path: `${path}.new`, text });
    if (hasNews || read(`${name}.new`) !== undefined) conflicts.push(path);
  }
  return { changes, kept, conflicts };
}

function removals({ module, wanted, staged, read }: Comparison): FileChange[] {
  return Object.entries(staged).flatMap(([name, digest]): FileChange[] => {
    const present = wanted.has(name) ? undefined : read(name);
    if (present === undefined) return [];
    if (digestOf(present) === digest) return [{ action: "remove", path: `${module}/${name}` }];
    const stop = /Trigger|Schedule/.test(kindOf(name))
      ? ", and delete in CDF what it deployed, which goes on running"
      : "";
    const remedy = name === PIPELINE_CONFIG ? ", and name it with --pipeline-config to keep your edits" : stop;
    throw new ExtractorError(
      `You edited ${module}/${name}, which these options leave out, and the Toolkit would go on deploying it. ` +
        `Move it out of modules/${remedy}.`,
    );
  });
}

export function applyChanges(root: string, changes: FileChange[]): void {
  for (const change of changes) {
    const path = join(root, change.path);
    if (change.action === "write") {
      writeTextFile(path, { name: change.path, text: change.text });
      continue;
    }
    try {
      if (change.action === "remove") rmSync(path);
      else move(path, join(root, change.to));
    } catch (error) {
      throw accessError("write", change.path, error);
    }
  }
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
