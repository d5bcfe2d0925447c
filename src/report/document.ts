import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../base/files/package.js";

type Needs = { hasServer?: boolean; hasFrame?: boolean };

export function documentOf(page: string, data: object, needs?: Needs): string {
  return [...documentPieces(page, [JSON.stringify(data)], needs)].join("");
}

/**
 * One HTML file, of a page that scripts/pages.js has built. Everything of the user's is inert JSON, which the script
 * puts on the page as text; the content security policy would stop markup even if some slipped through.
 */
export function* documentPieces(
  page: string,
  json: Iterable<string>,
  { hasServer, hasFrame }: Needs = {},
): Generator<string> {
  const built = (extension: string): string =>
    readFileSync(join(packageRoot(), "dist/pages", `${page}.${extension}`), "utf8");
  const [style, script] = [built("css"), built("js")];
  const allow = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${allow(style)}; script-src ${allow(script)}${hasServer ? "; connect-src 'self'" : ""}${hasFrame ? "; frame-src 'self'" : ""}">
<title>AI Property Extractor</title>
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. It loads nothing from the network.</noscript>
<div id="app"></div>
<script type="application/json" id="data">`;
  for (const piece of json) yield piece.replaceAll("<", "\\u003c");
  yield `</script>
<script type="module">${script}</script>
</body>
</html>
`;
}
