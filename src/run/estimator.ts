// What the previews of a view and of a file share.
import type { Clock } from "../base/clock.js";
import { Stopped } from "../base/errors.js";
import { fittedTo, openPredictor, type Predictor, type PredictorHost, recordsPerPrompt } from "../extract/predictor.js";
import type { Question } from "../extract/values/types.js";
import type { TrainedPredictor } from "../learn/index.js";
import { pricesOf } from "../models/limits/prices.js";
import { pricesPaid } from "../models/limits/usage.js";
import type { Model } from "../models/model.js";
import type { Call } from "./call.js";
import { batchingFor, estimateOf, Workload } from "./estimate.js";
import { Forecast } from "./forecast.js";
import type { Pipeline } from "./pipeline.js";
import type { Estimate, LearningForecast } from "./preview-types.js";

/** Counts a backlog, and scales what a sample of it took at `model` up to the whole. */
export class Estimator {
  readonly model: Predictor;
  readonly backlog: Workload;
  /** The caller adds the questions that it tries. */
  readonly sample: Workload;
  private readonly timer = { totalMs: 0 };
  private learning?: { forecast: Forecast; checks: Workload; unaided: Workload };

  constructor(
    private readonly call: Call,
    private readonly pipeline: Pipeline,
    host: PredictorHost,
  ) {
    const { config, plan, readUnits } = pipeline;
    const model = timed(pipeline.model, call.clock, this.timer);
    this.model = openPredictor(config, plan.guidance, model, { ...host, readUnits });
    this.backlog = this.workload();
    this.sample = this.workload();
  }

  /** Call it before any record is added. */
  async useLearner(trained: TrainedPredictor): Promise<Forecast> {
    const forecast = await Forecast.open(this.pipeline, trained, this.model);
    this.learning = { forecast, checks: this.workload(), unaided: this.workload([]) };
    for (const question of forecast.checks()) this.learning.checks.add(question);
    return forecast;
  }

  /** Counts a record, and gives the part of its question that would reach the model. */
  add(whole: Question): Question {
    const question = this.learning?.forecast.add(whole) ?? whole;
    this.backlog.add(question);
    this.learning?.unaided.add(whole);
    return question;
  }

  estimate(isComplete: boolean): Estimate {
    const { config, model } = this.pipeline;
    const { cause } = this.call.stop;
    const hasFailed = cause !== undefined && !(cause instanceof Stopped);
    const measured = {
      workload: this.sample,
      usage: this.model.usage,
      modelMs: this.timer.totalMs,
      concurrency: this.model.capacity / recordsPerPrompt(config),
      prices: hasFailed ? undefined : (pricesPaid(this.model.usage) ?? pricesOf(config.spending, model.name)),
    };
    const work = { ...this.learning, backlog: this.backlog };
    const estimate = estimateOf(work, measured, config.processing, isComplete);
    const batching = config.prompt.template ? undefined : batchingFor(work, measured, config.processing, estimate);
    return {
      ...estimate,
      ...(batching && { batching }),
      ...(this.learning && { learning: this.learning.forecast.totals() }),
    };
  }

  private workload(learning = this.pipeline.plan.rules.filter((rule) => rule.learning)): Workload {
    const { config, plan, model } = this.pipeline;
    const names = learning.map(({ name }) => name);
    return new Workload(fittedTo(model, plan.guidance), recordsPerPrompt(config), names);
  }
}

/** A random sample is the `count` records with the lowest `lot`, a number that each gets from its key. */
export function keepLowest<Drawn extends { lot: number }>(drawn: Drawn[], next: Drawn, count: number): void {
  drawn.splice(drawn.findLastIndex(({ lot }) => lot < next.lot) + 1, 0, next);
  drawn.splice(count);
}

export function describeForecast({ property, values, learned, asked, held, ...model }: LearningForecast): string {
  const share = (count: number): string => `${Math.round((100 * count) / values)}%`;
  const shares = `${property}: ${share(learned)} learned, ${share(asked)} asked of the model, ${share(held)} held.`;
  const unmeasured =
    `The model has not been measured on ${property} yet: the first run does that on ${model.recordsToMeasure} coded ` +
    "records, which the estimate includes. Until then its share is a guess, and its values have no confidence and may be held too.";
  return [values > 0 && shares, !model.isMeasured && unmeasured].filter(Boolean).join(" ");
}

function timed(model: Model, clock: Clock, timer: { totalMs: number }): Model {
  const { name, maxConcurrency, maxPromptCharacters } = model;
  return {
    name,
    maxConcurrency,
    maxPromptCharacters,
    prepare: model.prepare?.bind(model),
    async complete(request, signal) {
      const startMs = clock.now();
      const reply = await model.complete(request, signal);
      timer.totalMs += clock.now() - startMs;
      return reply;
    },
  };
}
