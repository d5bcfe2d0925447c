import { isScalar, parseAllDocuments, visit, type YAMLMap } from "yaml";
import { checkYamlText, type YamlLimits, yamlValue } from "../../base/config/yaml.js";
import { chunks, isPlainObject } from "../../base/data.js";
import { ExtractorError, messageOf } from "../../base/errors.js";
import { namingFile } from "../../base/files/errors.js";
import type { LocalProject } from "./project.js";

const KINDS = ["space", "container", "view"] as const;
type Kind = (typeof KINDS)[number];
type YamlFile = { path: string; text: string };
type Fields = Record<string, unknown>;

interface Definition {
  path: string;
  kind: Kind;
  id: string;
  fields: Fields;
}

/** Every key is text, and so are the values of these, however they look: `version: 1.10` is not 1.1. */
const TEXT_KEYS = ["version", "name", "description", "containerPropertyIdentifier", "unknownValue"];

const ITEMS_A_REQUEST = 100;
const LIMITS: YamlLimits = { megabytes: 5, scalars: 250_000, aliases: 5_000 };

/** Applies the Space, Container and View files among `documents`, and returns how many of each they defined. */
export function loadDataModel(project: LocalProject, documents: YamlFile[]): Record<Kind, number> {
  const definitions = documents.flatMap(({ path, text }) => readDefinitions(path, text));
  const counts = { space: 0, container: 0, view: 0 };
  for (const kind of KINDS) {
    const ordered = inDependencyOrder(definitions.filter((item) => item.kind === kind));
    for (const batch of chunks(ordered, ITEMS_A_REQUEST)) apply(project, kind, batch);
    counts[kind] = ordered.length;
  }
  return counts;
}

/** Each request reads the whole model again, so definitions go together, and singly only to find the one at fault. */
function apply(project: LocalProject, kind: Kind, batch: Definition[]): void {
  try {
    project.api("POST", `/models/${kind}s`, { items: batch.map(({ fields }) => fields) });
  } catch (cause) {
    const [{ path, id }] = batch as [Definition];
    const reason = messageOf(cause).replace("Request had constraint violations. ", "").replaceAll("items[0].", "");
    if (batch.length === 1) throw new ExtractorError(`${path}: the ${kind} ${id} was refused. ${reason}`, { cause });
    for (const definition of batch) apply(project, kind, [definition]);
  }
}

function readDefinitions(path: string, text: string): Definition[] {
  const kind = KINDS.find((name) => new RegExp(`(^|[^a-z])${name}\\.ya?ml$`, "i").test(path));
  if (!kind) return [];
  return parseYaml(path, text).map((item) => {
    if (!isPlainObject(item))
      throw new ExtractorError(`${path}: expected a ${kind} or a list of them, as keys and values.`);
    const fields = withoutNulls(item) as Fields;
    if (kind === "container") completeContainer(fields);
    if (kind === "view") completeView(fields);
    return { path, kind, id: idOf(fields), fields };
  });
}

