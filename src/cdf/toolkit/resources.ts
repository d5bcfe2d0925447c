import { Document, type YAMLMap, type YAMLSeq } from "yaml";
import type { ModuleOptions } from "./options.js";
import {
  type PipelineConfig,
  quoted,
  readsFiles,
  type StagedPipeline,
  scheduleOf,
  tablesOf,
} from "./pipeline-config.js";
import type { Reach } from "./reach.js";
import { parseTemplate, printTemplate, variable } from "./template.js";

/** Text by path. Paths use "/" and are relative to the module's folder. */
export type Files = Map<string, string>;

export const PIPELINE_CONFIG = "extraction_pipelines/ai_property_extractor.config.yaml";
export const FUNCTION_FOLDER = "functions/fn_ai_property_extractor";
export const FUNCTION_DEFINITION = "functions/ai_property_extractor.Function.yaml";
const ON_CHANGE_TRIGGER = "workflows/ai_property_extractor_on_change.WorkflowTrigger.yaml";

const AGENT_KEYS = { extractorAgentModel: "model", extractorAgentRuntimeVersion: "runtimeVersion" };
const SCOPES = { extractorReadScope: "readSpaces", extractorWriteScope: "recordSpaces" } as const;
export const SCOPE_VARIABLES = Object.keys(SCOPES);
/** The Toolkit would send an empty variable as it is, so the module uses one of these only once it is filled in. */
export const OPTIONAL_VARIABLES = [...Object.keys(AGENT_KEYS), ...SCOPE_VARIABLES];

/** The options, and what the config files decide. */
type Shape = ModuleOptions & { isFilledIn(variable: string): boolean; databases: string[] };
type Pipeline = StagedPipeline & { reach: Reach };
type Edits<Subject> = Record<string, (document: Document, subject: Subject, options: ModuleOptions) => void>;

/** By the kind in a template's name. A kind that is in neither list is staged once, as it stands. */
const SHARED: Edits<Shape> = {
  Agent(document, { isFilledIn }) {
    for (const [name, key] of Object.entries(AGENT_KEYS))
      if (isFilledIn(name)) document.set(key, quoted(variable(name)));
  },
  Function(document, { dataModelingOnly }) {
    // With both keys, the Toolkit would make the function anew at every deploy.
    if (!dataModelingOnly) return;
    document.delete("dataSetExternalId");
    document.set("space", quoted(variable("functionSpace")));
  },
  Database(document, { databases }) {
    const items = databases.map((name) => ({ dbName: quoted(name) }));
    document.contents = document.createNode(items.length === 1 ? items[0] : items);
  },
};

/** Each pipeline gets a file of its own of these kinds. */
const FOR_EACH_PIPELINE: Edits<Pipeline> = {
  ExtractionPipeline(document, { id, parts }) {
    repeat(document.contents as YAMLSeq, parts, (item, { externalId, partition }) => {
      item.set("externalId", quoted(externalId));
      const label = [id, partition].filter(Boolean).join(", ");
      if (label) item.set("name", `${item.get("name")} (${label})`);
    });
  },
  Schedule(document, pipeline) {
    repeat(document.contents as YAMLSeq, pipeline.parts, (item, { externalId }) => {
      item.set("name", quoted(externalId));
      item.set("cronExpression", quoted(scheduleOf(pipeline)));
      item.setIn(["data", "ExtractionPipelineExtId"], quoted(externalId));
    });
  },
  Workflow(document, pipeline) {
    document.set("externalId", quoted(workflowOf(pipeline)));
  },
  WorkflowTrigger(document, pipeline) {
    for (const key of ["externalId", "workflowExternalId"]) {
      document.set(key, quoted(String(document.get(key)).replace(variable("workflow"), workflowOf(pipeline))));
    }
    const rule = document.get("triggerRule") as YAMLMap;
    if (rule.has("cronExpression")) rule.set("cronExpression", quoted(scheduleOf(pipeline)));
    else
      rule.setIn(["dataModelingQuery", "with", "changed", "nodes", "filter"], document.createNode(recordsOf(pipeline)));
  },
  WorkflowVersion(document, pipeline) {
    document.set("workflowExternalId", quoted(workflowOf(pipeline)));
    const tasks = document.getIn(["workflowDefinition", "tasks"]) as YAMLSeq;
    repeat(tasks, pipeline.parts, (task, { externalId, partition }) => {
      task.setIn(["parameters", "function", "data", "ExtractionPipelineExtId"], quoted(externalId));
      if (!partition) return;
      task.set("externalId", quoted(`${task.get("externalId")}_${partition}`));
      task.set("name", `${task.get("name")} (${partition})`);
      // One partition's failure must not cancel the others.
      task.set("onFailure", "skipTask");
    });
  },
  Table(document, { parts }) {
    const tables = parts.flatMap((part) =>
      tablesOf(part).map((table) => ({ dbName: quoted(part.rawDatabase), tableName: quoted(table) })),
    );
    document.contents = document.createNode(tables);
  },
  Group(document, { id, parts, emptyScopes, reach }, { scheduler }) {
    const capabilities = document.get("capabilities") as YAMLSeq<YAMLMap>;
    const set = (acl: string, path: string[], value: unknown): void =>
      capabilities.items.find((item) => item.has(acl))?.setIn([acl, ...path], document.createNode(value));
    const tables = new Map([[quoted(parts[0]?.rawDatabase ?? ""), parts.flatMap(tablesOf).map(quoted)]]);
    set("rawAcl", ["scope", "tableScope", "dbsToTables"], tables);
    set("agentsAcl", ["scope", "agentExternalIdScope", "externalIds"], [reach.agent()]);
    for (const [name, spaces] of Object.entries(SCOPES).filter(([each]) => emptyScopes.includes(each))) {
      const path = ["dataModelInstancesAcl", "scope"];
      capabilities.items
        .find((item) => item.getIn(path) === variable(name))
        ?.setIn(path, document.createNode({ spaceIdScope: { spaceIds: reach[spaces]() } }));
    }
    if (parts.some(readsFiles)) {
      capabilities.add(document.createNode({ filesAcl: { actions: ["READ"], scope: { all: {} } } }) as YAMLMap);
    }
    if (scheduler !== "workflow") {
      capabilities.items = capabilities.items.filter((item) => !item.has("workflowOrchestrationAcl"));
    }
    if (id === undefined) return;
    document.set("name", `${document.get("name")}_${id}`);
    for (const acl of ["extractionConfigsAcl", "extractionRunsAcl"]) {
      set(acl, ["scope"], { extractionPipelineScope: { ids: parts.map(({ externalId }) => quoted(externalId)) } });
    }
  },
};

