import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { parseConfig } from "../../../src/base/config/load.js";
import { cli, scratch } from "../../support/cli.js";

export const MODULE = "modules/cdf_ai_extractor";
export const PIPELINE_CONFIG = "extraction_pipelines/ai_property_extractor.config.yaml";
export const BUNDLE = "functions/fn_ai_property_extractor/extractor.mjs";

const DEFAULTS = readFileSync(new URL("../../../default.config.yaml", import.meta.url), "utf8");
const PLANT = { viewSpace: "s", viewExternalId: "Asset", extractorGroupSourceId: "g1" };

/** A config.<env>.yaml that a user has filled in. `values` are YAML. */
export function filledIn(values = {}, env = "dev") {
  const variables = Object.entries({ ...PLANT, processingSpaces: "[a, b, north, south]", ...values }).reduce(
    (text, [name, value]) => text.replace(new RegExp(`^${name}: .*`, "m"), () => `${name}: ${value}`),
    DEFAULTS,
  );
  const indented = variables.replace(/^(?=.)/gm, "      ");
  return { [`config.${env}.yaml`]: `variables:\n  modules:\n    cdf_ai_extractor:\n${indented}` };
}

/** The least config of a user's own that a new module takes. */
export const ownConfig = (more = "") =>
  `agent: {externalId: a}\nview: {space: s, externalId: V}\nextraction: {textProperty: t}\nprocessing: {spaces: [a, b]}\n${more}`;

/** A Toolkit project, and a package that holds only what is published, with a stand-in for the bundle. */
export function toolkitProject(files = {}, module = MODULE) {
  const installed = scratch({ "dist/function/extractor.mjs": "// first\n" });
  for (const name of ["package.json", "resources", "functions", "default.config.yaml"]) {
    cpSync(new URL(`../../../${name}`, import.meta.url), join(installed.cwd, name), { recursive: true });
  }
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
    stage: (...args) => cli(["stage", ".", ...args], { cwd: folder.cwd, packageRoot: installed.cwd }),
    set: (name, yaml, env = "dev") =>
      folder.write(
        `config.${env}.yaml`,
        folder.read(`config.${env}.yaml`).replace(new RegExp(` ${name}: .*`), () => ` ${name}: ${yaml}`),
      ),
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