function parseYaml(path: string, text: string): unknown[] {
  namingFile(path, () => checkYamlText(text, LIMITS));
  const variable = /^(?![ \t]*#).*?(\{\{\s*[\w.-]+\s*\}\})/m.exec(text)?.[1];
  if (variable) {
    throw new ExtractorError(`${path}: ${variable} has no value. Replace it, or load the files that cdf build writes.`);
  }
  try {
    return parseAllDocuments(text, { merge: true, uniqueKeys: false }).flatMap((document) => {
      if (document.errors[0]) throw document.errors[0];
      visit(document, {
        Map: (_index, map) => refuseRepeatedKey(map),
        Pair(_index, { key, value }) {
          keepAsWritten(key);
          if (isScalar(key) && TEXT_KEYS.includes(String(key.value))) keepAsWritten(value);
        },
      });
      // Through JSON, so that what aliases share becomes separate copies.
      return JSON.parse(JSON.stringify(yamlValue(document, LIMITS) ?? []));
    });
  } catch (cause) {
    throw new ExtractorError(`${path}: not valid YAML. ${messageOf(cause)}`, { cause });
  }
}

/** The parser's own check takes quadratic time. */
function refuseRepeatedKey({ items }: YAMLMap): void {
  const seen = new Set<string>();
  for (const name of items.map(({ key }) => String(key)).filter((name) => name !== "<<")) {
    if (seen.has(name)) throw new Error(`The key ${name} is there twice, and keys must be unique. Keep one.`);
    seen.add(name);
  }
}

function keepAsWritten(node: unknown): void {
  if (isScalar(node) && ["number", "boolean"].includes(typeof node.value)) node.value = node.source;
}

/** An empty key means that the setting is left out, except among an enum's values, where it is a bare value. */
function withoutNulls(value: unknown, isEnumValues = false): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item));
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null || isEnumValues);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item ?? {}, value.type === "enum")]));
}

function objectsIn(collection: unknown): Fields[] {
  return typeof collection === "object" && collection !== null ? Object.values(collection).filter(isPlainObject) : [];
}

/** A reference may leave out its `type`, since only a view has a version. */
function tag(reference: unknown): void {
  if (isPlainObject(reference)) reference.type ??= "version" in reference ? "view" : "container";
}

function completeContainer(container: Fields): void {
  for (const property of objectsIn(container.properties)) {
    if (typeof property.type === "string") property.type = { type: property.type };
    if (isPlainObject(property.type)) tag(property.type.container);
  }
  for (const constraint of objectsIn(container.constraints)) {
    constraint.constraintType ??= constraint.require ? "requires" : "uniqueness";
    tag(constraint.require);
  }
}

function completeView(view: Fields): void {
  objectsIn(view.implements).forEach(tag);
  completeFilter(view.filter);
  for (const property of objectsIn(view.properties)) {
    const { container, source, edgeSource, through } = property;
    [container, source, edgeSource, isPlainObject(through) && through.source].forEach(tag);
    if (through) property.connectionType ??= "multi_reverse_direct_relation";
    else if (!container && property.type) property.connectionType ??= "multi_edge_connection";
  }
}

function completeFilter(filter: unknown): void {
  if (isPlainObject(filter)) objectsIn(filter.hasData).forEach(tag);
  if (typeof filter === "object" && filter !== null) Object.values(filter).forEach(completeFilter);
}

function idOf({ space, externalId, version }: Fields): string {
  return [[space, externalId].filter(Boolean).join(":"), version].filter(Boolean).join("/");
}

/** The ids that a definition needs. A view property's `source` need not exist yet, and often forms a cycle. */
function dependenciesIn(value: unknown): string[] {
  if (Array.isArray(value)) {
    const isPropertyPath = value.length === 3 && value.every((part) => typeof part === "string");
    return isPropertyPath ? [`${value[0]}:${value[1]}`] : value.flatMap(dependenciesIn);
  }
  if (!isPlainObject(value) || value.connectionType) return [];
  if (value.type === "view" || value.type === "container") return [idOf(value)];
  return "containerPropertyIdentifier" in value ? [] : Object.values(value).flatMap(dependenciesIn);
}

function inDependencyOrder(definitions: Definition[]): Definition[] {
  const byId = new Map<string, Definition>();
  for (const definition of definitions) {
    const { path, kind, id } = definition;
    const earlier = byId.get(id);
    if (earlier) throw new ExtractorError(`${path}: the ${kind} ${id} is also defined in ${earlier.path}. Keep one.`);
    byId.set(id, definition);
  }
  const ordered: Definition[] = [];
  const add = (id: string): void => {
    const definition = byId.get(id);
    if (!definition) return;
    byId.delete(id);
    dependenciesIn(definition.fields).forEach(add);
    ordered.push(definition);
  };
  for (const { id } of definitions) add(id);
  return ordered;
}
