import type { Document } from "yaml";
import { ExtractorError, type Problem } from "../../base/errors.js";
import type { TextFile } from "../../base/files/disk.js";
import type { Environment } from "../../base/http.js";
import { adviceOnFixed, adviceOnIdentity, adviceOnSetUp, adviceOnValues } from "./advice.js";
import type { FileChange } from "./changes.js";
import { adviceOnNumber, adviceOnTargets, refuseSharing } from "./clashes.js";
import { emptyConfigFile, isInUse, readEnvironments, type ToolkitEnvironment, withVariables } from "./environments.js";
import { type ModuleOptions, pipelinesIn } from "./options.js";
import { adviceOnUnused } from "./own-config.js";
import { asSeenBy, withOwnVariables, withoutStrays } from "./own-variables.js";
import { parsePipeline, type StagedPipeline } from "./pipeline-config.js";
import { type PipelineSummary, readPipeline, summarisePipeline } from "./pipelines.js";
import { problemsIn } from "./problems.js";
import type { ToolkitProject } from "./project.js";
import { configsIn, reachOf } from "./reach.js";
import { type Files, PIPELINE_CONFIG, renderPipeline, renderShared, SCOPE_VARIABLES } from "./resources.js";
import { readVerbatim, type Shipped } from "./shipped.js";
import { startingVariables } from "./starting-variables.js";
import { fill, isBlank, printTemplate, resolve, type Values, type VariableValue, variablesIn } from "./template.js";
import { fixedVariables } from "./variables.js";

const EXAMPLE_SPACE = "ai_extractor_example";

export interface ModuleRequest {
  options: ModuleOptions;
  /** Reads a config of the user's own, by its name in the options. */
  readConfig(name: string): TextFile;
  hasFormerDefaults: boolean;
  /** The files of the module that the user has edited, which the Toolkit will read in place of ours. */
  edited: Files;
  /** The process's variables, over those of the .env file. */
  environment: Environment;
  /** The environment whose config file is made, if it is missing. */
  env?: string;
  addVariables?: boolean;
}

export interface Rendered {
  files: Files;
  /** To config.<env>.yaml files. */
  changes: FileChange[];
  /** The config files that build the module, each with its variables over the defaults. */
  values: [file: string, values: Values][];
  pipelines: PipelineSummary[];
  notes: string[];
  /** With any, the module must not be written. */
  problems: Problem[];
}

interface Draft {
  pipelines: StagedPipeline[];
  files: Files;
  /** The variables that the files used before any was filled in. */
  used: Set<string>;
  defaults: Values;
}

/** The module as it should be, and what the project's config files need for it. */
export function renderModule(project: ToolkitProject, shipped: Shipped, request: ModuleRequest): Rendered {
  const { module } = project;
  const { options, hasFormerDefaults } = request;
  const ownConfigs = pipelinesIn(options).flatMap(({ pipelineConfig: name }) => (name ? request.readConfig(name) : []));
  const starting = startingVariables(shipped.defaults, { ...options, ownConfigs, environment: request.environment });
  const existing = project.configFiles.map((file) =>
    request.addVariables ? completed(file, module, { defaults: shipped.defaults, starting }) : file,
  );
  const inUse = existing.flatMap((file) => readEnvironments(file, module)).filter(isInUse);
  const draft = drafted(shipped, request, inUse);
  const { pipelines, used, defaults } = draft;
  const hasShippedConfig = pipelines.some(({ pipelineConfig }) => pipelineConfig === null);
  const fixed = fixedVariables(inUse, { used, defaults, hasShippedConfig });
  // A fixed variable is left out of a new file, where it would have no effect.
  const created = newConfigFiles(project, request.env).map((file) => ({
    ...file,
    text: withVariables(file, module, starting, (name) => fixed.get(name)?.why !== "missing"),
  }));
  const fixedValues = new Map([...fixed].map(([name, { value }]) => [name, value]));
  const files = new Map([...draft.files].map(([path, text]) => [path, fill(text, fixedValues)]));
  const environments = [...existing, ...created].flatMap((file) => readEnvironments(file, module));
  const building = environments.filter(isInUse);
  const valuesFor = (id?: string): Values[] =>
    valuesIn(
      building.map((each) => asSeenBy(id, each)),
      defaults,
      fixedValues,
    );
  for (const values of valuesFor()) refuseSharing(pipelines, values);
  const effective = new Map([...files].map(([path, text]) => [path, request.edited.get(path) ?? text]));
  const checked = building.length > 0 ? building : [environmentOf(hasFormerDefaults ? shipped.defaults : starting)];
  const problems = checked.flatMap((each) => problemsIn(each, { pipelines, files: effective, hasFormerDefaults }));
  const identities = pipelines.flatMap((pipeline) =>
    building.flatMap(({ file }, index) => {
      const values = valuesFor(pipeline.id)[index] ?? defaults;
      const isExample = configsIn(pipeline, values)[0]?.view.space === EXAMPLE_SPACE;
      return isExample ? [] : adviceOnIdentity(file, values, options.group);
    }),
  );
  const notes = [
    ...adviceOnSetUp(environments, module),
    ...building.flatMap((environment) => adviceOnEnvironment(environment, draft)),
    ...identities,
    ...adviceOnOwnConfigs(shipped, building, draft),
    ...adviceOnFixed(fixed),
    ...valuesFor().flatMap((values) => adviceOnTargets(pipelines, values)),
    ...adviceOnNumber(pipelines, options.scheduler),
  ];
  const changed = [...existing, ...created].filter((file) => !project.configFiles.includes(file));
  return {
    files: new Map([...files, ...readVerbatim(shipped)]),
    changes: changed.map(({ name, text }) => ({ action: "write", path: name, text })),
    values: building.map(({ file }, index) => [file, valuesFor()[index] ?? defaults]),
    pipelines: pipelines.map((pipeline) => summarisePipeline(pipeline, valuesFor(pipeline.id))),
    notes: [...new Set(notes)],
    problems: [...new Map(problems.map((problem) => [problem.key + problem.message, problem])).values()],
  };
}

