import { InFlight } from "../base/in-flight.js";
import type { Log } from "../base/log.js";
import type { Dataset } from "../dataset/dataset.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Rule } from "../extract/merge/types.js";
import { openPredictor, type Predictor } from "../extract/predictor.js";
import { textLength } from "../extract/prompt/parts.js";
import type { Predictions, Question } from "../extract/values/types.js";
import { progressLabel, type TrainedPredictor, type TrainingProgress, train } from "../learn/index.js";
import { hasModel } from "../models/create.js";
import type { Spent } from "../models/limits/spending.js";
import { noUsage } from "../models/limits/usage.js";
import { alertsOf } from "../run/alerts.js";
import type { Call } from "../run/call.js";
import { hostOf, type Pipeline } from "../run/pipeline.js";
import { type CallOutcome, noCounts, summarise } from "../run/result.js";
import { IdleTimeout } from "./idle-timeout.js";
import type { KeyList } from "./key-list.js";
import {
  type AnswerStore,
  answerFor,
  isToReconsider,
  KEYS_A_READ,
  type RecordText,
  type TextState,
  withPredictions,
} from "./records.js";

/** Records, from a file or from anywhere else. */
export interface RecordSource {
  keys: KeyList;
  /** The properties for which some record with that text could use a value. */
  wanted(key: string): Rule[];
  /** Goes through the records in batches. A text is read only if it is asked about. */
  batches(): AsyncIterable<{ key: string; read(): RecordText | undefined }[]>;
}

export interface AnsweringHost {
  call: Call;
  pipeline: Pipeline;
  store: AnswerStore;
  spentThisMonth: Spent;
  /** Says where a person finds the details of failures, as in "the column X". */
  failuresLocation: string;
  /** Trained on, where a property learns. */
  dataset?: Dataset;
  /** Only the learners answer. What the model has said stands, and what it has not stays open. */
  asksNoModel?: boolean;
  onProgress(label: string, done: number, total: number): void;
}

/** One at the model, and one waiting for it. More only give the garbage collector more to move. */
const ROUNDS_IN_FLIGHT = 2;
const MOST_UNSAVED = 5000;
/** Answers are stored at once, unless storing would then take over a tenth of the time. */
const PAUSE_PER_SAVE = 10;

const UNASKED: Predictor = { predict: async () => ({}), capacity: 1, askedCount: 0, usage: noUsage() };

/** The texts to ask about in one pass over the records. */
class Round {
  left = 0;
  private readonly isDue: Uint8Array;

  constructor(private readonly keys: KeyList) {
    this.isDue = new Uint8Array(keys.size);
  }

  add(key: string): void {
    this.isDue[this.keys.indexOf(key)] = 1;
    this.left++;
  }

  /** True once for each that was added. */
  take(key: string): boolean {
    const index = this.keys.indexOf(key);
    if (!this.isDue[index]) return false;
    this.isDue[index] = 0;
    this.left--;
    return true;
  }
}

/** Gets every wanted value that the store lacks, and stores it. It knows nothing of files. An early end is in `stop`. */
export class Answering {
  readonly predictor: Predictor;
  /** Its warnings are about the labels, so they hold for as long as those do. */
  readonly trainingLog: Log;
  private readonly idleTimeout: IdleTimeout;
  private readonly counts = noCounts();
  private readonly failuresByCause = new Map<string, number>();
  private trained?: TrainedPredictor;
  private answered = 0;
  private total = 0;
  private unsaved = new Map<string, TextState>();
  private lastSaveMs = 0;
  private cancelSave?: () => void;

  constructor(private readonly host: AnsweringHost) {
    const { call, pipeline, spentThisMonth, failuresLocation } = host;
    const { config, plan, model } = pipeline;
    this.trainingLog = call.log.part();
    this.idleTimeout = new IdleTimeout(
      pipeline,
      call.clock,
      () => this.predictor.usage.modelCalls,
      call.options.signal,
    );
    const failuresHint = `${failuresLocation.charAt(0).toUpperCase()}${failuresLocation.slice(1)} has the details`;
    const predictorHost = {
      ...hostOf(call),
      deadline: this.idleTimeout,
      spentThisMonth,
      failuresHint,
      asksEachTextOnce: true,
    };
    this.predictor = host.asksNoModel ? UNASKED : openPredictor(config, plan.guidance, model, predictorHost);
  }

  /** Rejects if the store cannot be written. */
  async run(source: RecordSource): Promise<CallOutcome> {
    try {
      await this.train();
      // Texts that failed before come last, so that they never hold up new ones.
      for (const round of this.host.call.stop.isRequested ? [] : this.roundsOf(source))
        if (round.left > 0) await this.askAbout(round, source);
    } finally {
      this.idleTimeout.dispose();
      this.save();
    }
    return this.outcome();
  }

  private get learns(): boolean {
    return this.host.dataset !== undefined && this.host.pipeline.plan.rules.some(({ learning }) => learning);
  }

  private async train(): Promise<void> {
    const { call, pipeline, dataset } = this.host;
    if (!dataset || !this.learns) return;
    const { config, plan } = pipeline;
    const onProgress = (progress: TrainingProgress): void => {
      const label = progressLabel(progress);
      if (label) this.host.onProgress(label, progress.done, progress.total as number);
    };
    const host = {
      clock: call.clock,
      log: this.trainingLog,
      stop: call.stop,
      signal: this.idleTimeout.signal,
      onProgress,
      asksNoModel: this.host.asksNoModel,
    };
    const model = hasModel(config) ? this.predictor : undefined;
    this.trained = await train(dataset, plan, model, host).catch(call.stop.request);
  }

