import { rowError } from "../base/files/errors.js";
import type { Log } from "../base/log.js";
import { listNames } from "../base/suggest.js";
import {
  type ColumnQuery,
  type ColumnRecord,
  type Columns,
  IGNORED_FILTERS,
  type NamedProperty,
  type RecordKey,
  type StoredValue,
} from "../dataset/columns.js";
import type { Review } from "../extract/merge/review.js";
import { rowFilter } from "./filters.js";
import { readCellAt } from "./formats/cells.js";
import { findColumn, requireColumn } from "./formats/columns.js";
import { conventionsOf } from "./formats/conventions.js";
import { noteColumnsOf } from "./formats/notes.js";
import { placeOfRows } from "./formats/row.js";
import { isSummaryRow } from "./formats/summary.js";
import type { Row, Table } from "./formats/table.js";
import { authorOfCell, type History } from "./history/history.js";
import { answerKeyOf, type InputTable, textIn } from "./input-table.js";

/** A table's columns. It holds every row in memory. */
export class TableColumns implements Columns {
  readonly isRemote = false;
  readonly datasetName: string;
  readonly properties: NamedProperty[];
  private readonly table: Table;
  /** The decisions that stand, by the key of their text and the property. */
  private readonly decisions: Map<string, Review>;

  constructor(
    private readonly input: InputTable,
    private readonly history: History,
    reviews: Review[],
  ) {
    this.table = { ...input.table, rows: [...input.table.batches()].flat() };
    this.datasetName = input.table.name;
    this.properties = input.pipeline.plan.rules.map((rule, index) => {
      const { config, header } = input.layout.outputs[index] as InputTable["layout"]["outputs"][number];
      const learnFrom = rule.learning && (typeof config.learnFrom === "string" ? config.learnFrom : header);
      return { name: config.property, target: header, learnFrom, rule, field: rule.field };
    });
    const standing = reviews.filter(({ taken_back }) => !taken_back);
    this.decisions = new Map(standing.map((review) => [`${review.text_hash} ${review.property}`, review]));
  }

  has(name: string): boolean {
    return findColumn(this.table, name) !== undefined;
  }

  require(name: string, remedy: string): void {
    requireColumn(this.table, name, remedy);
  }

  isInput(name: string): boolean {
    return this.input.layout.inputs.some(({ column }) => column === findColumn(this.table, name));
  }

  /** A row's key is its text. Rows with one text are numbered, so that they are not drawn as a block. */
  async list({ ignoredFilters }: ColumnQuery, log: Log): Promise<RecordKey[]> {
    const { table, input } = this;
    const totals = table.rows.filter(isSummaryRow).map(({ line }) => placeOfRows(table, line));
    if (totals.length > 0) log.warn(`${table.name}, ${listNames(totals)}: left out, as a total is no record.`);
    const ignored = ignoredFilters.map((name) => findColumn(table, name) ?? name);
    const { filters } = input.config.config.processing;
    const kept = filters.filter(({ property }) => {
      const name = property.at(-1) ?? "";
      return !ignored.includes(findColumn(table, name) ?? name);
    });
    if (kept.length < filters.length) log.warn(IGNORED_FILTERS);
    const isWanted = rowFilter(table, kept, input.config);
    const counts = new Map<string, number>();
    return table.rows
      .filter((row) => !isSummaryRow(row) && isWanted(row))
      .map(({ cells, line }) => {
        const text = input.layout.inputs.map(({ column }) => cells[column]?.trim() ?? "").join("\n");
        counts.set(text, (counts.get(text) ?? 0) + 1);
        return { id: placeOfRows(table, line), key: `${counts.get(text)}:${text}` };
      });
  }

  reader(names: string[]): (ids: string[]) => Promise<Map<string, ColumnRecord>> {
    const rows = new Map(this.table.rows.map((row) => [placeOfRows(this.table, row.line), row]));
    const cells = new Map(names.map((name) => [name, this.cellReader(name)]));
    const recordOf = (row: Row): ColumnRecord => {
      const text = textIn(this.input, row);
      return { inputs: text && "inputs" in text ? text.inputs : [], get: (name) => cells.get(name)?.(row) };
    };
    return async (ids) => new Map(ids.map((id) => [id, recordOf(rows.get(id) as Row)]));
  }

  private cellReader(name: string): (row: Row) => StoredValue {
    const { table, input, properties } = this;
    const column = findColumn(table, name) ?? -1;
    const isColumn = (other: string | undefined): boolean => other !== undefined && findColumn(table, other) === column;
    const conventions = conventionsOf(table, column, input.config.config.extraction);
    const property = properties.find(({ target }) => isColumn(target))?.rule.name;
    const learns = properties.some(({ learnFrom }) => isColumn(learnFrom));
    // Only a property that learns has a Confidence and a Suggestion of ours. Beside any other, they are the user's own.
    const noteColumns = noteColumnsOf(table, name).map((index, note) => (learns || note === 1 ? index : -1));
    return (row) => {
      const read: StoredValue["read"] = (type, remedy, field) => {
        const reading = readCellAt(row, column, type, { ...conventions, field });
        if ("value" in reading) return { value: reading.value, type };
        throw rowError(table, row.line, `Column "${name}": ${reading.problem} ${remedy}`);
      };
      const cell = row.cells[column]?.trim();
      const value = cell && cell !== input.blankMarks.get(column) ? cell : null;
      const author = authorOfCell(row, noteColumns, this.history.at(row, table.columns[column] ?? name));
      if (author !== "decision") return { value, author, read };
      const review = this.decisions.get(`${answerKeyOf(input, row)} ${property}`);
      // A decision about another text has left a value that is no more than an earlier answer.
      return review
        ? { value: review.value, author, isAudit: review.audit !== undefined, read }
        : { value, author: "machine", read };
    };
  }
}
