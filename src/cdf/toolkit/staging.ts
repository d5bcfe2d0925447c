import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { stableJson } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile, type TextFile } from "../../base/files/disk.js";
import { accessError } from "../../base/files/errors.js";
import { packageRoot } from "../../base/files/package.js";
import { compareModule, type FileChange } from "./changes.js";
import { refuseTooMany } from "./clashes.js";
import { adviceOnLeftovers } from "./leftovers.js";
import { digestOf, MANIFEST, type Manifest, readManifest } from "./manifest.js";
import { type ModuleRequest, type Rendered, renderModule } from "./module.js";
import { type ModuleOptions, optionsSchema, type PipelineOptions, pipelinesIn, withPipelines } from "./options.js";
import { adviceOnOwnVariables } from "./own-variables.js";
import { type PipelineListRequest, updatePipelineList } from "./pipeline-list.js";
import { defaultPipelineIds } from "./pipelines.js";
import type { ToolkitProject } from "./project.js";
import { holdsPythonModule, type Replacement, replacePythonModule } from "./python-module.js";
import { type Files, FUNCTION_FOLDER } from "./resources.js";
import { readShipped } from "./shipped.js";
import { withStopped } from "./stopped.js";

export interface StageRequest
  extends Pick<ModuleRequest, "env" | "addVariables" | "environment">,
    Omit<PipelineListRequest, "changes"> {
  /** An option that is undefined stays as it was last staged. */
  options: Partial<Omit<ModuleOptions, keyof PipelineOptions | "pipelines">>;
  /** Likewise, for the pipeline that `pipeline` names. */
  pipelineOptions: Partial<PipelineOptions>;
  replace?: boolean;
  /** Default: this package's folder. */
  packageRoot?: string;
}

export interface Staging extends Pick<Rendered, "pipelines" | "notes" | "problems"> {
  /** With problems, only those to config files that were asked for, as that is where most are put right. */
  changes: FileChange[];
  options: ModuleOptions;
  /** The config files that build the module. */
  configs: string[];
  /** Files of the module that the user edited, and that stay as they are. */
  kept: string[];
  /** Of those, the ones with a newer version beside them. */
  conflicts: string[];
}

/** Reads, and writes nothing: whatever is refused is refused before the first change. */
export function planStaging(project: ToolkitProject, request: StageRequest): Staging {
  const { root, module } = project;
  const last = readManifest(project);
  const { editedConfig, ...replacement } = replacementIn(project, request.replace);
  const readConfig = (name: string): TextFile =>
    name === editedConfig?.name ? editedConfig : readTextFile(resolve(root, name), name);
  const before = last?.options ?? optionsSchema.parse({ pipelineConfig: editedConfig?.name });
  const isNew = !last && !existsSync(join(root, module, FUNCTION_FOLDER));
  const { options, notes } = amended(project, { ...before, isNew }, request);
  const read = (name: string): string | undefined => textAfter(replacement.changes, root, `${module}/${name}`);
  const { untouched, edited } = stagedFiles(last, read);
  const hasFormerDefaults = last?.hasFormerDefaults ?? !isNew;
  const shipped = readShipped(request.packageRoot ?? packageRoot(), { ...options, hasFormerDefaults });
  const rendered = renderModule(project, shipped, { ...request, options, readConfig, hasFormerDefaults, edited });
  const { pipelines, problems } = rendered;
  refuseRenaming(request.pipeline, pipelines);
  const about = { options, configs: [...new Set(rendered.values.map(([file]) => file))], pipelines, problems };
  if (problems.length > 0) {
    const isAsked = request.env !== undefined || request.addVariables;
    return { ...about, changes: isAsked ? rendered.changes : [], kept: [], conflicts: [], notes: [] };
  }
  const environments = rendered.values.map(([, values]) => values);
  const files = withStopped(untouched, rendered.files, environments);
  refuseTooMany(files);
  const { changes, kept, conflicts } = compareModule({ module, wanted: files, staged: last?.files ?? {}, read });
  const digests = Object.fromEntries([...files].map(([name, text]) => [name, digestOf(text)]));
  const manifest = { options, hasFormerDefaults, files: digests };
  if (stableJson(manifest) !== stableJson(last)) {
    changes.push({ action: "write", path: `${module}/${MANIFEST}`, text: `${JSON.stringify(manifest, null, 2)}\n` });
  }
  const leftovers = adviceOnLeftovers(untouched, rendered.files, rendered.values);
  return {
    ...about,
    changes: [...replacement.changes, ...rendered.changes, ...changes],
    kept,
    conflicts,
    notes: [...replacement.notes, ...rendered.notes, ...notes, ...leftovers],
  };
}

function amended(
  project: ToolkitProject,
  { isNew, ...before }: ModuleOptions & { isNew: boolean },
  request: StageRequest,
): Pick<Staging, "options" | "notes"> {
  // A new module that starts with a named pipeline must not also run one on the variables' defaults.
  const held = isNew && request.pipeline !== undefined ? before.pipelines : pipelinesIn(before);
  const pipelineList = { pipelines: held, defaultIds: defaultPipelineIds(project, before.pipelineConfig) };
  const { pipelines, notes } = updatePipelineList(pipelineList, {
    ...request,
    changes: given(request.pipelineOptions),
  });
  const options = withPipelines({ ...before, ...given(request.options) }, pipelines);
  const added = options.pipelines.filter(({ id }) => !before.pipelines.some((held) => held.id === id));
  return { options, notes: [...(isNew ? [] : notes), ...added.map(({ id }) => adviceOnOwnVariables(id))] };
}

/** The default pipeline's id comes from its config, so another config could give it another, and strand its state. */
function refuseRenaming(id: string | undefined, pipelines: Staging["pipelines"]): void {
  if (id === undefined || pipelines.some((pipeline) => pipeline.id.split(" or ").includes(id))) return;
  throw new ExtractorError(
    `With this config, ${id} would get another id. Keep it with "externalId: ${id}" at the top of the file, and the ` +
      'rest indented under "config:".',
  );
}

function given<T extends object>(options: T): Partial<T> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** What staging last wrote, as it is now. */
function stagedFiles(
  last: Manifest | undefined,
  read: (name: string) => string | undefined,
): Record<"untouched" | "edited", Files> {
  const [untouched, edited] = [new Map<string, string>(), new Map<string, string>()];
  for (const [name, digest] of Object.entries(last?.files ?? {})) {
    const text = read(name);
    if (text !== undefined) (digestOf(text) === digest ? untouched : edited).set(name, text);
  }
  return { untouched, edited };
}

function replacementIn(project: ToolkitProject, isAllowed = false): Replacement {
  if (!holdsPythonModule(project)) return { changes: [], notes: [] };
  if (isAllowed) return replacePythonModule(project);
  throw new ExtractorError(
    `${project.module} holds the Python module. Add --replace to move its files out of modules/ and take its place.`,
  );
}

function textAfter(moves: FileChange[], root: string, path: string): string | undefined {
  const isMoved = moves.some((move) => `${path}/`.toLowerCase().startsWith(`${move.path}/`.toLowerCase()));
  try {
    return isMoved || !existsSync(join(root, path)) ? undefined : readFileSync(join(root, path), "utf8");
  } catch (error) {
    throw accessError("read", path, error);
  }
}
