import * as z from "zod";
import { amount, oneOf, wholeNumber } from "../base/config/fields.js";
import { problemsOf } from "../base/config/load.js";
import { unknownOptions } from "../base/config/unknown-keys.js";
import { isPlainObject } from "../base/data.js";
import { ConfigError } from "../base/errors.js";
import { TEXT_MATCHES } from "../eval/scoring/types.js";
import { EVAL_DEFAULTS, type EvalSettings, MOST_MISSES, MOST_SAMPLED } from "../eval/settings.js";

const isFunction = (value: unknown): boolean => typeof value === "function";
const callback = z.custom(isFunction, "Give a function.").optional();
const names = z.array(z.string(), "Give a list of names.");

const shared = {
  config: z.custom((config) => config !== undefined, "Missing. Give the config as YAML text or as an object."),
  env: z.custom(isPlainObject, "Give the variables as an object, such as process.env.").optional(),
  model: z
    .custom(
      (model) => isPlainObject(model) && typeof model.name === "string" && isFunction(model.complete),
      "Give an object with a name and a function complete. To choose a model by its name, set llm.model in the config.",
    )
    .optional(),
  signal: z.instanceof(AbortSignal, { error: "Give an AbortSignal, such as controller.signal." }).optional(),
  validate: callback,
  log: callback,
  onProgress: callback,
  localModel: callback,
  clock: z.custom(isPlainObject, "Give a Clock.").optional(),
};

const evaluation = z.object({
  ...shared,
  compare: z.unknown().optional(),
  sample: wholeNumber(1, MOST_SAMPLED).optional(),
  seed: wholeNumber(0, 2 ** 32).default(EVAL_DEFAULTS.seed),
  label: z.record(z.string(), z.string(), "Give a map from a property to the field that holds its labels.").default({}),
  blankIsNone: z.union([z.literal("all"), names], 'Give a list of properties, or "all".').default([]),
  none: names.optional(),
  listedIn: z.array(z.strictObject({ source: z.string(), properties: names.optional() })).optional(),
  textMatch: oneOf(TEXT_MATCHES).default(EVAL_DEFAULTS.textMatch),
  tolerance: amount(0, 100).default(0),
  misses: wholeNumber(0, MOST_MISSES).default(EVAL_DEFAULTS.misses),
});

export function checkExtractOptions(options: unknown): void {
  checked(z.object(shared), options);
}

export function evalSettingsIn(options: unknown): EvalSettings {
  const { label, blankIsNone, tolerance, ...rest } = checked(evaluation, options);
  return { ...rest, label: Object.entries(label), blankIsNone: [blankIsNone].flat(), tolerance: tolerance / 100 };
}

/** The command's remedies name its flags. */
export function withOptionNames(message: string): string {
  return message
    .replace("--label PROPERTY=NAME", "--label")
    .replace(/--(label|blank-is-none|listed-in|none)\b/g, (_, flag: string) => {
      return `options.${flag.replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase())}`;
    });
}

/** An unknown option is refused, as a misspelt `validate` or `signal` would silently do nothing. */
function checked<Schema extends z.ZodObject>(schema: Schema, options: unknown): z.output<Schema> {
  const given = isPlainObject(options) ? options : {};
  const unknown = unknownOptions(given, Object.keys(schema.shape));
  const parsed = schema.safeParse({ config: undefined, ...given });
  if (parsed.success && unknown.length === 0) return parsed.data;
  const invalid = problemsOf(parsed.error).map(({ key, message }) => ({ key: `options.${key}`, message }));
  throw new ConfigError([...invalid, ...unknown], "invalid_options");
}
