import { readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

/** Where one run of the tests keeps src/ as JavaScript. */
export const COMPILED = resolve(".cache", `src-${process.pid}`);

/** Node runs these files itself. Vitest's own loader would make a getter of every import, which takes a fifth more CPU. */
export default async function compileSource() {
  const names = readdirSync("src", { recursive: true }).filter((name) => name.endsWith(".ts"));
  await build({
    entryPoints: names.map((name) => join("src", name)),
    outdir: COMPILED,
    format: "esm",
    target: "node20",
    sourcemap: "linked",
    sourcesContent: false,
    logLevel: "warning",
  });
  return () => rmSync(COMPILED, { recursive: true, force: true });
}
