import type { Config } from "../base/config/schema.js";
import type { Stop } from "../base/stop.js";
import { type GatewayHost, ModelGateway } from "../models/gateway.js";
import type { Model, Usage } from "../models/model.js";
import { ModelPredictor } from "./ask/model-predictor.js";
import type { UnitCatalogue } from "./units/catalogue.js";
import type { Guidance, Predictions, Question } from "./values/types.js";

/** Gives the values of a record's fields. It knows nothing of nodes, rows or RAW. Ask about many records at once. */
export interface Predictor {
  /** When the work stops, it resolves with the fields that are done, and rejects if none is. */
  predict(question: Question): Promise<Predictions>;
  /** How many open questions keep it busy. */
  readonly capacity: number;
  /** Records that were put to the model, not counting those that shared another's answer. */
  readonly askedCount: number;
  readonly usage: Usage;
}

export interface PredictorHost extends GatewayHost {
  /** The Predictor obeys it, and requests it on an outage or a spent cap. */
  stop: Stop;
  /** Says where the details of failures are, if not in the failures table. */
  failuresHint?: string;
  /** The caller keeps the answers itself, so the Predictor need not. */
  asksEachTextOnce?: boolean;
  /** Called once, before the first question about a quantity. Default: the standard units. */
  readUnits?: () => Promise<UnitCatalogue>;
}

/** The one Predictor behind a run, a preview, `eval` and `extract`, so that they cannot disagree. */
export function openPredictor(config: Config, guidance: Guidance, model: Model, host: PredictorHost): Predictor {
  return new ModelPredictor({
    ...host,
    gateway: new ModelGateway({ ...host, config, model }),
    guidance: fittedTo(model, guidance),
    recordsPerPrompt: recordsPerPrompt(config),
    modelName: model.name,
  });
}

export function recordsPerPrompt({ prompt, processing }: Config): number {
  return prompt.template ? 1 : processing.llmBatchSize;
}

/** Keeps prompts no larger than the model can take. */
export function fittedTo({ maxPromptCharacters = Number.POSITIVE_INFINITY }: Model, guidance: Guidance): Guidance {
  return { ...guidance, maxPromptCharacters: Math.min(guidance.maxPromptCharacters, maxPromptCharacters) };
}