/** Stands in for the config files while none of them has the module's variables. */
function environmentOf(variables: Document): Pick<ToolkitEnvironment, "file" | "variables"> {
  return { file: "default.config.yaml", variables: new Map(Object.entries(variables.toJS())) };
}

/** One set for each environment, or the defaults where there is none yet. */
function valuesIn(environments: ToolkitEnvironment[], defaults: Values, fixed: Values = new Map()): Values[] {
  if (environments.length === 0) return [defaults];
  return environments.map(({ variables }) => new Map([...defaults, ...(variables as Values), ...fixed]));
}

function drafted(shipped: Shipped, { options, readConfig }: ModuleRequest, inUse: ToolkitEnvironment[]): Draft {
  const { templates } = shipped;
  const defaults = new Map(Object.entries<VariableValue>(shipped.defaults.toJS()));
  const stock = { name: PIPELINE_CONFIG, text: templates.get(PIPELINE_CONFIG) ?? "" };
  const valuesFor = (id?: string): Values[] =>
    valuesIn(
      inUse.map((each) => asSeenBy(id, each)),
      defaults,
    );
  const isFilledIn = (name: string, id?: string): boolean => valuesFor(id).some((values) => !isBlank(values.get(name)));
  const pipelines = pipelinesIn(options).map((each) => ({
    ...readPipeline(each, each.pipelineConfig === null ? stock : readConfig(each.pipelineConfig), inUse),
    emptyScopes: options.group ? SCOPE_VARIABLES.filter((name) => !isFilledIn(name, each.id)) : [],
  }));
  if (options.scheduler === "function" && pipelines.some(({ onChange }) => onChange)) {
    throw new ExtractorError("Only a workflow can run on change. Use --scheduler workflow, or --no-on-change.");
  }
  // A project without Atlas AI could not deploy an agent.
  const agent = options.agent && pipelines.some(({ parts }) => parts[0]?.config.toJS({ maxAliasCount: -1 }).agent);
  const databases = databasesOf(pipelines, valuesFor());
  const files = renderShared(templates, { ...options, agent, isFilledIn, databases });
  for (const pipeline of pipelines) {
    const reach = reachOf(pipeline, valuesFor(pipeline.id));
    for (const [path, text] of renderPipeline(templates, { ...pipeline, reach }, options)) {
      files.set(path, withOwnVariables(text, pipeline.id, inUse));
    }
  }
  return { pipelines, files, defaults, used: new Set([...files.values()].flatMap(variablesIn)) };
}

/** Each once, whether it is named by a variable or by its value. */
function databasesOf(pipelines: StagedPipeline[], environments: Values[]): string[] {
  const names = pipelines.flatMap(({ parts }) => parts.map(({ rawDatabase }) => rawDatabase));
  return [...new Map(names.map((name) => [environments.map((values) => resolve(name, values)).join(), name])).values()];
}

function adviceOnEnvironment(given: ToolkitEnvironment, { pipelines, used, defaults }: Draft): string[] {
  const known = [...defaults.keys(), ...used];
  const { environment, notes } = withoutStrays(
    given,
    known,
    pipelines.flatMap(({ id }) => id ?? []),
  );
  return [...notes, ...adviceOnValues(environment, known)];
}

function adviceOnOwnConfigs({ templates }: Shipped, building: ToolkitEnvironment[], draft: Draft): string[] {
  const { pipelines, used, defaults } = draft;
  const stock = printTemplate(parsePipeline(templates.get(PIPELINE_CONFIG) ?? "").config);
  const unused = variablesIn(stock).filter((name) => !used.has(name));
  const [first, ...more] = new Set(pipelines.flatMap(({ pipelineConfig }) => pipelineConfig ?? []));
  const file = more.length > 0 ? "a pipeline's own config" : first;
  return file ? adviceOnUnused(building, { file, unused, defaults }) : [];
}

function completed(
  file: TextFile,
  module: string,
  { defaults, starting }: Record<"defaults" | "starting", Document>,
): TextFile {
  const environments = readEnvironments(file, module).filter(({ isSelected }) => isSelected);
  // A name that is set further up may be meant for another module, unless this one is set up to inherit it.
  const isMissing = (name: string): boolean =>
    environments.some(({ isConfigured, variables }) => !(isConfigured && variables.has(name)));
  if (!Object.keys(defaults.toJS()).some(isMissing)) return file;
  const added = environments.some(({ isConfigured }) => isConfigured) ? defaults : starting;
  return { ...file, text: withVariables(file, module, added, isMissing) };
}

function newConfigFiles({ configFiles, module }: ToolkitProject, env: string | undefined): TextFile[] {
  if (env === undefined && configFiles.length > 0) return [];
  const file = emptyConfigFile(env ?? "dev", module);
  return configFiles.some(({ name }) => name.toLowerCase() === file.name.toLowerCase()) ? [] : [file];
}
