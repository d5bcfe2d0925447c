import { lookUp } from "../../../base/data.js";
import { nodeName, viewName } from "../../ids.js";
import type { NodeId, ViewId } from "../../types.js";
import { refuse } from "../errors.js";
import type {
  ContainerDefinition,
  ContainerProperty,
  SourceReference,
  SpaceDefinition,
  Stamped,
  ViewDefinition,
} from "./definitions.js";
import { STANDARD_CONTAINERS, STANDARD_SPACES, STANDARD_VIEWS } from "./standard/models.js";

/** Where a property's value is stored. */
export interface StoredField {
  container: ContainerDefinition;
  containerKey: string;
  identifier: string;
  property: ContainerProperty;
}

/** A view or a container, as something that nodes are read or written through. */
export interface DataSource {
  key: string;
  fields: Map<string, StoredField>;
  containers: ContainerDefinition[];
  filter?: unknown;
  usedFor: ContainerDefinition["usedFor"];
  writable: boolean;
  /** The spaces in which a reader needs dataModelsAcl:READ. */
  spaces: string[];
}

export interface Definitions {
  spaces: Stamped<SpaceDefinition>[];
  containers: Stamped<ContainerDefinition>[];
  views: Stamped<ViewDefinition>[];
}

/** The data model at one moment, the standard models included. */
export class Catalog {
  readonly spaces: Map<string, Stamped<SpaceDefinition>>;
  readonly containers: Map<string, Stamped<ContainerDefinition>>;
  readonly views: Map<string, Stamped<ViewDefinition>>;
  private readonly sources = new Map<string, DataSource>();

  /** Of two definitions with one id, the later counts. */
  constructor({ spaces, containers, views }: Definitions) {
    this.spaces = new Map([...STANDARD_SPACES, ...spaces].map((space) => [space.space, space]));
    this.containers = new Map(
      [...STANDARD_CONTAINERS, ...containers].map((container) => [nodeName(container), container]),
    );
    this.views = new Map([...STANDARD_VIEWS, ...views].map((view) => [viewName(view), view]));
  }

  requireSpace(space: string): void {
    if (!this.spaces.has(space)) refuse(`One or more spaces do not exist: '${space}'.`);
  }

  container(id: NodeId): Stamped<ContainerDefinition> {
    return this.containers.get(nodeName(id)) ?? refuse(`One or more containers do not exist: '${nodeName(id)}'.`);
  }

  view(id: ViewId): Stamped<ViewDefinition> {
    return this.views.get(viewName(id)) ?? refuse(`One or more views do not exist: '${viewName(id)}'.`);
  }

  field(containerId: NodeId, identifier: string): StoredField {
    const container = this.container(containerId);
    const containerKey = nodeName(container);
    const property =
      lookUp(container.properties, identifier) ??
      refuse(`Property '${identifier}' does not exist in container '${containerKey}'.`);
    return { container, containerKey, identifier, property };
  }

  source(reference: SourceReference): DataSource {
    const key = reference.type === "view" ? viewName(reference) : nodeName(reference);
    const source = this.sources.get(key) ?? this.resolve(key, reference);
    this.sources.set(key, source);
    return source;
  }

  /** Inherited ones included. A later parent overrides an earlier one, and the view overrides both. */
  propertiesOf(id: ViewId, descendants: string[] = []): ViewDefinition["properties"] {
    const lineage = [...descendants, viewName(id)];
    if (descendants.includes(viewName(id))) refuse(`Views implement each other in a cycle: ${lineage.join(" -> ")}.`);
    const view = this.view(id);
    return Object.assign({}, ...view.implements.map((parent) => this.propertiesOf(parent, lineage)), view.properties);
  }

  /** A view as the API returns it. */
  describe(id: ViewId, withInherited: boolean): object {
    const view = this.view(id);
    const { fields, containers, writable, usedFor } = this.source({ ...id, type: "view" });
    const properties = Object.entries(withInherited ? this.propertiesOf(id) : view.properties).map(([name, given]) => {
      const stored = fields.get(name)?.property;
      if (!stored) return [name, this.withTargetsList(given)];
      const { source, ...mapping } = given;
      return [name, { ...stored, ...mapping, type: { ...stored.type, source }, constraintState: {} }];
    });
    return {
      ...view,
      filter: view.filter ?? undefined,
      properties: Object.fromEntries(properties),
      writable,
      queryable: true,
      usedFor,
      mappedContainers: containers.map(({ space, externalId }) => ({ type: "container", space, externalId })),
    };
  }

  private withTargetsList(connection: ViewDefinition["properties"][string]): object {
    if (!("through" in connection)) return connection;
    const { source, identifier } = connection.through as { source: SourceReference; identifier: string };
    const isKnown = source.type === "view" ? this.views.has(viewName(source)) : this.containers.has(nodeName(source));
    return {
      ...connection,
      targetsList: isKnown && this.source(source).fields.get(identifier)?.property.type.list === true,
    };
  }

  private resolve(key: string, reference: SourceReference): DataSource {
    const fields = new Map(this.fieldsOf(reference));
    const mapped = [...fields.values()];
    const containers =
      reference.type === "view" ? [...new Set(mapped.map(({ container }) => container))] : [this.container(reference)];
    const writable = containers.every((container) =>
      Object.values(container.properties)
        .filter(isRequired)
        .every((required) => mapped.some(({ property }) => property === required)),
    );
    const spaces = [...new Set([reference, ...containers].map(({ space }) => space))];
    const filter = reference.type === "view" ? (this.view(reference).filter ?? undefined) : undefined;
    const usedFor = containers.find((container) => container.usedFor !== "all")?.usedFor ?? "all";
    return { key, fields, containers, filter, usedFor, writable, spaces };
  }

  private fieldsOf(reference: SourceReference): [string, StoredField][] {
    if (reference.type === "container") {
      return Object.keys(this.container(reference).properties).map((name) => [name, this.field(reference, name)]);
    }
    return Object.entries(this.propertiesOf(reference)).flatMap(([name, property]): [string, StoredField][] =>
      property.connectionType ? [] : [[name, this.field(property.container, property.containerPropertyIdentifier)]],
    );
  }
}

export function holdsNodes({ usedFor }: DataSource): boolean {
  return usedFor === "node" || usedFor === "all";
}

export function isRequired({ nullable, defaultValue, autoIncrement }: ContainerProperty): boolean {
  return !nullable && !autoIncrement && (defaultValue ?? null) === null;
}

export function requiredContainers({ constraints }: ContainerDefinition): NodeId[] {
  return Object.values(constraints).flatMap((rule) => (rule.constraintType === "requires" ? [rule.require] : []));
}
