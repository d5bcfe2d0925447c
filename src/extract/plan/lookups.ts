import { lookUp, stableJson } from "../../base/data.js";
import { ConfigError } from "../../base/errors.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, valuesIn, viewName } from "../../cdf/ids.js";
import { hasDataIn, NodeReader, type Selection } from "../../cdf/queries.js";
import { otherSpaceOf } from "../../cdf/spaces.js";
import type { Node } from "../../cdf/types.js";
import { itemsOf } from "../merge/compare.js";
import { TagIndex } from "../merge/links.js";
import type { Rule } from "../merge/types.js";
import type { Choice, Field } from "../values/types.js";

type Lookup = NonNullable<Rule["lookup"]>;

/** A node as a person knows it: by its tags, and by the `words` of its name and description. */
export interface LinkTarget {
  node: string;
  tags: string[];
  words: string[];
}

type Prepared = { field: Field; index?: TagIndex; targets?: LinkTarget[] };

interface Loaded {
  index: TagIndex;
  targets: LinkTarget[];
  /** Only for a small catalogue. */
  choices?: Choice[];
}

const LARGEST_CATALOGUE = 100;
const LONGEST_MEANING = 300;
const INDEX_PAGE_SIZE = 10_000;

/**
 * The views that links are resolved against. CDF cannot ignore case and separators, so each is read whole: once in
 * a run, and only when a record first needs it.
 */
export class Lookups {
  private readonly loading = new Map<string, Promise<Loaded>>();
  private readonly byRule = new Map<Rule, Promise<Prepared>>();

  /** `listsTargets` is for a person who picks one. A run needs only the index, which is far smaller. */
  constructor(
    private readonly cdf: () => Cdf,
    private readonly options: { listsTargets?: boolean } = {},
  ) {}

  /** The field to ask with, and for a link the index to resolve its answer in. */
  of(rule: Rule): Promise<Prepared> {
    const known = this.byRule.get(rule) ?? this.prepare(rule);
    this.byRule.set(rule, known);
    return known;
  }

  private async prepare({ field, lookup }: Rule): Promise<Prepared> {
    if (!lookup) return { field };
    const key = stableJson([lookup.view, lookup.matchOn, lookup.spaces]);
    const loading = this.loading.get(key) ?? this.load(lookup).then(withOwnTags);
    this.loading.set(key, loading);
    const { index, targets, choices } = await loading;
    const offersChoices = lookup.offerChoices && !field.choices && choices?.length;
    return {
      field: offersChoices ? { ...field, choices, isTag: undefined, isCatalogue: true } : field,
      index,
      targets,
    };
  }

  private async load(lookup: Lookup): Promise<Loaded> {
    const { listsTargets } = this.options;
    const loaded: Loaded = { index: new TagIndex(), targets: [] };
    const addAll = (nodes: Node[]): void => {
      for (const node of nodes) {
        const tags = tagsOf(node, lookup);
        for (const tag of tags) loaded.index.add(tag, node);
        if (listsTargets)
          loaded.targets.push({ node: nodeName(node), tags, words: wordsOf(node, lookup).map(shortened) });
      }
    };
    const reader = new NodeReader(this.cdf(), LARGEST_CATALOGUE + 1);
    const first = await reader.page("query", selectionOf(lookup, lookup.describedBy), undefined);
    if (first.nodes.length === 0) await requireOwnSpaces(this.cdf(), lookup);
    if (first.isShort) {
      addAll(first.nodes);
      return { ...loaded, choices: choicesOf(first.nodes, lookup) };
    }
    const selection = selectionOf(lookup, listsTargets ? lookup.describedBy : []);
    for await (const page of new NodeReader(this.cdf(), INDEX_PAGE_SIZE).pages(selection)) addAll(page.nodes);
    return loaded;
  }
}

/** Otherwise every record would be asked about without the catalogue, and fail. */
async function requireOwnSpaces(cdf: Cdf, { view, spaces = [] }: Lookup): Promise<void> {
  const other = await otherSpaceOf(cdf, view, spaces);
  if (!other) return;
  const message = `${viewName(view)} has no node in ${spaces.join(", ")}, but has some in ${other}. List its spaces here.`;
  throw new ConfigError([{ key: "extraction.properties.lookup.spaces", message }]);
}

/** A person can pick a node whose every tag another has too, by a tag with the node's name in it. */
function withOwnTags(loaded: Loaded): Loaded {
  for (const { node, tags } of loaded.targets) {
    if (tags.length === 0 || tags.some((tag) => loaded.index.find(tag).length === 1)) continue;
    const own = `${tags[0]} (${node})`;
    loaded.index.addExact(own, node);
    tags.push(own);
  }
  return loaded;
}

function selectionOf({ view, matchOn, spaces }: Lookup, more: string[]): Selection {
  const properties = [...new Set([...matchOn, ...more])].filter((name) => name !== "externalId");
  return { filter: hasDataIn(view, spaces), sources: [{ view, properties }] };
}

function tagsOf(node: Node, { view, matchOn }: Lookup): string[] {
  const values = valuesIn(node, view);
  return matchOn.flatMap((name) =>
    name === "externalId" ? [node.externalId] : itemsOf(lookUp(values, name) ?? null).map(String),
  );
}

function wordsOf(node: Node, { view, describedBy }: Lookup): string[] {
  return describedBy.map((name) => lookUp(valuesIn(node, view), name)).filter((word) => typeof word === "string");
}

const shortened = (meaning: string): string => meaning.slice(0, LONGEST_MEANING);

/** Sorted, so that the prompt stays the same from run to run. */
function choicesOf(nodes: Node[], lookup: Lookup): Choice[] {
  const choices = new Map<string, Choice>();
  for (const node of nodes) {
    const [value] = tagsOf(node, lookup);
    const words = wordsOf(node, lookup).filter((word) => word !== value);
    if (value) choices.set(value, { value, meaning: shortened(words.join(": ")) || undefined });
  }
  return [...choices.values()].sort((a, b) => (a.value < b.value ? -1 : 1));
}
