import { stableJson } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import type { View, ViewProperty } from "../../../cdf/types.js";
import { itemsOf } from "../../../extract/merge/compare.js";
import { FEWEST_LABELS } from "../../../learn/index.js";
import { isShortList } from "../../../learn/labels/classes.js";
import type { Views } from "../pipeline-state.js";
import { SAMPLE_SIZE, type Sampler } from "./sample.js";
import { type CodingSurvey, isCategory, type Named } from "./survey.js";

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
export async function codingsIn(sampler: Sampler, found: CodingSurvey): Promise<Map<string, Coding>> {
  const { views } = sampler;
  const targets = [...found.suggested, ...found.unlikely, ...found.links].filter(isCategory);
  const codingFor = async (target: Named): Promise<[string, Coding][]> => {
    for (const [view, named] of [...siblingsOf(target, views, found.inputs), [views.target, target] as const]) {
      const values = await sampler.values(view, named);
      const classes = classesIn(values, named[1]);
      const coding = { from: named[0], records: values.length, isMore: values.length >= SAMPLE_SIZE };
      if (classes) return [[target[0], { ...coding, classes }]];
    }
    return [];
  };
  return new Map((await Promise.all(targets.map(codingFor))).flat());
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

/** Undefined where the values are too few, all alike, or free text. */
function classesIn(values: Json[], { type }: ViewProperty): number | undefined {
  const items = values.flatMap(itemsOf).map((item) => stableJson(item));
  const classes = new Set(items).size;
  return values.length >= FEWEST_LABELS && classes > 1 && (isShortList(items) || type.type === "enum")
    ? classes
    : undefined;
}

/**
 * A property that holds another's labels is not suggested. Nor is one of `filled`, unless nothing else is left.
 * A coded link is, if the view names its far view.
 */
export function withCodings(found: CodingSurvey, codings: Map<string, Coding>, filled: string[]): CodingSurvey {
  const holdsLabels = ([name]: Named): boolean =>
    [...codings].some(([target, { from }]) => from === name && target !== name);
  const isReady = (named: Named): boolean => codings.has(named[0]) && "source" in named[1].type;
  const possible = [...found.suggested, ...found.links.filter(isReady)].filter((named) => !holdsLabels(named));
  const open = possible.filter(([name]) => !filled.includes(name));
  const suggested = open.length > 0 ? open : possible.filter(([name]) => codings.has(name));
  const isLeft = (named: Named): boolean => !suggested.includes(named);
  return {
    ...found,
    suggested,
    unlikely: [...found.suggested.filter(isLeft), ...found.unlikely],
    links: found.links.filter(isLeft),
  };
}
