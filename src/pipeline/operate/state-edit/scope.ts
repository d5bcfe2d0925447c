import { lookUp } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import { didYouMean, listNames } from "../../../base/suggest.js";
import { nodeName, valuesIn } from "../../../cdf/ids.js";
import { readNodes } from "../../../cdf/nodes.js";
import type { NodeId } from "../../../cdf/types.js";
import type { PropertyStates } from "../../../extract/merge/property-state.js";
import type { Plan } from "../../../extract/plan/plan.js";
import type { Call } from "../../../run/call.js";
import type { InstanceRow } from "../../state/row-codec.js";
import { type InstanceRows, isSound } from "../../state/rows.js";
import { rowKey } from "../../state/tables.js";
import type { Views } from "../pipeline-state.js";
import { type Condition, holds, parseCondition } from "./conditions.js";

/** Any of the nodes, any of the properties, and all of the conditions. An empty list narrows nothing. */
export interface ScopeOptions {
  nodes?: NodeId[];
  /** By their names in the config, or those of their targets. */
  properties?: string[];
  /** `PROP=VALUE` */
  where?: string[];
}

/** The nodes and properties that an undo or a narrowed reset is about. */
export class NarrowedScope {
  private readonly nodeKeys: Set<string>;
  private readonly properties: string[];
  private readonly conditions: Condition[];
  /** Those of `properties` that neither the config nor, so far, a stored state knows. */
  private readonly unknown: Set<string>;

  constructor(
    private readonly call: Call,
    private readonly plan: Plan,
    views: Views,
    { nodes = [], properties = [], where = [] }: ScopeOptions,
  ) {
    this.nodeKeys = new Set(nodes.map(rowKey));
    this.properties = properties;
    this.conditions = where.map((text) => parseCondition(text, plan, views));
    const known = plan.rules.flatMap(({ name, target }) => [name, target]);
    this.unknown = new Set(properties.filter((name) => !known.includes(name)));
  }

  hasNode(id: NodeId): boolean {
    return this.nodeKeys.size === 0 || this.nodeKeys.has(rowKey(id));
  }

  hasProperty(name: string, target = this.plan.rules.find((rule) => rule.name === name)?.target): boolean {
    return this.properties.length === 0 || this.properties.some((wanted) => wanted === name || wanted === target);
  }

  /** Throws, before anything is changed, if a property is neither in the config nor in any row. */
  async checkProperties(rows: InstanceRows): Promise<void> {
    if (this.unknown.size === 0) return;
    for await (const page of this.pages(rows)) {
      for (const [name, state] of page.flatMap(({ properties }) => Object.entries(properties))) {
        this.unknown.delete(name);
        this.unknown.delete(state.target.property);
      }
      if (this.unknown.size === 0) return;
    }
    const [name = ""] = this.unknown;
    const known = this.plan.rules.map((rule) => rule.name);
    throw new ExtractorError(
      `--property ${name}: it is not extracted.${didYouMean(name, known)} Use one of: ${listNames(known)}.`,
    );
  }

  /** The rows of the named nodes, or all. The conditions are left to `matching`. */
  async *pages(rows: InstanceRows): AsyncGenerator<InstanceRow[]> {
    const cdf = this.call.cdf();
    if (this.nodeKeys.size === 0) return yield* rows.all(cdf, "rewriting");
    const found = await Promise.all([...this.nodeKeys].map((key) => rows.read(cdf, key)));
    yield found.filter(isSound);
  }

  /** Those whose nodes meet the conditions now. */
  async matching<T extends { id: NodeId; states: PropertyStates }>(candidates: T[]): Promise<T[]> {
    let kept = candidates;
    for (const view of new Set(this.conditions.map((condition) => condition.view))) {
      const ids = kept.map(({ id }) => id);
      const nodes = await readNodes(this.call.cdf(), view, ids);
      const conditions = this.conditions.filter((condition) => condition.view === view);
      kept = kept.filter(({ id, states }) => {
        const values = valuesIn(nodes.get(nodeName(id)), view);
        return conditions.every((condition) => holds(condition, lookUp(values, condition.property) ?? null, states));
      });
    }
    return kept;
  }
}
