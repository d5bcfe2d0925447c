import { type Files, kindOf } from "./resources.js";
import { fill, parseTemplate, type Values, withPlaceholders } from "./template.js";

/* The Toolkit deletes nothing that a module has dropped, so the user is told how to. */

type Item = Record<string, unknown>;
type Deletion = { kind: string; item: Item; line: string };

const text = (value: unknown): string => JSON.stringify(withPlaceholders(String(value)));

/** How Cognite's Python SDK deletes a resource of each kind. What starts runs comes first, and the state last. */
const DELETIONS: Record<string, (item: Item) => string> = {
  WorkflowTrigger: ({ externalId }) => `client.workflows.triggers.delete(${text(externalId)})`,
  Schedule: ({ name }) =>
    `for s in client.functions.schedules.list(name=${text(name)}): client.functions.schedules.delete(s.id)`,
  Workflow: ({ externalId }) => `client.workflows.delete(${text(externalId)})`,
  Group: ({ name }) =>
    `client.iam.groups.delete([g.id for g in client.iam.groups.list(all=True) if g.name == ${text(name)}])`,
  ExtractionPipeline: ({ externalId }) => `client.extraction_pipelines.delete(external_id=${text(externalId)})`,
  Table: ({ dbName, tableName }) => `client.raw.tables.delete(${text(dbName)}, ${text(tableName)})`,
};

/** What `before` deployed and `after` does not, with the lines that delete it. `environments` are by file name. */
export function adviceOnLeftovers(before: Files, after: Files, environments: [string, Values][]): string[] {
  const filesByAdvice = new Map<string, string[]>();
  for (const [file, values] of environments) {
    const staying = new Set(deletionsOf(after, values).map(({ line }) => line));
    const dropped = deletionsOf(before, values).filter(({ line }) => !staying.has(line));
    const advice = dropped.length > 0 && adviceOn(dropped);
    if (advice) filesByAdvice.set(advice, [...(filesByAdvice.get(advice) ?? []), file]);
  }
  return [...filesByAdvice].map(([advice, files]) => `${files.join(", ")}: ${advice}`);
}

function adviceOn(dropped: Deletion[]): string {
  const { dbName, tableName } = dropped[0]?.item ?? {};
  if (dropped.every(({ kind }) => kind === "Table")) {
    return (
      `A pipeline gets another state table in place of ${dbName}/${tableName}, so it starts without stored answers. ` +
      "To keep them, name that database and table under stateStore in its config."
    );
  }
  return (
    "The next deploy stops the triggers and schedules that the module no longer runs, and deletes nothing. Written " +
    "values stay. To clean up, delete these with the Python SDK, and then any stopped.* files of the module. Keep " +
    `the tables if you may want their answers, or to undo a write.${dropped.map(({ line }) => `\n  ${line}`).join("")}`
  );
}

function deletionsOf(files: Files, values: Values): Deletion[] {
  return Object.entries(DELETIONS).flatMap(([kind, deletion]) =>
    [...files]
      .filter(([path]) => kindOf(path) === kind)
      .flatMap(([, yaml]): Item[] => [parseTemplate(fill(yaml, values)).toJS()].flat())
      .map((item) => ({ kind, item, line: deletion(item) })),
  );
}
