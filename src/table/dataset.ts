import { didYouMean } from "../base/suggest.js";
import type { Columns } from "../dataset/columns.js";
import type { Dataset } from "../dataset/dataset.js";
import type {
  FoundValue,
  LabelCounts,
  LabelledRecord,
  Learnable,
  ListedRecord,
  UnfitLabel,
} from "../dataset/training/data.js";
import type { TrainingStore } from "../dataset/training/store.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import type { Input } from "../extract/values/types.js";
import { UNFIT_REMEDY } from "../learn/index.js";
import { TableColumns } from "./columns.js";
import { readCell } from "./formats/cells.js";
import { checkNotes } from "./formats/notes.js";
import { placeOfRows } from "./formats/row.js";
import { isSummaryRow } from "./formats/summary.js";
import type { Row } from "./formats/table.js";
import { authorOfCell, type History } from "./history/history.js";
import { type InputTable, rowBatches, textIn } from "./input-table.js";
import { type LabelColumn, type LearningTarget, learningTargetsOf } from "./label-columns.js";

/** A file's rows or a program's records, with what people have coded in them, corrected in the output, or decided. */
export class TableDataset implements Dataset {
  private readonly targets: LearningTarget[];
  private labelledTexts?: Map<string, Input[]>;

  constructor(
    readonly input: InputTable,
    readonly history: History,
    readonly training: TrainingStore,
    readonly reviews: Review[] = [],
  ) {
    this.targets = learningTargetsOf(input);
  }

  async learnables(): Promise<Learnable[]> {
    return this.targets.map(({ rule }) => ({ rule, field: rule.field }));
  }

  async columns(): Promise<Columns> {
    return new TableColumns(this.input, this.history, this.reviews);
  }

  async decisions(): Promise<Review[]> {
    return this.reviews;
  }

  async *labelled(): AsyncGenerator<{ records: LabelledRecord[] }> {
    const standing = this.reviews.filter(({ taken_back }) => !taken_back);
    const unused = new Map(standing.map((review) => [`${review.text_hash} ${review.property}`, review]));
    for await (const rows of rowBatches(this.input))
      yield { records: rows.flatMap((row) => this.recordOf(row, unused) ?? []) };
  }

  async *records(): AsyncGenerator<ListedRecord[]> {
    const { input } = this;
    const inputsOf = (row: Row): Input[] => {
      const text = textIn(input, row);
      return text && "inputs" in text ? text.inputs : [];
    };
    for await (const rows of rowBatches(input)) {
      const wanted = rows.filter((row) => input.isWanted(row) && !isSummaryRow(row));
      yield wanted.map((row) => ({ id: placeOfRows(input.table, row.line), inputs: () => inputsOf(row) }));
    }
  }

  async texts(ids: string[]): Promise<Map<string, Input[]>> {
    if (!this.labelledTexts) {
      const texts = new Map<string, Input[]>();
      for await (const { records } of this.labelled()) for (const { id, inputs } of records) texts.set(id, inputs);
      this.labelledTexts = texts;
    }
    const { labelledTexts } = this;
    return new Map(ids.flatMap((id) => (labelledTexts.has(id) ? [[id, labelledTexts.get(id) as Input[]]] : [])));
  }

  labelWarnings(rule: Rule, counts: LabelCounts, unfit: UnfitLabel[]): string[] {
    const target = this.targets.find((each) => each.rule.name === rule.name) as LearningTarget;
    const { name, column } = target.learnFrom ?? target;
    if (column === -1 && counts.corrected === 0 && this.reviews.length === 0) {
      const remedy = "Name the one that people have coded in learnFrom.";
      return [`There is no column "${name}" to learn from.${didYouMean(name, this.input.table.columns)} ${remedy}`];
    }
    const [first] = unfit;
    if (!first) return [];
    const rows = unfit.map(({ id }) => id).join(", ") + (counts.unfit > unfit.length ? " and more" : "");
    return [
      `${counts.unfit} labels in the column ${name} are outside the allowed values or do not fit the type, and are ` +
        `not trained on (${rows}). ${first.problem} ${UNFIT_REMEDY}`,
    ];
  }

  /** A decision is about a text, so it leaves `unused` with the first row that has that text and no value of its own. */
  private recordOf(row: Row, unused: Map<string, Review>): LabelledRecord | undefined {
    const { input, targets } = this;
    if (isSummaryRow(row)) return undefined;
    for (const { noteColumns } of targets) checkNotes(input.table, row, noteColumns);
    if (!input.mayTrain(row)) return undefined;
    const values = targets.flatMap((target) => this.valuesIn(row, target));
    const text = values.length + unused.size > 0 ? textIn(input, row) : undefined;
    if (!text || "fault" in text) return undefined;
    for (const { name: property } of targets.map(({ rule }) => rule)) {
      const review = unused.get(`${text.key} ${property}`);
      if (!review || values.some((found) => found.property === property)) continue;
      unused.delete(`${text.key} ${property}`);
      values.push({ property, value: review.value, author: "decision", isInLearnFrom: false, isParsed: true });
    }
    if (values.length === 0) return undefined;
    return { id: placeOfRows(input.table, row.line), inputs: text.inputs, recency: row.line, values };
  }

  private valuesIn(row: Row, target: LearningTarget): FoundValue[] {
    const { rule, learnFrom } = target;
    const valueIn = ({ name, column, noteColumns, blankMark }: LabelColumn, isInLearnFrom: boolean): FoundValue[] => {
      const history = this.history.at(row, name);
      const cell = ((history.own ? undefined : history.correction?.cell) ?? row.cells[column] ?? "").trim();
      const author = cell && cell !== blankMark && authorOfCell(row, noteColumns, history);
      if (author !== "correction" && !(author === "label" && isInLearnFrom)) return [];
      const reading = readCell(cell, rule.type, { ...this.input.pipeline.plan.guidance, field: rule.field });
      if ("value" in reading && isEmpty(reading.value)) return [];
      return [{ property: rule.name, author, isInLearnFrom, isParsed: true, value: cell, ...reading }];
    };
    return [...(learnFrom ? valueIn(learnFrom, true) : []), ...valueIn(target, !learnFrom)];
  }
}