/** What all pipelines share, and module.toml. `templates` are the package's `resources` folder. */
export function renderShared(templates: Files, shape: Shape): Files {
  const wanted = [...templates].filter(([path]) => isWanted(path, shape) && !FOR_EACH_PIPELINE[kindOf(path)]);
  return new Map(wanted.map(([path, text]) => [path, edited(text, SHARED[kindOf(path)], shape, shape)]));
}

export function renderPipeline(templates: Files, pipeline: Pipeline, options: ModuleOptions): Files {
  const files: Files = new Map();
  for (const [path, text] of templates) {
    const edit = FOR_EACH_PIPELINE[kindOf(path)];
    if (!edit || !isWanted(path, options) || (path === ON_CHANGE_TRIGGER && !pipeline.onChange)) continue;
    files.set(pathFor(pipeline, path), edited(text, edit, pipeline, options));
  }
  for (const part of pipeline.parts) files.set(configPath(pipeline, part), configFile(part));
  return files;
}

function edited<T>(text: string, edit: Edits<T>[string] | undefined, subject: T, options: ModuleOptions): string {
  if (!edit) return text;
  const document = parseTemplate(text);
  edit(document, subject, options);
  return printTemplate(document);
}

export function kindOf(path: string): string {
  return path.split(".").at(-2) ?? "";
}

function pathFor({ id }: StagedPipeline, path: string): string {
  return id === undefined ? path : path.replace(".", `.${id}.`);
}

export function configPath(pipeline: StagedPipeline, { partition }: PipelineConfig): string {
  const path = pathFor(pipeline, PIPELINE_CONFIG);
  return partition ? path.replace(/\.config\.yaml$/, `_${partition}$&`) : path;
}

function workflowOf({ id }: StagedPipeline): string {
  return id === undefined ? variable("workflow") : `${variable("workflow")}_${id}`;
}

/** A sync that names no space can time out. */
function recordsOf({ reach }: Pipeline): object {
  const inSpaces = { in: { property: ["node", "space"], values: reach.recordSpaces() } };
  return { and: [inSpaces, { hasData: [{ type: "view", ...reach.view() }] }] };
}

function configFile({ externalId, config }: PipelineConfig): string {
  const body = printTemplate(config).replace(/^(?=.)/gm, "  ");
  return `${printTemplate(new Document({ externalId: quoted(externalId) }))}config:\n${body}`;
}

function isWanted(path: string, options: ModuleOptions): boolean {
  if (path === PIPELINE_CONFIG) return false;
  if (path.startsWith("workflows/")) return options.scheduler === "workflow";
  if (path.endsWith(".Schedule.yaml")) return options.scheduler === "function";
  if (path.startsWith("agents/")) return options.agent;
  if (path.startsWith("auth/")) return options.group;
  if (path.startsWith("data_modeling/")) return options.example;
  return path.includes("/") || path === "module.toml";
}

/** Replaces a list's only item by a copy for each pipeline. */
function repeat<T>(list: YAMLSeq, pipelines: T[], edit: (item: YAMLMap, pipeline: T) => void): void {
  const template = list.items[0] as YAMLMap;
  list.items = pipelines.map((pipeline) => {
    const item = template.clone() as YAMLMap;
    edit(item, pipeline);
    return item;
  });
}
