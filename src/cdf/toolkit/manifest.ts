import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile } from "../../base/files/disk.js";
import { optionsSchema } from "./options.js";
import type { ToolkitProject } from "./project.js";

export const MANIFEST = "staged.json";

const insideModule = z.string().refine((path) => path.split("/").every((part) => /^[\w-][\w.-]*$/.test(part)));
const manifestSchema = z.object({
  options: optionsSchema,
  /** See resources/former.config.yaml. The releases that it is about did not write this key. */
  hasFormerDefaults: z.boolean().default(true),
  files: z.record(insideModule, z.string()),
});

/** What staging last wrote. A file that differs from it has been edited, and is the user's. */
export type Manifest = z.output<typeof manifestSchema>;

/** Git and editors change line endings, which is no edit. */
export function digestOf(text: string): string {
  return sha256(text.replace(/\r\n?/g, "\n").trimEnd()).slice(0, 16);
}

export function readManifest({ root, module }: ToolkitProject): Manifest | undefined {
  const name = `${module}/${MANIFEST}`;
  if (!existsSync(join(root, name))) return undefined;
  const { text } = readTextFile(join(root, name), name);
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch (cause) {
    const remedy = "Restore it from version control, or delete it and stage with the options that you used before.";
    throw new ExtractorError(`${name} is damaged. ${remedy}`, { cause });
  }
}
