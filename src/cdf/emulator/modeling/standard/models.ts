import { nodeName } from "../../../ids.js";
import { containerDefinition, type Stamped, viewDefinition } from "../definitions.js";
import type { Concept, Concepts } from "./concept.js";
import { CORE } from "./core.js";
import { CORE_3D, OLDER_3D } from "./core-3d.js";
import { EXTENSIONS } from "./extensions.js";

/** What CDF alone writes, by container. */
export const READ_ONLY_PROPERTIES: Record<string, string[]> = {
  "cdf_cdm:CogniteAsset": ["assetHierarchy_root", "assetHierarchy_path", "assetHierarchy_path_last_updated_time"],
  "cdf_cdm:CogniteFile": ["isUploaded", "uploadedTime"],
};

type Placed = Concept & { space: string; externalId: string };
type Reference = { type: string; space: string; externalId: string; version?: string };

const CONCEPTS = Object.entries<Concepts>({ cdf_cdm: { ...CORE, ...CORE_3D }, ...OLDER_3D, ...EXTENSIONS }).flatMap(
  ([space, concepts]) => Object.entries(concepts).map(([externalId, concept]) => ({ ...concept, space, externalId })),
);

function named(name: string): Placed {
  const concept = CONCEPTS.find(({ externalId }) => externalId === name);
  if (!concept) throw new Error(`The standard models have no ${name}.`);
  return concept;
}

function viewOf(name: string): Reference {
  const { space, version = "v1" } = named(name);
  return { type: "view", space, externalId: name, version };
}

function containerOf({ space, externalId, container }: Placed): Reference {
  return { type: "container", space, externalId, ...container };
}

/** Several concepts may store in one container. The first of them describes it. */
function defineContainer(concept: Placed): object {
  const id = containerOf(concept);
  const stored = CONCEPTS.filter((other) => nodeName(containerOf(other)) === nodeName(id)).flatMap((other) =>
    Object.entries(other.stored ?? {}),
  );
  const requirements = (concept.requires ?? []).map((name) => [
    name,
    { constraintType: "requires", require: containerOf(named(name)) },
  ]);
  return {
    ...id,
    usedFor: concept.usedFor,
    properties: Object.fromEntries(stored.map(([name, property]) => [property.identifier ?? name, property])),
    constraints: Object.fromEntries(requirements),
  };
}

function defineView(concept: Placed): object {
  const { space, externalId, parents, stored = {}, reverse = {}, edges = {}, only } = concept;
  const container = containerOf(concept);
  const properties = [
    ...Object.entries(stored).map(([name, { identifier = name, target }]) => [
      name,
      { container, containerPropertyIdentifier: identifier, source: target && viewOf(target) },
    ]),
    ...Object.entries(reverse).map(([name, [view, identifier, count = "multi"]]) => {
      const source = viewOf(view);
      return [name, { connectionType: `${count}_reverse_direct_relation`, source, through: { source, identifier } }];
    }),
    ...Object.entries(edges).map(([name, [type, edgeView, view, direction = "outwards"]]) => {
      const ends = { edgeSource: viewOf(edgeView), source: viewOf(view), direction };
      return [name, { connectionType: "multi_edge_connection", type: { space, externalId: type }, ...ends }];
    }),
  ];
  const filter = only && { equals: { property: [container.space, container.externalId, only[0]], value: only[1] } };
  return {
    ...viewOf(externalId),
    implements: parents?.map(viewOf),
    filter,
    properties: Object.fromEntries(properties),
  };
}

function builtIn<T>(definition: T): Stamped<T> {
  return { ...definition, createdTime: 0, lastUpdatedTime: 0, isGlobal: true };
}

const owners = CONCEPTS.filter(({ stored }) => stored).filter(
  (concept, index, all) =>
    all.findIndex((other) => nodeName(containerOf(other)) === nodeName(containerOf(concept))) === index,
);

export const STANDARD_CONTAINERS = owners.map((concept) =>
  builtIn(containerDefinition.parse(defineContainer(concept))),
);
export const STANDARD_VIEWS = CONCEPTS.map((concept) => builtIn(viewDefinition.parse(defineView(concept))));
export const SYSTEM_SPACES = [...new Set(STANDARD_CONTAINERS.map(({ space }) => space))];
export const STANDARD_SPACES = SYSTEM_SPACES.map((space) => builtIn({ space }));
