import { lookUp, stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { Rule } from "../../extract/merge/types.js";
import type { Predictor } from "../../extract/predictor.js";
import { recordText } from "../../extract/prompt/build.js";
import { coerce } from "../../extract/values/coerce.js";
import { learnedBy, sourceOf } from "../../extract/values/source.js";
import { findQuote } from "../../extract/values/spans.js";
import type {
  Evidence,
  Field,
  Guidance,
  Input,
  Prediction,
  Predictions,
  Question,
} from "../../extract/values/types.js";
import type { Usage } from "../../models/model.js";
import { type Knowledge, thresholdOf } from "../calibration/properties.js";
import {
  type Answer,
  type Calibration,
  decide,
  needsModel,
  type PropertyModel,
  passes,
  type Threshold,
} from "../index.js";
import { comparable } from "../labels/read.js";
import { similarRecords } from "./examples.js";

const LONGEST_QUOTE = 300;

/** What is known of one property. */
interface Skill {
  property: PropertyModel;
  calibration: Calibration;
  threshold?: Threshold;
}

/** One field of one record, with what was learned about its text. */
type Guess = { field: Field; skill?: Skill; answer?: Answer };

/** Answers from what was learned, asks the model where that is measured to help, and holds what it cannot vouch for. */
export class LearningPredictor implements Predictor {
  private readonly skills = new Map<string, Skill>();

  constructor(
    private readonly model: Predictor,
    private readonly knowledge: Knowledge,
    private readonly plan: { rules: Rule[]; guidance: Guidance },
    private readonly hasModel: boolean,
  ) {
    for (const rule of plan.rules) {
      const property = knowledge.learned.properties.get(rule.name);
      const calibration = lookUp(knowledge.calibrations, rule.name);
      const threshold = thresholdOf(rule, knowledge.calibrations);
      if (rule.learning && property && calibration) this.skills.set(rule.name, { property, calibration, threshold });
    }
  }

  get capacity(): number {
    return this.model.capacity;
  }

  get askedCount(): number {
    return this.model.askedCount;
  }

  get usage(): Usage {
    return this.model.usage;
  }

  async predict(question: Question): Promise<Predictions> {
    const text = recordText(question.inputs, this.plan.guidance);
    const guesses = question.fields.map((field) => this.guess(field, text));
    const learned = new Map<Guess, Prediction>();
    for (const guess of guesses.filter((each) => !this.isForModel(each))) {
      const own = await this.validated(guess, question.inputs, text);
      const isRejected = "fault" in own && own.fault.cause === "validate_rejected";
      if (!(isRejected && this.hasModel)) learned.set(guess, own);
    }
    const open = guesses.filter((guess) => !learned.has(guess));
    const forModel = this.questionFor(question, open, text);
    const fromModel = forModel ? await this.model.predict(forModel) : {};
    return Object.fromEntries(
      guesses.flatMap((guess) => {
        const prediction = learned.get(guess) ?? this.weighed(guess, lookUp(fromModel, guess.field.name));
        return prediction ? [[guess.field.name, prediction]] : [];
      }),
    );
  }

  /** What the model would be asked about a record, if anything. It costs no call. */
  modelQuestion(question: Question): Question | undefined {
    const text = recordText(question.inputs, this.plan.guidance);
    const open = question.fields.map((field) => this.guess(field, text)).filter((guess) => this.isForModel(guess));
    return this.questionFor(question, open, text);
  }

  /** What an earlier answer comes to by what is known now. It costs no call, so the model's word stands where it would be asked. */
  async reconsider(
    inputs: Input[],
    field: Field,
    earlier: Exclude<Prediction, { fault: unknown }>,
  ): Promise<typeof earlier> {
    const text = recordText(inputs, this.plan.guidance);
    const guess = this.guess(field, text);
    const standsByModel = sourceOf(earlier.by) === "model" && this.isForModel(guess);
    const now = standsByModel
      ? this.weighed(guess, earlier)
      : guess.answer && (await this.validated(guess, inputs, text));
    if (now && "value" in now) return now;
    return { ...earlier, ...(guess.skill && sureness(guess.skill, earlier.value, 0)) };
  }

  private guess(field: Field, text: string): Guess {
    const skill = this.skills.get(field.name);
    return { field, skill, answer: skill?.property.answer(text) };
  }

  private isForModel({ skill, answer }: Guess): boolean {
    return !skill || !answer || (this.hasModel && needsModel(skill.calibration, answer));
  }

  private questionFor(question: Question, guesses: Guess[], text: string): Question | undefined {
    const fields = guesses.map(({ field }) => field);
    if (fields.length === 0) return undefined;
    return { ...question, fields, similar: similarRecords(this.knowledge.learned, fields, text) };
  }

  private weighed(guess: Guess, said: Prediction | undefined): Prediction | undefined {
    const { field, skill, answer } = guess;
    if (!skill || !said || "fault" in said) return said;
    if (!this.isForModel(guess)) return { ...said, ...unmeasured(skill, said.value) };
    const model = { value: comparable(said.value, field), hasEvidence: said.evidence !== undefined };
    return { ...said, ...sureness(skill, said.value, decide(skill.calibration, answer, model)?.confidence) };
  }

  /** The learned value, once the program's rules have seen it. */
  private async validated(guess: Guess, inputs: Input[], text: string): Promise<Prediction> {
    const { field, skill } = guess as Required<Guess>;
    const { validate } = this.plan.guidance;
    const own = this.learnedFrom(guess, inputs, text);
    if (!validate || "fault" in own) return own;
    const result = await validate(own, { field, inputs, source: "learned" });
    if ("fault" in result) return result;
    const isSame = stableJson(comparable(result.value, field)) === stableJson(comparable(own.value, field));
    return isSame ? { ...own, ...result } : { ...result, by: own.by, ...unmeasured(skill, result.value) };
  }

  private learnedFrom(guess: Guess, inputs: Input[], text: string): Prediction {
    const { field, skill, answer } = guess as Required<Guess>;
    const { guidance } = this.plan;
    const checked = coerce(answer.value, field, guidance);
    if ("fault" in checked) return checked;
    const { value } = checked;
    const evidence = itemsOf(value).flatMap((item) => evidenceFor(item, guess as Required<Guess>, inputs, text));
    const lacksQuote = itemsOf(value).some((item) => !evidence.some((own) => own.value === item));
    if (guidance.evidence === "require" && lacksQuote) {
      return { fault: { cause: "no_evidence", message: "No word of the text speaks for the learned value." } };
    }
    const confidence = decide(skill.calibration, answer)?.confidence;
    return { value, by: learnedBy(answer.source), evidence, ...sureness(skill, value, confidence) };
  }
}

/** "No value" writes nothing, so there is nothing to hold. */
function sureness({ threshold }: Skill, value: Json, confidence?: number): { confidence?: number; isHeld?: true } {
  const isHeld = threshold !== undefined && !isEmpty(value) && !passes(threshold, confidence);
  return { confidence, ...(isHeld && { isHeld }) };
}

/** What takes the place of a learned value that `validate` mended or rejected was never measured, so nothing vouches for it. */
function unmeasured(skill: Skill, value: Json): ReturnType<typeof sureness> {
  return sureness(skill, value, skill.threshold && 0);
}

/** The words that weighed most, or the tagged span. Where people coded this very text, it is its own evidence. */
function evidenceFor(item: Json, { field, skill, answer }: Required<Guess>, inputs: Input[], text: string): Evidence[] {
  const words = skill.property.reasons(text, field.type.list ? [item] : item).evidence;
  const spans = words.flatMap((quote) => findQuote(quote, inputs) ?? []);
  const [first] = inputs;
  if (spans.length === 0 && answer.source === "sameText" && first) {
    const quote = first.text.slice(0, LONGEST_QUOTE).replace(/[\ud800-\udbff]$/, "");
    spans.push({ quote, input: first.name, start: 0, end: quote.length });
  }
  return spans.map((span) => ({ value: item, ...span }));
}
