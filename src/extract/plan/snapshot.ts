import { isPlainObject, lookUp, sha256 } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { valuesIn, viewName } from "../../cdf/ids.js";
import type { Node } from "../../cdf/types.js";
import { isEmpty, isSame, itemsOf } from "../merge/compare.js";
import type { Snapshot } from "../merge/types.js";
import type { ExpandedNode, RelatedText } from "../related/related.js";
import { nestsDeeperThan } from "../values/reading.js";
import type { Fault, Input } from "../values/types.js";
import { codedElsewhere } from "./learning.js";
import type { Plan } from "./plan.js";

/** CDF stores JSON that is deep enough to overflow the stack. */
const DEEPEST_JSON = 500;
const TOO_DEEP = "(nested too deeply)";

type Text = Pick<Snapshot, "inputs" | "textHash" | "fault" | "waitsFor">;

/** `node` has been through `plan.related`. `targetNode` is given where the target view was read by a request of its own. */
export function snapshotOf(plan: Plan, node: ExpandedNode, targetNode: Node = node): Snapshot {
  const targets = valuesIn(targetNode, plan.targetView);
  const text = textOfNode(plan, node);
  const deep = Object.keys(targets).filter((name) => isTooDeep(targets[name]));
  return {
    id: { space: node.space, externalId: node.externalId },
    // If the two reads saw different versions, the older one makes a write conflict instead of resting on it.
    version: Math.min(node.version, targetNode.version),
    createdTime: node.createdTime,
    lastUpdatedTime: node.lastUpdatedTime,
    ...text,
    ...(plan.labelled && { coded: codedIn(plan, node, targetNode) }),
    ...(deep[0] && { fault: tooDeep(deep[0]) }),
    targets: deep[0] ? { ...targets, ...Object.fromEntries(deep.map((name) => [name, TOO_DEEP])) } : targets,
  };
}

function codedIn({ rules, targetView }: Plan, node: Node, targetNode: Node): Record<string, Json> {
  return Object.fromEntries(
    codedElsewhere(rules).flatMap(({ name, from }) => {
      const holder = viewName(from.view) === viewName(targetView) ? targetNode : node;
      const value = lookUp(valuesIn(holder, from.view), from.name) ?? null;
      const isBlank = isTooDeep(value) || isEmpty(value) || from.blanks.some((one) => isSame(one, value, from.type));
      return isBlank ? [] : [[name, value]];
    }),
  );
}

export function textOfNode(plan: Plan, node: ExpandedNode): Text {
  const { related, waitsFor } = node;
  if (!related && plan.related.relations.length > 0) throw new Error("The node's related texts have not been read.");
  if (waitsFor) return { inputs: [], textHash: "waiting", waitsFor };
  return textOf(plan, valuesIn(node, plan.view), related);
}

/** A record's inputs as the model may see them. Where they cannot be made so, there are none, and a fault. */
export function textOf(plan: Plan, values: Record<string, Json>, related: RelatedText[] = []): Text {
  const all: RelatedText[] = [...plan.inputs.map((name) => ({ name, value: lookUp(values, name) })), ...related];
  const deep = all.find(({ value }) => isTooDeep(value));
  if (deep) return { inputs: [], textHash: TOO_DEEP, fault: tooDeep(deep.name) };
  // A file counts by its version, so that it is fetched only when there is something to ask.
  const hashed = (inputs: Input[]): Input[] => [
    ...inputs.filter(({ name }) => !related.some((text) => text.file && text.name === name)),
    ...related.flatMap(({ name, file }) => (file ? [{ name, text: `\0${file.version}\0${plan.redaction}` }] : [])),
  ];
  const given = all.map(({ name, node, value, file }) => ({
    name,
    text: asText(value ?? (file ? `[file ${file.version}]` : null)),
    ...(node && { node }),
    ...(file && value === undefined && { isUnread: true as const }),
  }));
  try {
    const inputs = given
      .map((input) => ({ ...input, text: plan.redact(input.text) }))
      .filter(({ text }) => /[^\s\u200b-\u200d\u2060]/.test(text));
    return { inputs, textHash: hashOf(hashed(inputs)) };
  } catch (error) {
    if (!(error instanceof ExtractorError)) throw error;
    return { inputs: [], textHash: `unmasked:${hashOf(given)}`, fault: { cause: "too_long", message: error.message } };
  }
}

export function isTooDeep(value: Json | undefined): boolean {
  return nestsDeeperThan(value, DEEPEST_JSON);
}

function tooDeep(name: string): Fault {
  return { cause: "too_long", message: `The JSON in ${name} nests over ${DEEPEST_JSON} levels deep. Flatten it.` };
}

function asText(value: Json): string {
  const itemAsText = (item: Json): string => {
    if (!isPlainObject(item)) return String(item);
    const isLink =
      typeof item.externalId === "string" && typeof item.space === "string" && Object.keys(item).length === 2;
    return isLink ? String(item.externalId) : JSON.stringify(item);
  };
  return itemsOf(value).map(itemAsText).join("\n");
}

/** Adding an input that a node leaves empty, or reordering the inputs, keeps its hash. */
function hashOf(inputs: Input[]): string {
  const [only] = inputs;
  if (only && inputs.length === 1) return `sha256:${sha256(only.text)}`;
  const sorted = inputs.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return `sha256:${sha256(JSON.stringify(sorted.map(({ name, text }) => [name, text])))}`;
}

/** What a file knows a text by: 96 bits of its hash, as millions of keys are held at once. */
export function keyOf(textHash: string): string {
  return Buffer.from(textHash.slice(-64, -40), "hex").toString("base64url");
}
