import type { ToolkitEnvironment } from "./environments.js";

export const AGENT_MODEL = "extractorAgentModel";
/** Release 0.1.0 wrote this into config files, and Cognite is retiring it. */
const OLD_DEFAULT = "azure/gpt-4o";

/** The Toolkit would send an empty variable as it is, so the agent has a `model` only once somebody chooses one. */
export function choosesAgentModel({ variables }: ToolkitEnvironment): boolean {
  return !["", OLD_DEFAULT].includes(String(variables.get(AGENT_MODEL) ?? "").trim());
}

export function adviceOnAgentModel(environments: ToolkitEnvironment[]): string[] {
  const chooser = environments.find(choosesAgentModel);
  return environments
    .filter((environment) => !choosesAgentModel(environment))
    .flatMap(({ file, variables }) => {
      const isOld = variables.get(AGENT_MODEL) === OLD_DEFAULT;
      const what = `${file}: ${AGENT_MODEL} is ${isOld ? `the old default, ${OLD_DEFAULT}, which is retiring` : "empty"}`;
      if (chooser) return [`${what}. As ${chooser.file} names a model, this file must too. Name one of its project's.`];
      return isOld ? [`${what}, so the agent gets the project's default model. Write "", or name another.`] : [];
    });
}
