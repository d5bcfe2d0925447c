import type * as z from "zod";
import { isPlainObject } from "../data.js";
import { ConfigError, ExtractorError, messageOf, type Problem } from "../errors.js";
import { checkedShape } from "./limits.js";
import { judgeUnknownKeys } from "./near-misses.js";
import { checkPayloadSize, type Payload, payloadSchema } from "./payload.js";
import { type Config, configSchema } from "./schema.js";
import { keyPath, keysOf } from "./unknown-keys.js";
import { parseYamlDocument } from "./yaml.js";

/** A program may give its config as an object. As JSON, it meets the same limits and checks as any other. */
export function configText(given: unknown, name = "config"): string {
  if (typeof given === "string") {
    if (!/^[^\n{]{1,500}\.(ya?ml|json)$/i.test(given) || given.includes(": ")) return given;
    throw new ConfigError([{ key: name, message: "That is a file's name. Read the file, and give its text." }]);
  }
  const check = (value: unknown, path: PropertyKey[]): void => {
    if (value === undefined || value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value))
      return;
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    // JSON would turn NaN into null, and so a cap into none.
    if (kind !== "Object" && kind !== "Array") {
      const message = `${kind === "Number" ? value : `A ${kind}`} will not do. Give what YAML can hold: text, numbers, lists and plain objects.`;
      throw new ConfigError([{ key: keyPath(path), message }]);
    }
    for (const [key, part] of Object.entries(value)) check(part, [...path, kind === "Array" ? Number(key) : key]);
  };
  if (ArrayBuffer.isView(given))
    throw new ConfigError([{ key: name, message: 'It is bytes. Read the file with "utf8".' }]);
  check(checkedShape(given, `The ${name}`), [name]);
  return JSON.stringify(given);
}

export function parseConfig(text: string): { config: Config; warnings: string[] } {
  const document = unwrapConfig(parseYamlDocument(text));
  if (!isPlainObject(document)) {
    throw new ExtractorError(
      "The config is empty, or not a YAML map. It needs at least view, extraction, and agent or llm.",
      { code: "invalid_config" },
    );
  }
  const { misses, warnings } = judgeUnknownKeys(keysOf(configSchema, document));
  const parsed = configSchema.safeParse(document);
  if (parsed.success && misses.length === 0) return { config: parsed.data, warnings };
  // A misspelt key is often why another one is missing.
  const hints = warnings.map((message) => ({ key: "config", message }));
  throw new ConfigError([...problemsOf(parsed.error), ...misses.map(asProblem), ...hints]);
}

/** The Toolkit's `*.Config.yaml` holds the config one level down. */
export function unwrapConfig(document: unknown): unknown {
  if (!isPlainObject(document) || !("externalId" in document && "config" in document)) return document;
  const { config, ...beside } = document;
  const inner = typeof config === "string" ? parseYamlDocument(config) : config;
  const strays = Object.entries(beside).map(([name, value]) => ({ path: [name], value, warning: name }));
  const known = keysOf(configSchema, inner).filter(({ warning }) => !warning);
  const [miss] = judgeUnknownKeys([...known, ...strays]).misses;
  if (!miss) return inner;
  throw new ConfigError([{ key: miss.key, message: 'Only what is under "config:" is read. Indent it, or remove it.' }]);
}

/**
 * A refused payload still yields its valid keys, with defaults for the rest, so that the refusal reaches the
 * right pipeline.
 */
export function parsePayload(given: unknown): { payload: Payload; warnings: string[]; error?: ConfigError } {
  const data = given ?? {};
  try {
    if (!isPlainObject(data)) throw new ExtractorError('Not a JSON object. Give one such as {"resetState": true}.');
    checkPayloadSize(data);
  } catch (cause) {
    const error = new ConfigError([{ key: "payload", message: messageOf(cause) }], "invalid_payload");
    return { payload: payloadSchema.parse({}), warnings: [], error };
  }
  const problems = problemsOf(payloadSchema.safeParse(data).error);
  const valid = Object.entries(data).filter(([key]) => !problems.some((problem) => problem.key === key));
  const payload = payloadSchema.parse(Object.fromEntries(valid));
  if (payload.clearHistory && !payload.resetState) {
    problems.push({ key: "clearHistory", message: "It works only as part of a reset. Add resetState: true." });
  }
  const { misses, warnings } = judgeUnknownKeys(keysOf(payloadSchema, data, ["payload"]));
  // Whoever tried to ask for a dry run does not want even the refusal posted.
  payload.dryRun ||= misses.some(({ guard }) => guard === "payload.dryRun" || guard === "payload.selfTest");
  problems.push(...misses.map(asProblem));
  return { payload, warnings, error: problems.length > 0 ? new ConfigError(problems, "invalid_payload") : undefined };
}

export function problemsOf(error: z.ZodError | undefined): Problem[] {
  return error?.issues.map((issue) => ({ key: keyPath(issue.path), message: issue.message })) ?? [];
}

function asProblem({ key, message }: Problem): Problem {
  return { key, message };
}
