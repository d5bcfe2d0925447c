import type { Listing, Measurements, ReportRecord, ReportValue } from "../dataset/listing.js";
import { isEmpty } from "../extract/merge/compare.js";
import { recordText } from "../extract/prompt/build.js";
import { auditChances } from "../learn/calibration/reviews.js";
import { isClassifier, type Prediction, predictionsFor } from "../learn/estimates/terms.js";
import { describeMeasure, type PropertyModel } from "../learn/index.js";
import type { Answer } from "../learn/learners/types.js";
import type { Trust } from "./page-data.js";

/** What one property's totals are estimated from. */
export type Estimation = Trust & { predictions?: Map<ReportValue, Prediction> };

/** In the order of the listing's properties. */
export async function estimationsOf(
  listing: Listing,
  measurements: Measurements,
  records: ReportRecord[],
): Promise<Estimation[]> {
  const { rules, guidance, decisions, trained } = measurements;
  const model = await trained?.trainedModel();
  const withText = records.filter(({ inputs = [] }) => inputs.length > 0);
  const texts = withText.map(({ inputs = [] }) => recordText(inputs, guidance));
  const learners = rules.map(({ name }) => model?.properties.get(name));
  const answersTo = answering(learners);
  return rules.map((rule, place) => {
    const values = withText.map(({ properties }) => properties[place] as ReportValue);
    const facts = values.map(({ after, suggestion = null, source, decision }, row) => ({
      text: texts[row] as string,
      value: isEmpty(after) ? suggestion : after,
      source,
      decision,
    }));
    const looksDifferent = trained?.looksDifferent(rule.name) === true;
    const evidence = {
      learner: learners[place],
      answer: (text: string) => answersTo(text)[place],
      chances: auditChances(decisions, rule),
      looksDifferent,
    };
    // A link's answers are tags and its values are nodes, so the two cannot be compared here.
    const { basis, predictions } = (!rule.lookup && predictionsFor(facts, evidence)) || {};
    const summary = trained?.summaries.find(({ property }) => property === rule.name);
    return {
      ...{ property: listing.properties[place]?.name ?? rule.target, basis, looksDifferent },
      isCaseSensitive: Boolean(rule.lookup || rule.field.choices),
      accuracy: summary?.accuracy ? describeMeasure(summary) : undefined,
      predictions: predictions && new Map(predictions.map((one, row) => [values[row] as ReportValue, one])),
    };
  });
}

/** All the learners answer a text together, as they share the work of reading it. */
function answering(learners: (PropertyModel | undefined)[]): (text: string) => (Answer | undefined)[] {
  const answers = new Map<string, (Answer | undefined)[]>();
  return (text) => {
    const own = answers.get(text) ?? learners.map((one) => (isClassifier(one) ? one?.answer(text) : undefined));
    answers.set(text, own);
    return own;
  };
}
