import { extended, signatureOf } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { ReviewCandidate, StoredDecision } from "../../dataset/review.js";
import type { Review } from "../../extract/merge/review.js";
import { sizeOfAudit } from "../../learn/calibration/reviews.js";
import type { OpenTable } from "../../table/formats/table.js";
import { type DecisionLog, type DecisionRequest, readTexts } from "../decision-log.js";
import { type Item, itemId, itemsFrom, recordCount } from "../items.js";
import { type EditedProperty, isAlike, verdictOn } from "../values.js";
import { decisionIn, isMarked, isSeparatedFromKey, rowsOf, type SheetRow } from "./read.js";

const MAX_PROBLEMS = 30;
const CHANGED = "Its text or value has changed since the sheet was made.";

export interface Imported {
  /** Values, so a row counts once for each of its records. */
  confirmed: number;
  corrected: number;
  noValue: number;
  /** Rows. */
  undecided: number;
  alreadyApplied: number;
  /** The checks that the sheet's audit still lacks. Absent for a sheet of held values. */
  auditLeft?: number;
  notApplied: { line: number; id: string; property: string; status: "stale" | "failed"; message: string }[];
}

/** A marked row, and what it is about. `item` is missing where the answer is no longer stored. */
type Entry = {
  row: SheetRow;
  reviewed: EditedProperty;
  suggestion: Json;
  value: Json;
  item?: Item;
  earlier?: StoredDecision;
};

type Place = Pick<SheetRow, "line" | "id" | "property">;
type Leave = (place: Place, message: string, status?: "stale" | "failed") => void;

/** A decision to apply, with the little of its row that the result needs. `count` is how many records the row stood for. */
type Due = DecisionRequest & { place: Place; count: number; verdict: Review["verdict"] };

/** Checks every row, and only then applies the decisions. */
export async function importSheet(decisionLog: DecisionLog, table: OpenTable): Promise<Imported> {
  const result: Imported = { confirmed: 0, corrected: 0, noValue: 0, undecided: 0, alreadyApplied: 0, notApplied: [] };
  const leave: Leave = ({ line, id, property }, message, status = "stale") =>
    void result.notApplied.push({ line, id, property, status, message });
  const { due, audit } = await dueIn(decisionLog, table, result, leave);
  for (const [index, { applied, refused }] of (await decisionLog.record(due)).entries()) {
    const { place, item, count, verdict, audit } = due[index] as Due;
    result[verdict === "no_value" ? "noValue" : verdict] += audit ? applied.length : recordCount(applied);
    for (const { candidate, message, status } of refused)
      leave({ ...place, id: candidate.rows?.[0] ?? candidate.record }, message, status);
    const missing = count - recordCount(item.candidates);
    if (missing > 0)
      leave(place, `${missing} of its ${count} records changed since the sheet was made. The others are decided.`);
  }
  const isOfOtherExport = decisionLog.decisions.some(({ other_audit }) => other_audit === audit);
  if (audit && !isOfOtherExport) result.auditLeft = await checksLeftIn(decisionLog, audit);
  result.notApplied.sort((a, b) => a.line - b.line);
  return result;
}

/** The decisions to apply, and the sheet's audit. The other rows are counted in `result`. No row outlives this. */
async function dueIn(
  decisionLog: DecisionLog,
  table: OpenTable,
  result: Imported,
  leave: Leave,
): Promise<{ due: Due[]; audit?: string }> {
  const rows = rowsOf(table, decisionLog.source.guidance);
  const { entries, lost } = await entriesOf(decisionLog, table.name, rows);
  result.undecided = rows.filter((row) => row.key && !isMarked(row)).length;
  for (const row of lost) leave(row, CHANGED);

  const due: Due[] = [];
  for (const { row, item, earlier, value, reviewed, suggestion } of entries) {
    const { line, id, property, key } = row;
    if (item && decisionLog.undecided(item).length > 0)
      due.push({
        id: `sheet-${signatureOf([key?.item, value])}`,
        item: key?.draw ? extended(item, { draw: key.draw }) : item,
        value,
        audit: key?.audit,
        population: key?.population,
        place: { line, id, property },
        count: key?.count ?? 0,
        verdict: verdictOn(reviewed, suggestion, value).verdict,
      });
    else if (!earlier) leave(row, CHANGED);
    else if (isAlike(reviewed, earlier.value, value)) result.alreadyApplied++;
    else leave(row, `${earlier.reviewer} has already decided otherwise. To change that, edit the value itself.`);
  }
  return { due, audit: rows.find(({ key }) => key?.audit)?.key?.audit };
}

