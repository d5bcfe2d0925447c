import type { Config } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { viewName } from "../../cdf/ids.js";
import type { NodeId, View, ViewId, ViewProperty } from "../../cdf/types.js";
import { CONTENT, type Hop, type Relation } from "../related/relation.js";
import type { Findings } from "./findings.js";
import { storageId } from "./writability.js";

const KEY = "extraction.textProperty";

/** A relation as the views define it. */
type Way = Omit<Relation, "recordSpaces" | "spaces" | "hasOwnSpaces">;

/** A property whose own name holds a dot is no path. */
export function isPath(source: View, input: string): boolean {
  return !lookUp(source.properties, input) && (input === CONTENT || input.includes("."));
}

/** The view at the far end of a relation, where the view names one. */
export function farViewOf(property: ViewProperty | undefined): ViewId | undefined {
  return property?.container ? property.type.source : property?.source;
}

/** The views that these inputs lead to. For a path that leads nowhere, all of them, to tell what would work. */
export function viewsBehind(source: View, inputs: string[]): ViewId[] {
  const paths = inputs.filter((input) => isPath(source, input) && input !== CONTENT);
  const named = paths.map((path) => lookUp(source.properties, split(path)[0]));
  const isAstray = named.some((property) => !farViewOf(property) || property?.targetsList);
  const isBare = inputs.some((input) => lookUp(source.properties, input)?.connectionType);
  return (isAstray || isBare ? Object.values(source.properties) : named).flatMap(
    (property) => farViewOf(property) ?? [],
  );
}

/** The relations that the inputs follow, each once. */
export function resolveRelations(
  inputs: string[],
  source: View,
  views: Map<string, View>,
  { spaces: recordSpaces, relationSpaces }: Config["processing"],
  findings: Findings,
): Relation[] {
  const relations = new Map<string, Relation>();
  for (const path of inputs.filter((input) => isPath(source, input))) {
    const [name, property] = path === CONTENT ? ["", CONTENT] : split(path);
    const found = relations.get(name) ?? relationOf(source, name, views);
    const flaw = typeof found === "string" ? found : flawOf(found, property);
    if (flaw || typeof found === "string") {
      const paths = workingPaths(source, views, typeof found === "string" ? undefined : name);
      findings.refuse(KEY, `"${path}" cannot be read. ${flaw}${didYouMean(path, paths)} ${offer(paths)}`);
      continue;
    }
    const file = property === CONTENT ? fileIn(found.to) : found.file;
    const own = lookUp(relationSpaces, name) ?? [];
    const where = { recordSpaces, spaces: own.length > 0 ? own : recordSpaces, hasOwnSpaces: own.length > 0 };
    relations.set(name, { ...found, ...where, properties: [...found.properties, property], file });
  }
  const names = inputs.filter((input) => input.includes(".")).map((input) => split(input)[0]);
  for (const name of Object.keys(relationSpaces).filter((key) => !names.includes(key))) {
    const cause = `no path in ${KEY} follows that relation`;
    findings.warnings.push(`processing.relationSpaces.${name} is ignored, as ${cause}.${didYouMean(name, names)}`);
  }
  return [...relations.values()];
}

/** The paths to texts and files, over one relation or over all whose views are known. */
export function workingPaths(source: View, views: Map<string, View>, only?: string): string[] {
  return (only ? [only] : ["", ...Object.keys(source.properties)]).flatMap((name) => {
    const relation = relationOf(source, name, views);
    if (typeof relation === "string") return [];
    const texts = Object.entries(name ? relation.to.properties : {}).filter(
      ([, { container, type }]) => container && type.type === "text",
    );
    const ends = [...(fileIn(relation.to) ? [CONTENT] : []), ...texts.map(([end]) => end)];
    // Over all relations, the likeliest of each.
    const likely = ends.filter((end) => [CONTENT, "name", "description"].includes(end));
    return (only ? ends : likely.length > 0 ? likely : ends.slice(0, 2)).map((end) => (name ? `${name}.${end}` : end));
  });
}

