import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { ExtractorError, messageOf } from "../../../base/errors.js";
import { fetchThrough } from "../../../base/network.js";
import type { Setup } from "./cache.js";

// Not @huggingface/hub, which refuses a mirror's HF_TOKEN unless it starts with "hf_", and verifies no checksum.
const listingSchema = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    size: z.number(),
    oid: z.string(),
    lfs: z.object({ oid: z.string() }).optional(),
  }),
);
export type HubFile = z.output<typeof listingSchema>[number];

const FRUITLESS_TRIES = 3;

export async function listFiles(repository: string, setup: Setup): Promise<HubFile[]> {
  const response = await get(`api/models/${repository}/tree/main?recursive=true`, {}, setup);
  const listing = listingSchema.safeParse(await response.json().catch(() => undefined));
  if (!listing.success) throw new ExtractorError("the hub's reply is not a list of files (check HF_ENDPOINT)");
  return listing.data.filter(({ type }) => type === "file");
}

/** Downloads into `folder`, resuming whatever an earlier try left there. */
export async function download(repository: string, file: HubFile, folder: string, setup: Setup): Promise<void> {
  const target = join(folder, basename(file.path));
  const resumed = sizeOf(target) > 0;
  for (let fruitless = 0; sizeOf(target) < file.size; ) {
    const before = sizeOf(target);
    const failure = await fetchRest(repository, file, target, setup).catch((error: unknown) => error);
    setup.signal.throwIfAborted();
    if (failure instanceof ExtractorError && !failure.retryable) throw failure;
    if (sizeOf(target) <= before && ++fruitless === FRUITLESS_TRIES) {
      const cause = failure ? messageOf(failure) : "the reply was cut short";
      throw new ExtractorError(`the download of ${file.path} stopped and will resume (${cause})`, { retryable: true });
    }
  }
  if (await matchesChecksum(file, target, setup.signal)) return;
  await rm(target);
  // What was left may be of an older version of the file.
  if (resumed) return download(repository, file, folder, setup);
  throw new ExtractorError(`${file.path} does not match the hub's checksum, and was deleted`, { retryable: true });
}

async function fetchRest(repository: string, file: HubFile, target: string, setup: Setup): Promise<void> {
  const have = sizeOf(target);
  const path = `${repository}/resolve/main/${file.path.split("/").map(encodeURIComponent).join("/")}`;
  const response = await get(path, have > 0 ? { range: `bytes=${have}-` } : {}, setup);
  const appending = response.status === 206;
  async function* counted(): AsyncGenerator<Uint8Array> {
    let done = appending ? have : 0;
    for await (const chunk of response.body ?? []) {
      done += chunk.length;
      if (file.lfs) setup.report({ label: `Downloading ${repository}/${file.path}`, done, total: file.size });
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(target, { flags: appending ? "a" : "w" }));
}

/** `fetch` drops the Authorization header when a redirect leads to another origin. */
async function get(path: string, headers: Record<string, string>, { env, signal }: Setup): Promise<Response> {
  const url = URL.parse(`${(env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "")}/${path}`);
  if (!url?.protocol.startsWith("http") || url.username || url.password) {
    throw new ExtractorError("HF_ENDPOINT must be an http(s) address without credentials");
  }
  const token = env.HF_TOKEN?.trim();
  if (token && /[^!-~]/.test(token)) throw new ExtractorError("HF_TOKEN holds characters that no token has");
  const authorization = token ? { authorization: `Bearer ${token}` } : undefined;
  const init = { headers: { ...headers, ...authorization }, signal };
  const response = await fetchThrough(env, url.href, init).catch((error) => {
    if (error instanceof ExtractorError) throw error;
    throw new ExtractorError(`${url.host} cannot be reached: ${messageOf(error)}`, { retryable: true });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const retryable = response.status === 429 || response.status >= 500;
  const hint = retryable ? "" : " (check the name; a private or gated model needs HF_TOKEN)";
  throw new ExtractorError(`${url.host} answered ${response.status}${hint}`, { retryable });
}

/** A large file is listed with its SHA-256, a small one with its Git object id. */
async function matchesChecksum(file: HubFile, target: string, signal: AbortSignal): Promise<boolean> {
  const hash = file.lfs ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
  for await (const chunk of createReadStream(target, { signal, highWaterMark: 1 << 22 })) hash.update(chunk);
  const listed = (file.lfs ?? file).oid;
  // The hub masks the checksums of a gated repository with asterisks.
  return /^\*+$/.test(listed) ? sizeOf(target) === file.size : hash.digest("hex") === listed;
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
