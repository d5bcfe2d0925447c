import { extended } from "../../base/data.js";
import type { HeldOut, Shape } from "../learners/types.js";
import { agree, groupBy, itemsOf } from "../learners/values.js";
import type { Audit, Verdict } from "./audit-proof.js";
import { type RightCount, tallyOf } from "./bounds.js";
import { curveOf } from "./curve.js";
import {
  type Choice,
  decide,
  type Judge,
  learnedSignal,
  type ModelAnswer,
  modelSignal,
  needsModel,
  type Signal,
} from "./decision.js";
import { type Level, levelsOf, type ScoredAnswer } from "./levels.js";
import { scoreToAskBelow } from "./routing.js";
import { type CodedScores, type Scores, scoringOf, spreadOf } from "./shift.js";

/** All that was measured about one property, as plain JSON. */
export interface Calibration extends Judge, Scores {
  /** As `overall`, had no text a coded repeat or template. */
  overallUnseen: RightCount;
  levels: Level[];
  /** The model's values, whatever their confidence. It decides on those stored with no confidence. */
  unscored: RightCount;
  /** The share of records for which the model is asked. */
  shareAsked: number;
  /** There is no model, and the labels are too few to say anything of the learner. Only an audit can. */
  isUnproven?: true;
  audit?: Audit;
  /** Audits of other exports prove nothing of these records, but may show that the coded ones mislead. */
  otherAudits?: Audit["levels"];
  /** By the id of an audit's decision: how the learner that was trained since answers that record. */
  rescored?: Record<string, Verdict>;
}

/** The model's answer to a labelled record, given without that record or its repeats as examples. */
export interface ModelCheck extends ModelAnswer {
  id: string;
  /** By default, whether the value equals the label. */
  right?: boolean;
}

interface Case extends HeldOut {
  model?: ModelAnswer & { right: boolean };
  /** A learner that has not seen a template answers all its texts alike, so only the first is a check of that. */
  isFirstOfTemplate: boolean;
}

/** Without `modelChecks`, there is no model. With `lacksLabels`, the learner is not trusted whatever it scores. */
export function calibrate(
  shape: Shape,
  heldOut: readonly HeldOut[],
  modelChecks?: readonly ModelCheck[],
  lacksLabels = false,
): Calibration {
  const byId = new Map(modelChecks?.map((check) => [check.id, check]));
  const templates = new Set<string>();
  const cases = heldOut.map((own): Case => {
    const model = byId.get(own.id);
    const isFirstOfTemplate = templates.size < templates.add(own.template).size;
    return extended(own, {
      isFirstOfTemplate,
      model: model && { ...model, right: model.right ?? agree(shape, model.value, own.label) },
    });
  });
  const texts = cases.filter(({ independent }) => independent);
  const askBelow = modelChecks ? routeOf(lacksLabels ? [] : texts) : 0;
  const isAsked = ({ learner }: Case): boolean => modelChecks !== undefined && needsModel({ askBelow }, learner);
  const judge = { shape, askBelow, curves: curvesOf(shape, texts, isAsked), overall: tallyOf([]) };
  const checks = checksOf(judge, cases, isAsked);
  return {
    ...judge,
    ...(lacksLabels && !modelChecks && { isUnproven: true }),
    unscored: tallyOf(texts.flatMap(({ model }) => (model && itemsOf(model.value).length > 0 ? model : []))),
    shareAsked:
      cases.length > 0
        ? cases.filter((own) => !matchOf(own, askBelow) && isAsked(own)).length / cases.length
        : Number(!!modelChecks),
    levels: levelsOf(checks),
    overall: tallyOf(checks.filter(({ inMix, independent }) => inMix && independent)),
    overallUnseen: tallyOf(checks.filter(({ unseen, independent }) => unseen && independent)),
    coded: codedScoresOf(judge, cases),
  };
}

function codedScoresOf(judge: Judge, cases: readonly Case[]): CodedScores {
  const unseen = cases.flatMap((own) => (own.isFirstOfTemplate && scoringOf(judge, own.learner, false)) || []);
  return {
    unseen: spreadOf(unseen.map(({ confidence }) => confidence)),
    shareMatched: cases.filter((own) => matchOf(own, 0)).length / cases.length || 0,
  };
}

function routeOf(texts: readonly Case[]): number {
  return scoreToAskBelow(
    texts.flatMap(({ learner, isFirstOfTemplate }) => (isFirstOfTemplate && learner) || []),
    texts.flatMap(({ learner, model }) => (learner && model ? { score: learner.score, right: model.right } : [])),
  );
}

function curvesOf(shape: Shape, texts: readonly Case[], isAsked: (own: Case) => boolean): Calibration["curves"] {
  const signals: (Signal & { right: boolean })[] = [];
  for (const own of texts) {
    const { learner, sameTemplate, sameText, model, isFirstOfTemplate } = own;
    for (const answer of [isFirstOfTemplate && learner, sameTemplate, sameText])
      if (answer) signals.push(extended(learnedSignal(answer), { right: answer.right }));
    if (model && isAsked(own)) signals.push({ ...modelSignal(shape, model, learner), right: model.right });
  }
  return Object.fromEntries([...groupBy(signals, ({ kind }) => kind)].map(([kind, alike]) => [kind, curveOf(alike)]));
}

/** The answer from a case's repeats, or from the other texts of its template unless the model would be asked. */
function matchOf({ sameText, sameTemplate }: Case, askBelow: number): Case["sameText" | "sameTemplate"] {
  return sameText ?? (sameTemplate && sameTemplate.score >= askBelow ? sameTemplate : undefined);
}

/** The final answer to each case as if its template were new, and the answer from its matches where they give one. */
function checksOf(calibration: Judge, cases: readonly Case[], isAsked: (own: Case) => boolean): ScoredAnswer[] {
  const due = cases.filter((own) => own.independent && isAsked(own));
  // Each of the model's answers stands for the records that it was not asked about.
  const modelWeight = due.length / due.filter(({ model }) => model).length;
  return cases.flatMap((own) => {
    const { independent, learner, model, isFirstOfTemplate } = own;
    const match = matchOf(own, calibration.askBelow);
    const checks: ScoredAnswer[] = [];
    const add = (
      decision: Choice | undefined,
      rest: Pick<ScoredAnswer, "right" | "weight" | "unseen" | "inMix"> & { independent?: boolean },
    ): void => {
      const { confidence = 0, value } = decision as Choice;
      checks.push({ confidence, hasValue: itemsOf(value).length > 0, independent, ...rest });
    };
    const unseen = { unseen: true, inMix: !match };
    if (match) add(decide(calibration, match), { right: match.right, weight: 1, unseen: false, inMix: true });
    if (!isAsked(own)) {
      if (learner)
        add(decide(calibration, learner), {
          right: learner.right,
          weight: 1,
          ...unseen,
          independent: isFirstOfTemplate,
        });
    } else if (model && independent) {
      add(decide(calibration, learner, model), { right: model.right, weight: modelWeight, ...unseen });
    }
    return checks;
  });
}
