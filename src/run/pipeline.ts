import { configText, parseConfig } from "../base/config/load.js";
import type { Config } from "../base/config/schema.js";
import { ConfigError } from "../base/errors.js";
import type { Cdf } from "../cdf/client.js";
import { viewName } from "../cdf/ids.js";
import { readPipelineConfig } from "../cdf/pipelines.js";
import type { View } from "../cdf/types.js";
import { readViews } from "../cdf/views.js";
import { unknownUnits } from "../extract/plan/fields.js";
import { buildPlan, type Plan, viewsNamedIn } from "../extract/plan/plan.js";
import { viewsBehind } from "../extract/plan/relations.js";
import { openPredictor, type Predictor, type PredictorHost } from "../extract/predictor.js";
import { UnitCatalogue } from "../extract/units/catalogue.js";
import { validatorOf } from "../extract/validation.js";
import { hasUnit } from "../extract/values/parts.js";
import type { Validator } from "../extract/values/types.js";
import { createModel } from "../models/create.js";
import { unpricedCaps } from "../models/limits/prices.js";
import type { Spent } from "../models/limits/spending.js";
import type { Model } from "../models/model.js";
import type { Call } from "./call.js";
import { catalogueFor } from "./units.js";

/** A pipeline's config, with its views and model checked. */
export interface Pipeline {
  config: Config;
  plan: Plan;
  model: Model;
  /** Absent where no property has a unit, and for a file. */
  readUnits?: () => Promise<UnitCatalogue>;
}

export async function loadConfig(call: Call): Promise<Config> {
  const given = call.options.config ?? (await readPipelineConfig(call.cdf(), call.pipelineId));
  return parseConfig(configText(given));
}

export function modelFor(call: Call, config: Config): Model {
  const { env, log, clock, options } = call;
  const host = {
    ...{ env, log, clock, localModel: options.localModel },
    // Only a model that CDF serves needs its credentials, and a file has none.
    get cdf(): Cdf {
      return call.cdf();
    },
  };
  return options.model ?? createModel(config, host);
}

/** The views that a config names, and those that its paths lead to. */
export async function readViewsOf(cdf: Cdf, config: Config): Promise<Map<string, View>> {
  const views = await readViews(cdf, viewsNamedIn(config));
  const source = views.get(viewName(config.view));
  const behind = source
    ? viewsBehind(source, config.extraction.textProperty).filter((id) => !views.has(viewName(id)))
    : [];
  return behind.length > 0 ? new Map([...views, ...(await readViews(cdf, behind))]) : views;
}

/** Refuses what cannot work, before any model request. A command that never asks the model can skip its check. A file brings its own `views` and `names`. */
export async function loadPipeline(
  call: Call,
  config: Config,
  {
    checksModel = true,
    views: known,
    names,
  }: { checksModel?: boolean; views?: Map<string, View>; names?: Map<string, string> } = {},
): Promise<Pipeline> {
  const model = modelFor(call, config);
  const [views, problems = []] = await Promise.all([
    known ?? readViewsOf(call.cdf(), config),
    checksModel ? model.check?.(call.budget.asking.signal) : undefined,
  ]);
  const unpriced = checksModel && problems.length === 0 ? unpricedCaps(config.spending, model.name) : [];
  const { plan, warnings } = buildPlan(config, views, { name: model.name, problems: [...problems, ...unpriced] });
  for (const warning of warnings) call.log.warn(warning);
  plan.related.warn = (message) => call.log.warn(message);
  plan.guidance.validate = validatorFor(call, config, plan, names);
  if (!plan.rules.some(({ field }) => hasUnit(field))) return { config, plan, model };
  if (!known) return { config, plan, model, readUnits: () => catalogueFor(call, config) };
  const unknown = unknownUnits(config, UnitCatalogue.standard);
  if (unknown.length > 0) throw new ConfigError(unknown);
  return { config, plan, model };
}

function validatorFor(
  { options, clock, budget }: Call,
  { processing }: Config,
  plan: Plan,
  names?: Map<string, string>,
): Validator | undefined {
  const { validate } = options;
  if (validate === undefined) return undefined;
  if (typeof validate !== "function")
    throw new ConfigError([{ key: "options.validate", message: "Give a function." }], "invalid_options");
  const timeoutMs = processing.modelTimeoutSeconds * 1000;
  return validatorOf(validate, plan.guidance, { clock, signal: budget.asking.signal, timeoutMs, names });
}

export function predictorFor(call: Call, { config, plan, model, readUnits }: Pipeline, spent?: Spent): Predictor {
  return openPredictor(config, plan.guidance, model, { ...hostOf(call, spent), readUnits });
}

export function hostOf(
  { clock, log, stop, budget }: Call,
  spentThisMonth: Spent = { modelCalls: 0, tokens: 0 },
): PredictorHost {
  return { clock, log, stop, deadline: budget.asking, spentThisMonth };
}
