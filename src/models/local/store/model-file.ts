import { existsSync, statSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { sha256 } from "../../../base/data.js";
import { messageOf } from "../../../base/errors.js";
import type { Environment } from "../../../base/http.js";
import { convertToGguf, type Quantisation } from "../convert/convert.js";
import { DESCRIPTION_FILES, describeModel } from "../convert/description.js";
import { cacheFolder, fillOnce, type Setup } from "./cache.js";
import { chooseGguf, chooseQuantisation, chooseSafetensors } from "./choose.js";
import { download, listFiles } from "./hub.js";

export type ModelOrigin = { file: string } | { folder: string; selector?: string } | HubSource;
type HubSource = { repository: string; selector?: string };
type Safetensors = { folder: string; weights: string[]; quantisation: Quantisation };

const CONVERTED = "model.gguf";

/** A path that exists wins over a hub name. */
export function findSource(name: string): ModelOrigin {
  const [, base = name, selector] = /^(.{2,}):([\w./-]+)$/.exec(name) ?? [];
  if (statSync(name, { throwIfNoEntry: false })?.isFile()) {
    if (/\.gguf$/i.test(name)) return { file: resolve(name) };
    throw new Error("that file is not a .gguf file; for safetensors, name their folder");
  }
  if (statSync(base, { throwIfNoEntry: false })?.isDirectory()) return { folder: resolve(base), selector };
  const [, repository, file] = /^(\w[\w.-]*\/\w[\w.-]*)(?:\/(.+\.gguf))?$/i.exec(base) ?? [];
  if (repository && !/\.gguf$/i.test(repository)) return { repository, selector: file ?? selector };
  throw new Error("there is no such file or folder, and it is not a hub name like owner/model");
}

/** The path of the source's GGUF file, downloaded and converted if the cache lacks it. */
export async function modelFile(source: ModelOrigin, setup: Setup): Promise<string> {
  if ("file" in source) return source.file;
  if ("folder" in source) return fromFolder(source.folder, source.selector, setup);
  const cached = cachedFolder(source, setup.env);
  await fillOnce(cached, setup, (draft) => fetchModel(source, draft, setup));
  const [file] = chooseGguf(await readdir(cached));
  if (!file) throw new Error(`${cached} has lost its model; delete that folder`);
  return join(cached, file);
}

export function needsDownload(source: ModelOrigin, env: Environment): boolean {
  return "repository" in source && !existsSync(cachedFolder(source, env));
}

function cachedFolder({ repository, selector }: HubSource, env: Environment): string {
  const variant = encodeURIComponent(selector?.toLowerCase() ?? "default");
  return join(cacheFolder(env), "models", `${repository.replace("/", "--")}--${variant}`);
}

async function fromFolder(folder: string, selector: string | undefined, setup: Setup): Promise<string> {
  const paths = await readdir(folder);
  const [gguf] = chooseGguf(paths, selector);
  if (gguf) return join(folder, gguf);
  const weights = chooseSafetensors(paths);
  const quantisation = chooseQuantisation(selector);
  const inputs = [...weights, ...DESCRIPTION_FILES.filter((file) => paths.includes(file))];
  const versions = inputs.map((file) => statSync(join(folder, file))).map(({ size, mtimeMs }) => [size, mtimeMs]);
  const key = sha256(JSON.stringify([folder, quantisation, versions]));
  const cached = join(cacheFolder(setup.env), "models", `${basename(folder)}--${key.slice(0, 12)}`);
  await fillOnce(cached, setup, (draft) => convert({ folder, weights, quantisation }, draft, setup));
  return join(cached, CONVERTED);
}

async function fetchModel({ repository, selector }: HubSource, draft: string, setup: Setup): Promise<void> {
  const files = await listFiles(repository, setup);
  const paths = files.map(({ path }) => path);
  const fetchAll = async (wanted: string[]): Promise<void> => {
    for (const file of files) if (wanted.includes(file.path)) await download(repository, file, draft, setup);
  };
  const ggufs = chooseGguf(paths, selector);
  if (ggufs.length > 0) return fetchAll(ggufs);

  const weights = chooseSafetensors(paths);
  const quantisation = chooseQuantisation(selector);
  await fetchAll(DESCRIPTION_FILES);
  await describeModel(draft).catch(refuseConversion);
  await fetchAll(weights);
  await convert({ folder: draft, weights, quantisation }, draft, setup);
  for (const file of [...weights, ...DESCRIPTION_FILES]) await rm(join(draft, file), { force: true });
}

async function convert(given: Safetensors, draft: string, { signal, report }: Setup): Promise<void> {
  const { folder, weights, quantisation } = given;
  const conversion = {
    description: await describeModel(folder).catch(refuseConversion),
    weights: weights.map((file) => join(folder, file)),
    quantisation,
    target: join(draft, CONVERTED),
    onProgress: (done: number, total: number) => report({ label: `Converting to ${quantisation}`, done, total }),
  };
  await convertToGguf(conversion, signal).catch(refuseConversion);
}

function refuseConversion(cause: unknown): never {
  throw new Error(`it cannot be converted (${messageOf(cause)}), so name a GGUF build of it`, { cause });
}
