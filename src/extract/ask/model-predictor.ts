import { hash } from "node:crypto";
import type { Clock } from "../../base/clock.js";
import { extended } from "../../base/data.js";
import { Stopped } from "../../base/errors.js";
import type { Stop } from "../../base/stop.js";
import type { ModelGateway } from "../../models/gateway.js";
import type { Usage } from "../../models/model.js";
import type { UnitCatalogue } from "../units/catalogue.js";
import { hasUnit } from "../values/parts.js";
import type { Field, Guidance, Predictions, Question } from "../values/types.js";
import { type Classified, OutageWatch } from "./outage.js";
import { Packer } from "./packer.js";

/** Remembered answers, in characters of JSON. Past this, a repeated text may be asked about again. */
const MEMORY_CHARACTERS = 24_000_000;

interface Parts {
  gateway: ModelGateway;
  guidance: Guidance;
  recordsPerPrompt: number;
  modelName: string;
  clock: Clock;
  stop: Stop;
  failuresHint?: string;
  asksEachTextOnce?: boolean;
  readUnits?: () => Promise<UnitCatalogue>;
}

/** The language model as a Predictor. It is asked once for each text and set of fields. */
export class ModelPredictor {
  readonly capacity: number;
  /** Records that the model has answered or failed on. */
  askedCount = 0;
  private readonly packer: Packer;
  private readonly outages: OutageWatch;
  private readonly fieldLists = new Map<string, Field[]>();
  private readonly underWay = new Map<string, Promise<Classified>>();
  private readonly remembered = new Map<string, string>();
  private rememberedCharacters = 0;
  private units?: Promise<UnitCatalogue>;

  constructor(private readonly parts: Parts) {
    const { gateway, guidance, recordsPerPrompt, clock, stop } = parts;
    this.capacity = gateway.maxConcurrency * recordsPerPrompt;
    this.packer = new Packer(gateway, guidance, recordsPerPrompt, clock);
    this.outages = new OutageWatch(stop.request, parts.failuresHint);
    stop.signal.addEventListener("abort", () => gateway.close(stop.signal.reason));
  }

  get usage(): Usage {
    return this.parts.gateway.usage;
  }

  async predict(question: Question): Promise<Predictions> {
    const { gateway, modelName, stop } = this.parts;
    const { result, isExcused } = await (this.parts.asksEachTextOnce ? this.askModel(question) : this.ask(question));
    const answered = Object.entries(result);
    // Some request of the record was refused, and the gateway knows why.
    if (answered.length < question.fields.length) {
      stop.request(gateway.stopCause ?? new Stopped("time_budget", "the time budget is spent"));
    }
    return Object.fromEntries(
      answered.map(([name, own]) => [name, "fault" in own ? { ...own, isExcused } : extended(own, { by: modelName })]),
    );
  }

  private async ask(question: Question): Promise<Classified> {
    const { inputs, fields } = question;
    const names = fields.map(({ name }) => name).join();
    const key = hash("sha256", names + JSON.stringify(inputs, ["name", "text"]), "binary").slice(0, 12);
    const remembered = this.remembered.get(key);
    if (remembered) return { result: JSON.parse(remembered), isExcused: false };
    const shared = this.underWay.get(key);
    if (shared) return shared;

    const asked = this.askModel(question);
    this.underWay.set(key, asked);
    try {
      const outcome = await asked;
      if (!outcome.isExcused) this.remember(key, JSON.stringify(outcome.result));
      return outcome;
    } finally {
      this.underWay.delete(key);
    }
  }

  private async askModel(question: Question): Promise<Classified> {
    const { guidance, readUnits } = this.parts;
    if (readUnits && !guidance.units && question.fields.some(hasUnit)) {
      this.units ??= readUnits();
      guidance.units = await this.units;
    }
    const names = question.fields.map(({ name }) => name).join();
    const fields = this.fieldLists.get(names) ?? question.fields;
    this.fieldLists.set(names, fields);
    const outcome = await this.outages.classify(this.packer.ask({ ...question, fields }), question.earlierAttempts);
    this.askedCount++;
    return outcome;
  }

  private remember(key: string, result: string): void {
    if (this.rememberedCharacters > MEMORY_CHARACTERS) return;
    this.remembered.set(key, result);
    this.rememberedCharacters += result.length + 50;
  }
}
