import { extended, signatureOf } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { ReviewCandidate, StoredDecision } from "../../dataset/review.js";
import { sizeOfAudit } from "../../learn/calibration/reviews.js";
import type { Table } from "../../table/formats/table.js";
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

/** Checks every row, and only then applies the decisions. */
export async function importSheet(decisionLog: DecisionLog, table: Table): Promise<Imported> {
  const rows = rowsOf(table, decisionLog.source.guidance);
  const result: Imported = { confirmed: 0, corrected: 0, noValue: 0, undecided: 0, alreadyApplied: 0, notApplied: [] };
  const leave = ({ line, id, property }: SheetRow, message: string, status: "stale" | "failed" = "stale"): void =>
    void result.notApplied.push({ line, id, property, status, message });
  const { entries, lost } = await entriesOf(decisionLog, table.name, rows);
  result.undecided = rows.filter((row) => row.key && !isMarked(row)).length;
  for (const row of lost) leave(row, CHANGED);

  const due: (Entry & DecisionRequest)[] = [];
  for (const entry of entries) {
    const { row, item, earlier, value, reviewed } = entry;
    const id = `sheet-${signatureOf([row.key?.item, value])}`;
    if (item && decisionLog.undecided(item).length > 0)
      due.push(
        extended(entry, {
          id,
          item: extended(item, { draw: row.key?.draw }),
          audit: row.key?.audit,
          population: row.key?.population,
        }),
      );
    else if (!earlier) leave(row, CHANGED);
    else if (isAlike(reviewed, earlier.value, value)) result.alreadyApplied++;
    else leave(row, `${earlier.reviewer} has already decided otherwise. To change that, edit the value itself.`);
  }
  const missing = due.map(({ row, item }) => (row.key?.count ?? 0) - recordCount(item.candidates));
  for (const [index, { applied, refused }] of (await decisionLog.record(due)).entries()) {
    const { row, reviewed, suggestion, value, audit } = due[index] as Entry & DecisionRequest;
    const { verdict } = verdictOn(reviewed, suggestion, value);
    result[verdict === "no_value" ? "noValue" : verdict] += audit ? applied.length : recordCount(applied);
    for (const { candidate, message, status } of refused)
      leave({ ...row, id: candidate.rows?.[0] ?? candidate.record }, message, status);
    if ((missing[index] ?? 0) > 0)
      leave(
        row,
        `${missing[index]} of its ${row.key?.count} records changed since the sheet was made. The others are decided.`,
      );
  }
  const audit = rows.find(({ key }) => key?.audit)?.key?.audit;
  const isOfOtherExport = decisionLog.decisions.some(({ other_audit }) => other_audit === audit);
  if (audit && !isOfOtherExport) result.auditLeft = await checksLeftIn(decisionLog, audit);
  result.notApplied.sort((a, b) => a.line - b.line);
  return result;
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
