import { extended } from "../base/data.js";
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

/** A file whose rows train, and are not worked on. */
export interface OtherTable {
  name: string;
  /** For an earlier export, of which only the texts with these keys train, by their decisions. */
  decidedKeys?: string[];
  /** Undefined for one that is gone. `reviews` are those of its own answers file. */
  open(): Promise<{ input: InputTable; history: History; reviews?: Review[] } | undefined>;
}

/** By the key of a text and a property: the decisions that no row has been trained on yet, and what has been. */
type Usage = { unused: Map<string, Review>; used: Set<string>; isShared: boolean };

/** Fewer decisions without a row than this share of a property's labels are not worth a warning. */
const NOTABLE_SHARE = 0.1;

/** A file's rows or a program's records, with what people have coded in them, corrected in the output, or decided. */
export class TableDataset implements Dataset {
  private readonly targets: LearningTarget[];
  private labelledTexts?: Map<string, Input[]>;
  /** As of the last reading: the decisions whose text no file has, and the files of --learn-from that gave no label. */
  private missed: { decisions: Review[]; files: string[] } = { decisions: [], files: [] };

  constructor(
    readonly input: InputTable,
    readonly history: History,
    readonly training: TrainingStore,
    readonly reviews: Review[] = [],
    private readonly others: OtherTable[] = [],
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
    const usage: Usage = { unused: new Map(), used: new Set(), isShared: this.others.length > 0 };
    const note = (reviews: Review[]): void => {
      for (const review of reviews.filter(({ taken_back }) => !taken_back)) {
        const id = `${review.text_hash} ${review.property}`;
        if (!usage.used.has(id) && this.targets.some(({ rule }) => rule.name === review.property))
          usage.unused.set(id, review);
      }
    };
    note(this.reviews);
    yield* this.recordsIn(usage);
    const files: string[] = [];
    for (const { name, decidedKeys, open } of this.others) {
      const isWanted = (key: string): boolean =>
        this.targets.some(({ rule }) => usage.unused.has(`${key} ${rule.name}`));
      const other = (decidedKeys?.some(isWanted) ?? true) ? await open() : undefined;
      if (!other) continue;
      // The config's decisions come last, so that they outrank the file's own.
      if (other.reviews) note([...other.reviews, ...this.reviews]);
      const before = usage.used.size;
      yield* new TableDataset(other.input, other.history, this.training).recordsIn(usage, { name, decidedKeys });
      if (!decidedKeys && usage.used.size === before) files.push(name);
    }
    this.missed = { decisions: [...usage.unused.values()], files };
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
    const { decisions, files } = this.missed;
    const count = decisions.filter(({ property }) => property === rule.name).length;
    const lost =
      `Decisions about ${rule.name} that do not train, as their rows are gone or filtered out: ${count}. ` +
      "Decisions hold no text, so name an export that has those rows in --learn-from.";
    return [
      ...(rule.name === this.targets[0]?.rule.name ? files : []).map(
        (name) => `${name} adds no label. Check that its coded columns are named as in the config.`,
      ),
      ...(count > NOTABLE_SHARE * (counts.coded + counts.corrected + this.reviews.length) ? [lost] : []),
      ...this.columnWarnings(rule, counts, unfit),
    ];
  }

  private columnWarnings(rule: Rule, counts: LabelCounts, unfit: UnfitLabel[]): string[] {
    const target = this.targets.find((each) => each.rule.name === rule.name) as LearningTarget;
    const { name, column } = target.learnFrom ?? target;
    const hint = column === -1 ? didYouMean(name, this.input.table.columns) : "";
    // A code list trains by its names, and needs no column.
    const isMissed = column === -1 && (hint !== "" || !rule.field.choices);
    if (isMissed && counts.coded + counts.corrected + counts.unfit === 0 && this.reviews.length === 0) {
      const remedy = "Name the one that people have coded in learnFrom.";
      return [`There is no column "${name}" to learn from.${hint} ${remedy}`];
    }
    const [first] = unfit;
    if (!first) return [];
    const rows = unfit.map(({ id }) => id).join(", ") + (counts.unfit > unfit.length ? " and more" : "");
    return [
      `${counts.unfit} labels in the column ${name} are outside the allowed values or do not fit the type, and are ` +
        `not trained on (${rows}). ${first.problem} ${UNFIT_REMEDY}`,
    ];
  }

  /** Exports overlap, so of an `other` table only the texts train that no table before it has a value for. */
  private async *recordsIn(
    usage: Usage,
    other?: Omit<OtherTable, "open">,
  ): AsyncGenerator<{ records: LabelledRecord[] }> {
    const earlier = new Set(usage.used);
    for await (const rows of rowBatches(this.input))
      yield { records: rows.flatMap((row) => this.recordOf(row, usage, earlier, other) ?? []) };
    for (const id of usage.used) usage.unused.delete(id);
  }

  /** A decision is about a text, so it leaves `unused` with the first row that has that text and no value of its own. */
  private recordOf(
    row: Row,
    { unused, used, isShared }: Usage,
    earlier: Set<string>,
    other?: Omit<OtherTable, "open">,
  ): LabelledRecord | undefined {
    const { input, targets } = this;
    if (isSummaryRow(row)) return undefined;
    const coded = other?.decidedKeys ? [] : targets;
    for (const { noteColumns } of coded) checkNotes(input.table, row, noteColumns);
    if (!input.mayTrain(row)) return undefined;
    const found = coded.flatMap((target) => this.valuesIn(row, target));
    const text = found.length + unused.size > 0 ? textIn(input, row) : undefined;
    if (!text || "fault" in text) return undefined;
    const values = found.filter(({ property }) => !earlier.has(`${text.key} ${property}`));
    for (const { name: property } of targets.map(({ rule }) => rule)) {
      const review = unused.get(`${text.key} ${property}`);
      if (!review || values.some((one) => one.property === property)) continue;
      unused.delete(`${text.key} ${property}`);
      values.push({ property, value: review.value, author: "decision", isInLearnFrom: false, isParsed: true });
    }
    if (values.length === 0) return undefined;
    // A lone table may have millions of labels, and needs to remember only those that outrank a decision.
    for (const id of values.map(({ property }) => `${text.key} ${property}`))
      if (isShared || unused.has(id)) used.add(id);
    const place = placeOfRows(input.table, row.line);
    if (!other) return { id: place, inputs: text.inputs, recency: row.line, values };
    // Over the cap on labels, the input's own rows come first.
    return { id: `${other.name}, ${place}`, inputs: text.inputs, recency: 0, values, onlyTrains: true };
  }

  private valuesIn(row: Row, target: LearningTarget): FoundValue[] {
    const { rule, learnFrom } = target;
    const valueIn = ({ name, column, noteColumns, blankMark }: LabelColumn, isInLearnFrom: boolean): FoundValue[] => {
      const history = this.history.at(row, name);
      const cell = ((history.own ? undefined : history.correction?.cell) ?? row.cells[column] ?? "").trim();
      const author = cell && cell !== blankMark && authorOfCell(row, noteColumns, history);
      if (author !== "correction" && !(author === "label" && isInLearnFrom)) return [];
      const reading = readCell(cell, rule.type, extended(this.input.pipeline.plan.guidance, { field: rule.field }));
      if ("value" in reading && isEmpty(reading.value)) return [];
      return [{ property: rule.name, author, isInLearnFrom, isParsed: true, value: cell, ...reading }];
    };
    return [...(learnFrom ? valueIn(learnFrom, true) : []), ...valueIn(target, !learnFrom)];
  }
}
