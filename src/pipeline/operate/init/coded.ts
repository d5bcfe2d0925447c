import { lookUp, stableJson } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import type { Cdf } from "../../../cdf/client.js";
import { propertyPath, valuesIn } from "../../../cdf/ids.js";
import { hasDataIn, NodeReader } from "../../../cdf/queries.js";
import type { View, ViewProperty } from "../../../cdf/types.js";
import { isEmpty, itemsOf } from "../../../extract/merge/compare.js";
import { hasAnyInput } from "../../../extract/plan/filters.js";
import { FEWEST_LABELS } from "../../../learn/index.js";
import { isShortList } from "../../../learn/labels/classes.js";
import type { Views } from "../pipeline-state.js";
import type { CodingSurvey, Named } from "./survey.js";

/** Enough to tell a category from free text. */
const SAMPLE_SIZE = 1000;
const CATEGORIES = ["enum", "boolean", "text", "direct"];
/** What sets a target's name apart from that of the property which people code: aiCause, cause_predicted. */
const MACHINE_MARK = /^(ai|ml|auto|predicted|extracted|suggested)_?|_?(ai|ml|auto|predicted|extracted|suggested)$/gi;

/** A category that people have filled in. */
export interface Coding {
  /** The target itself, or its sibling. */
  from: string;
  /** Of a sample, which is all of them unless `isMore`. */
  records: number;
  isMore: boolean;
  classes: number;
}

/** By the name of the target that could learn from it. */
export async function codingsIn(cdf: Cdf, views: Views, found: CodingSurvey): Promise<Map<string, Coding>> {
  const targets = [...found.suggested, ...found.unlikely, ...found.links].filter(([, { type }]) =>
    CATEGORIES.includes(type.type),
  );
  const codingFor = async (target: Named): Promise<[string, Coding][]> => {
    for (const [view, named] of [...siblingsOf(target, views, found.inputs), [views.target, target] as const]) {
      const values = await sampleOf(cdf, views.source, found.inputs, view, named);
      const classes = classesIn(values, named[1]);
      const coding = { from: named[0], records: values.length, isMore: values.length >= SAMPLE_SIZE };
      if (classes) return [[target[0], { ...coding, classes }]];
    }
    return [];
  };
  return new Map((await Promise.all(targets.map(codingFor))).flat());
}

/** Of the inputs that are the source's own properties. */
export async function sampleTexts(cdf: Cdf, source: View, inputs: string[]): Promise<string[]> {
  const properties = inputs.filter((name) => lookUp(source.properties, name)?.container);
  if (properties.length === 0) return [];
  const filter = { and: [hasDataIn(source), hasAnyInput(source, properties)] };
  const selection = { filter, sources: [{ view: source, properties }] };
  const { nodes } = await new NodeReader(cdf, SAMPLE_SIZE).page("query", selection, undefined);
  return nodes
    .flatMap((node) => Object.values(valuesIn(node, source)).flat())
    .filter((text) => typeof text === "string");
}

function siblingsOf([name, { type }]: Named, { source, target }: Views, inputs: string[]): [View, Named][] {
  const plain = (text: string): string => text.replaceAll("_", "").toLowerCase();
  const stem = plain(name.replace(MACHINE_MARK, ""));
  const isSibling = ([other, { container, type: held }]: Named): boolean =>
    other !== name &&
    plain(other) === stem &&
    container !== undefined &&
    !inputs.includes(other) &&
    [type.type, "text"].includes(held.type) &&
    Boolean(type.list || !held.list);
  return [...new Set([target, source])].flatMap((view) =>
    Object.entries(view.properties)
      .filter(isSibling)
      .map((named): [View, Named] => [view, named]),
  );
}

/** Default values and an enum's unknown value are not labels. */
async function sampleOf(cdf: Cdf, source: View, inputs: string[], view: View, [name, stored]: Named): Promise<Json[]> {
  const property = propertyPath(view, name);
  const blanks = [stored.defaultValue, stored.type.unknownValue].filter((value) => !isEmpty(value ?? null));
  const filter = { and: [hasDataIn(source), hasAnyInput(source, inputs), { exists: { property } }] };
  const selection = { filter, sources: [{ view, properties: [name] }] };
  const { nodes } = await new NodeReader(cdf, SAMPLE_SIZE).page("query", selection, undefined);
  const values = nodes.map((node) => lookUp(valuesIn(node, view), name) ?? null);
  return values.filter((value) => !isEmpty(value) && !blanks.includes(value));
}

/** Undefined where the values are too few, all alike, or free text. */
function classesIn(values: Json[], { type }: ViewProperty): number | undefined {
  const items = values.flatMap(itemsOf).map((item) => stableJson(item));
  const classes = new Set(items).size;
  return values.length >= FEWEST_LABELS && classes > 1 && (isShortList(items) || type.type === "enum")
    ? classes
    : undefined;
}

/** A property that holds another's labels is not suggested. A coded link is, if the view names its far view. */
export function withCodings(found: CodingSurvey, codings: Map<string, Coding>): CodingSurvey {
  const holdsLabels = ([name]: Named): boolean =>
    [...codings].some(([target, { from }]) => from === name && target !== name);
  const isReady = (named: Named): boolean => codings.has(named[0]) && "source" in named[1].type && !holdsLabels(named);
  return {
    ...found,
    suggested: [...found.suggested.filter((named) => !holdsLabels(named)), ...found.links.filter(isReady)],
    unlikely: [...found.suggested.filter(holdsLabels), ...found.unlikely],
    links: found.links.filter((named) => !isReady(named)),
  };
}
