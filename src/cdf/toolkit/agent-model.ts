import type { ToolkitEnvironment } from "./environments.js";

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
