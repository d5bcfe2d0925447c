import { splitCondition } from "../../../base/condition.js";
import { lookUp } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import type { Json } from "../../../base/json.js";
import { didYouMean, listNames } from "../../../base/suggest.js";
import { parseNodeName, viewName } from "../../../cdf/ids.js";
import type { PropertyType, View } from "../../../cdf/types.js";
import { among, isEmpty, isSame, itemsOf } from "../../../extract/merge/compare.js";
import { valueToWrite } from "../../../extract/merge/merge.js";
import type { PropertyStates } from "../../../extract/merge/property-state.js";
import type { Plan } from "../../../extract/plan/plan.js";
import { storageId } from "../../../extract/plan/writability.js";
import { coerce, isTextual } from "../../../extract/values/coerce.js";
import type { Views } from "../pipeline-state.js";

/** One `--where PROP=VALUE`, resolved against the views. */
export interface Condition {
  view: View;
  property: string;
  storageId: string;
  type: PropertyType;
  /** Null asks for an empty property. */
  value: Json;
}

/** PROP is a property of the target view or the source view, or else the config's name for a target. */
export function parseCondition(text: string, plan: Plan, { source, target }: Views): Condition {
  const [name, given] = splitCondition(text);
  const mapped = plan.rules.find((rule) => rule.name === name)?.target ?? name;
  for (const [view, property] of [
    [target, name],
    [source, name],
    [target, mapped],
  ] as const) {
    const stored = lookUp(view.properties, property);
    if (!stored?.container) continue;
    const value = given.trim() === "" ? null : typed(given.trim(), stored.type, plan, `--where ${text}`);
    return { view, property, storageId: storageId(stored), type: stored.type, value };
  }
  const known = [...new Set([target, source].flatMap((view) => Object.keys(view.properties)))];
  throw new ExtractorError(
    `--where ${text}: ${viewName(target)} stores no property "${name}".${didYouMean(name, known)} ` +
      `Use one of: ${listNames(known)}.`,
  );
}

function typed(given: string, type: PropertyType, { guidance }: Plan, option: string): Json {
  const refuse = (message: string): never => {
    throw new ExtractorError(`${option}: ${message}`);
  };
  if (type.type === "direct") return parseNodeName(given) ?? refuse("It is a direct relation. Give SPACE:ID.");
  if (type.type === "enum") {
    const values = Object.keys(type.values ?? {});
    const value = values.includes(given) ? given : values.find((key) => key.toLowerCase() === given.toLowerCase());
    return value ?? refuse(`The enum has no such value. Use one of: ${listNames(values)}.`);
  }
  const field = { name: option, type: { ...type, list: false } };
  // A text is taken as it is: "Unknown" is no answer from a model, but it can be stored.
  if (isTextual(field)) return given;
  const result = coerce(given, field, guidance);
  return "value" in result ? result.value : refuse(`${result.fault.message} Give a value of the type ${type.type}.`);
}

/** A value that was undone still matches, so that the options of an undo find the same nodes for a reset. */
export function holds(condition: Condition, current: Json, states: PropertyStates): boolean {
  const { type, value } = condition;
  if (value === null) return isEmpty(current);
  const undone = Object.values(states)
    .flatMap((state) => (state.status === "undone" && state.target.id === condition.storageId ? [state.answer] : []))
    .filter((answer) => type.list || isEmpty(current) || isSame(current, answer.previous_value, type))
    .map((answer) => valueToWrite(answer, condition));
  return among([current, ...undone].flatMap(itemsOf), type)(value);
}
