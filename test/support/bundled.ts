import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll } from "vitest";
import { packageRoot } from "../../src/base/files/package.js";

/** A script for `node` to run, which starts several times faster than under tsx. Call it at a test file's top level. */
export function bundled(source) {
  // From here, the script finds its dependencies and our package.json.
  const cache = join(packageRoot(), "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const outdir = mkdtempSync(join(cache, "test-"));
  afterAll(() => rmSync(outdir, { recursive: true, force: true }));
  buildSync({
    entryPoints: { main: join(packageRoot(), source) },
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  return join(outdir, "main.mjs");
}
