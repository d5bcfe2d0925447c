import { parseConfig } from "../../base/config/load.js";
import { placeOfKey } from "../../base/config/unknown-keys.js";
import { messageOf } from "../../base/errors.js";
import { fileError } from "../../base/files/errors.js";
import { didYouMean } from "../../base/suggest.js";
import type { ToolkitEnvironment } from "./environments.js";
import { fill, type Values, variablesIn } from "./template.js";
import type { Fixed } from "./variables.js";

const PYTHON_SCHEDULE = "0 4 * * *";
const KEY_SECRETS: Record<string, string> = { openai: "openai-api-key", azure: "azure-api-key" };

const ON_FIXED: Record<Fixed["why"], (names: string) => string> = {
  missing: (names) =>
    `Not in your config, so the module holds their defaults: ${names}. Stage again after you add one, or stage ` +
    "with --add-variables to add them all.",
  placeholder: (names) =>
    `${names} are the Python module's unused defaults, so there is no target view. Stage again after you change them.`,
  unsubstitutable: (names) =>
    `The Toolkit cannot substitute a value of several lines, or one that ends in a colon, so the module holds a ` +
    `copy of: ${names}. Stage again after you change it.`,
};

export function adviceOnFixed(fixed: Map<string, Fixed>): string[] {
  return Object.entries(ON_FIXED).flatMap(([reason, sentence]) => {
    const names = [...fixed].flatMap(([name, { why }]) => (why === reason ? [name] : []));
    return names.length > 0 ? [sentence(names.join(", "))] : [];
  });
}

export function adviceOnSetUp(environments: ToolkitEnvironment[], module: string): string[] {
  const selecting = environments.filter(({ isSelected }) => isSelected);
  if (selecting.length === 0) return [`No config selects the module. Add ${module} to environment.selected.`];
  return selecting
    .filter(({ isConfigured }) => !isConfigured)
    .map(
      ({ file }) =>
        `${file} has no variables for the module, and will not build it yet. Stage again with --add-variables, or ` +
        `copy ${module}/default.config.yaml to variables.${module.replaceAll("/", ".")}.`,
    );
}

/** What would otherwise come to light only after a deploy. */
export function adviceOnValues({ file, own, variables }: ToolkitEnvironment, known: string[]): string[] {
  for (const name of own.filter((each) => !known.includes(each) && variables.get(each) !== "")) {
    // Any other name may be a variable for the user's own resources.
    const place = placeOfKey(name);
    const hint = didYouMean(name, known) || (place && ` Did you mean ${place}?`);
    if (hint) throw fileError(file, undefined, `The module has no variable ${name}.${hint} Correct it, or remove it.`);
  }
  if (variables.get("scheduleExpression") !== PYTHON_SCHEDULE) return [];
  return [`${file}: scheduleExpression allows one run of 9 minutes a day. "*/10 * * * *" drains a backlog sooner.`];
}

/** `staged` is a pipeline's config as the module holds it. */
export function adviceOnConfig(staged: string, { variables }: ToolkitEnvironment): string[] {
  const text = fill(staged, variables as Values);
  const functionSettings = String(variables.get("extractorFunctionSettings") ?? "");
  const unset = variablesIn(text);
  if (unset.length > 0) return [`The pipeline's config uses variables that are not set: ${unset.join(", ")}.`];
  try {
    const provider = parseConfig(text).llm?.provider ?? "agent";
    if (provider === "local") return ["A CDF function cannot run the local model. Choose another provider."];
    const secret = KEY_SECRETS[provider];
    if (!secret || functionSettings.includes(secret)) return [];
    const remedy = `Add the secret ${secret} to extractorFunctionSettings.`;
    return [`The provider ${provider} needs a key. ${remedy}`];
  } catch (error) {
    return [`The function would refuse this config. ${messageOf(error)}`];
  }
}

export const AGENT_MODEL = "extractorAgentModel";

/** The Toolkit would send an empty variable as it is, so the agent has a `model` only once somebody chooses one. */
export function choosesAgentModel({ variables }: ToolkitEnvironment): boolean {
  return String(variables.get(AGENT_MODEL) ?? "").trim() !== "";
}

export function adviceOnAgentModel(environments: ToolkitEnvironment[]): string[] {
  const chooser = environments.find(choosesAgentModel);
  if (!chooser) return [];
  const remedy = `As ${chooser.file} names a model, this file must too. Name one of its project's.`;
  return environments
    .filter((environment) => !choosesAgentModel(environment))
    .map(({ file }) => `${file}: ${AGENT_MODEL} is empty. ${remedy}`);
}
