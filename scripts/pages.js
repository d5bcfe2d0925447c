import { build } from "esbuild";
import { licences } from "./licences.js";

const PAGES = { report: "src/report/browser", review: "src/review/browser", open: "src/open/browser" };

/** Bundles each page's `main.tsx` and `main.css` into dist/pages. The tests run it too, before they start. */
export default async function buildPages() {
  await build({
    entryPoints: Object.entries(PAGES).flatMap(([out, folder]) =>
      ["main.tsx", "main.css"].map((file) => ({ in: `${folder}/${file}`, out })),
    ),
    outdir: "dist/pages",
    tsconfig: "tsconfig.browser.json",
    bundle: true,
    minify: true,
    format: "esm",
    plugins: [licences],
    logLevel: "warning",
  });
}
