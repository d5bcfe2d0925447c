import type { Document } from "yaml";
import { MONTHLY_CAPS } from "../../base/config/schema.js";
import { secretsFor } from "../../base/config/secrets.js";
import { lookUp } from "../../base/data.js";
import type { TextFile } from "../../base/files/disk.js";
import { namingFile } from "../../base/files/errors.js";
import type { Environment } from "../../base/http.js";
import { parsePipeline } from "./pipeline-config.js";
import { isBlank } from "./template.js";

interface Start {
  example: boolean;
  /** The pipelines' configs that the user wrote. */
  ownConfigs: TextFile[];
  /** The variables that the user's other commands see. Only their names go into a file. */
  environment: Environment;
}

/** The variables of an environment that has none yet. */
export function startingVariables(defaults: Document, { example, ownConfigs, environment }: Start): Document {
  const variables = defaults.clone();
  const set = (name: string, value: string): void => variables.set(name, variables.createNode(value));
  const configs = ownConfigs.map(({ name, text }) =>
    namingFile(name, () => parsePipeline(text).config.toJS({ maxAliasCount: -1 })),
  );
  if (!example) for (const name of ["viewSpace", "viewExternalId"]) set(name, "");
  const statesCap = configs.some(({ spending }) => MONTHLY_CAPS.some((cap) => !isBlank(lookUp(spending ?? {}, cap))));
  if (statesCap) set("maxModelCallsPerMonth", "");
  const secrets = configs
    .flatMap(({ llm }) => secretsFor(llm?.provider))
    .filter(([, name]) => !isBlank(environment[name]))
    .map(([secret, name]) => [secret, `\${${name}}`]);
  if (secrets.length > 0) set("extractorFunctionSettings", JSON.stringify({ secrets: Object.fromEntries(secrets) }));
  return variables;
}
