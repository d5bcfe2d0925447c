// A check is the language model's answer to a coded record, asked without its label. Checks measure the model.

import type { Clock } from "../../base/clock.js";
import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Stop } from "../../base/stop.js";
import type { Learnable } from "../../dataset/training/data.js";
import type { StoredCheck, TrainingStore } from "../../dataset/training/store.js";
import type { Predictor } from "../../extract/predictor.js";
import { roundedLike } from "../../extract/units/rounding.js";
import type { Field, Prediction } from "../../extract/values/types.js";
import type { ModelCheck } from "../calibration/calibration.js";
import { MOST_QUESTIONS, questionsFor } from "../calibration/routing.js";
import { comparable, shapeOf } from "../labels/read.js";
import type { TrainedModel } from "../learners/trained-model.js";
import type { HeldOut } from "../learners/types.js";
import { groupBy, hashed } from "../learners/values.js";
import type { Examples } from "./examples.js";

/** How long a paid answer may wait to be stored. */
const SAVE_WITHIN_MS = 1000;
/** Checks of texts that are not coded at present are kept in case they come back, up to this many in all. */
const MOST_KEPT = 10 * MOST_QUESTIONS;

/** By property name. */
export type ModelChecks = Record<string, StoredCheck[]>;

/** It writes nothing, and it is a miss: a model that often fails must not be asked in the learner's place. */
export const FAILED = { value: null, hasEvidence: false, right: false };

export async function storedChecks(store: TrainingStore, learnables: Learnable[]): Promise<ModelChecks> {
  const read = async ({ rule, field }: Learnable): Promise<[string, StoredCheck[]]> => [
    rule.name,
    (await store.checks(rule.definition)).map((check) => withoutText(check, field)),
  ];
  return Object.fromEntries(await Promise.all(learnables.map(read)));
}

/** The coded records that the model has yet to be asked about, each with its fields. */
export function openChecks(
  learnables: Learnable[],
  trained: TrainedModel,
  checks: ModelChecks,
): { id: string; textHash: string; fields: Field[] }[] {
  const open = learnables.flatMap(({ field }) => {
    const heldOut = trained.properties.get(field.name)?.heldOut() ?? [];
    const known = lookUp(checks, field.name) ?? [];
    const asked = new Set(known.map(({ text }) => text));
    const lacking = Math.max(0, MOST_QUESTIONS - usableChecks(known, heldOut, field).length);
    const unasked = questionsFor(heldOut).filter(({ textHash }) => !asked.has(textHash));
    return unasked.slice(0, lacking).map(({ id, textHash }) => ({ id, textHash, field }));
  });
  return [...groupBy(open, ({ textHash }) => textHash)].map(([textHash, alike]) => ({
    id: alike[0]?.id as string,
    textHash,
    fields: alike.map(({ field }) => field),
  }));
}

/** Adds the answers to `checks`, and stores them as they come. Throws the cause if the run stops first. */
export async function askChecks(
  model: Predictor,
  questions: { text: string; textHash: string; fields: Field[] }[],
  { learnables, examples, checks }: { learnables: Learnable[]; examples: Examples; checks: ModelChecks },
  { store, clock, stop, onAnswer }: { store: TrainingStore; clock: Clock; stop: Stop; onAnswer(): void },
): Promise<void> {
  const unsaved = new Set<string>();
  let saving: Promise<unknown> = Promise.resolve();
  let cancelTimer: (() => void) | undefined;

  function save(): void {
    cancelTimer?.();
    cancelTimer = undefined;
    for (const { rule } of learnables.filter(({ rule }) => unsaved.delete(rule.name))) {
      const own = lookUp(checks, rule.name)?.slice(-MOST_KEPT) ?? [];
      saving = saving.then(() => store.saveChecks(rule.definition, own)).catch(stop.request);
    }
  }

  async function ask({ text, textHash, fields }: (typeof questions)[number]): Promise<void> {
    const similar = await examples.similar(fields, text, { templateOf: text });
    const predictions = await model.predict({ inputs: [{ name: "", text }], fields, similar });
    for (const field of fields) {
      const check = checkOf(lookUp(predictions, field.name), field);
      if (!check) continue;
      lookUp(checks, field.name)?.push(withoutText({ text: textHash, ...check }, field));
      unsaved.add(field.name);
    }
    cancelTimer ??= clock.after(SAVE_WITHIN_MS, save);
    onAnswer();
  }

  await Promise.all(questions.map((question) => ask(question).catch(stop.request)));
  save();
  await saving;
  if (stop.isRequested) throw stop.cause;
}

/** The checks of texts that are still coded. They are judged by the labels as they are now. */
export function usableChecks(checks: StoredCheck[], heldOut: HeldOut[], field: Field): ModelCheck[] {
  const answers = new Map(checks.map(({ text, answer }) => [text, answer]));
  return heldOut.flatMap(({ id, textHash, independent, label }) => {
    if (!independent || !answers.has(textHash)) return [];
    const answer = answers.get(textHash) ?? FAILED;
    return [{ id, ...answer, value: roundedLike(label as Json, answer.value as Json, field) }];
  });
}

/** What is measured of the model's answer. Undefined where it gave none, through no fault of its own. */
export function checkOf(said: Prediction | undefined, field: Field): Pick<StoredCheck, "answer"> | undefined {
  if (!said) return undefined;
  if ("fault" in said) return said.isExcused ? undefined : {};
  return { answer: { value: comparable(said.value, field), hasEvidence: said.evidence !== undefined } };
}

function withoutText({ text, answer }: StoredCheck, field: Field): StoredCheck {
  return { text, ...(answer && { answer: { ...answer, value: hashed(shapeOf(field), answer.value) as Json } }) };
}
