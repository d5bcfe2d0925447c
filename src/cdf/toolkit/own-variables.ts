import { fileError } from "../../base/files/errors.js";
import { didYouMean } from "../../base/suggest.js";
import type { ToolkitEnvironment } from "./environments.js";
import { renameVariables } from "./template.js";

/* In the files of the pipeline `orders`, the variable `x_orders` takes the place of `x`. */

/** These name resources, and each pipeline's are made from the shared value. */
const SHARED = /^(workflow|extractionPipelineExternalId|stateStoreDatabase|stateStoreTable)$/;

function ownName(name: string, id: string | undefined): string {
  return id === undefined || SHARED.test(name) ? name : `${name}_${id}`;
}

export function asSeenBy(id: string | undefined, environment: ToolkitEnvironment): ToolkitEnvironment {
  const { variables } = environment;
  const own = [...variables].flatMap(([name, value]) => {
    const shared = name.slice(0, -`_${id}`.length);
    return ownName(shared, id) === name ? [[shared, value] as const] : [];
  });
  return { ...environment, variables: new Map([...variables, ...own]) };
}

/** The module is one for all environments, so they must agree on which variables a pipeline has of its own. */
export function withOwnVariables(text: string, id: string | undefined, environments: ToolkitEnvironment[]): string {
  return renameVariables(text, (name) => {
    const own = ownName(name, id);
    const having = environments.find(({ variables }) => variables.has(own));
    if (own === name || !having) return name;
    const lacking = environments.find(({ variables }) => !variables.has(own));
    if (!lacking) return own;
    throw fileError(lacking.file, undefined, `${own} is in ${having.file} but not here. Add it, or remove it there.`);
  });
}

export function adviceOnOwnVariables(id: string): string {
  const names = ["workflowClientId", "extractorGroupSourceId", "maxTokensPerMonth"];
  return (
    `${id} takes its identity and caps from the shared variables. To give it its own, add variables such as ` +
    `${names.map((name) => ownName(name, id)).join(", ")} to your config files, and stage again.`
  );
}

/** Sets aside the variables of pipelines that the module does not hold. One that misses an id narrowly is refused. */
export function withoutStrays(
  environment: ToolkitEnvironment,
  known: string[],
  ids: string[],
): { environment: ToolkitEnvironment; notes: string[] } {
  const { file, own } = environment;
  const strays = own.flatMap((name) => {
    const [, shared = "", id = ""] = /^([^_]+)_(.+)$/.exec(name) ?? [];
    if (known.includes(name) || !known.includes(shared)) return [];
    const hint = ids.includes(id) ? "" : didYouMean(id, ids);
    if (!hint) return [name];
    throw fileError(file, undefined, `${name} is for no pipeline of the module.${hint} Correct it, or remove it.`);
  });
  return {
    environment: { ...environment, own: own.filter((name) => !strays.includes(name)) },
    notes: strays.length > 0 ? [`${file}: no effect, as no pipeline added by id uses them: ${strays.join(", ")}.`] : [],
  };
}
