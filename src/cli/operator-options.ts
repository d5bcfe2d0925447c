import { InvalidArgumentError, Option } from "commander";
import { parseNodeName } from "../cdf/ids.js";
import type { NodeId } from "../cdf/types.js";
import type { StateEditRequest } from "../pipeline/operate/state-edit/edit.js";
import { wholeNumberBetween } from "./options.js";
import type { Session } from "./session.js";

export interface NarrowingFlags {
  node?: NodeId[];
  property?: string[];
  where?: string[];
  dryRun?: boolean;
}

export function narrowingOptions(): Option[] {
  return [
    new Option("--node <space:id>", "only this node; repeatable").argParser(collecting(nodeId)),
    new Option("--property <name>", "only this property; repeatable").argParser(collecting(String)),
    new Option(
      "--where <prop=value>",
      "only nodes with this value, or list item; repeatable, and all must hold",
    ).argParser(collecting(String)),
    new Option("--dry-run", "say what would happen, and change nothing"),
  ];
}

export function stateEditRequest(session: Session, flags: NarrowingFlags, label: string): StateEditRequest {
  const { node: nodes, property: properties, where, dryRun } = flags;
  const onProgress = (done: number, total: number): void => session.terminal.progress(label, done, total);
  return { nodes, properties, where, dryRun, onProgress };
}

export function limitOption(what: string, fallback: number): Option {
  return new Option("--limit <number>", what).argParser(wholeNumberBetween(1, 1_000_000)).default(fallback);
}

export function yesOption(purpose: string): Option {
  return new Option("-y, --yes", `${purpose}, without asking`);
}

export function collecting<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function nodeId(text: string): NodeId {
  const id = parseNodeName(text);
  if (id) return id;
  throw new InvalidArgumentError("Give the node as SPACE:ID, such as plant:WO-1001.");
}

export function databaseOption(): Option {
  return new Option("--database <name>", "the RAW database (default: the one in the pipeline's config)");
}

export function placeOptions(): Option[] {
  return [databaseOption(), new Option("--table <name>", "the state table, whoever owns it (default: the pipeline's)")];
}
