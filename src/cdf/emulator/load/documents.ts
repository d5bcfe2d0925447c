import { hash } from "node:crypto";
import { basename } from "node:path";
import { ExtractorError, messageOf } from "../../../base/errors.js";
import { decode } from "../../../base/files/decode.js";
import { readBytes } from "../../../base/files/disk.js";
import type { Log } from "../../../base/log.js";
import { readDocuments } from "../../documents.js";
import { nodeName, viewReference } from "../../ids.js";
import type { ViewId } from "../../types.js";
import type { OpenProject } from "./open.js";
import type { LoadCounts } from "./records.js";

/** `name` is for messages. `id` is its path within its folder, and becomes its node's external id. */
export type DocumentFile = { path: string; name: string; id: string };

export const DOCUMENT_FILE = /\.(pdf|txt|md)$/i;
export const FILE_VIEW = { space: "cdf_cdm", externalId: "CogniteFile", version: "v1" };
const MOST_MEGABYTES = 100;

const isPdf = (name: string): boolean => /\.pdf$/i.test(name);

/** Makes a node of each file, and uploads those whose bytes are new. */
export async function loadDocuments(
  { project, cdf }: OpenProject,
  files: DocumentFile[],
  { view, space }: { view: ViewId; space: string },
  log: Log,
): Promise<LoadCounts> {
  const counts = { created: 0, changed: 0, unchanged: 0 };
  const known = await readDocuments(
    cdf,
    files.map(({ id }) => ({ space, externalId: id })),
  );
  for (const { path, name, id } of files) {
    const instanceId = { space, externalId: id };
    const { bytes } = readBytes(path, name, MOST_MEGABYTES);
    const source = { hash: hash("sha256", bytes, "hex"), size: bytes.length };
    const earlier = known.get(nodeName(instanceId))?.sourceFile?.hash;
    const effect = earlier === undefined ? "created" : earlier === source.hash ? "unchanged" : "changed";
    const text = effect === "unchanged" ? undefined : await textOf(bytes, name);
    const properties = { name: basename(path), mimeType: isPdf(name) ? "application/pdf" : "text/plain" };
    const item = { instanceType: "node", ...instanceId, sources: [{ source: viewReference(view), properties }] };
    project.api("POST", "/models/instances", { items: [item] });
    if (text !== undefined) project.api("POST", "/local/files", { instanceId, text, source });
    if (text?.trim() === "") log.warn(`${name} holds no text. If it is a scan, give it a text layer (OCR) first.`);
    counts[effect]++;
  }
  return counts;
}

async function textOf(bytes: Buffer, name: string): Promise<string> {
  if (!isPdf(name)) return [...decode(bytes, name)].join("").replaceAll("\r\n", "\n");
  const { extractText, getDocumentProxy } = await import("unpdf");
  try {
    const { text } = await extractText(await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }));
    return text.join("\n\n");
  } catch (cause) {
    const remedy = "Save it again as a PDF without a password, or take it out of the folder.";
    throw new ExtractorError(`${name} cannot be read as a PDF (${messageOf(cause)}). ${remedy}`, { cause });
  }
}
