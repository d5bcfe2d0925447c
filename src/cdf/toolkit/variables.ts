import { isPlainObject, stableJson } from "../../base/data.js";
import { ConfigError, type Problem } from "../../base/errors.js";
import type { ToolkitEnvironment } from "./environments.js";
import { LINE_BREAK, type Values, type VariableValue } from "./template.js";

/** The Python module's defaults, which it never used. */
const PLACEHOLDER_TARGET = { targetViewSpace: "my_space", targetViewExternalId: "MyTargetView" };

/** A value that staging writes into the module, where the Toolkit would get it wrong or not at all. */
export interface Fixed {
  value: VariableValue;
  why: "missing" | "placeholder" | "unsubstitutable";
}

export interface Needs {
  /** The variables that the module's files use. */
  used: Set<string>;
  defaults: Values;
  /** False for a config of the user's own, which names a target view only on purpose. */
  hasShippedConfig: boolean;
}

/** The module is one for all environments, so a value can be fixed only if they agree on it. */
export function fixedVariables(environments: ToolkitEnvironment[], needs: Needs): Map<string, Fixed> {
  const fixed = new Map<string, Fixed>();
  const problems: Problem[] = [];
  for (const name of needs.used) {
    const required = environments.map((environment) => ({ environment, ...requiredValue(name, environment, needs) }));
    problems.push(...environments.flatMap((environment) => unusableValue(name, environment)));
    const firstFixed = required.find(({ why }) => why);
    if (!firstFixed?.why || firstFixed.value === undefined) continue;
    const other = required.find(({ value }) => stableJson(value) !== stableJson(firstFixed.value));
    if (other)
      problems.push({ key: name, message: disagreement(firstFixed.why, firstFixed.environment, other.environment) });
    else fixed.set(name, { value: firstFixed.value, why: firstFixed.why });
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return fixed;
}

function requiredValue(name: string, { variables }: ToolkitEnvironment, needs: Needs): Partial<Fixed> {
  if (!variables.has(name)) return { value: needs.defaults.get(name), why: "missing" };
  const hasPlaceholders = Object.entries(PLACEHOLDER_TARGET).every(([key, value]) => variables.get(key) === value);
  if (needs.hasShippedConfig && hasPlaceholders && name in PLACEHOLDER_TARGET) return { value: "", why: "placeholder" };
  const value = variables.get(name) as VariableValue;
  return { value, why: typeof value === "string" && isMangled(name, value) ? "unsubstitutable" : undefined };
}

/** The Toolkit leaves a value's later lines unindented, and puts quotes around digits and around a final colon. */
function isMangled(name: string, value: string): boolean {
  const isInBlock = name.startsWith("customPromptInstructions");
  return LINE_BREAK.test(value.replace(/\n+$/, "")) || (isInBlock && /:$|^\d+$/.test(value));
}

function unusableValue(name: string, { file, variables }: ToolkitEnvironment): Problem[] {
  const value = variables.get(name);
  const key = `${file}: ${name}`;
  if (value === null) return [{ key, message: 'The Toolkit takes no empty value. Write "".' }];
  if (![value].flat().some((part) => isPlainObject(part) && !(part instanceof Date))) return [];
  const json = JSON.stringify(value).replaceAll("'", "''");
  const example = name === "extractorFunctionSettings" || /secret/i.test(name) ? "" : `: '${json}'`;
  return [{ key, message: `The Toolkit takes no map as a value. Write it as JSON in single quotes${example}` }];
}

function disagreement(why: Fixed["why"], { file }: ToolkitEnvironment, other: ToolkitEnvironment): string {
  if (why === "missing") return `It is in ${other.file} but not in ${file}. Add it there, or use --add-variables.`;
  if (why === "placeholder") {
    return `${file} has the Python module's unused default, and ${other.file} has not. In ${file}, write "".`;
  }
  return (
    `The Toolkit cannot substitute the value in ${file}, and ${other.file} has another. Write it as one line that ` +
    "does not end in a colon (>- joins lines), or give both files the same value."
  );
}
