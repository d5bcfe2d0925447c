import { isPlainObject, stableJson } from "../data.js";
import type { Problem } from "../errors.js";
import { guardMeantBy, SCHEMA_KEYS, type SchemaKey } from "./guards.js";
import { MAX_DEPTH } from "./limits.js";
import { type Key, keyPath, orParsed } from "./unknown-keys.js";

/** An unknown key, or a key inside one, that was probably meant as the guard at the path `guard`. */
type NearMiss = Problem & { guard: string };

const MOST_REPORTED = 20;

/** Sorts a document's unknown keys into those that must stop the call and those that are only worth a warning. */
export function judgeUnknownKeys(keys: Key[]): { misses: NearMiss[]; warnings: string[] } {
  const known = keys.filter(({ warning }) => !warning);
  const [misses, warnings]: [NearMiss[], string[]] = [[], []];
  for (const key of keys) {
    if (!key.warning || misses.length >= MOST_REPORTED) continue;
    const miss = nearMiss(key, known) ?? unknownCap(key) ?? unknownBrake(key, known);
    if (miss) misses.push(miss);
    else warnings.push(key.warning);
  }
  return { misses, warnings };
}

function nearMiss(unknown: Key, known: Key[]): NearMiss | undefined {
  // A list or map at the top may only be there for its anchor, and be used further down.
  const mayBeAnchor = unknown.path.length === 1 && typeof unknown.value === "object";
  // A mistyped `fields` is itself the slip, whatever its parts hold.
  const isProperty = unknown.path.at(-3) === "properties";
  for (const { path, value } of [...(isProperty ? [unknown] : []), ...keysInside(unknown), unknown]) {
    // To YAML, `{dryRun:true}` is one key, and so is `spending.maxTokensPerRun`.
    const [name = "", glued] = String(path.at(-1)).split(/[:=]/);
    const parts = [...namesIn(path).slice(0, -1), ...name.split(".")];
    const guard = guardMeantBy(parts.pop() ?? "", parts.join(".")) ?? guardMeantBy(name, parts.join("."));
    if (!guard) continue;
    const peers = known.filter((key) => (mayBeAnchor || isBeside(key.path, path)) && isAt(key, guard));
    // What uses an anchor may add to it or override it, and the Toolkit deploys the YAML with its anchors gone.
    const isUsed =
      mayBeAnchor && !guard.path.endsWith(`.${path[0]}`) && peers.some((peer) => !isInForce(guard, peer.value, []));
    if (!isUsed && !isInForce(guard, glued ?? value, peers))
      return { key: keyPath(path), guard: guard.path, message: refusalOf(guard) };
  }
  return undefined;
}

/** Whether to ignore the key is to obey it: it asks for what the rightly spelt key has, or else for the default. */
function isInForce({ field }: SchemaKey, value: unknown, peers: Key[]): boolean {
  const { success, data } = field.safeParse(value);
  const isEmptied = isPlainObject(value) && Object.keys(value).length > 0 && stableJson(data) === "{}";
  const inForce = peers.length > 0 ? peers.map((peer) => peer.value) : [undefined];
  return success && !isEmptied && inForce.some((given) => stableJson(field.safeParse(given).data) === stableJson(data));
}

function refusalOf({ path, section }: SchemaKey): string {
  const meant =
    section === "payload"
      ? `${path.slice("payload.".length)} at the top of the payload`
      : `${path.replace(/(properties|filters|fields)\./g, "$1[].")} in the config`;
  return `Unknown key. If it means ${meant}, to ignore it would write or spend more than you meant. Write it so, or remove it.`;
}

/** Whatever stands under `spending` is meant to limit it. */
function unknownCap({ path, value }: Key): NearMiss | undefined {
  if (path[0] !== "spending" || (value ?? "") === "") return undefined;
  const caps = SCHEMA_KEYS.filter(({ section }) => section === "spending").map((cap) => cap.path.split(".")[1]);
  const message = `Unknown key, which would cap nothing. Use one of ${caps.join(", ")}, or remove it.`;
  return { key: keyPath(path), guard: "spending", message };
}

/** `mode: dryRun` and `write: false` ask for a dry run by their value. */
function unknownBrake({ path, value }: Key, known: Key[]): NearMiss | undefined {
  const name = String(path.at(-1));
  const isBrake = /^(run_?)?mode$|^action$/i.test(name)
    ? typeof value === "string" && guardMeantBy(value, "payload")?.path === "payload.dryRun"
    : /^(write|commit|apply)$/i.test(name) && /^(false|no|0)$/i.test(JSON.stringify(value ?? null).replaceAll('"', ""));
  const miss = isBrake ? nearMiss({ path: ["payload", "dry_run"], value: true }, known) : undefined;
  return miss && { ...miss, key: keyPath(path) };
}

function keysInside({ path, value }: Key): Key[] {
  const parsed = orParsed(value);
  if (typeof parsed !== "object" || parsed === null || path.length > 2 * MAX_DEPTH) return [];
  if (Array.isArray(parsed))
    return parsed.flatMap((item, index) => keysInside({ path: [...path, index], value: item }));
  const keys = Object.entries(parsed).map(([name, part]) => ({ path: [...path, name], value: part }));
  return keys.flatMap((key) => [...keysInside(key), key]);
}

function namesIn(path: Key["path"]): string[] {
  return path.filter((part) => typeof part === "string");
}

function isAt({ path }: Key, guard: SchemaKey): boolean {
  return namesIn(path).join(".") === guard.path;
}

function isBeside(one: Key["path"], other: Key["path"]): boolean {
  return one.length === other.length && one.slice(0, -1).every((part, index) => part === other[index]);
}
