import { lookUp, signatureOf } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Stop } from "../../base/stop.js";
import type { Predictor } from "../../extract/predictor.js";
import { roundedLike } from "../../extract/units/rounding.js";
import type { Field, Prediction } from "../../extract/values/types.js";
import { type HeldOut, MOST_QUESTIONS, type ModelCheck, questionsFor, type TrainedModel, textKey } from "../index.js";
import { comparable, type Learnable } from "../labels/read.js";
import { similarRecords } from "./examples.js";

/** The model's answer to a coded text, which is known by its signature. `answer` is absent where it failed. */
export type StoredCheck = { text: string; answer?: { value: Json; hasEvidence: boolean } };

/** By property name. They are paid for, and hold for as long as the property's definition does. */
export type ModelChecks = Record<string, StoredCheck[]>;

/** It writes nothing, and it is a miss: a model that often fails must not be asked in the learner's place. */
export const FAILED = { value: null, hasEvidence: false, right: false };

const signature = (text: string): string => signatureOf(textKey(text));

/**
 * Asks the model about coded records without showing it their labels, until each property has its checks. Gives them
 * with the `earlier` ones. After a stop they are incomplete: store them, and measure again.
 */
export async function measureModel(
  model: Predictor,
  learnables: Learnable[],
  learned: TrainedModel,
  earlier: ModelChecks,
  stop: Stop,
  onAnswer?: (soFar: ModelChecks, total: number) => void,
): Promise<ModelChecks> {
  const checks = new Map(learnables.map(({ field }) => [field, [...(lookUp(earlier, field.name) ?? [])]]));
  const questions = new Map<string, Field[]>();
  for (const [field, known] of checks) {
    const heldOut = learned.properties.get(field.name)?.heldOut() ?? [];
    for (const { text } of stillToAsk(heldOut, known)) questions.set(text, [...(questions.get(text) ?? []), field]);
  }

  const soFar = Object.fromEntries([...checks].map(([{ name }, own]) => [name, own]));
  async function ask([text, fields]: [string, Field[]]): Promise<void> {
    const similar = similarRecords(learned, fields, text, { text });
    const predictions = await model.predict({ inputs: [{ name: "", text }], fields, similar });
    for (const field of fields) {
      const check = checkOf(lookUp(predictions, field.name), field);
      if (check) checks.get(field)?.push({ text: signature(text), ...check });
    }
    onAnswer?.(soFar, questions.size);
  }
  await Promise.all([...questions].map((question) => ask(question).catch(stop.request)));
  return soFar;
}

export function stillToAsk(heldOut: HeldOut[], known: StoredCheck[]): HeldOut[] {
  const asked = new Set(known.map(({ text }) => text));
  const open = questionsFor(heldOut).filter(({ text }) => !asked.has(signature(text)));
  return open.slice(0, Math.max(0, MOST_QUESTIONS - known.length));
}

/** The checks of texts that are still coded. They are judged by the labels as they are now. */
export function usableChecks(checks: StoredCheck[], heldOut: HeldOut[], field: Field): ModelCheck[] {
  const answers = new Map(checks.map(({ text, answer }) => [text, answer]));
  if (answers.size === 0) return [];
  return heldOut.flatMap(({ id, text, independent, label }) => {
    const key = independent && signature(text);
    if (!key || !answers.has(key)) return [];
    const answer = answers.get(key) ?? FAILED;
    return [{ id, ...answer, value: roundedLike(label as Json, answer.value as Json, field) }];
  });
}

/** What is measured of the model's answer. Undefined where it gave none, through no fault of its own. */
export function checkOf(said: Prediction | undefined, field: Field): Pick<StoredCheck, "answer"> | undefined {
  if (!said) return undefined;
  if ("fault" in said) return said.isExcused ? undefined : {};
  return { answer: { value: comparable(said.value, field), hasEvidence: said.evidence !== undefined } };
}
