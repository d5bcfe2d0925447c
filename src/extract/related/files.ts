import { lookUp, sha256 } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { type Document, MOST_CONTENT_BYTES, readContent, readDocuments } from "../../cdf/documents.js";
import { nodeName, valuesIn } from "../../cdf/ids.js";
import type { Node, NodeId } from "../../cdf/types.js";
import type { Relation } from "./relation.js";

/** One version of a file, whose text CDF has indexed. */
export interface FileVersion {
  id: NodeId;
  /** The hash of its bytes, where CDF gives it. */
  contentHash?: string;
  /** Follows from that hash, so a rename or an equal upload keeps it. */
  version: string;
  /** CDF's index shows that it has one. False proves nothing. */
  hasText: boolean;
  /** About how long its text is, at most. */
  characters: number;
}

/** Where fetched texts outlast the run. */
export interface Copies {
  get(cdf: Cdf, file: FileVersion): Promise<string | undefined>;
  put(cdf: Cdf, file: FileVersion, text: string): Promise<void>;
}

/** A file's node comes before its bytes. One that has none after this long is taken to have no text. */
const UPLOAD_WAIT_MS = 3_600_000;
/** CDF need not say when it indexed a file. One that shows a text is then read this long after its upload, and any other after a day. */
const INDEXING_WAIT_MS = { withText: 3_600_000, without: 24 * 3_600_000 };
const MOST_KEPT_CHARACTERS = 16_000_000;
const CUT = "\n[Cut: CDF gives only the first 1 MiB of a file's text.]";

/** Each file's version by `nodeName`, or that it must be waited for. One without content is absent. */
export async function readVersions(
  cdf: Cdf,
  { to, file }: Relation,
  nodes: Node[],
): Promise<Map<string, FileVersion | "waiting">> {
  const versions = new Map<string, FileVersion | "waiting">();
  if (!file) return versions;
  const distinct = [...new Map(nodes.map((node) => [nodeName(node), node])).values()];
  const isUploaded = (node: Node): boolean => lookUp(valuesIn(node, to), file.isUploaded) === true;
  const documents = await readDocuments(cdf, distinct.filter(isUploaded));
  for (const node of distinct) {
    const document = documents.get(nodeName(node));
    const uploadedMs = Date.parse(String(lookUp(valuesIn(node, to), file.uploadedTime))) || 0;
    if (document && isIndexed(document, uploadedMs, cdf.serverNow())) {
      const { sourceFile } = document;
      versions.set(nodeName(node), {
        id: { space: node.space, externalId: node.externalId },
        contentHash: sourceFile?.hash,
        version: sha256(sourceFile?.hash ?? `${nodeName(node)}@${uploadedMs}`),
        hasText: showsText(document),
        // An office file is compressed, so its text can be longer than its bytes.
        characters: Math.min(4 * (sourceFile?.size ?? MOST_CONTENT_BYTES), MOST_CONTENT_BYTES),
      });
    } else if (isUploaded(node) || cdf.serverNow() - node.lastUpdatedTime < UPLOAD_WAIT_MS) {
      versions.set(nodeName(node), "waiting");
    }
  }
  return versions;
}

const showsText = ({ truncatedContent }: Document): boolean => Boolean(truncatedContent?.trim());

function isIndexed(document: Document, uploadedMs: number, nowMs: number): boolean {
  if (typeof document.lastIndexedTime === "number") return document.lastIndexedTime >= uploadedMs;
  return nowMs - uploadedMs >= INDEXING_WAIT_MS[showsText(document) ? "withText" : "without"];
}

/** Fetches files' texts, and keeps the latest for other records that share them. */
export class FileTexts {
  copies?: Copies;
  /** The names of the files for which CDF gave no text. */
  readonly withoutText = new Set<string>();
  private readonly kept = new Map<string, { text: Promise<string>; characters: number }>();
  private characters = 0;

  of(cdf: Cdf, file: FileVersion): Promise<string> {
    const { version } = file;
    const entry = this.kept.get(version) ?? { text: this.read(cdf, file), characters: 0 };
    this.kept.delete(version);
    this.kept.set(version, entry);
    return entry.text;
  }

  private async read(cdf: Cdf, file: FileVersion): Promise<string> {
    const content = await this.contentOf(cdf, file).catch((error) => {
      this.kept.delete(file.version);
      throw error;
    });
    this.count(file.version, content.length);
    // The cut may fall inside a character of four bytes.
    return content.trimEnd() + (Buffer.byteLength(content) > MOST_CONTENT_BYTES - 4 ? CUT : "");
  }

  private async contentOf(cdf: Cdf, file: FileVersion): Promise<string> {
    const copy = await this.copies?.get(cdf, file);
    if (copy !== undefined) return copy;
    const content = await readContent(cdf, file.id);
    // No text may mean that CDF is not ready after all, so it is not kept.
    if (content.trim() === "") this.withoutText.add(nodeName(file.id));
    else await this.copies?.put(cdf, file, content);
    return content;
  }

  private count(version: string, characters: number): void {
    const entry = this.kept.get(version);
    if (!entry) return;
    entry.characters = characters;
    this.characters += characters;
    for (const [oldest, { characters: freed }] of this.kept) {
      if (this.characters <= MOST_KEPT_CHARACTERS) return;
      this.kept.delete(oldest);
      this.characters -= freed;
    }
  }
}
