import { MONTHLY_CAPS } from "../../base/config/schema.js";
import { lookUp, stableJson } from "../../base/data.js";
import { ConfigError } from "../../base/errors.js";
import type { ToolkitEnvironment } from "./environments.js";
import { ownSection, type PipelineConfig } from "./pipeline-config.js";
import { isBlank, type Values, variable } from "./template.js";

/* What becomes of the variables when a config of the user's own takes the place of the one that is made from them. */

export interface Replaced {
  /** The name of the user's config. */
  file: string;
  /** Those of the shipped config's variables that the module no longer uses. */
  unused: string[];
  defaults: Values;
}

/** A cap that the config leaves open comes from the variable of its name. One that would loosen an environment's is refused. */
export function withCaps(pipeline: PipelineConfig, environments: ToolkitEnvironment[]): PipelineConfig {
  const config = pipeline.config.clone();
  const stated = config.toJS({ maxAliasCount: -1 }).spending ?? undefined;
  const problems = MONTHLY_CAPS.flatMap((name) => {
    const cap = lookUp(stated, name);
    if (isBlank(cap)) ownSection(config, "spending").set(name, variable(name));
    const stricter = environments.find(({ variables }) => amount(variables.get(name)) < amount(cap));
    if (!stricter) return [];
    const message =
      `It is ${cap}, and would take the place of the cap of ${stricter.variables.get(name)} in ${stricter.file}. ` +
      "Remove it here, so that each environment's cap holds, or empty that variable.";
    return [{ key: `spending.${name}`, message }];
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return { ...pipeline, config };
}

function amount(value: unknown): number {
  return isBlank(value) ? Number.NaN : Number(String(value).replaceAll("_", ""));
}

export function adviceOnUnused(environments: ToolkitEnvironment[], { file, unused, defaults }: Replaced): string[] {
  const remedy = (name: string): string => `To use one, write it there as {{ ${name} }}.`;
  const changed = environments.flatMap(({ file: environment, variables }) => {
    const names = unused.filter(
      (name) => !isBlank(variables.get(name)) && stableJson(variables.get(name)) !== stableJson(defaults.get(name)),
    );
    const [first] = names;
    return first
      ? [`${environment}: no effect, as ${file} does not use them: ${names.join(", ")}. ${remedy(first)}`]
      : [];
  });
  const [first] = unused;
  if (changed.length > 0 || !first) return changed;
  return [`The variables for the pipeline's config count only where ${file} uses them. ${remedy(first)}`];
}