export function offer(paths: string[]): string {
  return paths.length > 0 ? `These paths would work: ${listNames(paths)}.` : "Name a stored property of the view.";
}

/** The stored properties that are read of nodes which may be records themselves. Writing one could go round for ever. */
export function readOfRecords(source: View, relations: Relation[]): string[] {
  const containersOf = ({ properties }: View): string[] =>
    Object.values(properties)
      .map((one) => storageId(one).replace(/\.[^.]*$/, ""))
      .filter(Boolean);
  const covers = (a: View, b: View): boolean =>
    containersOf(b).every((container) => containersOf(a).includes(container));
  return relations
    .filter(({ to }) => covers(source, to) || covers(to, source))
    .flatMap(({ to, properties }) => properties.flatMap((name) => lookUp(to.properties, name) ?? []).map(storageId));
}

function split(path: string): [relation: string, property: string] {
  return [path.slice(0, path.indexOf(".")), path.slice(path.indexOf(".") + 1)];
}

/** Or why it cannot be followed. */
function relationOf(source: View, name: string, views: Map<string, View>): Way | string {
  const from = { space: source.space, externalId: source.externalId, version: source.version };
  if (name === "") return { name, from, to: source, hop: { kind: "self" }, isSingle: true, properties: [] };
  const property = lookUp(source.properties, name);
  if (!property) return `The view ${viewName(source)} has no property "${name}".`;
  if (property.container && property.type.type !== "direct") return `"${name}" is not a relation.`;
  const far = farViewOf(property);
  if (!far) return `The view does not say which view "${name}" leads to: give that property a source.`;
  if (property.targetsList) return `"${name}" is the reverse of a list of direct relations, which CDF cannot traverse.`;
  const to = views.get(viewName(far));
  if (!to)
    return `Its view ${viewName(far)} does not exist, or is hidden from this identity: check dataModelsAcl READ on ${far.space}.`;
  const hop = hopOf(property, to);
  if (typeof hop === "string") return hop;
  const isSingle = hop.kind === "direct" ? !hop.isList : property.connectionType?.startsWith("single") === true;
  return { name, from, to, hop, isSingle, properties: [] };
}

function hopOf({ container, type, through, direction = "outwards" }: ViewProperty, to: View): Hop | string {
  if (container) return { kind: "direct", isList: type.list === true };
  if (through) return reverseHop(through, to);
  // An edge connection's `type` is that of its edges.
  const { space, externalId } = type as unknown as NodeId;
  return { kind: "edge", type: { space, externalId }, direction };
}

function reverseHop({ source, identifier }: NonNullable<ViewProperty["through"]>, to: View): Hop | string {
  const { space, externalId, version } = source;
  if (version) return { kind: "reverse", holder: { view: { space, externalId, version }, property: identifier } };
  const id = `${space}:${externalId}.${identifier}`;
  const property = Object.keys(to.properties).find((name) => storageId(to.properties[name] as ViewProperty) === id);
  return property
    ? { kind: "reverse", holder: { view: to, property } }
    : `${viewName(to)} leaves out ${id}, which points back.`;
}

function flawOf({ to }: Way, name: string): string | undefined {
  if (name === CONTENT)
    return fileIn(to) ? undefined : `${viewName(to)} is not a view of files, as it does not implement CogniteFile.`;
  const property = lookUp(to.properties, name);
  if (property?.container) return undefined;
  return property || name.includes(".")
    ? "A path follows one relation, and ends in a stored property."
    : `${viewName(to)} has no property "${name}".`;
}

export function fileIn({ properties }: View): Relation["file"] {
  const [isUploaded, uploadedTime] = ["isUploaded", "uploadedTime"].map(
    (stored) => Object.entries(properties).find(([, one]) => storageId(one) === `cdf_cdm:CogniteFile.${stored}`)?.[0],
  );
  return isUploaded && uploadedTime ? { isUploaded, uploadedTime } : undefined;
}
