import type { Clock } from "../base/clock.js";
import { isPlainObject, stableJson } from "../base/data.js";
import { messageOf, Stopped } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { withTimeout } from "../base/waiting.js";
import { itemsOf } from "./merge/compare.js";
import { recordText } from "./prompt/build.js";
import { coerce } from "./values/coerce.js";
import type { Validate } from "./values/hook.js";
import { shown } from "./values/reading.js";
import type { Evidence, Field, FieldResult, Guidance, StatedResult, Validator } from "./values/types.js";

const LONGEST_REASON = 500;
const NO_VERDICT = 'Return nothing to accept a value, { value } to mend it, or { reject: "why" }.';

interface HookHost {
  clock: Clock;
  /** Ends the wait for a hook, as the time limit does. */
  signal: AbortSignal;
  timeoutMs: number;
  /** By a field's name, where the config calls the property otherwise. */
  names?: Map<string, string>;
}

/** A program's `validate`, made safe to call: whatever it does costs one value at most. */
export function validatorOf(
  hook: Validate,
  guidance: Guidance,
  { clock, signal, timeoutMs, names }: HookHost,
): Validator {
  return async (answer, { field, inputs, source }) => {
    if (answer.value === null) return answer;
    try {
      const property = names?.get(field.name) ?? field.name;
      const given = hook({
        property,
        value: structuredClone(answer.value),
        text: recordText(inputs, guidance),
        source,
      });
      // A verdict that is already there counts even when time is up, as the answer is paid for.
      const verdict = isPending(given) ? await withTimeout(clock, timeoutMs, signal, () => given) : given;
      return resultOf(verdict, answer, field, guidance);
    } catch (error) {
      if (error instanceof Stopped) throw error;
      return { fault: { cause: "validate_error", message: `validate failed: ${shortened(messageOf(error))}` } };
    }
  };
}

function isPending(given: unknown): given is Promise<unknown> {
  if (!isPlainObject(given) || typeof given.then !== "function") return false;
  // When time is up, nobody waits for it, and its rejection would end the process.
  given.then(undefined, () => {});
  return true;
}

function resultOf(verdict: unknown, answer: StatedResult, field: Field, guidance: Guidance): FieldResult {
  if (verdict === undefined) return answer;
  const { reject, value } = isPlainObject(verdict) ? verdict : ({} as Record<string, unknown>);
  if (typeof reject === "string") {
    return {
      fault: { cause: "validate_rejected", message: `${shown(answer.value)} is rejected: ${shortened(reject)}` },
    };
  }
  if (value === undefined) throw new Error(`it returned ${shown(verdict)}. ${NO_VERDICT}`);
  const checked = coerce(asJson(value), field, guidance);
  if ("fault" in checked) {
    return {
      fault: { ...checked.fault, message: `validate gave a value that does not fit: ${checked.fault.message}` },
    };
  }
  const evidence = evidenceAfter(answer, checked.value);
  return { value: checked.value, ...(evidence.length > 0 && { evidence }) };
}

/** A date becomes its text. NaN must not become null, which would pass for "no value". */
function asJson(value: unknown): unknown {
  const keepNaN = (_key: string, part: unknown): unknown => {
    if (typeof part === "number" && !Number.isFinite(part)) throw new Error(`it returned ${part} in a value.`);
    return part;
  };
  return JSON.parse(JSON.stringify(value, keepNaN));
}

/** An item that stays keeps its words, and so does one that is changed in its place. */
function evidenceAfter({ value, evidence = [] }: StatedResult, mended: Json): Evidence[] {
  const items = itemsOf(mended);
  const [before, after] = [itemsOf(value).map(stableJson), items.map(stableJson)];
  return evidence.flatMap((own) => {
    const key = stableJson(own.value);
    if (after.includes(key)) return [own];
    const place = before.indexOf(key);
    const isReplaced = before.length === after.length && place >= 0 && !before.includes(after[place] as string);
    return isReplaced ? [{ ...own, value: items[place] as Json }] : [];
  });
}

function shortened(text: string): string {
  return text.length > LONGEST_REASON ? `${text.slice(0, LONGEST_REASON).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
