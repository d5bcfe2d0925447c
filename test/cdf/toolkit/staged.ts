import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../../src/base/config/load.js";
import { packageRoot } from "../../../src/base/files/package.js";
import { cli, scratch } from "../../support/cli.js";

export const MODULE = "modules/cdf_ai_extractor";
export const PIPELINE_CONFIG = "extraction_pipelines/ai_property_extractor.config.yaml";
export const BUNDLE = "functions/fn_ai_property_extractor/extractor.mjs";

/**
 * A Toolkit project, and a package that holds only what is published, with a stand-in for the bundle. The test file
 * must spy on src/base/files/package.js.
 */
export function toolkitProject(files = {}, module = MODULE) {
  const installed = scratch({ "dist/function/extractor.mjs": "// first\n" });
  for (const name of ["package.json", "resources", "functions", "default.config.yaml"]) {
    cpSync(new URL(`../../../${name}`, import.meta.url), join(installed.cwd, name), { recursive: true });
  }
  vi.mocked(packageRoot).mockReturnValue(installed.cwd);
  const folder = scratch(files);

  /** A staged file, with the variables pasted in as the Toolkit pastes them. */
  function built(path) {
    const { variables } = parse(folder.read("config.dev.yaml"));
    const values = module.split("/").reduce((section, key) => section[key], variables);
    return folder.read(`${module}/${path}`).replace(/\{\{\s*([\w-]+)\s*\}\}/g, (_, name) => {
      if (!(name in values)) throw new Error(`${path} uses ${name}, which is not set`);
      return Array.isArray(values[name]) ? JSON.stringify(values[name]) : values[name];
    });
  }
  const names = () => readdirSync(folder.cwd, { recursive: true, encoding: "utf8" });
  return {
    ...folder,
    installed,
    stage: (...args) => cli(["stage", ".", ...args], { cwd: folder.cwd }),
    has: (path) => existsSync(join(folder.cwd, path)),
    edit: (path, from, to) => folder.write(path, folder.read(path).replace(from, to)),
    resource: (path) => parse(built(path), { merge: true }),
    pipelineConfig: (path = PIPELINE_CONFIG) => parseConfig(built(path)),
    snapshot: () =>
      Object.fromEntries(
        names().flatMap((name) => (statSync(join(folder.cwd, name)).isFile() ? [[name, folder.read(name)]] : [])),
      ),
  };
}
