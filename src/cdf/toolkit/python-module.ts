import { existsSync } from "node:fs";
import { join } from "node:path";
import { isPlainObject } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile } from "../../base/files/disk.js";
import { namingFile } from "../../base/files/errors.js";
import type { FileChange } from "./changes.js";
import { parsePipeline } from "./pipeline-config.js";
import { filesBelow, type ToolkitProject } from "./project.js";
import { FUNCTION_FOLDER, PIPELINE_CONFIG } from "./resources.js";
import { isVariable } from "./template.js";

const BACKUP = "replaced_python_module";
const KEPT_CONFIG = "ai_extractor.pipeline.yaml";
const ITS_OWN =
  /^(README\.md|TESTING\.md|module\.toml|default\.config\.yaml|\w+\/ai_(property_)?extractor(_state)?\.\w+\.yaml)$/i;
/** The Python module's pipeline config sets these from variables, and nothing else. */
const STOCK_KEYS: Record<string, string[]> = {
  agent: ["externalId"],
  view: ["space", "externalId", "version"],
  extraction: ["textProperty", "aiTimestampProperty", "propertiesToExtract", "aiPropertyMapping"],
  processing: ["batchSize", "llmBatchSize", "filters"],
  prompt: ["customInstructions"],
  stateStore: ["enabled", "rawDatabase", "rawTable", "configVersion"],
};

export interface Replacement {
  changes: FileChange[];
  /** Where the user's edited pipeline config is now, and its text. */
  editedConfig?: { name: string; text: string };
  notes: string[];
}

export function holdsPythonModule({ root, module }: ToolkitProject): boolean {
  const has = (name: string): boolean => existsSync(join(root, module, FUNCTION_FOLDER, name));
  return has("extractor.py") && !has("extractor.mjs");
}

/** Moves the Python module's files out of modules/. What the user added to its folder stays. */
export function replacePythonModule({ root, module }: ToolkitProject): Replacement {
  for (const name of [BACKUP, KEPT_CONFIG]) {
    if (existsSync(join(root, name))) throw new ExtractorError(`${name} is in the way. Move it, and stage again.`);
  }
  const read = (name: string): string => readTextFile(join(root, module, name), `${module}/${name}`).text;
  const isFunction = (name: string): boolean =>
    /^functions\/[^/]*function\.ya?ml$/i.test(name) && /externalId:\s*["']?fn_ai_property_extractor\b/.test(read(name));
  const names = filesBelow(join(root, module));
  const files = names.filter((name) => ITS_OWN.test(name) || isFunction(name));
  const folders = [FUNCTION_FOLDER, "test_configs"].filter((name) => existsSync(join(root, module, name)));
  const moved = [...files, ...folders];
  const changes = moved.map(
    (name): FileChange => ({ action: "move", path: `${module}/${name}`, to: `${BACKUP}/${name}` }),
  );
  const notes = [`The Python module's files go to ${BACKUP}/. Carry over any edit that you made to its resources.`];
  const left = names.filter((name) => !moved.some((path) => name === path || name.startsWith(`${path}/`)));
  if (left.length > 0) notes.push(`Taken for yours, and left in the module: ${left.join(", ")}.`);
  const config = files.find((name) => name.toLowerCase() === PIPELINE_CONFIG);
  if (!config || namingFile(`${module}/${config}`, () => isStock(read(config)))) return { changes, notes };
  const editedConfig = { name: KEPT_CONFIG, text: read(config) };
  changes.push({ action: "write", path: KEPT_CONFIG, text: editedConfig.text });
  notes.push(`You had edited its pipeline config, so that is staged in place of ours. It is now ${KEPT_CONFIG}.`);
  return { changes, editedConfig, notes };
}

function isStock(text: string): boolean {
  const sections = Object.entries<unknown>(parsePipeline(text).config.toJS({ maxAliasCount: -1 }));
  const settings = sections.flatMap(([section, keys]) =>
    Object.entries(isPlainObject(keys) ? keys : {}).flatMap(([key, value]) =>
      value === "" ? [] : [{ section, key, value }],
    ),
  );
  const isFromVariable = ({ section, key, value }: (typeof settings)[number]): boolean =>
    Boolean(STOCK_KEYS[section]?.includes(key)) && isVariable(value);
  return settings.length === Object.values(STOCK_KEYS).flat().length && settings.every(isFromVariable);
}
