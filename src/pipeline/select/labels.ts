import type { Config } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { fingerprint } from "../../base/digest-index.js";
import type { Json } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { valuesIn } from "../../cdf/ids.js";
import type { Selection } from "../../cdf/queries.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { claimedItems } from "../../extract/merge/authorship.js";
import { isEmpty, isSame } from "../../extract/merge/compare.js";
import { isListed } from "../../extract/merge/provenance.js";
import type { LabelPlace, Learning, Rule } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { isTooDeep, storyText } from "../../extract/plan/snapshot.js";
import { recordText } from "../../extract/prompt/build.js";
import type { DatedExample } from "../../learn/index.js";
import { type Learnable, readLabel, unfitLabel } from "../../learn/labels/read.js";
import type { Position } from "../changes/feed.js";
import { openFeed } from "../changes/open.js";
import type { Depth, Story } from "../related/related.js";
import { type Metadata, untracedBefore } from "../state/metadata.js";
import { rowKey } from "../state/tables.js";
import type { Traces } from "../state/traces.js";
import { matchingNodes } from "./retries.js";

/** What tells whose a value is. */
export interface Witnesses {
  config: Config;
  plan: Plan;
  metadata: Metadata;
  /** It must cover the node. */
  traces: Traces;
}

/** `correction`: a person's, in place of ours. `decision`: from review. `untraced`: the history that would tell was cleared. */
export type Authorship = "person" | "correction" | "decision" | "machine" | "untraced";

/** Why a value is no label. `unfit`: it is outside the allowed values, or the type. */
type Flaw = "machine" | "untraced" | "unfit";

/** One node's values for the properties that learn. */
export interface NodeLabels {
  key: string;
  labels: { name: string; example: DatedExample }[];
  flaws: { name: string; flaw: Flaw }[];
  /** To notice a change by. Undefined for a node that holds nothing of people's. */
  print?: number;
}

/** Goes by the node's state row, its provenance and its stamp. `targets` are its values in the target view. */
export function authorshipOf(
  node: Node,
  place: Pick<LabelPlace, "id" | "name" | "type">,
  value: Json,
  { config: { extraction }, plan, metadata, traces }: Witnesses,
  targets = valuesIn(node, plan.targetView),
): Authorship {
  const key = rowKey(node);
  if (traces.isDecided(key, place, value)) return "decision";
  const verdict = traces.verdict(key, place, value);
  if (verdict === "machine") return "machine";
  const rule = plan.rules.find(({ targetId }) => targetId === place.id);
  const provenance = lookUp(targets, extraction.provenanceProperty ?? "") ?? null;
  const name = rule?.target ?? place.name;
  const claimed = claimedItems(provenance, name, value, place.type);
  // A provenance that had no room for values claims every one, and the row knows better.
  const isVague = claimedItems(provenance, name, [{}], { type: "json" }).length > 0;
  if (claimed.length > 0 && !(isVague && verdict === "replaced")) return "machine";
  if (verdict === "replaced" || isListed(provenance, name)) return "correction";
  if (!rule) return "person";
  // The Python module leaves a stamp, and no record of what it wrote.
  const isStamped = Boolean(lookUp(targets, extraction.aiTimestampProperty ?? ""));
  const isOurStamp = (provenance !== null || traces.hasRow(key)) && (!metadata.epoch_start || verdict === "unwritten");
  if (isStamped && !isOurStamp) return "machine";
  const forgottenBefore = plan.provenanceProperty ? untracedBefore(metadata) : metadata.history_cleared_at;
  return node.createdTime < Date.parse(forgottenBefore ?? "") ? "untraced" : "person";
}

export function labelPlaces(rules: Rule[]): LabelPlace[] {
  const places = rules.flatMap(({ learning }) => (learning ? [learning.from, learning.target] : []));
  return [...new Map(places.map((place) => [place.id, place])).values()];
}

/** Of an `outline`, only the prints are of use: its labels lack the texts of files. */
export type LabelSource = Witnesses & {
  cdf: Cdf;
  log: Log;
  depth: Depth;
  learnables(): Promise<Learnable[]>;
};

