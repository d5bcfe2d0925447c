import { chunks, lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { describeRequirement, isGranted, readCapabilities } from "../../cdf/capabilities.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, valuesIn } from "../../cdf/ids.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { FileTexts, type FileVersion, readVersions } from "./files.js";
import { type RelatedNode, readRelatedNodes } from "./nodes.js";
import { CONTENT, mostNodesOf, type Relation } from "./relation.js";

/** One text from beyond a record's own properties. A file's has no `value` until it is fetched. */
export interface RelatedText {
  name: string;
  node?: string;
  value?: Json;
  file?: FileVersion;
}

/** The files of a record that were fetched, and for which CDF gave no text. */
export function filesWithoutText({ related = [] }: ExpandedNode): FileVersion[] {
  return related.flatMap(({ file, value }) => (file && value === "" ? file : []));
}

/** A record's node with its related texts. `waitsFor` names a file whose text CDF does not have yet. */
export interface ExpandedNode extends Node {
  related?: RelatedText[];
  waitsFor?: string;
}

/** Whether files are fetched. Their versions are enough for a record's hash. */
export type Depth = "withTexts" | "withFileVersions";

/** A child or an edge that links a record to one of its texts. */
export type Link = { relation: string; holder: Node; record: NodeId };

/** Called after each read, before its result is used. */
export type OnRead = (cdf: Cdf, read: { links: Link[]; waiting: ExpandedNode[] }) => Promise<void>;

/** The records whose related nodes are read, and held in memory, together. */
export const RECORDS_AT_ONCE = 200;
const RECORDS_WITH_FILES_AT_ONCE = 20;

/** Adds their related texts to nodes, for the length of a run. With no relation it returns them unchanged. */
export class RelatedTexts {
  onRead?: OnRead;
  warn?: (message: string) => void;
  readonly hasFiles: boolean;
  readonly files = new FileTexts();
  private readonly checkedSpaces = new Map<string, Promise<void>>();

  constructor(readonly relations: Relation[]) {
    this.hasFiles = relations.some(({ file }) => file);
  }

  /** How many records to take at a time: fewer than `usual` where their files' texts are held in memory. */
  stepOf(usual: number): number {
    return this.hasFiles ? RECORDS_WITH_FILES_AT_ONCE : usual;
  }

  /** Enough for a record's hash. Of its files it has the versions, and not the texts. */
  async withFileVersions(cdf: Cdf, nodes: Node[]): Promise<ExpandedNode[]> {
    if (this.relations.length === 0) return nodes;
    const records: ExpandedNode[] = [];
    for (const part of chunks(nodes, RECORDS_AT_ONCE)) records.push(...(await this.read(cdf, part)));
    return records;
  }

  async withFiles(cdf: Cdf, record: ExpandedNode): Promise<ExpandedNode> {
    if (!record.related || record.waitsFor) return record;
    const fetched = async (text: RelatedText): Promise<RelatedText> =>
      text.file ? { ...text, value: await this.files.of(cdf, text.file) } : text;
    return { ...record, related: await Promise.all(record.related.map(fetched)) };
  }

  /** In order, and a few at a time, so that the caller need not hold all the texts. */
  async *withFilesInParts(cdf: Cdf, records: ExpandedNode[]): AsyncGenerator<ExpandedNode[]> {
    if (!this.hasFiles) return yield records;
    for (const part of chunks(records, RECORDS_WITH_FILES_AT_ONCE)) {
      yield await Promise.all(part.map((record) => this.withFiles(cdf, record)));
    }
  }

  /** With all their texts, in order. */
  async withTexts(cdf: Cdf, nodes: Node[]): Promise<ExpandedNode[]> {
    let records: ExpandedNode[] = [];
    for await (const part of this.withFilesInParts(cdf, await this.withFileVersions(cdf, nodes)))
      records = records.concat(part);
    return records;
  }

  private async read(cdf: Cdf, nodes: Node[]): Promise<ExpandedNode[]> {
    const readings = await Promise.all(this.relations.map((relation) => this.follow(cdf, relation, nodes)));
    const records = nodes.map((node): ExpandedNode => {
      const texts = readings.map((reading) => textsOf(reading, nodeName(node)));
      const waitsFor = texts.find((one) => one.waitsFor)?.waitsFor;
      return { ...node, related: texts.flatMap(({ related }) => related), waitsFor };
    });
    const links = readings.flatMap(({ relation, byRecord }) =>
      [...byRecord.values()]
        .flat()
        .flatMap(({ holder, record }) => (holder ? [{ relation: relation.name, holder, record }] : [])),
    );
    await this.onRead?.(cdf, { links, waiting: records.filter(({ waitsFor }) => waitsFor) });
    return records;
  }

  private async follow(cdf: Cdf, relation: Relation, nodes: Node[]): Promise<Reading> {
    const { byRecord, unseenSpaces, otherSpaces } = await readRelatedNodes(cdf, relation, nodes);
    for (const space of otherSpaces) this.warn?.(otherSpaceWarning(relation, space));
    for (const space of unseenSpaces) {
      const check = this.checkedSpaces.get(space) ?? requireReading(cdf, relation, space);
      this.checkedSpaces.set(space, check);
      await check;
    }
    const used = [...byRecord.values()].flatMap((all) => all.slice(0, mostNodesOf(relation)).map(({ node }) => node));
    return { relation, byRecord, versions: await readVersions(cdf, relation, used) };
  }
}

interface Reading {
  relation: Relation;
  byRecord: Map<string, RelatedNode[]>;
  versions: Map<string, FileVersion | "waiting">;
}

/** The texts of one node share a number. No id is in a name, since names are not redacted. */
function textsOf(
  { relation, byRecord, versions }: Reading,
  record: string,
): { related: RelatedText[]; waitsFor?: string } {
  const all = byRecord.get(record) ?? [];
  const most = mostNodesOf(relation);
  const related: RelatedText[] = [];
  for (const [index, one] of all.slice(0, most).entries()) {
    const node = nodeName(one.node);
    const file = versions.get(node);
    if (file === "waiting") return { related: [], waitsFor: node };
    for (const property of relation.properties) {
      const path = relation.name ? `${relation.name}.${property}` : property;
      const name = relation.isSingle && all.length === 1 ? path : `${path}[${index + 1}]`;
      if (property !== CONTENT) related.push({ name, node, value: lookUp(valuesIn(one.node, relation.to), property) });
      else if (file) related.push({ name, node, file });
    }
  }
  if (all.length > most)
    related.push({ name: relation.name, value: `[Cut: only the first ${most} related nodes are given.]` });
  return { related };
}

function otherSpaceWarning({ name, hasOwnSpaces }: Relation, space: string): string {
  const effect = hasOwnSpaces ? "nodes are left out and changes go unnoticed" : "changes go unnoticed";
  return `The relation ${name} leads into ${space}, where ${effect}. List all its spaces in processing.relationSpaces.${name}.`;
}

/** CDF hides a node that may not be read, so the model would be asked about an incomplete text. */
async function requireReading(cdf: Cdf, { name }: Relation, space: string): Promise<void> {
  const requirement = { acl: "dataModelInstancesAcl", actions: ["READ", "WRITE"], space };
  const capabilities = await readCapabilities(cdf);
  if (!capabilities || isGranted(capabilities, requirement)) return;
  throw new ExtractorError(
    `The relation ${name} leads to nodes that this identity cannot read. Grant ${describeRequirement(requirement)}.`,
    { code: "access_denied" },
  );
}

/** About how much text the record holds once its files are fetched. */
export function relatedCharacters({ related = [] }: ExpandedNode): number {
  return related.reduce((sum, { value, file }) => sum + (file?.characters ?? String(value).length), 0);
}
