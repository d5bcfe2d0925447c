import * as z from "zod";
import { sha256 } from "../../base/data.js";
import { nodeName } from "../ids.js";
import type { NodeId } from "../types.js";
import { readCursor, writeCursor } from "./cursors.js";
import { ApiError, checked, refuse } from "./errors.js";
import { findNode, isLive, saveNode } from "./instances/store.js";
import { nodeReference } from "./modeling/definitions.js";
import { type ApiCall, PlainText, Routes } from "./route.js";

const DOCUMENTS = "documents";
const TEXTS = "documentTexts";
const FILE = "cdf_cdm:CogniteFile";
const MOST_BYTES = 2 ** 20;
const SHOWN_CHARACTERS = 155;

type Upload = { hash: string; size: number; indexedTime: number; start?: string };

/** Of the latest upload, and of the one that readers see until that is indexed. */
type StoredDocument = { id: number; instanceId: NodeId; createdTime: number; uploads: Upload[] };

export const documentRoutes = new Routes();

const uploadRequest = z.strictObject({
  instanceId: nodeReference,
  text: z.string(),
  /** Of the bytes that the text was extracted from. */
  source: z.strictObject({ hash: z.string(), size: z.int() }).optional(),
});

// The local project's own. It stands for CDF's upload of a file's bytes, and the extraction of their text.
documentRoutes.post("/local/files", (call) => {
  const { instanceId, text, source } = call.body(uploadRequest);
  const { database, resources, now } = call;
  call.rights.require("dataModelInstancesAcl", "WRITE", instanceId);
  const node = findNode(database, instanceId);
  if (!isLive(node) || !node.data[FILE]) refuse(`'${nodeName(instanceId)}' is not a CogniteFile.`);
  const earlier = documentOf(call, instanceId);
  const id = earlier?.id ?? resources.nextId();
  const upload = {
    ...(source ?? { hash: sha256(text), size: Buffer.byteLength(text) }),
    start: [...text.slice(0, 2 * SHOWN_CHARACTERS)].slice(0, SHOWN_CHARACTERS).join(""),
    indexedTime: now + call.quirks.indexingDelayMs,
  };
  const uploads = [upload, ...[earlier && indexed(call, earlier)].filter((shown) => shown !== undefined)];
  for (const { hash } of earlier?.uploads ?? []) {
    if (!uploads.some((kept) => kept.hash === hash)) resources.delete(TEXTS, `${id}/${hash}`);
  }
  const cut = new TextDecoder().decode(Buffer.from(text).subarray(0, MOST_BYTES), { stream: true });
  resources.put(TEXTS, `${id}/${upload.hash}`, cut);
  resources.put(DOCUMENTS, nodeName(instanceId), { id, instanceId, createdTime: node.createdTime, uploads });
  const uploadedTime = new Date(now).toISOString().replace(/(\.000)?Z$/, "+00:00");
  const data = { ...node.data, [FILE]: { ...node.data[FILE], isUploaded: true, uploadedTime } };
  saveNode(database, { ...node, data, version: node.version + 1, lastUpdatedTime: now });
});

const listRequest = z.strictObject({
  filter: z.unknown().optional(),
  limit: z.int().min(1).max(1000).default(100),
  cursor: z.string().nullish(),
});

documentRoutes.post("/documents/list", (call) => {
  const { filter, limit, cursor } = call.body(listRequest);
  requireAccess(call);
  const matches = filter === undefined ? (): boolean => true : predicateOf(filter);
  const after = cursor ? readCursor<number>(cursor, ["documents", filter]) : 0;
  const items = call.resources
    .list<StoredDocument>(DOCUMENTS)
    .filter(({ id, instanceId }) => id > after && matches(instanceId) && documentOf(call, instanceId))
    .sort((a, b) => a.id - b.id)
    .flatMap((document) => described(call, document) ?? [])
    .slice(0, limit);
  const last = items[limit - 1];
  return { items, nextCursor: last && writeCursor(["documents", filter], last.id) };
});

documentRoutes.post("/documents/content", (call) => {
  if (call.headers.accept !== "text/plain") throw new ApiError(406, "The accept header must be text/plain.");
  const { instanceId } = call.body(z.strictObject({ instanceId: nodeReference }));
  requireAccess(call);
  const document = documentOf(call, instanceId);
  const upload = document && indexed(call, document);
  const text = upload && call.resources.get<string>(TEXTS, `${document.id}/${upload.hash}`);
  if (text) return new PlainText(call.quirks.contentEndsInNewline ? `${text}\n` : text);
  const status = call.quirks.missingContent;
  if (status === "empty") return new PlainText("");
  throw new ApiError(status, "The document has no content.");
});

function requireAccess({ rights, quirks }: ApiCall): void {
  if (quirks.documentsNeedFilesAcl) rights.require("filesAcl", "READ");
}

/** A file goes with its node, and is hidden with it. */
function documentOf({ resources, database, rights }: ApiCall, id: NodeId): StoredDocument | undefined {
  const document = resources.get<StoredDocument>(DOCUMENTS, nodeName(id));
  const node = document && rights.allows("dataModelInstancesAcl", "READ", id) ? findNode(database, id) : undefined;
  return isLive(node) && node.createdTime === document?.createdTime ? document : undefined;
}

function indexed({ now }: ApiCall, { uploads }: StoredDocument): Upload | undefined {
  return uploads.find(({ indexedTime }) => indexedTime <= now);
}

function described(call: ApiCall, document: StoredDocument): ({ id: number } & Record<string, unknown>) | undefined {
  const { id, instanceId } = document;
  const upload = indexed(call, document);
  if (!upload) return call.quirks.unindexedDocument === "listed" ? { id, instanceId, sourceFile: {} } : undefined;
  const { hash, size, indexedTime, start } = upload;
  const lastIndexedTime = call.quirks.showsIndexedTime ? indexedTime : undefined;
  return { id, instanceId, lastIndexedTime, truncatedContent: start || undefined, sourceFile: { hash, size } };
}

const property = z.tuple([z.literal("instanceId"), z.enum(["space", "externalId"])]);
const documentFilter = z.union([
  z.strictObject({ and: z.array(z.unknown()).min(1) }),
  z.strictObject({ equals: z.strictObject({ property, value: z.string() }) }),
  z.strictObject({ in: z.strictObject({ property, values: z.array(z.string()).min(1).max(100) }) }),
]);

function predicateOf(given: unknown): (id: NodeId) => boolean {
  const filter = checked(documentFilter, given);
  if ("equals" in filter) return (id) => id[filter.equals.property[1]] === filter.equals.value;
  if ("in" in filter) return (id) => filter.in.values.includes(id[filter.in.property[1]]);
  const parts = filter.and.map(predicateOf);
  return (id) => parts.every((part) => part(id));
}
