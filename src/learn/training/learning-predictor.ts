import { extended, lookUp, stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { Rule } from "../../extract/merge/types.js";
import type { Predictor } from "../../extract/predictor.js";
import { recordText } from "../../extract/prompt/build.js";
import { coerce } from "../../extract/values/coerce.js";
import { learnedBy, sourceOf } from "../../extract/values/source.js";
import { findQuote } from "../../extract/values/spans.js";
import type {
  EarlierAnswer,
  Evidence,
  Field,
  Guidance,
  Input,
  Prediction,
  Predictions,
  Question,
} from "../../extract/values/types.js";
import { noUsage } from "../../models/limits/usage.js";
import type { Usage } from "../../models/model.js";
import type { Calibration } from "../calibration/calibration.js";
import { decide, needsModel } from "../calibration/decision.js";
import { type Calibrations, thresholdOf } from "../calibration/properties.js";
import { passes, type Threshold } from "../calibration/threshold.js";
import { comparable } from "../labels/read.js";
import type { PropertyModel, TrainedModel } from "../learners/trained-model.js";
import type { Answer } from "../learners/types.js";
import type { Examples } from "./examples.js";

const LONGEST_QUOTE = 300;

/** A trained model, with its measured accuracy and the texts of its examples. */
export interface CalibratedModel {
  trained: TrainedModel;
  calibrations: Calibrations;
  examples: Examples;
}

interface CalibratedProperty {
  property: PropertyModel;
  calibration: Calibration;
  threshold?: Threshold;
}

/** One field of one record, with the learner's answer. */
type Guess = { field: Field; learner?: CalibratedProperty; answer?: Answer; learned?: Prediction };

/** Answers with the learners, asks the language model where that is measured to help, and holds what misses the threshold. */
export class LearningPredictor implements Predictor {
  private readonly properties = new Map<string, CalibratedProperty>();

  constructor(
    private readonly model: Predictor | undefined,
    private readonly calibrated: CalibratedModel,
    private readonly plan: { rules: Rule[]; guidance: Guidance },
  ) {
    for (const rule of plan.rules) {
      const property = calibrated.trained.properties.get(rule.name);
      const calibration = lookUp(calibrated.calibrations, rule.name);
      const threshold = thresholdOf(rule, calibrated.calibrations);
      if (rule.learning && property && calibration)
        this.properties.set(rule.name, { property, calibration, threshold });
    }
  }

  get capacity(): number {
    return this.model?.capacity ?? 1;
  }

  get askedCount(): number {
    return this.model?.askedCount ?? 0;
  }

  get usage(): Usage {
    return this.model?.usage ?? noUsage();
  }

  async predict({ earlier, ...question }: Question): Promise<Predictions> {
    const { inputs } = question;
    const text = recordText(inputs, this.plan.guidance);
    const guesses = question.fields.map((field) => this.guess(field, text));
    // Before any await, while the learners still have this text's features and not another record's.
    for (const guess of guesses) if (!this.isForModel(guess)) guess.learned = this.learnedFrom(guess, inputs, text);
    const settled = new Map<Guess, Prediction>();
    for (const guess of guesses) {
      const stored = lookUp(earlier, guess.field.name);
      if (stored) settled.set(guess, await this.rejudged(guess, stored, inputs, text));
      if (stored || this.isForModel(guess)) continue;
      const own = await this.validated(guess, inputs, text);
      const isRejected = "fault" in own && own.fault.cause === "validate_rejected";
      if (!(isRejected && this.model)) settled.set(guess, own);
    }
    const fields = guesses.filter((guess) => !settled.has(guess)).map(({ field }) => field);
    const fromModel = fields.length > 0 ? await this.askModel({ ...question, fields }, text) : {};
    return Object.fromEntries(
      guesses.flatMap((guess) => {
        const prediction = settled.get(guess) ?? this.weighed(guess, lookUp(fromModel, guess.field.name));
        return prediction ? [[guess.field.name, prediction]] : [];
      }),
    );
  }

  private async askModel(question: Question, text: string): Promise<Predictions> {
    if (!this.model) return {};
    return this.model.predict({ ...question, similar: await this.calibrated.examples.similar(question.fields, text) });
  }

  /** The learner answers anew. Where the model would be asked, its stored answer gets a new confidence instead. */
  private async rejudged(guess: Guess, earlier: EarlierAnswer, inputs: Input[], text: string): Promise<Prediction> {
    const isModels = sourceOf(earlier.by) === "model" && this.isForModel(guess);
    const now = isModels ? this.weighed(guess, earlier) : guess.answer && (await this.validated(guess, inputs, text));
    if (now && "value" in now) return now;
    return { ...earlier, ...(guess.learner && confidenceAndHold(guess.learner, earlier.value, 0)) };
  }

  private guess(field: Field, text: string): Guess {
    const learner = this.properties.get(field.name);
    return { field, learner, answer: learner?.property.answer(text) };
  }

  private isForModel({ learner, answer }: Guess): boolean {
    return !learner || !answer || (this.model !== undefined && needsModel(learner.calibration, answer));
  }

  private weighed(guess: Guess, said: Prediction | undefined): Prediction | undefined {
    const { field, learner, answer } = guess;
    if (!learner || !said || "fault" in said) return said;
    if (!this.isForModel(guess)) return { ...said, ...unmeasured(learner, said.value) };
    const model = { value: comparable(said.value, field), hasEvidence: said.evidence !== undefined };
    return {
      ...said,
      ...confidenceAndHold(learner, said.value, decide(learner.calibration, answer, model)?.confidence),
    };
  }

  /** The learned value, once the program's rules have seen it. */
  private async validated(guess: Guess, inputs: Input[], text: string): Promise<Prediction> {
    const { field, learner } = guess as Required<Guess>;
    const { validate } = this.plan.guidance;
    const own = guess.learned ?? this.learnedFrom(guess, inputs, text);
    if (!validate || "fault" in own) return own;
    const result = await validate(own, { field, inputs, source: "learned" });
    if ("fault" in result) return result;
    const isSame = stableJson(comparable(result.value, field)) === stableJson(comparable(own.value, field));
    return isSame ? { ...own, ...result } : { ...result, by: own.by, ...unmeasured(learner, result.value) };
  }

  private learnedFrom(guess: Guess, inputs: Input[], text: string): Prediction {
    const { field, learner, answer } = guess as Required<Guess>;
    const { guidance } = this.plan;
    const checked = coerce(answer.value, field, extended(guidance, { isLabel: true }));
    if ("fault" in checked) return checked;
    const { value } = checked;
    const evidence = itemsOf(value).flatMap((item) => evidenceFor(item, guess as Required<Guess>, inputs, text));
    const lacksQuote = itemsOf(value).some((item) => !evidence.some((own) => own.value === item));
    if (guidance.evidence === "require" && lacksQuote) {
      return { fault: { cause: "no_evidence", message: "No word of the text speaks for the learned value." } };
    }
    const confidence = decide(learner.calibration, answer)?.confidence;
    return { value, by: learnedBy(answer.source), evidence, ...confidenceAndHold(learner, value, confidence) };
  }
}

/** "No value" writes nothing, so there is nothing to hold. An abstention is held, so that the next training answers anew. */
function confidenceAndHold(
  { threshold }: CalibratedProperty,
  value: Json,
  confidence?: number,
): { confidence?: number; isHeld?: true } {
  const isHeld = isEmpty(value) ? confidence === 0 : threshold !== undefined && !passes(threshold, confidence);
  return { confidence, ...(isHeld && { isHeld }) };
}

/** What takes the place of a learned value that `validate` mended or rejected was never measured, so it passes no threshold. */
function unmeasured(learner: CalibratedProperty, value: Json): ReturnType<typeof confidenceAndHold> {
  return confidenceAndHold(learner, value, learner.threshold && 0);
}

/** The words that weighed most, or the tagged span. Where people coded this very text, it is its own evidence. */
function evidenceFor(
  item: Json,
  { field, learner, answer }: Required<Guess>,
  inputs: Input[],
  text: string,
): Evidence[] {
  const words = learner.property.reasons(text, field.type.list ? [item] : item).evidence;
  const spans = words.flatMap((quote) => findQuote(quote, inputs) ?? []);
  const [first] = inputs;
  if (spans.length === 0 && answer.source === "sameText" && first) {
    const quote = first.text.slice(0, LONGEST_QUOTE).replace(/[\ud800-\udbff]$/, "");
    spans.push({ quote, input: first.name, start: 0, end: quote.length });
  }
  return spans.map((span) => ({ value: item, ...span }));
}
