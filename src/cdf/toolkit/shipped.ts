import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Document, parseDocument, type YAMLMap } from "yaml";
import { ExtractorError } from "../../base/errors.js";
import { filesBelow } from "./project.js";
import { type Files, FUNCTION_FOLDER } from "./resources.js";

const BUNDLE = "dist/function/extractor.mjs";

/** What the package ships for the module. */
export interface Shipped {
  /** The package's folder. */
  root: string;
  templates: Files;
  defaults: Document;
}

const readerOf =
  (root: string) =>
  (path: string): string =>
    readFileSync(join(root, path), "utf8");

export function readShipped(root: string, kind: { example: boolean; hasFormerDefaults: boolean }): Shipped {
  const read = readerOf(root);
  // The first paragraph is about the file itself, and would mislead in a config file.
  const defaults = parseDocument(read("default.config.yaml").replace(/^(#.*\r?\n)+\r?\n/, ""));
  const overrides = [
    kind.example && parseDocument(read("resources/example.config.yaml")).contents,
    kind.hasFormerDefaults &&
      parseDocument(read("resources/former.config.yaml")).get(kind.example ? "example" : "plain"),
  ].flatMap((map) => (map ? (map as YAMLMap).items : []));
  for (const { key, value } of overrides) defaults.set(String(key), value);
  return {
    root,
    templates: new Map(filesBelow(join(root, "resources")).map((path) => [path, read(`resources/${path}`)])),
    defaults,
  };
}

/** The function's code and default.config.yaml, which are staged as they are. */
export function readVerbatim({ root }: Shipped): Files {
  const read = readerOf(root);
  if (!existsSync(join(root, BUNDLE))) {
    throw new ExtractorError(`The function's bundle, ${BUNDLE}, is not built. Run "npm run build" in ${root}.`);
  }
  const copied = ["default.config.yaml", `${FUNCTION_FOLDER}/handler.py`, `${FUNCTION_FOLDER}/requirements.txt`];
  return new Map(copied.map((path) => [path, read(path)])).set(`${FUNCTION_FOLDER}/extractor.mjs`, read(BUNDLE));
}