/** An audit may have asked for more answers than there are. */
async function checksLeftIn(decisionLog: DecisionLog, audit: string): Promise<number> {
  const done = decisionLog.decisions.filter((one) => one.audit === audit && !one.taken_back).length;
  const lacking = sizeOfAudit(audit) - done;
  if (lacking <= 0) return 0;
  return Math.min(
    lacking,
    (await decisionLog.source.candidates(true)).filter((one) => !decisionLog.decisionOn(one)).length,
  );
}

/** Throws with every bad row. `lost` are the marked rows of which nothing is known any more. */
async function entriesOf(
  decisionLog: DecisionLog,
  name: string,
  rows: SheetRow[],
): Promise<{ entries: Entry[]; lost: SheetRow[] }> {
  const find = await answerLookup(decisionLog, rows);
  const keyed = rows.filter(({ key }) => key);
  if (keyed.length > 1 && !keyed.some(find)) {
    throw new ExtractorError(
      `No row of ${name} is about an answer of ${decisionLog.source.title}. Name the file or pipeline that it was exported from. If the answers have all changed since, export it again.`,
    );
  }
  const entries = new Map<string, Entry>();
  const [problems, lost]: [string[], SheetRow[]] = [[], []];
  for (const row of rows) {
    const refuse = (problem: string): void => void problems.push(`${name}, line ${row.line}: ${problem}`);
    const about = find(row);
    if (!about || !row.key) {
      if (isMarked(row) && row.key) lost.push(row);
      else if (isMarked(row)) refuse("Its key is missing or changed. Copy the row from the sheet as it was exported.");
      continue;
    }
    const decision = decisionIn(row, about.reviewed, about.suggestion);
    const twin = entries.get(row.key.item);
    if (!decision) continue;
    if ("problem" in decision) refuse(decision.problem);
    else if (about.item?.candidates.length && isSeparatedFromKey(row, about.item))
      refuse(
        "Its text or property is not that of its key. Leave those as they are, and sort all the columns together.",
      );
    else if (!twin) entries.set(row.key.item, extended(about, { row, value: decision.value }));
    else if (!isAlike(about.reviewed, twin.value, decision.value))
      refuse(`Line ${twin.row.line} decides it otherwise. Remove one.`);
  }
  if (problems.length === 0) return { entries: [...entries.values()], lost };
  const more = problems.length > MAX_PROBLEMS ? [`And ${problems.length - MAX_PROBLEMS} more.`] : [];
  throw new ExtractorError([...problems.slice(0, MAX_PROBLEMS), ...more, "Nothing was applied."].join("\n"));
}

/** Finds a row's answer by its key, or else the decision that was made about it. */
async function answerLookup(
  decisionLog: DecisionLog,
  rows: SheetRow[],
): Promise<(row: SheetRow) => Omit<Entry, "row" | "value"> | undefined> {
  const all = await decisionLog.source.candidates(true);
  const kinds = [...new Set(rows.flatMap(({ key }) => (key ? key.audit !== undefined : [])))];
  // Where a run has released the held value since, the decision holds for what was written.
  const groups = kinds.flatMap((isAudit) =>
    isAudit
      ? [itemsFrom(all, true)]
      : [true, false].map((held) =>
          itemsFrom(
            all.filter(({ isHeld }) => isHeld === held),
            false,
          ),
        ),
  );
  const standing = decisionLog.decisions.filter(({ taken_back }) => !taken_back);
  const decided = new Map(
    kinds.flatMap((isAudit) =>
      standing.map((one) => [itemId(extended(one, { textHash: one.text_hash }), one.property, isAudit), one] as const),
    ),
  );
  const itemOf = ({ key }: SheetRow): Item | undefined =>
    groups.map((items) => items.get(key?.item ?? "")).find(Boolean);
  const answers = new Map(rows.map((row) => [row, itemOf(row)?.candidates[0] as ReviewCandidate | undefined]));
  await readTexts(decisionLog.source, [...new Set(rows.filter(isMarked).flatMap((row) => itemOf(row) ?? []))]);
  return (row) => {
    const [first, earlier] = [answers.get(row), decided.get(row.key?.item ?? "")];
    const reviewed = decisionLog.propertyNamed(first?.rule.name ?? earlier?.property ?? "");
    return reviewed && { reviewed, suggestion: (first ?? earlier)?.answer.value ?? null, item: itemOf(row), earlier };
  };
}
