import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

/** Mocks and fake timers, the network's global hooks, the environment, and globals. Vitest undoes spies and `stubEnv`. */
const GLOBAL_STATE =
  /\bvi\.(?!spyOn|fn|stubEnv|waitFor)|from "(msw|undici)|\bcarryBy\(|process\.(env|chdir)|globalThis/;
/** A shared helper is loaded once, so a hook at its top level would serve only the first file. */
const TOP_LEVEL_HOOK = /^(before|after)(All|Each)\(/m;
const RELATIVE_IMPORT = /(?<=(?:from |import ?\(?)")\.[^"]*(?=\.js")/g;

/** `file` and all that it imports from under `folder`, at any depth. */
function withHelpers(file, folder) {
  const files = new Set([file]);
  for (const importer of files) {
    for (const [name] of readFileSync(importer, "utf8").matchAll(RELATIVE_IMPORT)) {
      const path = join(dirname(importer), `${name}.ts`);
      if (path.startsWith(folder + sep) && existsSync(path)) files.add(path);
    }
  }
  return [...files];
}

/** The test files under `folder` that need a process of their own, because they or their helpers touch global state. */
export function filesToIsolate(folder) {
  const needsIsolation = (test) =>
    withHelpers(test, folder).some((file) => {
      const source = readFileSync(file, "utf8");
      return GLOBAL_STATE.test(source) || (file !== test && TOP_LEVEL_HOOK.test(source));
    });
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => join(folder, name))
    .filter(needsIsolation)
    .map((path) => path.replaceAll(sep, "/"));
}
