import type { Json } from "../../base/json.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { NodeId } from "../../cdf/types.js";
import { bare } from "../values/reading.js";
import { isCompact, tagKey } from "../values/tags.js";
import type { Fault } from "../values/types.js";
import { itemsOf, without } from "./compare.js";
import type { Pending, StoredAnswer, Success, UnresolvedLink } from "./property-state.js";
import { withAnswer, withLateLinks } from "./transitions.js";
import type { Rule } from "./types.js";

const MOST_CANDIDATES = 10;
const DIRECT = { type: "direct" } as const;

type Names = Map<string, string | string[]>;

/** Finds nodes by the `tagKey` of a tag or code. Sized for half a million of them. */
export class TagIndex {
  private readonly names: Names = new Map();
  /** Tags with several groups of digits, by their bare form. */
  private readonly grouped: Names = new Map();
  private readonly exact = new Map<string, string>();
  private tags?: Map<string, string>;

  add(tag: string, node: NodeId): void {
    const key = tagKey(tag);
    if (key) addName(this.names, key, nodeName(node));
    if (key.includes("-")) addName(this.grouped, bare(key), nodeName(node));
  }

  /** A tag that is matched letter for letter. `name` is a `nodeName`. */
  addExact(tag: string, name: string): void {
    this.exact.set(tag, name);
  }

  /** One of the node's tags that names no other node, as its key. */
  tagOf(node: NodeId): string | undefined {
    this.tags ??= new Map([...this.names].flatMap(([tag, name]) => (typeof name === "string" ? [[name, tag]] : [])));
    return this.tags.get(nodeName(node));
  }

  /** The `nodeName` of each match. */
  find(tag: string): string[] {
    return [
      this.exact.get(tag) ??
        this.names.get(tagKey(tag)) ??
        (isCompact(tag) ? this.grouped.get(bare(tag)) : undefined) ??
        [],
    ].flat();
  }
}

function addName(names: Names, key: string, name: string): void {
  const known = names.get(key);
  if (known === undefined) names.set(key, name);
  else if (typeof known === "string") names.set(key, known === name ? known : [known, name]);
  else if (known.length < MOST_CANDIDATES && !known.includes(name)) known.push(name);
}

type Links = Pick<StoredAnswer, "links" | "unresolved">;

const nodesOf = ({ links = [] }: Links): Json[] => links.map(({ node }) => node);

function resolve(mentions: string[], index: TagIndex, known: Links["links"] = []): Links {
  const links = [...known];
  const unresolved: UnresolvedLink[] = [];
  for (const mention of mentions) {
    const candidates = index.find(mention);
    const node = candidates.length === 1 ? parseNodeName(String(candidates[0])) : undefined;
    if (node) links.push({ mention, node });
    else unresolved.push({ mention, candidates });
  }
  return { links, unresolved: unresolved.length > 0 ? unresolved : undefined };
}

/** Resolves all the tags of an answer. Only a unique match becomes a link. */
export function linked(state: Pending, index: TagIndex): Pending {
  const resolved = withAnswer(state, resolve(itemsOf(state.answer.value).map(String), index));
  if (!state.late_items) return resolved;
  const written = without(nodesOf(state.answer), state.late_items, DIRECT);
  return { ...resolved, late_items: without(nodesOf(resolved.answer), written, DIRECT) };
}

/** Tries the unresolved tags of a written answer again. It is pending if any of them now has its node. */
export function relinked(rule: Rule, state: Success, current: Json, index: TagIndex): Success | Pending {
  const { links = [], unresolved = [] } = state.answer;
  const mentions = unresolved.map(({ mention }) => mention);
  const retried = withAnswer(state, resolve(mentions, index, links));
  const found = nodesOf(retried.answer).slice(links.length);
  return found.length === 0 ? retried : withLateLinks(rule, retried, found, current);
}

export function linkFault({ unresolved }: StoredAnswer): Fault | undefined {
  const reasons = unresolved?.map(({ mention, candidates }) =>
    candidates.length > 0
      ? `"${mention}" matches several nodes: ${candidates.join(", ")}.`
      : `"${mention}" matches no node.`,
  );
  return reasons && { cause: "unresolved_link", message: reasons.join(" ") };
}
