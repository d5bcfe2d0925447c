import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { ExtractorError } from "../../../base/errors.js";
import { readTextFile } from "../../../base/files/disk.js";
import { accessError } from "../../../base/files/errors.js";
import { listNames } from "../../../base/suggest.js";
import type { Cdf } from "../../client.js";
import { viewName } from "../../ids.js";
import type { View, ViewId } from "../../types.js";
import { readViews } from "../../views.js";
import { DOCUMENT_FILE, type DocumentFile } from "./documents.js";

const MOST_FILES = 5_000;
const MOST_MEGABYTES = 20;
const MOST_ENTRIES = 100_000;
const MODEL_FILE = /(space|container|view)\.ya?ml$/i;
const NAMING = "The Toolkit's names end in .Space.yaml, .Container.yaml and .View.yaml.";

export function isDataModelPath(cwd: string, name: string): boolean {
  return /\.ya?ml$/i.test(name) || isFolder(cwd, name);
}

/** The PDF and text files that `name` is or holds. A folder with a data model holds none, whatever lies beside it. */
export function documentsIn(cwd: string, name: string): DocumentFile[] {
  // A single text file may be a table.
  if (!isFolder(cwd, name)) return /\.pdf$/i.test(name) ? [{ path: resolve(cwd, name), name, id: basename(name) }] : [];
  const paths = filesIn(cwd, name);
  return (paths.some((path) => MODEL_FILE.test(path)) ? [] : paths)
    .filter((path) => DOCUMENT_FILE.test(path))
    .map((path) => ({
      path: resolve(cwd, path),
      name: path,
      id: relative(name, path).replaceAll(sep, "/").normalize(),
    }));
}

/** The data-model files that `names` are, or hold at any depth. */
export function readDataModel(cwd: string, names: string[]): { path: string; text: string }[] {
  const paths = names.flatMap((name) => (isFolder(cwd, name) ? modelFilesIn(cwd, name) : [name]));
  const distinct = [...new Map(paths.map((path) => [resolve(cwd, path), path])).values()];
  if (distinct.length > MOST_FILES) throw tooMuch(names, `${MOST_FILES} data-model files`);
  let characters = 0;
  return distinct.map((path) => {
    const { text } = readTextFile(resolve(cwd, path), path);
    characters += text.length;
    if (characters > MOST_MEGABYTES * 1e6) throw tooMuch(names, `${MOST_MEGABYTES} MB of data model`);
    if (MODEL_FILE.test(path)) return { path, text };
    throw new ExtractorError(`${path} is not named as a data model's file. ${NAMING} Give a config with --config.`);
  });
}

export async function requireView(cdf: Cdf, id: ViewId): Promise<View> {
  const view = (await readViews(cdf, [id])).get(viewName(id));
  if (view) return view;
  throw new ExtractorError(`The local project has no view ${viewName(id)}. Load its data model's YAML files too.`);
}

function isFolder(cwd: string, name: string): boolean {
  return existsSync(resolve(cwd, name)) && statSync(resolve(cwd, name)).isDirectory();
}

function modelFilesIn(cwd: string, folder: string): string[] {
  const files = filesIn(cwd, folder).filter((path) => MODEL_FILE.test(path));
  if (files.length > 0) return files;
  throw new ExtractorError(`The folder ${folder} holds no data model, and no .pdf, .txt or .md file. ${NAMING}`);
}

function filesIn(cwd: string, folder: string): string[] {
  const [files, folders]: [string[], string[]] = [[], [folder]];
  const walked = new Set<string>();
  let entries = 0;
  for (const parent of folders) {
    // A link may lead back up.
    const real = realpathSync(resolve(cwd, parent));
    if (walked.has(real)) continue;
    walked.add(real);
    for (const name of namesIn(real, parent).filter((name) => !/^(\.|node_modules)/.test(name))) {
      if (++entries > MOST_ENTRIES) throw tooMuch([folder], `${MOST_ENTRIES} files and folders`);
      const path = join(parent, name);
      if (isFolder(cwd, path)) folders.push(path);
      else files.push(path);
    }
  }
  return files.sort();
}

function namesIn(path: string, name: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    throw accessError("read", name, error);
  }
}

function tooMuch(names: string[], limit: string): ExtractorError {
  return new ExtractorError(
    `${listNames(names)}: There are over ${limit}. Name only the folders that your view needs.`,
  );
}
