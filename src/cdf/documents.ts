import { chunks } from "../base/data.js";
import type { Cdf } from "./client.js";
import { hasStatus } from "./errors.js";
import { nodeName } from "./ids.js";
import type { NodeId } from "./types.js";

/** What CDF's index of documents knows of a file node. */
export interface Document {
  instanceId: NodeId;
  lastIndexedTime?: number;
  /** The start of its text. */
  truncatedContent?: string;
  sourceFile?: { hash?: string; size?: number };
}

/** CDF cuts a file's text here, and does not say that it did. */
export const MOST_CONTENT_BYTES = 2 ** 20;

/** CDF's schema names the first, and its guide the second. */
const NEEDS = "filesAcl READ, and dataModelInstancesAcl READ on the files' spaces";
const IDS_A_FILTER = 100;

/** By `nodeName`. A file that CDF has not indexed may be absent. */
export async function readDocuments(cdf: Cdf, ids: NodeId[]): Promise<Map<string, Document>> {
  const parts = [...new Set(ids.map(({ space }) => space))].flatMap((space) => {
    const externalIds = ids.filter((id) => id.space === space).map(({ externalId }) => externalId);
    return chunks(externalIds, IDS_A_FILTER).map((part) => listDocuments(cdf, space, part));
  });
  return new Map((await Promise.all(parts)).flat().map((document) => [nodeName(document.instanceId), document]));
}

async function listDocuments(cdf: Cdf, space: string, values: string[]): Promise<Document[]> {
  const inSpace = { equals: { property: ["instanceId", "space"], value: space } };
  const { items } = await cdf.call<{ items: Document[] }>({
    method: "POST",
    path: "/documents/list",
    body: { filter: { and: [inSpace, { in: { property: ["instanceId", "externalId"], values } }] }, limit: 1000 },
    purpose: "see which files are indexed",
    needs: NEEDS,
    lane: "documents",
  });
  return items;
}

/** The text of an indexed file. For one without any, CDF's answer is not documented. */
export async function readContent(cdf: Cdf, { space, externalId }: NodeId): Promise<string> {
  try {
    return await cdf.call<string>({
      method: "POST",
      path: "/documents/content",
      body: { instanceId: { space, externalId } },
      isPlainText: true,
      maxResponseBytes: 4 * MOST_CONTENT_BYTES,
      purpose: "read a file's text",
      needs: NEEDS,
      lane: "documents",
    });
  } catch (error) {
    if (hasStatus(error, 400, 404) && error.isFromCdf) return "";
    throw error;
  }
}
