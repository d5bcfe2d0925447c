import { lookUp } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import type { Cdf } from "../../../cdf/client.js";
import { propertyPath, valuesIn } from "../../../cdf/ids.js";
import { hasDataIn, NodeReader, type Source } from "../../../cdf/queries.js";
import type { Filter, Node, View } from "../../../cdf/types.js";
import { isEmpty } from "../../../extract/merge/compare.js";
import { hasAnyInput } from "../../../extract/plan/filters.js";
import type { Views } from "../pipeline-state.js";
import { isCategory, type Named } from "./survey.js";

/** Enough to tell a category from free text. */
export const SAMPLE_SIZE = 1000;
/** Fewer records say nothing of who fills a property. */
const FEWEST_RECORDS = 20;
/** People leave some records uncoded. A system leaves next to none. */
const FULL_CATEGORY = 0.98;
/** A system's times and amounts are missing on open orders. */
const FULL_OTHER = 0.5;

/** Reads samples of the records that have a text. */
export class Sampler {
  constructor(
    private readonly cdf: Cdf,
    readonly views: Views,
    private readonly inputs: string[],
    private readonly spaces: string[],
  ) {}

  /** Of the inputs that are the source's own properties. */
  async texts(): Promise<string[]> {
    const { source: view } = this.views;
    const properties = this.inputs.filter((name) => lookUp(view.properties, name)?.container);
    const nodes = properties.length > 0 ? await this.read({ view, properties }) : [];
    return nodes
      .flatMap((node) => Object.values(valuesIn(node, view)).flat())
      .filter((text) => typeof text === "string");
  }

  /** From the records that have one. */
  async values(view: View, named: Named): Promise<Json[]> {
    const [name] = named;
    const nodes = await this.read({ view, properties: [name] }, { exists: { property: propertyPath(view, name) } });
    return valuesOf(nodes, view, named);
  }

  /** The names of those targets that some other program fills already. */
  async filledAmong(targets: Named[]): Promise<string[]> {
    const { target: view } = this.views;
    const nodes = await this.read({ view, properties: targets.map(([name]) => name) });
    if (nodes.length < FEWEST_RECORDS) return [];
    const nameIfFilled = async (named: Named): Promise<string[]> => {
      const [name] = named;
      const share = valuesOf(nodes, view, named).length / nodes.length;
      if (!isCategory(named)) return share >= FULL_OTHER ? [name] : [];
      if (share < FULL_CATEGORY) return [];
      // The sample is not random, and the coded records may all come first.
      const blank = await this.read(
        { view, properties: [] },
        { not: { exists: { property: propertyPath(view, name) } } },
      );
      return blank.length <= nodes.length * (1 - FULL_CATEGORY) ? [name] : [];
    };
    return (await Promise.all(targets.map(nameIfFilled))).flat();
  }

  private async read(source: Source, ...filters: Filter[]): Promise<Node[]> {
    const view = this.views.source;
    const filter = { and: [hasDataIn(view, this.spaces), hasAnyInput(view, this.inputs), ...filters] };
    return (await new NodeReader(this.cdf, SAMPLE_SIZE).page("query", { filter, sources: [source] }, undefined)).nodes;
  }
}

/** Default values and an enum's unknown value are nobody's entries. */
function valuesOf(nodes: Node[], view: View, [name, { defaultValue, type }]: Named): Json[] {
  const values = nodes.map((node) => lookUp(valuesIn(node, view), name) ?? null);
  return values.filter((value) => !isEmpty(value) && value !== defaultValue && value !== type.unknownValue);
}
