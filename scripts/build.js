import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { licences } from "./licences.js";
import buildPages from "./pages.js";

const shared = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
  // Bundled packages call require(), which an ES module lacks.
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
  },
};

/** Nearly every command needs these. Node would take longer to load their 170 files than to start. */
const INLINED = ["fastest-levenshtein", "js-quantities", "jsonrepair", "p-limit", "yaml", "zod"];
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** The function has no node_modules. esbuild bundles what `require` names only where a file does not define it. */
const bundlePackages = {
  name: "bundle-packages",
  setup({ onLoad }) {
    onLoad({ filter: /src.base.packages\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^const require = .*/m, ""),
      loader: "ts",
    }));
  },
};

rmSync("dist", { recursive: true, force: true });

await build({
  ...shared,
  entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  plugins: [licences],
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
});
chmodSync("dist/cli.js", 0o755);
await buildPages();

await build({
  ...shared,
  entryPoints: ["functions/fn_ai_property_extractor/main.ts"],
  outfile: "dist/function/extractor.mjs",
  plugins: [bundlePackages, licences],
  // Every call starts by parsing this file. Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  // The SDK's own fetch is never called, and its Node build is 400 kB.
  alias: { "cross-fetch": "cross-fetch/dist/browser-ponyfill.js" },
});

const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin/tsc"), "-p", "tsconfig.build.json"], { stdio: "inherit" });
