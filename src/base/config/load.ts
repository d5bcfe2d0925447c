import { type Document, isMap, isNode, isScalar, visit } from "yaml";
import type * as z from "zod";
import { isPlainObject, memoized } from "../data.js";
import { ConfigError, ExtractorError, messageOf, type Problem } from "../errors.js";
import { didYouMean } from "../suggest.js";
import { checkedShape } from "./limits.js";
import { checkPayloadSize, type Payload, payloadSchema } from "./payload.js";
import { type Config, configSchema } from "./schema.js";
import { keyPath, OWN_KEY_PREFIX, unknownKeys } from "./unknown-keys.js";
import { parseYamlDocument } from "./yaml.js";

const WRAPPER_KEYS = ["externalId", "config", "description"];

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

const checkedOnce = memoized((text) => checkConfig(readConfigDocument(text)), 8);

/** A command reads its config more than once, and a host on every call. Each caller gets a copy of its own. */
export function parseConfig(text: string): Config {
  return structuredClone(checkedOnce(text));
}

/** A config's YAML as a map, not yet checked. The Toolkit's `*.Config.yaml` holds the config one level down. */
export function readConfigDocument(text: string): Record<string, unknown> {
  let document = parseYamlDocument(text, markAnchorHolders);
  if (isPlainObject(document) && "externalId" in document && "config" in document) {
    const stray = Object.keys(document).find((key) => !WRAPPER_KEYS.includes(key) && !key.startsWith(OWN_KEY_PREFIX));
    if (stray) {
      throw new ConfigError([
        { key: stray, message: 'Only what is under "config:" is read. Indent it, or remove it.' },
      ]);
    }
    const { config } = document;
    document = typeof config === "string" ? parseYamlDocument(config, markAnchorHolders) : config;
  }
  if (isPlainObject(document)) return document;
  throw new ExtractorError(
    "The config is empty, or not a YAML map. It needs at least view, extraction, and agent or llm.",
    { code: "invalid_config" },
  );
}

export function checkConfig(document: Record<string, unknown>): Config {
  return checkStrictly(configSchema, document);
}

/** Throws a `ConfigError` with every problem, unknown keys included. */
export function checkStrictly<T>(schema: z.ZodType<T>, given: unknown): T {
  const unknown = unknownKeys(schema, given);
  const parsed = schema.safeParse(given);
  if (parsed.success && unknown.length === 0) return parsed.data;
  throw new ConfigError([...problemsOf(parsed.error), ...unknown]);
}

/**
 * Gives `OWN_KEY_PREFIX` to each unknown top-level key that holds an anchor in use. Staging does the same, because the
 * Toolkit deploys a config with its anchors expanded.
 */
export function markAnchorHolders(document: Document): void {
  const used = new Set<string | undefined>();
  visit(document, { Alias: (_, { source }) => void used.add(source) });
  const known = [...Object.keys(configSchema.shape), ...WRAPPER_KEYS];
  const tops = isMap(document.contents) ? [document.contents, document.get("config")].filter(isMap) : [];
  for (const { key, value } of tops.flatMap(({ items }) => items)) {
    if (!isScalar(key) || !isNode(value) || known.includes(String(key.value))) continue;
    visit(value, {
      Value(_, { anchor }) {
        if (used.has(anchor) && !String(key.value).startsWith(OWN_KEY_PREFIX)) key.value = OWN_KEY_PREFIX + key.value;
      },
    });
  }
}

/**
 * A refused payload still yields its valid keys, with defaults for the rest, so that the refusal reaches the
 * right pipeline.
 */
export function parsePayload(given: unknown): { payload: Payload; error?: ConfigError } {
  const data = given ?? {};
  try {
    if (!isPlainObject(data)) throw new ExtractorError('Not a JSON object. Give one such as {"resetState": true}.');
    checkPayloadSize(data);
  } catch (cause) {
    const error = new ConfigError([{ key: "payload", message: messageOf(cause) }], "invalid_payload");
    return { payload: payloadSchema.parse({}), error };
  }
  const problems = problemsOf(payloadSchema.safeParse(data).error);
  const valid = Object.entries(data).filter(([key]) => !problems.some((problem) => problem.key === key));
  const payload = payloadSchema.parse(Object.fromEntries(valid));
  if (payload.clearHistory && !payload.resetState) {
    problems.push({ key: "clearHistory", message: "It works only as part of a reset. Add resetState: true." });
  }
  // CDF adds this key to the payload of a workflow's asynchronous task.
  const unknown = unknownKeys(payloadSchema, { ...data, cogniteOrchestrationTaskId: undefined });
  // Whoever tried to ask for a dry run does not want even the refusal posted.
  payload.dryRun ||= unknown.some(({ key }) => didYouMean(key, ["dryRun", "selfTest"]));
  problems.push(...unknown);
  return { payload, error: problems.length > 0 ? new ConfigError(problems, "invalid_payload") : undefined };
}

export function problemsOf(error: z.ZodError | undefined): Problem[] {
  return error?.issues.map((issue) => ({ key: keyPath(issue.path), message: issue.message })) ?? [];
}
