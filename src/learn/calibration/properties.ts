import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import type { Review } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { describeObstacle, type Learnable, shapeOf } from "../labels/read.js";
import { FEWEST_LABELS } from "../learners/method.js";
import type { TrainedModel } from "../learners/trained-model.js";
import type { Obstacle } from "../learners/types.js";
import { type ModelChecks, usableChecks } from "../training/checks.js";
import { auditAccuracy } from "./audit-proof.js";
import { withAudits } from "./audits.js";
import { describeAccuracy, describeNextStep } from "./basis.js";
import { type Calibration, calibrate } from "./calibration.js";
import { rescore } from "./rescore.js";
import { auditChecksIn } from "./reviews.js";
import { FEWEST_AUDITED, type Threshold, thresholdFor } from "./threshold.js";

/** By property name. Plain JSON, and small beside the trained model. */
export type Calibrations = Record<string, Calibration>;

/** Without `checks` there is no model. */
export function calibrateAll(
  learnables: Learnable[],
  trained: TrainedModel,
  checks: ModelChecks | undefined,
  decisions: Review[],
): Calibrations {
  return Object.fromEntries(
    learnables.map(({ rule, field }) => {
      const property = trained.properties.get(field.name);
      const heldOut = property?.heldOut() ?? [];
      const lacksLabels = property?.obstacle !== undefined || heldOut.length < FEWEST_LABELS;
      const modelChecks = checks && usableChecks(lookUp(checks, field.name) ?? [], heldOut, field);
      const calibration = calibrate(shapeOf(field), heldOut, modelChecks, lacksLabels);
      const drawn = decisions.filter(
        ({ property, audit, taken_back }) => property === rule.name && audit && !taken_back,
      );
      const all = (drawn.length > 0 && trained.properties.get(field.name)?.heldOut({ all: true })) || [];
      const rescored = rescore(calibration, drawn, all, { field, hasModel: checks !== undefined });
      return [field.name, { ...calibration, rescored }];
    }),
  );
}

export function audited(calibrations: Calibrations, decisions: Review[], rules: Rule[]): Calibrations {
  return Object.fromEntries(
    rules.flatMap((rule) => {
      const own = lookUp(calibrations, rule.name);
      return own ? [[rule.name, withAudits(own, auditChecksIn(decisions, rule))]] : [];
    }),
  );
}

/** Undefined for a property without `minAccuracy`, whose every answer is written once its learner has been measured. */
export function thresholdOf({ name, learning }: Rule, calibrations: Calibrations): Threshold | undefined {
  const calibration = lookUp(calibrations, name);
  const threshold = calibration && learning?.minAccuracy ? thresholdFor(calibration, learning.minAccuracy) : undefined;
  const lacking = FEWEST_AUDITED - (calibration?.audit?.decided ?? 0);
  if (!calibration?.isUnproven || lacking <= 0) return threshold;
  return {
    ...{ confidence: null, passesUnscored: false, shareWritten: 0, isUnproven: true },
    ...{ auditFailed: false, isShifted: false, doubtsWritten: false, skipped: calibration.audit?.skipped ?? 0 },
    accuracy: calibration.audit && auditAccuracy(calibration.audit, calibration.audit.overall),
    checksNeeded: Math.max(lacking, threshold?.checksNeeded ?? 0),
  };
}

/** A property that cannot be learned is left to the model. With no model, it is refused. */
export function checkLearnable(
  trained: { properties: ReadonlyMap<string, { obstacle?: Obstacle }> },
  hasModel: boolean,
  log: Log,
): void {
  const problems = [...trained.properties].flatMap(([name, { obstacle }]) =>
    obstacle && !(hasModel && obstacle.reason === "type") ? [describeObstacle(name, obstacle)] : [],
  );
  if (hasModel) for (const problem of problems) log.warn(`${problem} Until then the model answers.`);
  else if (problems.length > 0)
    throw new ExtractorError(`${problems.join(" ")} Or name a model in llm.provider.`, { code: "too_few_labels" });
}

/** Why every value of a property is held, and the remedy. Undefined where some are written. */
export function whyAllHeld({ name, learning }: Rule, threshold: Threshold | undefined): string | undefined {
  if (threshold?.confidence !== null || threshold.passesUnscored) return undefined;
  const held = `Every value of ${name} is held`;
  const goal = `minAccuracy ${learning?.minAccuracy}`;
  if (threshold.isUnproven) {
    return `${held}, as too few records are coded to measure the suggestions. An audit both trains and measures: run "review --audit 200".`;
  }
  if (threshold.accuracy?.basis === "audit") {
    return `${held}: its answers are ${describeAccuracy(threshold.accuracy)}. ${describeNextStep({ ...threshold, minAccuracy: learning?.minAccuracy })}`;
  }
  if (threshold.isShifted) {
    return `${held}: the uncoded records look different from the coded ones, so those cannot prove ${goal}. Audit the uncoded records with "review --audit 200".`;
  }
  return threshold.checksNeeded === null
    ? `${held}: not even the surest answers reach ${goal}. Code more records, use a better model, or lower it.`
    : `${held}: it takes about ${threshold.checksNeeded} more checks to prove ${goal}. Code that many more records, or audit the held values with "review --audit 150".`;
}
