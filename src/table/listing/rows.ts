import { extended, lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { Listing, Measurements, Narrowing, ReportRecord, ReportValue } from "../../dataset/listing.js";
import { trainingStoreOver } from "../../dataset/training/store.js";
import { isEmpty } from "../../extract/merge/compare.js";
import { asAllowed } from "../../extract/values/choices.js";
import { sourceOf } from "../../extract/values/source.js";
import { lastTrained } from "../../learn/index.js";
import { chosenProperties } from "../../report/names.js";
import { TableDataset } from "../dataset.js";
import { findColumn } from "../formats/columns.js";
import { noteColumnsOf } from "../formats/notes.js";
import { isSummaryRow } from "../formats/summary.js";
import type { Row } from "../formats/table.js";
import { authorOfCell, type History } from "../history/history.js";
import { type InputTable, rowBatches, type TargetColumn, targetsOf, textIn } from "../input-table.js";
import { ERROR_COLUMN } from "../layout.js";
import { decisionFor, type RecordText, type StoredAnswer, type TextState } from "../records.js";
import { asLastRun } from "../resume.js";
import type { AnswersFile } from "../store/answers-file.js";
import { FileColumn } from "./columns.js";
import { conditionOn } from "./narrowing.js";
import { originOfCell } from "./origin.js";

type Reader = (row: Row) => Json;

/** An extracted column, and those that say more about it. */
type Extracted = Pick<TargetColumn, "rule" | "name"> & {
  target: string;
  noteColumns: number[];
  read: { value: Reader } & Record<"confidence" | "source" | "suggestion", Reader | undefined>;
};

/** The rows of an output of `extract`, as records. */
export class RowReader {
  private readonly all: FileColumn[];
  private readonly id?: FileColumn;
  private readonly error?: FileColumn;
  private readonly extracted: Extracted[];
  private readonly others: FileColumn[];
  private readonly readOthers: Reader[];
  private readonly conditions: ((row: Row) => boolean)[];
  private readonly notes: string[] = [];

  constructor(
    private readonly input: InputTable,
    private readonly history: History,
    private readonly answers: AnswersFile | undefined,
    private readonly narrowing: Narrowing,
    private readonly signal?: AbortSignal,
  ) {
    const { table, layout, pipeline } = input;
    this.all = FileColumn.allOf(table, pipeline.plan.guidance);
    const find = (name: string): FileColumn | undefined => this.all[findColumn(table, name) ?? -1];
    const extracted = targetsOf(input).map(({ rule, name, header, column }, index) => ({
      rule,
      name: layout.outputs[index]?.config.property ?? name,
      target: name,
      column: this.all[column] as FileColumn,
      noteColumns: noteColumnsOf(table, header),
      confidence: find(`${header}Confidence`),
      source: find(`${header}Source`),
      suggestion: find(`${header}Suggestion`),
    }));
    const targets = extracted.map(({ column }) => column);
    this.id = [find("externalId"), find("id")].find((column) => column && !targets.includes(column));
    this.error = find(ERROR_COLUMN);
    this.extracted = chosenProperties(extracted, narrowing.properties).map((one) => ({
      ...one,
      read: {
        value: one.column.reader(one.rule.type, one.rule.field),
        confidence: one.confidence?.reader({ type: "float64" }),
        source: one.source?.reader({ type: "text" }),
        suggestion: one.suggestion?.reader(one.rule.type),
      },
    }));
    const taken = extracted.flatMap((one) => [one.column, one.confidence, one.source, one.suggestion]);
    this.others = this.all.filter((column) => ![...taken, this.id, this.error].includes(column));
    this.readOthers = this.others.map((column) => column.reader());
    const fieldOf = (column: FileColumn) => extracted.find((one) => one.column === column)?.rule.field ?? column;
    this.conditions = [input.mayTrain, ...(narrowing.where ?? []).map((text) => conditionOn(text, this.all, fieldOf))];
    if (!answers) this.notes.push(`The answers in ${table.name}.db are missing, and with them sources and evidence.`);
    if (narrowing.ids && !this.id) {
      throw new ExtractorError(`--node needs a column externalId or id, which ${table.name} lacks. Use --where.`);
    }
  }

  listing(): Listing {
    const { table, layout, pipeline } = this.input;
    const { redact, guidance } = pipeline.plan;
    const hasCommas = table.delimiter !== "," && this.all.some((column) => column.decimalSeparator === ",");
    const decimalSeparator = guidance.decimalSeparator ?? (hasCommas ? "," : ".");
    return {
      kind: "file",
      name: table.name,
      properties: this.extracted.map(({ target, rule }) => ({
        name: target,
        type: rule.type,
        parts: rule.field.parts,
      })),
      targets: targetsOf(this.input).map(({ name }) => name),
      idColumns: [this.id?.name ?? "row"],
      columns: this.others.map(({ name, type, doubt }) => ({ name, type, doubt })),
      inputs: layout.inputs.map(({ column }) => table.columns[column] ?? ""),
      report: pipeline.config.report,
      redact,
      rules: this.extracted.map(({ rule, target }) => ({ ...rule, target })),
      hasEvidence: guidance.evidence !== "off",
      file: { delimiter: table.delimiter, decimalSeparator },
      estimate: this.all.reduce((most, { filledCells }) => Math.max(most, filledCells), 0),
      pages: this.pages(),
      notes: this.notes,
      measurements: () => this.measurements(),
    };
  }

  private async measurements(): Promise<Measurements> {
    const { input, history, answers } = this;
    const { plan } = answers ? asLastRun(input.pipeline, answers.notes) : input.pipeline;
    const rules = this.extracted.flatMap(({ rule }) => plan.rules.filter(({ name }) => name === rule.name));
    const decisions = answers?.decisions() ?? [];
    const data = answers && new TableDataset(input, history, trainingStoreOver(answers.training), decisions);
    return { rules, guidance: plan.guidance, decisions, trained: data && (await lastTrained(data, plan, undefined)) };
  }

  private async *pages(): AsyncGenerator<ReportRecord[]> {
    const { ids } = this.narrowing;
    const missing = new Set(ids);
    const totals: number[] = [];
    for await (const batch of rowBatches(this.input)) {
      if (this.signal?.aborted) throw new ExtractorError("Stopped. Nothing was written.");
      const rows = batch.filter((row) => {
        if (isSummaryRow(row)) return !totals.push(row.line);
        missing.delete(this.idOf(row));
        return (ids?.includes(this.idOf(row)) ?? true) && this.conditions.every((holds) => holds(row));
      });
      const texts = rows.map((row) => textIn(this.input, row));
      const keys = texts.map((text) => (text && "key" in text ? text.key : ""));
      const states = this.answers?.read([...new Set(keys)]);
      yield rows.map((row, index) => this.recordOf(row, texts[index], states?.get(keys[index] ?? "")));
    }
    if (totals[0]) this.notes.push(`Rows of totals are left out: ${totals.length}, the first on line ${totals[0]}.`);
    for (const id of missing) this.notes.push(`No row has the id ${id}.`);
  }

  private idOf(row: Row): string {
    return this.id?.cellIn(row).trim() || `line ${row.line}`;
  }

  private recordOf(row: Row, text: RecordText | undefined, state: TextState | undefined): ReportRecord {
    const properties = this.extracted.map((extracted) => this.valueOf(row, extracted, state));
    const isExplained = this.extracted.some(({ rule }) => lookUp(state?.failure?.faults, rule.name));
    return {
      externalId: this.idOf(row),
      inputs: text && "inputs" in text ? text.inputs : [],
      properties,
      cells: this.readOthers.map((read) => read(row)),
      spellings: this.others.map((column) => column.cellIn(row)),
      note: (!isExplained && this.error?.cellIn(row)) || undefined,
    };
  }

  private valueOf(row: Row, extracted: Extracted, state: TextState | undefined): ReportValue {
    const { rule, target, read } = extracted;
    const value = asAllowed(read.value(row), rule.field);
    const stated = {
      confidence: read.confidence?.(row) ?? null,
      source: read.source?.(row) ?? null,
      suggestion: read.suggestion?.(row) ?? null,
    };
    const author = authorOfCell(row, extracted.noteColumns, this.history.at(row, target));
    const answer = decisionFor(rule, state) ?? lookUp(state?.answers, rule.name);
    const origin = originOfCell(rule, { value, stated, author, answer, hasAnswers: this.answers !== undefined });
    return extended(origin, {
      decision: author === "decision" ? lookUp(state?.decisions, rule.name) : undefined,
      learned: learnedIn(lookUp(state?.answers, rule.name)),
      target,
      after: value,
      fault: isEmpty(value) ? lookUp(state?.failure?.faults, rule.name) : undefined,
    });
  }
}

/** An answer with no confidence may be what `validate` made of the learner's, or may be left from an earlier learner. */
function learnedIn(answer: StoredAnswer | undefined): ReportValue["learned"] {
  if (!answer?.confidence || !answer.standard || sourceOf(answer.by) !== "learned") return undefined;
  return { value: answer.value, by: answer.by, policy: answer.standard };
}