/** People's labels on the nodes that changed since `start`, with the position from which to go on after them. */
export async function* labelsSince(
  start: Position,
  source: LabelSource,
): AsyncGenerator<{ found: NodeLabels[]; position: Position }> {
  const { cdf, config, plan, log, traces, depth } = source;
  const processing = { ...config.processing, batchSize: depth === "whole" ? plan.related.stepOf(1000) : 1000 };
  for await (const batches of openFeed(cdf, plan.labelled as Selection, start, processing, log)) {
    const all = batches.flatMap(({ nodes }) => nodes);
    await traces.cover(cdf, all);
    for (const { nodes, position } of batches) yield { found: await labelsIn(nodes, source), position };
  }
}

/** People's labels on those of the nodes that have any. */
export async function labelsOn(ids: NodeId[], source: LabelSource): Promise<NodeLabels[]> {
  const nodes = await matchingNodes(source.cdf, source.plan.labelled as Selection, ids);
  await source.traces.cover(source.cdf, nodes);
  return labelsIn(nodes, source);
}

async function labelsIn(nodes: Node[], source: LabelSource): Promise<NodeLabels[]> {
  const { cdf, plan, depth } = source;
  const learnables = nodes.length > 0 ? await source.learnables() : [];
  const read = async (story: Story): Promise<NodeLabels> => {
    const outlined = labelsOf(story, learnables, source);
    if (depth === "outline" || !plan.related.hasFiles || outlined.labels.length === 0) return outlined;
    return { ...labelsOf(await plan.related.withFiles(cdf, story), learnables, source), print: outlined.print };
  };
  return Promise.all((await plan.related.outline(cdf, nodes)).map(read));
}

function labelsOf(node: Node, learnables: Learnable[], witnesses: Witnesses): NodeLabels {
  const { plan } = witnesses;
  const key = rowKey(node);
  const labels: NodeLabels["labels"] = [];
  const flaws: NodeLabels["flaws"] = [];
  let text: string | undefined;
  for (const learnable of learnables) {
    const { name, learning } = learnable.rule;
    const coded = codedIn(node, learning as Learning, witnesses);
    if (!coded) continue;
    if ("flaw" in coded) {
      flaws.push({ name, flaw: coded.flaw });
      continue;
    }
    const reading = readLabel(coded.value, learnable, plan.guidance);
    if ("problem" in reading) flaws.push({ name, flaw: "unfit" });
    const label = "value" in reading ? reading : unfitLabel(coded.value);
    if (!label) continue;
    text ??= recordText(storyText(plan, node).inputs, plan.guidance);
    const example = { id: key, text, ...label, measures: coded.measures, recency: node.lastUpdatedTime };
    labels.push({ name, example });
  }
  // A label with no text teaches nothing, but has a print: its text may yet come from a related node.
  return { key, labels: text ? labels : [], flaws, print: printOf(labels, flaws) };
}

function printOf(labels: NodeLabels["labels"], flaws: NodeLabels["flaws"]): number | undefined {
  const taught = labels.map(({ name, example: { text, value, measures } }) => [name, text, value, measures]);
  const refused = flaws.filter(({ flaw }) => flaw !== "machine");
  return taught.length + refused.length > 0 ? fingerprint(JSON.stringify([taught, refused])) : undefined;
}

/** A value in `learnFrom`, or else a correction in the target. People correct only what is wrong, so that never measures. */
function codedIn(
  node: Node,
  { from, target }: Learning,
  witnesses: Witnesses,
): { value: Json; measures: boolean } | { flaw: Flaw } | undefined {
  for (const place of from.id === target.id ? [from] : [from, target]) {
    const value = lookUp(valuesIn(node, place.view), place.name) ?? null;
    if (isTooDeep(value)) return { flaw: "unfit" };
    if (isEmpty(value) || place.blanks.some((blank) => isSame(blank, value, place.type))) continue;
    const author = authorshipOf(node, place, value, witnesses);
    // The decision itself teaches, for as long as it stands.
    if (author === "decision") continue;
    if (author === "correction") return { value, measures: false };
    if (place === from) return author === "person" ? { value, measures: true } : { flaw: author };
  }
  return undefined;
}
