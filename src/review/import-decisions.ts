// A file's decisions, applied to the records of another Dataset that have the same texts.
import { signatureOf } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { ReviewCandidate } from "../dataset/review.js";
import type { Review } from "../extract/merge/review.js";
import { keyOf } from "../extract/plan/snapshot.js";
import { type DecisionLog, type DecisionRequest, readTexts } from "./decision-log.js";
import { checkStored } from "./entries.js";
import { type Item, itemsFrom, recordCount } from "./items.js";
import { type EditedProperty, isAlike, verdictOn } from "./values.js";

export interface ImportedDecisions {
  /** Values, so a decision counts once for each record with its text. */
  confirmed: number;
  corrected: number;
  noValue: number;
  /** Decisions. An unmatched one has no record with its text that is answered and that nobody has coded. */
  alreadyApplied: number;
  unmatched: number;
  notApplied: { id: string; property: string; status: "stale" | "failed"; message: string }[];
}

/** A file knows a text by the key of its hash. */
const idOf = (textHash: string, property: string): string =>
  `${textHash.includes(":") ? keyOf(textHash) : textHash} ${property}`;

/** None of them is part of an audit here, since it was not drawn from these records. What is decided here stands. */
export async function importDecisions(
  decisionLog: DecisionLog,
  name: string,
  reviews: Review[],
): Promise<ImportedDecisions> {
  const { source } = decisionLog;
  const offered = standingById(reviews);
  if (offered.size === 0) throw new ExtractorError(`${name} has no review decisions.`);
  const result: ImportedDecisions = {
    confirmed: 0,
    corrected: 0,
    noValue: 0,
    alreadyApplied: 0,
    unmatched: 0,
    notApplied: [],
  };
  const leave = (
    { record, rows, rule }: ReviewCandidate,
    message: string,
    status: "stale" | "failed" = "stale",
  ): void => void result.notApplied.push({ id: rows?.[0] ?? record, property: rule.name, status, message });

  const candidates = (await source.candidates(true)).filter(
    (one) => offered.has(idOf(one.textHash, one.rule.name)) && !decisionLog.decisionOn(one),
  );
  const matched = new Set(candidates.map(({ textHash, rule }) => idOf(textHash, rule.name)));
  const items = [...itemsFrom(candidates, false).values()];
  await readTexts(source, items);
  const current = new Set(items.flatMap((item) => item.candidates));
  for (const candidate of candidates)
    if (!current.has(candidate)) leave(candidate, "Its text or value has changed since the last run.");

  const requests = items.flatMap((item): DecisionRequest[] => {
    const [first] = item.candidates;
    const review = first && offered.get(idOf(first.textHash, first.rule.name));
    if (!review) return [];
    const checked = checkStored(decisionLog.propertyNamed(review.property) as EditedProperty, review.value);
    if ("value" in checked)
      return [
        { id: `file-${signatureOf([item.id, review.id])}`, item, value: checked.value, reviewer: review.reviewer },
      ];
    leave(first, checked.problem);
    return [];
  });
  countKnown(
    decisionLog,
    [...offered].filter(([id]) => !matched.has(id)),
    result,
  );
  if (result.unmatched === offered.size) {
    throw new ExtractorError(
      `No decision of ${name} is about an answer of ${source.title}. Run it first, and check that the two configs have the same properties, texts and redact.`,
    );
  }
  for (const [index, { applied, refused }] of (await decisionLog.record(requests)).entries()) {
    const { item, value } = requests[index] as DecisionRequest;
    const verdict = verdictFor(decisionLog, item, value);
    result[verdict === "no_value" ? "noValue" : verdict] += recordCount(applied);
    for (const { candidate, message, status } of refused) leave(candidate, message, status);
  }
  return result;
}

function standingById<Own extends Review>(reviews: Own[]): Map<string, Own> {
  return new Map(
    reviews.filter(({ taken_back }) => !taken_back).map((one) => [idOf(one.text_hash, one.property), one]),
  );
}

function verdictFor(decisionLog: DecisionLog, { candidates }: Item, value: Review["value"]): Review["verdict"] {
  const { rule, answer } = candidates[0] as ReviewCandidate;
  return verdictOn(decisionLog.propertyNamed(rule.name) as EditedProperty, answer.value, value).verdict;
}

/** Sorts the decisions that have no undecided record. */
function countKnown(decisionLog: DecisionLog, rest: [string, Review][], result: ImportedDecisions): void {
  const decided = standingById(decisionLog.decisions);
  for (const [id, { property, value }] of rest) {
    const [own, reviewed] = [decided.get(id), decisionLog.propertyNamed(property)];
    if (!own || !reviewed) result.unmatched++;
    else if (isAlike(reviewed, own.value, value)) result.alreadyApplied++;
    else
      result.notApplied.push({
        id: own.record,
        property,
        status: "stale",
        message: `${own.reviewer} has decided otherwise.`,
      });
  }
}
