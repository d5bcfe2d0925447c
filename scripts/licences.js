import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Ends each built file with the licences of the packages in it, as the function's bundle and a report travel alone. */
export const licences = {
  name: "licences",
  setup({ initialOptions, onEnd }) {
    initialOptions.metafile = true;
    onEnd(({ metafile }) => {
      for (const [path, { inputs }] of Object.entries(metafile?.outputs ?? {})) {
        const folders = Object.keys(inputs).flatMap(
          (input) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
        );
        const notices = [...new Set(folders)].sort().map(noticeOf).join("\n\n");
        if (notices) appendFileSync(path, `/*!\n${notices.replaceAll("*/", "* /")}\n*/\n`);
      }
    });
  },
};

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").replaceAll("\r", "").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`This file includes ${name} ${version} (${license}).`, ...files.map(read)].join("\n\n");
}
