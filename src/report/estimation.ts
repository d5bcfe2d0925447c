import type { Listing, Measurements, ReportRecord, ReportValue } from "../dataset/listing.js";
import { isEmpty } from "../extract/merge/compare.js";
import { recordText } from "../extract/prompt/build.js";
import { auditChances } from "../learn/calibration/reviews.js";
import { isClassifier, predictionsFor, type RecordFacts } from "../learn/estimates/terms.js";
import { describeMeasure, type PropertyModel, type TrainedModel } from "../learn/index.js";
import { textHash } from "../learn/learners/text.js";
import type { Answer } from "../learn/learners/types.js";
import type { PageRow, PageValue, Trust } from "./page-data.js";
import { notePrediction } from "./rows.js";

/** A row of the page, with the little else of its record that the totals need. */
export interface KeptRow extends Pick<ReportRecord, "inputs"> {
  row: PageRow;
  facts: (Pick<RecordFacts, "value" | "source" | "decision"> & Pick<ReportValue, "learned">)[];
}

export function keptRow(row: PageRow, { inputs, properties }: ReportRecord): KeptRow {
  const facts = properties.map(({ after, suggestion = null, source, decision, learned }) => ({
    value: isEmpty(after) ? suggestion : after,
    source,
    decision,
    learned,
  }));
  return { row, inputs, facts };
}

/** Notes in the rows what the totals are estimated from. The result is in the order of the listing's properties. */
export function addPredictions(
  listing: Listing,
  measurements: Measurements,
  model: TrainedModel | undefined,
  kept: KeptRow[],
): Trust[] {
  const { rules, guidance, decisions, trained } = measurements;
  const withText = kept.filter(({ inputs = [] }) => inputs.length > 0);
  const texts = withText.map(({ inputs = [] }) => recordText(inputs, guidance));
  const hashes = texts.map(textHash);
  const learners = rules.map(({ name }) => model?.properties.get(name));
  const answersTo = answering(learners);
  return rules.map((rule, place) => {
    const facts = withText.map(({ facts }, at): RecordFacts => {
      const { value, source, decision, learned } = facts[place] as KeptRow["facts"][number];
      const latest = learned?.policy === trained?.policy.signature ? learned : undefined;
      return { text: texts[at] as string, hash: hashes[at], value, source, decision, latest };
    });
    const looksDifferent = trained?.looksDifferent(rule.name) === true;
    const evidence = {
      learner: learners[place],
      answer: (text: string, hash: string) => answersTo(text, hash)[place],
      chances: auditChances(decisions, rule),
      looksDifferent,
    };
    // A link's answers are tags and its values are nodes, so the two cannot be compared here.
    const { basis, predictions } = (!rule.lookup && predictionsFor(facts, evidence)) || {};
    for (const [at, prediction] of predictions?.entries() ?? [])
      notePrediction(withText[at]?.row.values[place] as PageValue, prediction);
    const summary = trained?.summaries.find(({ property }) => property === rule.name);
    return {
      ...{ property: listing.properties[place]?.name ?? rule.target, basis, looksDifferent },
      isCaseSensitive: Boolean(rule.lookup || rule.field.choices),
      accuracy: summary?.accuracy ? describeMeasure(summary) : undefined,
    };
  });
}

/** All the learners answer a text together, as they share the work of reading it. */
function answering(learners: (PropertyModel | undefined)[]): (text: string, hash: string) => (Answer | undefined)[] {
  const answers = new Map<string, (Answer | undefined)[]>();
  return (text, hash) => {
    const own = answers.get(text) ?? learners.map((one) => (isClassifier(one) ? one?.answer(text, hash) : undefined));
    answers.set(text, own);
    return own;
  };
}