  private roundsOf({ keys, wanted }: RecordSource): Round[] {
    const [fresh, failed] = [new Round(keys), new Round(keys)];
    for (let start = 0; start < keys.size; start += KEYS_A_READ) {
      const some = Array.from({ length: Math.min(KEYS_A_READ, keys.size - start) }, (_, at) => keys.at(start + at));
      const states = this.host.store.read(some);
      for (const key of some) {
        const state = states.get(key);
        if (this.unanswered(wanted(key), state).length === 0) this.counts.skipped++;
        else (state?.failure ? failed : fresh).add(key);
      }
    }
    this.total = fresh.left + failed.left;
    if (this.total > 0) this.host.onProgress("Extracting", 0, this.total);
    return [fresh, failed];
  }

  private unanswered(rules: Rule[], state?: TextState): Rule[] {
    return rules.filter((rule) => {
      const answer = answerFor(this.host.pipeline, rule, state);
      return !answer || isToReconsider(rule, answer, this.trained?.policy);
    });
  }

  private async askAbout(round: Round, source: RecordSource): Promise<void> {
    const { stop } = this.host.call;
    const inFlight = new InFlight(this.predictor.capacity, ROUNDS_IN_FLIGHT);
    const feed = async (): Promise<void> => {
      for await (const batch of source.batches()) {
        const open = batch.filter(({ key }) => round.take(key));
        const states = this.host.store.read(open.map(({ key }) => key));
        for (const { key, read } of open) {
          await inFlight.room();
          this.idleTimeout.signal.throwIfAborted();
          if (stop.isRequested) return;
          const [text, state] = [read(), states.get(key)];
          const rules = this.unanswered(source.wanted(key), state);
          const task = async (): Promise<void> =>
            text && this.keep(key, state, rules, await this.ask(text, rules, state));
          inFlight.start(key, text && "inputs" in text ? textLength(text.inputs) : 0, () => task().catch(stop.request));
        }
        if (round.left === 0) return;
      }
    };
    if (!stop.isRequested) await feed().catch(stop.request);
    await inFlight.drained();
  }

  private async ask(text: RecordText, rules: Rule[], state?: TextState): Promise<Predictions> {
    if ("fault" in text) return Object.fromEntries(rules.map(({ name }) => [name, text]));
    const { inputs } = text;
    const earlier: Question["earlier"] = {};
    for (const rule of this.trained ? rules : []) {
      const { value = null, by, evidence } = answerFor(this.host.pipeline, rule, state) ?? {};
      if (by) earlier[rule.name] = { value, by, evidence };
    }
    const question = { inputs, fields: rules.map(({ field }) => field), earlierAttempts: state?.failure?.attempts };
    return this.trained ? this.trained.predict({ ...question, earlier }) : this.predictor.predict(question);
  }

  private keep(key: string, state: TextState | undefined, rules: Rule[], predictions: Predictions): void {
    if (Object.keys(predictions).length === 0) return;
    const { call, onProgress } = this.host;
    if (call.log.level === "DEBUG") call.log.debug(`${key}: ${JSON.stringify(predictions)}`);
    this.count(predictions);
    onProgress("Extracting", this.counts.processed, this.total);
    this.unsaved.set(key, withPredictions(state, rules, predictions, this.trained?.policy));
    if (this.unsaved.size >= MOST_UNSAVED) this.saveOrStop();
    else this.cancelSave ??= call.clock.after(this.lastSaveMs * PAUSE_PER_SAVE, this.saveOrStop);
  }

  private count(predictions: Predictions): void {
    const { counts, failuresByCause } = this;
    const all = Object.values(predictions);
    const causes = new Set(all.flatMap((each) => ("fault" in each ? [each.fault.cause] : [])));
    const found = all.filter((each) => "value" in each && !isEmpty(each.value));
    const written = found.filter((each) => !("isHeld" in each && each.isHeld)).length;
    counts.processed++;
    counts.updated += Number(written > 0);
    counts.failed += Number(causes.size > 0);
    counts.empty += Number(found.length === 0 && causes.size === 0);
    counts.propertiesWritten += written;
    this.answered += Number(all.some((each) => "value" in each));
    for (const cause of causes) failuresByCause.set(cause, (failuresByCause.get(cause) ?? 0) + 1);
  }

  private readonly saveOrStop = (): void => {
    try {
      this.save();
    } catch (error) {
      this.host.call.stop.request(error);
    }
  };

  /** What could not be stored stays, and is tried again. */
  private save(): void {
    const { call, store } = this.host;
    this.cancelSave?.();
    this.cancelSave = undefined;
    const startMs = call.clock.now();
    store.write(this.unsaved);
    this.unsaved = new Map();
    this.lastSaveMs = call.clock.now() - startMs;
  }

  private outcome(): CallOutcome {
    const { call, pipeline, failuresLocation } = this.host;
    const counts = { ...this.counts, asked: this.predictor.askedCount };
    return {
      stopCause: call.stop.cause,
      counts,
      usage: this.predictor.usage,
      summary: this.learns && !this.trained ? undefined : summarise(counts, this.failuresByCause),
      learning: this.trained?.summaries,
      alerts: [
        ...(this.trained?.alerts ?? []),
        ...alertsOf(pipeline.config.alerts, { ...counts, answered: this.answered, backlogAgeMs: 0 }, failuresLocation),
      ],
    };
  }
}
