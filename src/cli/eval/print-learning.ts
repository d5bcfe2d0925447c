import type { LearningScore } from "../../eval/scoring/learning.js";
import type { ScoredProperty } from "../../eval/scoring/scorecard.js";
import { describeCodedBasis, MOST_QUESTIONS } from "../../learn/index.js";
import { counted, formatNumber, formatShare } from "../terminal/format.js";
import { table } from "../terminal/table.js";
import { figure, formatItems, shortened } from "./cells.js";

/** What a property that learns adds to the report. `name` is what the tables call it. */
export function learningTables(name: string, score: ScoredProperty, width: number): string {
  const { learning } = score;
  if (!learning) return "";
  return [
    `${name} learns from ${counted(learning.taught.labels, "coded record")}. Each is scored as if its text were new.\n` +
      `These figures are measured ${describeCodedBasis(learning.isAudited)}.`,
    answerers(score, learning, width),
    remarks(learning),
    written(learning, width),
    confusions(learning, width),
    doubts(learning, width),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function answerers(whole: ScoredProperty, learning: LearningScore, width: number): string {
  const { learner, model, half, quarter, shareAsked } = learning;
  const parts = {
    [`Both, asking the model about ${formatShare(shareAsked)}`]: learner && model && whole,
    "The model, shown similar records": model,
    "The learner": learner,
    "The learner, with half the labels": half,
    "The learner, with a quarter": quarter,
  };
  const rows = Object.entries(parts).flatMap(([who, part]) =>
    part ? [[who, formatShare(part.exact), figure(part.f1)]] : [],
  );
  return table(["Answered by", "Right", "F1"], rows, width);
}

function remarks({ sameText, modelChecks, taught }: LearningScore): string {
  const inRun = Math.min(MOST_QUESTIONS, taught.texts);
  return [
    sameText.records > 0 &&
      `A run also matches equal texts, and texts that differ only in numbers. That would be right for ${formatShare(sameText.right / sameText.records)} ` +
        `of the ${formatNumber(sameText.records)} records that have a match.`,
    modelChecks !== undefined &&
      modelChecks < inRun * 0.9 &&
      `The model was measured on ${counted(modelChecks, "record")}. A run takes up to ${inRun}, and may write more values.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function written({ written, minAccuracy: own }: LearningScore, width: number): string {
  const rows = written.map(({ minAccuracy, share, right }) => [
    `${minAccuracy}${minAccuracy === own ? " (yours)" : ""}`,
    formatShare(share),
    formatShare(right),
  ]);
  return table(["minAccuracy", "Written", "Of those, right"], rows, width);
}

function confusions({ confusions }: LearningScore, width: number): string {
  const rows = confusions.map(({ label, answer, records }) => [
    ...[label, answer].map(formatItems),
    formatNumber(records),
  ]);
  return rows.length > 0 ? table(["Most confused: coded as", "Answered as", "Records"], rows, width) : "";
}

function doubts({ doubts, doubtCount }: LearningScore, width: number): string {
  const rows = doubts.map(({ id, text, label, suggestion, confidence }) => [
    `${id}: ${shortened(text)}`,
    ...[label, suggestion].map(formatItems),
    formatShare(confidence),
  ]);
  const title = `Labels that look wrong (${rows.length} of ${formatNumber(doubtCount)})`;
  return rows.length > 0 ? table([title, "Coded as", "Others suggest", "Sure"], rows, width) : "";
}
