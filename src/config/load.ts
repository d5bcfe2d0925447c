import type { z } from "zod";
import { isPlainObject } from "../runtime/data.js";
import { ConfigError, ExtractorError, type Problem } from "../runtime/errors.js";
import { type Config, configSchema } from "./schema.js";
import { keyPath, unknownKeys } from "./unknown-keys.js";
import { parseYamlDocument } from "./yaml.js";

export function parseConfig(text: string): { config: Config; warnings: string[] } {
  const document = unwrapConfig(parseYamlDocument(text));
  if (!isPlainObject(document)) {
    throw new ExtractorError(
      "The config is empty, or not a YAML map. It needs at least view, extraction, and agent or llm.",
    );
  }
  const warnings = unknownKeys(configSchema, document);
  const parsed = configSchema.safeParse(document);
  if (parsed.success) return { config: parsed.data, warnings };
  // A misspelt key is often why another one is missing.
  throw new ConfigError([...problemsOf(parsed.error), ...warnings.map((message) => ({ key: "config", message }))]);
}

/** The Toolkit's `*.Config.yaml` holds the config one level down. */
export function unwrapConfig(document: unknown): unknown {
  if (!isPlainObject(document) || !("externalId" in document && "config" in document)) return document;
  return typeof document.config === "string" ? parseYamlDocument(document.config) : document.config;
}

export function problemsOf(error: z.ZodError): Problem[] {
  return error.issues.map((issue) => ({ key: keyPath(issue.path), message: issue.message }));
}
