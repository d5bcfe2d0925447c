import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile, type TextFile } from "../../base/files/disk.js";
import { accessError } from "../../base/files/errors.js";
import { FUNCTION_FOLDER } from "./resources.js";

const DEFAULT_MODULE = "modules/cdf_ai_extractor";
const NEVER_A_MODULE = /^(\.|node_modules$|__pycache__$)/;

/** A Toolkit project on disk. Paths use "/" and are relative to `root`. */
export interface ToolkitProject {
  /** The folder that holds modules/ and the config files, which the Toolkit calls the organization's. */
  root: string;
  module: string;
  configFiles: TextFile[];
}

export function findProject(folder: string): ToolkitProject {
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new ExtractorError(`${folder} is a file. Name the Toolkit project's folder, or a new one.`);
  }
  const root = organizationFolder(folder);
  const names = entriesOf(root).flatMap((entry) => (entry.isDirectory() ? [] : [entry.name]));
  const configs = names.filter((name) => /^config\..+\.ya?ml$/.test(name));
  return { root, module: findModule(root), configFiles: configs.map((name) => readTextFile(join(root, name), name)) };
}

function organizationFolder(folder: string): string {
  const toml = join(folder, "cdf.toml");
  if (!existsSync(toml)) return folder;
  const [, , named = "."] =
    /^\s*(?:cdf\.)?default_organization_dir\s*=\s*(["'])(.*?)\1/m.exec(readTextFile(toml).text) ?? [];
  return resolve(folder, named);
}

/** Variables are set by a module's path, so a module that is there already must stay where it is. */
function findModule(root: string): string {
  const search = (path: string): string[] => {
    if (existsSync(join(root, path, FUNCTION_FOLDER)) || posix.basename(path) === posix.basename(DEFAULT_MODULE)) {
      return [path];
    }
    const folders = entriesOf(join(root, path)).filter((entry) => entry.isDirectory());
    return folders.flatMap(({ name }) => (NEVER_A_MODULE.test(name) ? [] : search(`${path}/${name}`)));
  };
  const found = search("modules");
  if (found.length <= 1) return found[0] ?? DEFAULT_MODULE;
  throw new ExtractorError(`The extractor is in ${found.join(" and in ")}. Move all but one out of modules/.`);
}

/** Every file below `folder`, in a fixed order. */
export function filesBelow(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
  );
}

function entriesOf(folder: string): Dirent[] {
  try {
    const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw accessError("read", folder, error);
  }
}
