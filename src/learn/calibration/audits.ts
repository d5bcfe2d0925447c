import { textKey } from "../learners/text.js";
import { groupBy } from "../learners/values.js";
import { sum, tallyOf } from "./bounds.js";
import type { Calibration } from "./calibration.js";
import type { Choice } from "./decision.js";
import { countRight, type Level } from "./levels.js";

/** Anything but a blind guess. */
export const ANY_CONFIDENCE = 0.0001;

/** A person's verdict on a value that was drawn at random, held or written. */
export interface Audit {
  /** As it was stored with the value. */
  confidence: number | undefined;
  right: boolean;
  source?: Choice["source"];
  /** Given this, audits of one text count once. */
  text?: string;
}

/** Adds all the audits that came later to a calibration as `calibrate` gave it. */
export function withAudits(calibration: Calibration, all: readonly Audit[]): Calibration {
  const byText = groupBy(all.entries(), ([at, { text }]) => (text === undefined ? `#${at}` : `:${textKey(text)}`));
  const audits = [...byText.values()].map(([first]) => first?.[1] as Audit);
  // With no labels to draw curves from, confidence tells no answer from another, and all stand or fall together.
  const isFlat = Object.keys(calibration.curves).length === 0;
  const scored = isFlat ? audits.map((audit) => ({ ...audit, confidence: ANY_CONFIDENCE })) : audits;
  const levels = reachingDownTo(calibration.levels, scored).map((level) => {
    const passing = scored.filter(({ confidence = 0 }) => confidence >= level.confidence);
    const unseen = passing.filter(({ source }) => source !== "sameText");
    return { ...level, audits: { mix: countRight(passing), unseen: countRight(unseen) } };
  });
  const unscored = tallyOf(audits.filter(({ confidence }) => isFlat || confidence === undefined));
  const overall = sum(calibration.overall, tallyOf(audits));
  return { ...calibration, levels, overall, unscored: sum(calibration.unscored, unscored) };
}

function reachingDownTo(levels: Level[], audits: readonly Audit[]): Level[] {
  const lowest = audits.reduce((least, { confidence }) => Math.min(least, confidence || Infinity), Infinity);
  const last = levels.at(-1) ?? {
    confidence: Infinity,
    mix: countRight([]),
    unseen: countRight([]),
    share: 1,
    shareRight: 1,
  };
  return lowest < last.confidence ? [...levels, { ...last, confidence: lowest }] : levels;
}
