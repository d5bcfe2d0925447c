import { pathToFileURL } from "node:url";
import { build } from "esbuild";

// Built first, so that no TypeScript loader runs in the servers or in the measured process.
const outdir = "node_modules/.cache/benchmark";
await build({
  entryPoints: ["main", "provider", "gauge", "library"].map((name) => `test/benchmark/${name}.ts`),
  outdir,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
});
await import(pathToFileURL(`${outdir}/main.mjs`).href);
