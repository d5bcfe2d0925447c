import { setImmediate } from "node:timers/promises";
import { extended, memoized, signatureOf } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { ReviewCandidate, StoredDecision } from "../../dataset/review.js";
import type { Review } from "../../extract/merge/review.js";
import { sizeOfAudit } from "../../learn/calibration/reviews.js";
import type { OpenTable } from "../../table/formats/table.js";
import { type DecisionLog, type DecisionRequest, ITEMS_PER_READ, readTexts } from "../decision-log.js";
import { type Item, itemId, itemsFrom, recordCount } from "../items.js";
import { type EditedProperty, isAlike, verdictOn } from "../values.js";
import type { RowKey } from "./layout.js";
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

/** What a row's key stands for. `item` is missing where the answer is no longer stored. */
type Subject = { reviewed: EditedProperty; suggestion: Json; item?: Item; earlier?: StoredDecision };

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

/** The decisions to apply, and the sheet's audit. The other rows are counted in `result`. */
async function dueIn(
  decisionLog: DecisionLog,
  table: OpenTable,
  result: Imported,
  leave: Leave,
): Promise<{ due: Due[]; audit?: string }> {
  const checker = new RowChecker(table.name);
  const subjects = new Subjects(decisionLog);
  const due: Due[] = [];
  let [audit, keyed, known]: [string | undefined, number, number] = [undefined, 0, 0];
  for (const rows of rowsOf(table, decisionLog.source.guidance, ITEMS_PER_READ)) {
    // Ctrl-C and the limit on the heap get their turn.
    await setImmediate();
    for (const { row, subject } of await subjects.of(rows)) {
      const { line, id, property, key } = row;
      audit ??= key?.audit;
      keyed += Number(key !== undefined);
      known += Number(subject !== undefined);
      if (key && !isMarked(row)) result.undecided++;
      else if (key && !subject) leave(row, CHANGED);
      const value = checker.valueIn(row, subject);
      if (!key || !subject || value === undefined) continue;
      const { item, earlier, reviewed, suggestion } = subject;
      if (item && decisionLog.undecided(item).length > 0)
        due.push({
          id: `sheet-${signatureOf([key.item, value])}`,
          item: key.draw ? extended(item, { draw: key.draw }) : item,
          value,
          audit: key.audit,
          population: key.population,
          place: { line, id, property },
          count: key.count,
          verdict: verdictOn(reviewed, suggestion, value).verdict,
        });
      else if (!earlier) leave(row, CHANGED);
      else if (isAlike(reviewed, earlier.value, value)) result.alreadyApplied++;
      else leave(row, `${earlier.reviewer} has already decided otherwise. To change that, edit the value itself.`);
    }
  }
  if (keyed > 1 && known === 0) {
    throw new ExtractorError(
      `No row of ${table.name} is about an answer of ${decisionLog.source.title}. Name the file or pipeline that it was exported from. If the answers have all changed since, export it again.`,
    );
  }
  checker.throwIfAnyIsBad();
  return { due, audit };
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

/** Reads the rows' values, and gathers what is wrong with them. */
class RowChecker {
  private readonly problems: string[] = [];
  /** By item. */
  private readonly firstRows = new Map<string, { line: number; value: Json }>();

  constructor(private readonly sheetName: string) {}

  /** Undefined for a row that is undecided or bad, or that repeats an earlier one. */
  valueIn(row: SheetRow, subject: Subject | undefined): Json | undefined {
    const refuse = (problem: string): undefined =>
      void this.problems.push(`${this.sheetName}, line ${row.line}: ${problem}`);
    if (!row.key && isMarked(row))
      return refuse("Its key is missing or changed. Copy the row from the sheet as it was exported.");
    if (!row.key || !subject) return undefined;
    const decision = decisionIn(row, subject.reviewed, subject.suggestion);
    if (!decision) return undefined;
    if ("problem" in decision) return refuse(decision.problem);
    if (subject.item?.candidates.length && isSeparatedFromKey(row, subject.item))
      return refuse(
        "Its text or property is not that of its key. Leave those as they are, and sort all the columns together.",
      );
    const first = this.firstRows.get(row.key.item);
    if (first && isAlike(subject.reviewed, first.value, decision.value)) return undefined;
    if (first) return refuse(`Line ${first.line} decides it otherwise. Remove one.`);
    this.firstRows.set(row.key.item, { line: row.line, value: decision.value });
    return decision.value;
  }

  throwIfAnyIsBad(): void {
    const { problems } = this;
    if (problems.length === 0) return;
    const more = problems.length > MAX_PROBLEMS ? [`And ${problems.length - MAX_PROBLEMS} more.`] : [];
    throw new ExtractorError([...problems.slice(0, MAX_PROBLEMS), ...more, "Nothing was applied."].join("\n"));
  }
}

/** Finds a row's answer by its key, or else the decision that was made about it. */
class Subjects {
  /** An item keeps its suggestion here, even if all of its records turn out to have changed. */
  private readonly answers = new Map<Item, ReviewCandidate | undefined>();
  /** Only the kinds that a row needs are read. */
  private readonly items = memoized(async (kind) => {
    const all = await this.decisionLog.source.candidates(kind !== "held");
    return itemsFrom(kind === "released" ? all.filter(({ isHeld }) => !isHeld) : all, kind === "audit");
  }, 3);
  private readonly decided = memoized((kind) => {
    const idOf = (one: StoredDecision): string =>
      itemId(extended(one, { textHash: one.text_hash }), one.property, kind === "audit");
    return new Map(this.decisionLog.decisions.flatMap((one) => (one.taken_back ? [] : [[idOf(one), one] as const])));
  }, 2);

  constructor(private readonly decisionLog: DecisionLog) {}

  /** It reads the texts of the marked rows. */
  async of(rows: SheetRow[]): Promise<{ row: SheetRow; subject?: Subject }[]> {
    const found: { row: SheetRow; subject?: Subject }[] = [];
    for (const row of rows) found.push({ row, subject: row.key && (await this.find(row.key)) });
    const marked = found.flatMap(({ row, subject }) => (isMarked(row) && subject?.item) || []);
    await readTexts(this.decisionLog.source, [...new Set(marked)]);
    return found;
  }

  private async find({ item: id, audit }: RowKey): Promise<Subject | undefined> {
    const kind = audit ? "audit" : "held";
    // Where a run has released the held value since, the decision holds for what was written.
    const item = (await this.items(kind)).get(id) ?? (audit ? undefined : (await this.items("released")).get(id));
    if (item && !this.answers.has(item)) this.answers.set(item, item.candidates[0]);
    const [first, earlier] = [item && this.answers.get(item), this.decided(kind).get(id)];
    const reviewed = this.decisionLog.propertyNamed(first?.rule.name ?? earlier?.property ?? "");
    return reviewed && { reviewed, suggestion: (first ?? earlier)?.answer.value ?? null, item, earlier };
  }
}
