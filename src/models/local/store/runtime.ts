import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { cacheFolder, fillOnce, type Setup } from "./cache.js";

type Runtime = typeof import("node-llama-cpp");

const PACKAGE = "node-llama-cpp";
/** The same as the peer dependency in package.json. */
export const RUNTIME_VERSION = "3.21.1";
const ENTRY = "entry.mjs";

/** node-llama-cpp is large, so it is an optional peer: where it is missing, it is installed into the cache. */
export async function importRuntime(setup: Setup): Promise<Runtime> {
  try {
    return await import("node-llama-cpp");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
  }
  const folder = join(cacheFolder(setup.env), `${PACKAGE}-${RUNTIME_VERSION}-${process.platform}-${process.arch}`);
  await fillOnce(folder, setup, (draft) => install(draft, setup));
  return import(pathToFileURL(join(folder, ENTRY)).href);
}

async function install(folder: string, { signal, report }: Setup): Promise<void> {
  const label = `Installing ${PACKAGE} ${RUNTIME_VERSION} into the cache with npm`;
  report({ label, done: 0, total: 1 });
  const manifest = { private: true, dependencies: { [PACKAGE]: RUNTIME_VERSION } };
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
  await writeFile(join(folder, ENTRY), `export * from "${PACKAGE}";\n`);
  // The flags overrule what an enclosing npm or npx has put in the environment. On Windows, npm is a batch file.
  const flags = ["--prefix=.", "--global=false", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
  const options = { cwd: folder, signal, shell: process.platform === "win32" };
  await promisify(execFile)("npm", ["install", ...flags], options).catch((cause: NodeJS.ErrnoException) => {
    const remedy = `run "npm install ${PACKAGE}@${RUNTIME_VERSION}" beside this package`;
    throw new Error(`npm could not install its runtime (code ${cause.code}); ${remedy}`, { cause });
  });
  report({ label, done: 1, total: 1 });
}
