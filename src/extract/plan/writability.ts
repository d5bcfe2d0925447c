import { lookUp } from "../../base/data.js";
import { nodeName, viewName } from "../../cdf/ids.js";
import type { PropertyType, View, ViewProperty } from "../../cdf/types.js";
import type { Findings } from "./findings.js";

/** CDF maintains these itself, and a view does not say so. */
const MAINTAINED_BY_CDF =
  /^cdf_cdm:Cognite(Asset\.(assetHierarchy_)?(root|path|pathLastUpdatedTime|path_last_updated_time)|File\.(isUploaded|uploadedTime))$/;

/** The container property behind a view's property. Two names may share one. */
export function storageId({ container, containerPropertyIdentifier }: ViewProperty): string {
  return container ? `${nodeName(container)}.${containerPropertyIdentifier}` : "";
}

export function whyReadOnly(property: ViewProperty): string | undefined {
  if (property.immutable) return "immutable";
  if (property.autoIncrement) return "numbered by CDF";
  return MAINTAINED_BY_CDF.test(storageId(property)) ? "maintained by CDF" : undefined;
}

/** A view's stored properties, each once: under the first name that has a description, or else under its first. */
export function underOneName({ properties }: View): [string, ViewProperty][] {
  const stored = Object.entries(properties).filter(([, { container }]) => container);
  const chosen = new Map<string, ViewProperty>();
  for (const [, property] of stored) {
    const earlier = chosen.get(storageId(property));
    if (!earlier || (!earlier.description?.trim() && property.description?.trim()))
      chosen.set(storageId(property), property);
  }
  return stored.filter(([, property]) => chosen.get(storageId(property)) === property);
}

/** Decides which properties of the target view may be written, and that each has one writer. */
export class Writability {
  private readonly textIds: string[];
  private readonly claimedBy = new Map<string, string>();

  constructor(
    private readonly source: View,
    private readonly target: View,
    inputs: string[],
    viewKey: string,
    private readonly findings: Findings,
    /** What is read of related nodes that may be records too. */
    private readonly relatedIds: string[] = [],
  ) {
    this.textIds = inputs.flatMap((name) => lookUp(source.properties, name) ?? []).map(storageId);
    if (!target.writable) {
      findings.refuse(
        viewKey,
        `The view ${viewName(target)} cannot be written to, as it leaves out a required property of a container. Name a writable view as targetView.`,
      );
    }
  }

  /** Why a property cannot be a target, with the remedy. */
  obstacle(name: string, property: ViewProperty): string | undefined {
    const id = storageId(property);
    if (this.textIds.includes(id))
      return `"${name}" is the text itself, which would be overwritten. Set another targetProperty.`;
    if (this.relatedIds.includes(id))
      return `"${name}" is read from related nodes of the same kind, so each answer would change other records' texts. Set another targetProperty.`;
    const claimant = this.claimedBy.get(id);
    if (claimant) return `"${name}" is already the target of ${claimant}. Give each property a target of its own.`;
    const reason = whyReadOnly(property);
    return reason ? `"${name}" is ${reason} and cannot be written. Choose another target.` : undefined;
  }

  claim(key: string, name: string): ViewProperty | undefined {
    const property = this.findings.storedProperty(key, this.target, name);
    if (!property) return undefined;
    const obstacle = this.obstacle(name, property);
    if (obstacle) return this.findings.refuse(key, obstacle);
    this.claimedBy.set(storageId(property), key);
    this.warnOfRequiredNeighbours(property);
    return property;
  }

  claimBookkeeping(key: string, name: string | undefined, types: PropertyType["type"][]): void {
    const type = name === undefined ? undefined : this.claim(key, name)?.type;
    if (type && (type.list || !types.includes(type.type))) {
      this.findings.refuse(
        key,
        `"${name}" has the type ${type.type}${type.list ? "[]" : ""}. Name a single ${types[0]} property.`,
      );
    }
  }

  /** The first write to a container must bring all its required properties, and ours may not. */
  private warnOfRequiredNeighbours({ container }: ViewProperty): void {
    const isNeighbour = (other: ViewProperty): boolean =>
      !!container && !!other.container && nodeName(other.container) === nodeName(container);
    if (!container || Object.values(this.source.properties).some(isNeighbour)) return;
    const required = Object.entries(this.target.properties)
      .filter(
        ([, other]) =>
          isNeighbour(other) && other.nullable === false && other.defaultValue === undefined && !other.autoIncrement,
      )
      .map(([name]) => name);
    if (required.length === 0) return;
    this.findings.warnings.push(
      `The container ${nodeName(container)} requires ${required.join(", ")}, so CDF will refuse values for a node that has no data in it yet. Make them nullable.`,
    );
  }
}
